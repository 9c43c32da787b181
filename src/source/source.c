#include "source/source.h"

#include "core/error.h"
#include "source/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

struct StSource {
    StBackend *backend;
    GMutex cursor_lock;
    void *cursor;
};

typedef StBackend *(*OpenFunction)(const char *path, const StSourceOptions *options,
                                   GError **error);

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const struct {
    const char *signature;
    size_t length;
    OpenFunction open;
    const char *name; /* of a kind that is only recognised */
} kinds[] = {
    {SIGNATURE("II*\0"), st_tiff_open, NULL},
    {SIGNATURE("MM\0*"), st_tiff_open, NULL},
    {SIGNATURE("II+\0"), st_tiff_open, NULL},
    {SIGNATURE("MM\0+"), st_tiff_open, NULL},
    {SIGNATURE("\xda\xce\xbe\x0a"), NULL, "Nikon ND2"},
    {SIGNATURE("ZISRAWFILE"), NULL, "Zeiss CZI"},
    {SIGNATURE("\x70\0\0\0"), NULL, "Leica LIF"},
    {SIGNATURE("\xed\xfe\0\0"), NULL, "Norpix SEQ"},
};

static StBackend *refuse_kind(const char *path, const char *name, GError **error) {
    g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                _("“%s” is a %s file, which Spiraltrack cannot read. Convert it to OME-TIFF with "
                  "Bio-Formats (in Fiji, or: bfconvert INPUT OUTPUT.ome.tif), or export a TIFF "
                  "stack from the program that recorded it"),
                path, name);
    return NULL;
}

static StBackend *open_file(const char *path, const StSourceOptions *options, GError **error) {
    char start[16];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, start, sizeof start);
    if (length < 0)
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), path,
                    g_strerror(errno));
    else if (length == 0)
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("“%s” is empty"), path);
    if (fd >= 0)
        close(fd);
    if (length <= 0)
        return NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((size_t)length >= kinds[i].length &&
            !memcmp(start, kinds[i].signature, kinds[i].length))
            return kinds[i].open ? kinds[i].open(path, options, error)
                                 : refuse_kind(path, kinds[i].name, error);
    /* Older ND2 files begin as JPEG 2000 pictures do. */
    g_autofree char *lower_case = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower_case, ".nd2"))
        return refuse_kind(path, "Nikon ND2", error);
    return st_video_open(path, options, error);
}

static bool check_path(const char *path, bool *is_folder, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        const char *reason = g_strerror(errno);
        if (strstr(path, "://"))
            return st_fail(error, ST_ERROR_INPUT,
                           _("Cannot open “%s”: Spiraltrack reads only local files"), path);
        return st_fail(error, ST_ERROR_INPUT, _("Cannot open “%s”: %s"), path, reason);
    }
    *is_folder = S_ISDIR(status.st_mode);
    if (!*is_folder && !S_ISREG(status.st_mode))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is a pipe or a device; save the movie as a file first"), path);
    return true;
}

static StBackend *open_backend(const char *const *paths, const StSourceOptions *options,
                               GError **error) {
    bool is_folder = false;
    if (!paths || !paths[0]) {
        g_set_error(error, ST_ERROR, ST_ERROR_USAGE, _("No movie was given"));
        return NULL;
    }
    for (const char *const *path = paths; *path; path++)
        if (!check_path(*path, &is_folder, error))
            return NULL;
    return is_folder || paths[1] ? st_sequence_open(paths, options, error)
                                 : open_file(paths[0], options, error);
}

static bool check_choices(const char *path, const StSourceInfo *info,
                          const StSourceOptions *options, GError **error) {
    if (options->channel >= info->channels)
        return st_fail(error, ST_ERROR_USAGE, _("“%s” has no channel %d: the last one is %d"), path,
                       options->channel, info->channels - 1);
    if (options->slice >= info->slices)
        return st_fail(error, ST_ERROR_USAGE, _("“%s” has no slice %d: the last one is %d"), path,
                       options->slice, info->slices - 1);
    if (options->position >= info->positions)
        return st_fail(error, ST_ERROR_USAGE, _("“%s” has no position %d: the last one is %d"),
                       path, options->position, info->positions - 1);
    return true;
}

