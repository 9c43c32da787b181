/* The public tracker: an engine that is given batches of one frame. */
#include "spiraltrack.h"

#include "core/error.h"
#include "track/engine.h"

#include <string.h>

struct StTracker {
    GPtrArray *regions;
    StEngineOptions options;
    StEngine *engine; /* from the first frame on */
    /* The frame before is kept as it came, to tell repeats; the engine may change the other. */
    StBatch *frame, *before;
    uint8_t *pinned;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StTracker, st_tracker_free)

static bool check_options(const StTrackerOptions *options, GError **error) {
    StFormat format = options->format;
    if (format.width < 1 || format.height < 1 || (unsigned)format.type > ST_SAMPLE_F32 ||
        MAX(format.width, format.height) > ST_MAX_FRAME_SIDE ||
        (int64_t)format.width * format.height > ST_MAX_FRAME_PIXELS)
        return st_fail(error, ST_ERROR_USAGE, _("The frames’ size or type is not valid"));
    if (!options->regions || options->region_count < 1 || options->region_count > ST_MAX_REGIONS)
        return st_fail(error, ST_ERROR_USAGE, _("A tracker needs 1 to %d regions"), ST_MAX_REGIONS);
    if (options->radius < 0 || options->radius > ST_MAX_RADIUS || options->threads < 0 ||
        options->threads > ST_MAX_THREADS)
        return st_fail(error, ST_ERROR_USAGE,
                       _("The radius or the number of threads is out of range"));
    return true;
}

StTracker *st_tracker_new(const StTrackerOptions *options, GError **error) {
    if (!check_options(options, error))
        return NULL;
    g_autoptr(StTracker) tracker = g_new0(StTracker, 1);
    tracker->regions = st_region_list_new();
    for (int i = 0; i < options->region_count; i++) {
        g_ptr_array_add(tracker->regions, st_region_new(ST_SHAPE_RECTANGLE, options->regions[i]));
        if (!st_region_check(tracker->regions->pdata[i], error))
            return NULL;
    }
    if (!(tracker->frame = st_batch_new(options->format, 1, NULL, error)) ||
        !(tracker->before = st_batch_new(options->format, 1, NULL, error)))
        return NULL;
    tracker->frame->count = 1;
    tracker->options =
        (StEngineOptions){.regions = (const StRegion *const *)tracker->regions->pdata,
                          .region_count = options->region_count,
                          .pass = {.step = 1},
                          .track = ST_TRACK_OPTIONS_DEFAULT,
                          .devices = {.threads = options->threads},
                          .seed = tracker->frame,
                          .format = options->format,
                          .batch_frames = 1};
    if (options->radius)
        tracker->options.track.radius = options->radius;
    if (options->device == ST_TRACKER_CPU)
        return g_steal_pointer(&tracker);

    StGpu *gpu = tracker->options.devices.gpus[0] = st_gpu_open(options->gpu, error);
    if (!gpu || !(tracker->pinned = st_gpu_alloc_pinned(gpu, tracker->frame->frame_stride, error)))
        return NULL;
    tracker->options.devices.gpu_count = 1;
    /* A GPU leaves the frame as it came, so one pinned copy serves as both. */
    tracker->frame->pixels = tracker->before->pixels = tracker->pinned;
    return g_steal_pointer(&tracker);
}

void st_tracker_free(StTracker *tracker) {
    if (!tracker)
        return;
    st_engine_free(tracker->engine);
    st_gpu_free_pinned(tracker->options.devices.gpus[0], tracker->pinned);
    st_batch_free(tracker->frame);
    st_batch_free(tracker->before);
    g_ptr_array_unref(tracker->regions);
    g_free(tracker);
}

bool st_tracker_push(StTracker *tracker, const void *pixels, size_t stride, StRow *rows,
                     GError **error) {
    StBatch *frame = tracker->frame;
    size_t row_bytes = (size_t)frame->format.width * st_sample_size(frame->format.type);
    if (!pixels || !rows || stride < row_bytes)
        return st_fail(error, ST_ERROR_USAGE,
                       _("A frame needs pixels in rows at least %zu bytes apart"), row_bytes);
    bool repeated = tracker->engine != NULL;
    for (int y = 0; y < frame->format.height; y++) {
        const uint8_t *row = (const uint8_t *)pixels + (size_t)y * stride;
        repeated = repeated && memcmp(st_batch_row(tracker->before, 0, y), row, row_bytes) == 0;
        memcpy(st_batch_row(frame, 0, y), row, row_bytes);
    }
    if (!tracker->pinned)
        memcpy(tracker->before->pixels, frame->pixels, frame->frame_stride);
    /* Only the reference needs a number. */
    frame->frames[0] = (StFrameInfo){.index = tracker->engine != NULL, .repeated = repeated};
    if (!tracker->engine && !(tracker->engine = st_engine_new(&tracker->options, error)))
        return false;
    return st_engine_track(tracker->engine, frame, rows, NULL, error);
}
