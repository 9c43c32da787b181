/* A whole TIFF file, from its directories to its first and last frames. */
#include "fuzz.h"
#include "source/backend.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_PIXELS = 1 << 14
};

static void read_ends(StBackend *backend) {
    StFormat format = backend->info.format;
    g_assert_cmpint(backend->info.frames, >, 0);
    if (format.width * format.height > MOST_PIXELS)
        return;
    g_autofree uint8_t *pixels = g_malloc(st_row_stride(format) * format.height);
    void *cursor = backend->class->cursor_new(backend, 1, NULL);
    backend->class->read(cursor, 0, pixels, st_row_stride(format), NULL);
    backend->class->read(cursor, backend->info.frames - 1, pixels, st_row_stride(format), NULL);
    backend->class->cursor_free(cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("movie", 0);
    g_assert_cmpint(write(fd, data, size), ==, (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", fd);
    StSourceOptions options = {.channel = (int)(size % 3) - 1, .slice = (int)(size / 3 % 4) - 2};
    g_autoptr(GError) error = NULL;
    g_autoptr(StBackend) backend = st_tiff_open(path, &options, &error);
    g_assert_true(!backend != !error);
    if (backend)
        read_ends(backend);
    close(fd);
    return 0;
}
