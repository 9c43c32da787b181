#include "filter/mask.h"

#include "core/error.h"
#include "filter/cursor.h"

enum {
    VIDEO_BLACK = 16 /* of 255 */
};

struct StMask {
    char *path;
    int label;
    StSource *source;
    bool still;
    StCursor cursor; /* without a reader, frames are read singly */
    StBatch *host, *device;
    StGpuStream *stream;
};

/* Lossy codecs blur a mask's two levels, and video puts black above zero. */
static float cut_between_levels(const StBatch *picture, int bit_depth) {
    float low = INFINITY, high = 0, black = ldexpf(VIDEO_BLACK, bit_depth - 8);
    for (int y = 0; y < picture->format.height; y++)
        for (int x = 0; x < picture->format.width; x++) {
            float pixel = st_batch_sample(picture, 0, x, y);
            low = MIN(low, pixel), high = MAX(high, pixel);
        }
    return ((low >= black ? black : 0) + high) / 2;
}

/* Returns whether any pixel is kept. */
static bool convert(const StMask *mask, const StBatch *picture, int slot) {
    const StSourceInfo *info = st_source_info(mask->source);
    const StBatch view = *picture;
    float label = mask->label, cut = info->lossy ? cut_between_levels(picture, info->bit_depth) : 0;
    uint8_t any = 0;
    for (int y = 0; y < view.format.height; y++) {
        uint8_t *restrict row = st_batch_row(mask->host, slot, y);
        for (int x = 0; x < view.format.width; x++) {
            float pixel = st_batch_sample(&view, 0, x, y);
            any |= row[x] = label ? pixel == label : fabsf(pixel) > cut;
        }
    }
    return any;
}

static bool upload(StMask *mask, int count, GError **error) {
    if (!mask->device)
        return true;
    st_gpu_copy(mask->stream, mask->device->pixels, mask->host->pixels,
                count * mask->host->frame_stride);
    return st_gpu_stream_wait(mask->stream, error);
}

static bool load_still(StMask *mask, GError **error) {
    g_autoptr(StBatch) picture = st_source_read(mask->source, 0, error);
    if (!picture)
        return false;
    if (picture->frames[0].damaged)
        return st_fail(error, ST_ERROR_INPUT, _("The mask “%s” is damaged"), mask->path);
    if (convert(mask, picture, 0))
        return upload(mask, 1, error);
    if (mask->label)
        return st_fail(error, ST_ERROR_INPUT, _("No pixel of the mask “%s” has the label %d"),
                       mask->path, mask->label);
    return st_fail(error, ST_ERROR_INPUT,
                   _("The mask “%s” is zero everywhere, so it excludes every pixel"), mask->path);
}

static bool check_fit(const StMask *mask, const StSourceInfo *movie, GError **error) {
    const StSourceInfo *info = st_source_info(mask->source);
    if (info->format.width != movie->format.width || info->format.height != movie->format.height)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The mask “%s” is %d×%d pixels, but the frames are %d×%d"), mask->path,
                       info->format.width, info->format.height, movie->format.width,
                       movie->format.height);
    if (info->frames != 1 && info->frames != movie->frames)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The mask “%s” has %d frames, but the movie has %d. A mask is one image, "
                         "or has one frame for each of the movie's."),
                       mask->path, info->frames, movie->frames);
    if (mask->label && info->lossy)
        return st_fail(
            error, ST_ERROR_INPUT,
            _("The format of “%s” does not keep labels exactly. Save them as TIFF or PNG."),
            mask->path);
    return true;
}

static bool allocate(StMask *mask, const StReaderOptions *reading, GError **error) {
    StFormat format = st_source_info(mask->source)->format;
    format.type = ST_SAMPLE_U8;
    int capacity = reading && !mask->still ? reading->batch_frames : 1;
    if (!(mask->host = st_batch_new(format, capacity, NULL, error)))
        return false;
    return !reading || !reading->gpu ||
           ((mask->device = st_batch_new(format, capacity, reading->gpu, error)) &&
            (mask->stream = st_gpu_stream_new(reading->gpu, error)));
}

StMask *st_mask_open(StSource *movie, const StSettings *settings, const StReaderOptions *reading,
                     GError **error) {
    g_autoptr(StMask) mask = g_new0(StMask, 1);
    mask->path = g_strdup(settings->mask);
    mask->label = settings->mask_label;
    mask->source =
        st_source_open((const char *[]){mask->path, NULL}, &ST_SOURCE_OPTIONS_DEFAULT, error);
    if (!mask->source || !check_fit(mask, st_source_info(movie), error))
        return NULL;
    mask->still = st_source_info(mask->source)->frames == 1;
    if (!allocate(mask, reading, error) || (mask->still && !load_still(mask, error)))
        return NULL;
    if (reading && !mask->still) {
        StReaderOptions on_host = *reading;
        on_host.gpu = NULL;
        if (!(mask->cursor.reader = st_reader_new(mask->source, &on_host, error)))
            return NULL;
    }
    return g_steal_pointer(&mask);
}

void st_mask_free(StMask *mask) {
    if (!mask)
        return;
    g_clear_pointer(&mask->cursor.reader, st_reader_free);
    g_clear_pointer(&mask->source, st_source_free);
    st_gpu_stream_free(mask->stream);
    st_batch_free(mask->host);
    st_batch_free(mask->device);
    g_free(mask->path);
    g_free(mask);
}

static bool load_frame(StMask *mask, StFrameInfo *frame, int slot, GError **error) {
    g_autoptr(StBatch) single = NULL;
    StBatch view;
    if (mask->cursor.reader ? !st_cursor_next(&mask->cursor, &view, error)
                            : !(single = st_source_read(mask->source, frame->index, error)))
        return false;
    const StBatch *picture = single ? single : &view;
    g_assert(picture->frames[0].index == frame->index);
    frame->damaged |= picture->frames[0].damaged;
    convert(mask, picture, slot);
    return true;
}

bool st_mask_attach(StMask *mask, StBatch *batch, GError **error) {
    for (int i = 0; !mask->still && i < batch->count; i++)
        if (!load_frame(mask, &batch->frames[i], i, error))
            return false;
    batch->mask = (mask->device ? mask->device : mask->host)->pixels;
    batch->mask_row_stride = mask->host->row_stride;
    batch->mask_frame_stride = mask->still ? 0 : mask->host->frame_stride;
    return mask->still || upload(mask, batch->count, error);
}
