#include "source/backend.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/number.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

void *st_backend_new(const StBackendClass *class, size_t size) {
    StBackend *backend = g_malloc0(size);
    backend->class = class;
    backend->info = (StSourceInfo){
        .channels = 1,
        .slices = 1,
        .positions = 1,
        .pixel_size_um = NAN,
        .pixel_height_um = NAN,
        .pixel_aspect = 1,
        .interval_s = NAN,
    };
    backend->files = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    backend->warnings = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_mutex_init(&backend->lock);
    return backend;
}

void st_backend_free(StBackend *backend) {
    if (!backend)
        return;
    backend->class->finalize(backend);
    g_free(backend->times);
    g_ptr_array_unref(backend->files);
    g_ptr_array_unref(backend->warnings);
    g_mutex_clear(&backend->lock);
    g_free(backend);
}

void st_backend_warn(StBackend *backend, const char *format, ...) {
    enum {
        MAX_WARNINGS = 20 /* a long, badly damaged movie must not bury the summary */
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_mutex_lock(&backend->lock);
    if (backend->warnings->len < MAX_WARNINGS &&
        !g_ptr_array_find_with_equal_func(backend->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(backend->warnings, g_steal_pointer(&warning));
    g_mutex_unlock(&backend->lock);
}

bool st_check_frame_size(const char *path, int64_t width, int64_t height, GError **error) {
    if (width <= 0 || height <= 0)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” is damaged: its frames have no size"), path);
    if (width > ST_MAX_FRAME_SIDE || height > ST_MAX_FRAME_SIDE ||
        width * height > ST_MAX_FRAME_PIXELS)
        return st_fail(error, ST_ERROR_LIMIT,
                       _("“%s” has frames of %lld×%lld pixels; the limits are %d a side and %d "
                         "million in all"),
                       path, (long long)width, (long long)height, ST_MAX_FRAME_SIDE,
                       ST_MAX_FRAME_PIXELS / 1000000);
    return true;
}

bool st_read_at(int fd, void *bytes, size_t size, int64_t position) {
    for (size_t done = 0; done < size;) {
        ssize_t length = pread(fd, (char *)bytes + done, size - done, position + (off_t)done);
        if (length == 0 || (length < 0 && errno != EINTR))
            return false;
        done += MAX(length, 0);
    }
    return true;
}

double st_median_step(const double *times, int count) {
    g_autoptr(GArray) steps = g_array_sized_new(FALSE, FALSE, sizeof(double), MAX(count, 1));
    for (int i = 1; i < count; i++) {
        double step = times[i] - times[i - 1];
        if (step > 0)
            g_array_append_val(steps, step);
    }
    g_array_sort(steps, st_compare_doubles);
    return steps->len ? g_array_index(steps, double, (steps->len - 1) / 2) : NAN;
}
