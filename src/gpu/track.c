#include "gpu/track.h"

#include "track/image.h"
#include "track/interpolation.h"

#include <string.h>

enum {
    TEAM_THREADS = 128,
    BLOCK_THREADS = TEAM_THREADS + 32,
    RUN_BYTES = 16
};

/* Device memory that grows when more is asked of it. */
typedef struct {
    void *memory;
    size_t size;
} Buffer;

enum {
    TILES,
    EXTRAS,
    KERNELS,
    STATES,
    SPECS,
    FLAGS,
    RESULTS,
    FETCHED,
    MASKS,
    SCORES,
    PEAKS,
    BUFFERS
};

struct StGpuTracker {
    StGpu *gpu;
    StGpuModule *module; /* of its own, for the constant memory */
    StGpuStream *stream;
    StGpuKernel *follow, *despeckle, *mend_line, *compare, *map, *maxima;
    void *constant_regions;
    Buffer buffers[BUFFERS];
    StBatch *clean; /* the batch without its defects */
    StKeptFrame seed, previous;
    uint8_t *results; /* pinned: rows, then warps */
    size_t rows_size;
    StTrackJob job;
    StBorder border;
    StDefects defects;
};

static void *reserve(StGpuTracker *tracker, int which, size_t size, GError **error) {
    Buffer *buffer = &tracker->buffers[which];
    if (!buffer->memory || buffer->size < size) {
        st_gpu_free(tracker->gpu, buffer->memory);
        *buffer = (Buffer){st_gpu_alloc(tracker->gpu, size + ST_ROW_ALIGNMENT, error), size};
    }
    return buffer->memory;
}

static void *upload(StGpuTracker *tracker, int which, const void *bytes, size_t size,
                    GError **error) {
    void *memory = reserve(tracker, which, size, error);
    if (memory)
        st_gpu_copy(tracker->stream, memory, bytes, size);
    return memory;
}

static void launch_groups(StGpuTracker *tracker) {
    const StRegionSpec *specs = tracker->buffers[SPECS].memory;
    int total = tracker->job.region_count;
    for (int first = 0; first < total; first += ST_GROUP) {
        unsigned count = (unsigned)MIN(total - first, ST_GROUP);
        if (total > ST_GROUP || tracker->job.frame_count == 0)
            st_gpu_copy(tracker->stream, tracker->constant_regions, specs + first,
                        count * sizeof *specs);
        st_gpu_launch(tracker->stream, tracker->follow, (StGpuSize){.x = count},
                      (StGpuSize){.x = BLOCK_THREADS}, 0, (void *[]){&tracker->job, &first});
    }
}

static bool load_module(StGpuTracker *t, GError **error) {
    return (t->stream = st_gpu_stream_new(t->gpu, error)) &&
           (t->module = st_gpu_module_load(t->gpu, "track", error)) &&
           (t->follow = st_gpu_module_kernel(t->module, "follow", error)) &&
           (t->despeckle = st_gpu_module_kernel(t->module, "despeckle", error)) &&
           (t->mend_line = st_gpu_module_kernel(t->module, "mend_line", error)) &&
           (t->compare = st_gpu_module_kernel(t->module, "compare", error)) &&
           (t->map = st_gpu_module_kernel(t->module, "map", error)) &&
           (t->maxima = st_gpu_module_kernel(t->module, "maxima", error)) &&
           (t->constant_regions = st_gpu_module_symbol(t->module, "regions", error));
}

static bool upload_regions(StGpuTracker *t, const StEngineOptions *options, GError **error) {
    g_autoptr(StRoster) roster =
        st_roster_new(options->regions, options->region_count, &options->pass);
    size_t count = (size_t)roster->count;
    if (!reserve(t, TILES, roster->tile_count * sizeof(StTile), error) ||
        !upload(t, EXTRAS, roster->extras->data, roster->extras->len, error) ||
        !(t->job.kernels =
              upload(t, KERNELS, st_interpolation(), sizeof(StInterpolation), error)) ||
        !(t->job.states = reserve(t, STATES, count * sizeof(StRegionState), error)))
        return false;
    st_gpu_zero(t->stream, t->job.states, count * sizeof(StRegionState));
    st_roster_settle(roster, t->buffers[EXTRAS].memory, t->buffers[TILES].memory);
    return upload(t, SPECS, roster->specs, count * sizeof(StRegionSpec), error) &&
           st_gpu_stream_wait(t->stream, error);
}