static void settle_scale(StSourceInfo *info, double user_size_um) {
    if (info->pixel_size_um > 0 && info->pixel_height_um > 0)
        info->pixel_aspect = info->pixel_height_um / info->pixel_size_um;
    if (user_size_um > 0)
        info->pixel_size_um = user_size_um;
    if (user_size_um > 0 || isnan(info->pixel_height_um))
        info->pixel_height_um = info->pixel_size_um * info->pixel_aspect;
}

static void settle_time(StBackend *backend, double user_interval_s) {
    StSourceInfo *info = &backend->info;
    if (user_interval_s > 0) {
        g_clear_pointer(&backend->times, g_free);
        info->interval_s = user_interval_s;
        info->time_source = ST_TIME_USER;
    } else if (backend->times && isnan(info->interval_s)) {
        info->interval_s = st_median_step(backend->times, info->frames);
    }
}

StSource *st_source_open(const char *const *paths, const StSourceOptions *options, GError **error) {
    g_autoptr(StBackend) backend = open_backend(paths, options, error);
    if (!backend || !check_choices(paths[0], &backend->info, options, error))
        return NULL;
    settle_scale(&backend->info, options->pixel_size_um);
    settle_time(backend, options->interval_s);

    StSource *source = g_new0(StSource, 1);
    source->backend = g_steal_pointer(&backend);
    g_mutex_init(&source->cursor_lock);
    return source;
}

void st_source_free(StSource *source) {
    if (!source)
        return;
    if (source->cursor)
        source->backend->class->cursor_free(source->cursor);
    st_backend_free(source->backend);
    g_mutex_clear(&source->cursor_lock);
    g_free(source);
}

StBackend *st_source_backend(const StSource *source) {
    return source->backend;
}

const StSourceInfo *st_source_info(const StSource *source) {
    return &source->backend->info;
}

const char *const *st_source_files(const StSource *source) {
    return (const char *const *)source->backend->files->pdata;
}

char **st_source_warnings(StSource *source) {
    StBackend *backend = source->backend;
    g_mutex_lock(&backend->lock);
    char **warnings = g_strdupv((char **)backend->warnings->pdata);
    g_mutex_unlock(&backend->lock);
    return warnings;
}

double st_source_time(const StSource *source, int frame) {
    const StBackend *backend = source->backend;
    if (frame < 0 || frame >= backend->info.frames)
        return NAN;
    return backend->times ? backend->times[frame] - backend->times[0]
                          : frame * backend->info.interval_s;
}

bool st_source_check_frame(const StSource *source, int frame, GError **error) {
    int frames = source->backend->info.frames;
    return (frame >= 0 && frame < frames) ||
           st_fail(error, ST_ERROR_USAGE, _("There is no frame %d: the movie has frames 0 to %d"),
                   frame, frames - 1);
}

bool st_source_fill(const StSource *source, void *cursor, int frame, uint8_t *pixels,
                    StFrameInfo *info, GError **error) {
    StFormat format = source->backend->info.format;
    size_t stride = st_row_stride(format);
    StReadResult result = source->backend->class->read(cursor, frame, pixels, stride, error);
    if (result == ST_READ_DAMAGED)
        memset(pixels, 0, stride * (size_t)format.height);
    *info = (StFrameInfo){
        .index = frame,
        .time_s = st_source_time(source, frame),
        .damaged = result == ST_READ_DAMAGED,
    };
    return result != ST_READ_FAILED;
}

StBatch *st_source_read(StSource *source, int frame, GError **error) {
    StBackend *backend = source->backend;
    if (!st_source_check_frame(source, frame, error))
        return NULL;
    g_autoptr(StBatch) batch = st_batch_new(backend->info.format, 1, NULL, error);
    if (!batch)
        return NULL;
    batch->count = 1;

    g_mutex_lock(&source->cursor_lock);
    if (!source->cursor)
        source->cursor = backend->class->cursor_new(backend, 1, error);
    bool filled = source->cursor && st_source_fill(source, source->cursor, frame, batch->pixels,
                                                   batch->frames, error);
    g_mutex_unlock(&source->cursor_lock);
    return filled ? g_steal_pointer(&batch) : NULL;
}

const char *st_time_source_name(StTimeSource time_source) {
    static const char *const names[] = {NULL, "acquisition", "playback", "user"};
    return names[time_source];
}