static bool allocate_batches(StGpuTracker *t, const StEngineOptions *options, GError **error) {
    size_t frames = (size_t)options->batch_frames, rows = frames * (size_t)options->region_count;
    bool warped = options->track.motion != ST_MOTION_TRANSLATION;
    t->rows_size = (rows * sizeof(StRow) + sizeof(StWarp) - 1) / sizeof(StWarp) * sizeof(StWarp);
    size_t size = t->rows_size + (warped ? rows * sizeof(StWarp) : 0);
    if (!(t->clean = st_batch_new(options->format, options->batch_frames, t->gpu, error)) ||
        !(t->job.frames = reserve(t, FLAGS, frames * sizeof(StFrameFlags), error)) ||
        !(t->job.rows = reserve(t, RESULTS, size, error)) ||
        !(t->results = st_gpu_alloc_pinned(t->gpu, size, error)))
        return false;
    t->job.warps = warped ? (StWarp *)((uint8_t *)t->job.rows + t->rows_size) : NULL;
    return true;
}

StGpuTracker *st_gpu_tracker_new(StGpu *gpu, const StEngine *engine, const StEngineOptions *options,
                                 StImage seed, GError **error) {
    g_autoptr(StGpuTracker) tracker = g_new(StGpuTracker, 1);
    *tracker =
        (StGpuTracker){.gpu = gpu,
                       .job = {.options = engine->options, .region_count = options->region_count},
                       .border = engine->border,
                       .defects = engine->defects};
    if (!load_module(tracker, error))
        return NULL;
    tracker->seed = tracker->previous = (StKeptFrame){.gpu = gpu, .stream = tracker->stream};
    if (!upload_regions(tracker, options, error) ||
        (options->batch_frames && !allocate_batches(tracker, options, error)) ||
        !st_kept_frame_set(&tracker->seed, seed, error))
        return NULL;
    tracker->job.seed = tracker->seed.image;
    launch_groups(tracker);
    return st_gpu_stream_wait(tracker->stream, error) ? g_steal_pointer(&tracker) : NULL;
}

void st_gpu_tracker_free(StGpuTracker *tracker) {
    if (!tracker)
        return;
    st_gpu_stream_free(tracker->stream);
    for (int i = 0; i < BUFFERS; i++)
        st_gpu_free(tracker->gpu, tracker->buffers[i].memory);
    st_gpu_free_pinned(tracker->gpu, tracker->results);
    st_batch_free(tracker->clean);
    st_kept_frame_clear(&tracker->seed);
    st_kept_frame_clear(&tracker->previous);
    st_gpu_module_free(tracker->module);
    g_free(tracker);
}

/* Brings a batch from the host or from another card. */
static bool fetch(StGpuTracker *tracker, StBatch *batch, GError **error) {
    size_t count = (size_t)batch->count;
    size_t mask_size = (count - 1) * batch->mask_frame_stride +
                       batch->mask_row_stride * (size_t)batch->format.height;
    return (batch->pixels =
                upload(tracker, FETCHED, batch->pixels, count * batch->frame_stride, error)) &&
           (!batch->mask || (batch->mask = upload(tracker, MASKS, batch->mask, mask_size, error)));
}

/* Leaves the batch pointing at its mended copy. */
static void mend(StGpuTracker *tracker, StBatch *batch) {
    StDefects *defects = &tracker->defects;
    StImage image = st_batch_image(batch, 0, tracker->border);
    unsigned runs = (unsigned)(batch->row_stride / RUN_BYTES), frames = (unsigned)batch->count;
    st_gpu_launch(
        tracker->stream, tracker->despeckle,
        (StGpuSize){(runs + 31) / 32, (unsigned)(image.height + 7) / 8, frames},
        (StGpuSize){32, 8, 1}, 0,
        (void *[]){&image, &batch->frame_stride, &defects->speckle_floor, &tracker->clean->pixels});
    image.pixels = batch->pixels = tracker->clean->pixels;
    for (int i = 0; i < defects->line_count; i++) {
        unsigned length = (unsigned)st_line_length(&image, defects->lines[i]);
        st_gpu_launch(tracker->stream, tracker->mend_line,
                      (StGpuSize){(length + TEAM_THREADS - 1) / TEAM_THREADS, frames, 1},
                      (StGpuSize){.x = TEAM_THREADS}, 0,
                      (void *[]){&image, &batch->frame_stride, &defects->lines[i]});
    }
}

bool st_gpu_tracker_start(StGpuTracker *tracker, const StBatch *batch, const StFrameFlags *flags,
                          GError **error) {
    StBatch here = *batch;
    if (batch->gpu != tracker->gpu && !fetch(tracker, &here, error))
        return false;
    mend(tracker, &here);

    StTrackJob *job = &tracker->job;
    job->previous = tracker->previous.image;
    job->first = st_batch_image(&here, 0, tracker->border);
    job->frame_stride = here.frame_stride;
    job->mask_frame_stride = here.mask_frame_stride;
    job->frame_count = here.count;
    st_gpu_copy(tracker->stream, tracker->buffers[FLAGS].memory, flags,
                (size_t)here.count * sizeof *flags);
    st_gpu_launch(tracker->stream, tracker->compare, (StGpuSize){.x = (unsigned)here.count},
                  (StGpuSize){.x = TEAM_THREADS}, 0, (void *[]){job});
    launch_groups(tracker);

    size_t rows = (size_t)here.count * (size_t)job->region_count;
    st_gpu_copy(tracker->stream, tracker->results, job->rows, rows * sizeof(StRow));
    if (job->warps)
        st_gpu_copy(tracker->stream, tracker->results + tracker->rows_size, job->warps,
                    rows * sizeof(StWarp));
    return st_kept_frame_set(&tracker->previous, st_last_image(&here, tracker->border), error);
}

bool st_gpu_tracker_finish(StGpuTracker *tracker, const StRow **rows, const StWarp **warps,
                           GError **error) {
    *rows = (const StRow *)tracker->results;
    *warps = (const StWarp *)(tracker->results + tracker->rows_size);
    return st_gpu_stream_wait(tracker->stream, error);
}

static bool reduce_to_peaks(StGpuTracker *tracker, StMapJob *job, const StMapRequest *request,
                            GError **error) {
    /* No two neighbours are both maxima. */
    size_t most = (size_t)(job->area.width / 2 + 1) * (size_t)(job->area.height / 2 + 1);
    StScorePeak *peaks = reserve(tracker, PEAKS, most * sizeof *peaks + sizeof(int), error);
    if (!peaks)
        return false;
    int *counter = (int *)(peaks + most), count = 0;
    float floor = request->floor;
    st_gpu_zero(tracker->stream, counter, sizeof *counter);
    st_gpu_launch(tracker->stream, tracker->maxima,
                  (StGpuSize){(unsigned)(job->area.width + TEAM_THREADS - 1) / TEAM_THREADS,
                              (unsigned)job->area.height, 1},
                  (StGpuSize){.x = TEAM_THREADS}, 0, (void *[]){job, &floor, &peaks, &counter});
    st_gpu_copy(tracker->stream, &count, counter, sizeof count);
    if (!st_gpu_stream_wait(tracker->stream, error))
        return false;
    unsigned before = request->peaks->len;
    g_array_set_size(request->peaks, before + (unsigned)count);
    st_gpu_copy(tracker->stream, request->peaks->data + before * sizeof *peaks, peaks,
                (size_t)count * sizeof *peaks);
    return true;
}

bool st_gpu_tracker_map(StGpuTracker *tracker, const StMapRequest *request, GError **error) {
    StRect area = request->area;
    size_t size = (size_t)area.width * (size_t)area.height * sizeof(float);
    StMapJob job = {request->image, area, tracker->job.states,
                    reserve(tracker, SCORES, size, error)};
    if (!job.scores)
        return false;
    st_gpu_launch(tracker->stream, tracker->map,
                  (StGpuSize){.x = (unsigned)st_tile_count(area.width, area.height)},
                  (StGpuSize){.x = TEAM_THREADS}, 0, (void *[]){&job});
    if (request->scores)
        st_gpu_copy(tracker->stream, request->scores, job.scores, size);
    else if (!reduce_to_peaks(tracker, &job, request, error))
        return false;
    return st_gpu_stream_wait(tracker->stream, error);
}
