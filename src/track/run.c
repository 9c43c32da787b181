/* A run is a backward pass from the reference, if frames lie before it, and then a forward pass. */
#include "track/run.h"

#include "core/error.h"
#include "track/device.h"
#include "track/reference.h"
#include "track/spill.h"

#include <string.h>

enum {
    MOST_ROWS = 1 << 19, /* keeps a block of rows to about 12 MB */
    MOST_FRAMES = 512,
    CACHED_BYTES_A_THREAD = 2 << 20,
    FEWEST_CPU_FRAMES = 16, /* over which to spread the fetching of a region's templates */
};

typedef struct {
    const StRun *run;
    StFramePlan plan;
    StReference reference;
    StDevices devices;
    int *starts; /* each region's first frame */
    StRunProgress progress;
    gint64 began_us, engine_us;
    StSpill *spill; /* NULL without a backward pass */
    /* Going backwards, a frame is marked when it repeats the one after it, so the marks move on. */
    bool repeats_earlier;
} Job;

static void job_clear(Job *job) {
    st_reference_clear(&job->reference);
    st_spill_free(job->spill);
    g_free(job->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

typedef struct {
    StFeed *feed;
    StEngine *engine;
} Pass;

static void pass_clear(Pass *pass) {
    g_clear_pointer(&pass->engine, st_engine_free);
    g_clear_pointer(&pass->feed, st_feed_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static int block_frames(const Job *job) {
    return CLAMP(MOST_ROWS / MAX((int)job->run->regions->len, 1), 1, MOST_FRAMES);
}

/* On the CPU, frames should still be in the cache when they are tracked. */
static int batch_frames(const Job *job) {
    StFormat format = st_source_info(job->run->source)->format;
    size_t cached = (size_t)CACHED_BYTES_A_THREAD * (size_t)st_devices_threads(&job->devices) /
                    (st_row_stride(format) * (size_t)format.height);
    return job->devices.gpu_count
               ? block_frames(job)
               : (int)MIN(MAX(cached, FEWEST_CPU_FRAMES), (size_t)block_frames(job));
}

static StRows *new_block(const Job *job, int frames) {
    return st_rows_new(frames, (int)job->run->regions->len,
                       job->run->settings->track.motion != ST_MOTION_TRANSLATION);
}

static bool try_pass(const Job *job, StReaderOptions frames, Pass *pass, GError **error) {
    const StRun *run = job->run;
    frames.threads = run->settings->threads;
    frames.gpu = job->devices.gpu_count ? job->devices.gpus[0] : NULL;
    frames.cancellable = run->cancellable;
    if (!(pass->feed = st_feed_new(run->source, run->settings, &frames, error)))
        return false;
    StEngineOptions options = {
        .regions = (const StRegion *const *)run->regions->pdata,
        .region_count = (int)run->regions->len,
        .pass = {.reference = job->reference.frame,
                 .averaged = job->reference.averaged,
                 .backward = frames.step < 0,
                 .step = job->plan.step},
        .track = run->settings->track,
        .border = run->settings->border == ST_UNSET ? ST_BORDER_INSIDE : run->settings->border,
        .devices = job->devices,
        .seed = job->reference.picture,
        .format = st_feed_format(pass->feed),
        .batch_frames = st_feed_batch_frames(pass->feed),
    };
    options.track.codec_variance = st_source_info(run->source)->codec_variance;
    return (pass->engine = st_engine_new(&options, error));
}

/* A GPU that is short of memory gets smaller batches; after that, `auto` turns to the CPU. */
static bool open_pass(Job *job, int first, int last, int step, Pass *pass, GError **error) {
    StReaderOptions frames = {first, last, step, .batch_frames = batch_frames(job)};
    for (GError *failure = NULL; !try_pass(job, frames, pass, &failure); g_clear_error(&failure)) {
        pass_clear(pass);
        bool on_gpu = job->devices.gpu_count > 0,
             cramped = g_error_matches(failure, ST_ERROR, ST_ERROR_LIMIT);
        if (on_gpu && cramped && frames.batch_frames > 1) {
            frames.batch_frames = MAX(frames.batch_frames / 16, 1);
        } else if (on_gpu && job->run->settings->device.kind == ST_DEVICE_AUTO &&
                   (cramped || g_error_matches(failure, ST_ERROR, ST_ERROR_DEVICE))) {
            job->devices.gpu_count = 0;
            frames.batch_frames = batch_frames(job);
        } else {
            g_propagate_error(error, failure);
            return false;
        }
    }
    st_devices_describe(&job->devices, job->progress.device, sizeof job->progress.device);
    return true;
}

static bool track_batch(Job *job, Pass *pass, StBatch *batch, StRows *block, GError **error) {
    block->frame_count = batch->count;
    memcpy(block->frames, batch->frames, (size_t)batch->count * sizeof *batch->frames);
    gint64 began_us = g_get_monotonic_time();
    bool tracked = !g_cancellable_set_error_if_cancelled(job->run->cancellable, error) &&
                   st_engine_track(pass->engine, batch, block->rows, block->warps, error);
    job->engine_us += g_get_monotonic_time() - began_us;
    return tracked;
}

static bool ended_well(GError *failure, GError **error) {
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool track_backward(Job *job, GError **error) {
    g_auto(Pass) pass = {0};
    if (!(job->spill = st_spill_new(&job->plan, error)) ||
        !open_pass(job, job->reference.frame, job->plan.first, -job->plan.step, &pass, error))
        return false;
    g_autoptr(StRows) block = new_block(job, st_feed_batch_frames(pass.feed));
    GError *failure = NULL;
    job->progress.frames_done = -1; /* the reference counts in the forward pass */
    for (StBatch *batch; (batch = st_feed_next(pass.feed, &failure));) {
        if (!track_batch(job, &pass, batch, block, error) ||
            !st_spill_write(job->spill, block, error))
            return false;
        job->progress.frames_done += batch->count;
        job->progress.seconds = (double)(g_get_monotonic_time() - job->began_us) / G_USEC_PER_SEC;
        if (job->run->progress)
            job->run->progress(&job->progress, job->run->data);
    }
    return ended_well(failure, error);
}

static void mark_repeats_forward(Job *job, StFrameInfo *frames, int count) {
    for (int i = 0; i < count; i++) {
        bool repeats_later = frames[i].repeated;
        frames[i].repeated = job->repeats_earlier;
        job->repeats_earlier = repeats_later;
    }
}

/* Sends the backward pass's rows for the frames before `end`. */
static bool send_spilled(Job *job, StDelivery *delivery, int end, GError **error) {
    for (int first = job->plan.first, count; first < end; first += count * job->plan.step) {
        count = MIN((end - first) / job->plan.step, block_frames(job));
        StRows *block = st_delivery_take(delivery, count, error);
        if (!block || !st_spill_read(job->spill, first, block, error))
            return false;
        mark_repeats_forward(job, block->frames, count);
        st_delivery_send(delivery, 0);
    }
    return true;
}

/* Where the passes overlap, each has the rows of the regions that it followed. */
static bool merge_spilled(Job *job, StRows *block, int *count, GError **error) {
    block->frames[0].repeated |= job->repeats_earlier;
    job->repeats_earlier = false;
    *count = CLAMP((job->reference.frame - block->frames[0].index) / job->plan.step, 0,
                   block->frame_count);
    if (*count == 0)
        return true;
    g_autoptr(StRows) earlier = new_block(job, *count);
    earlier->frame_count = *count;
    if (!st_spill_read(job->spill, block->frames[0].index, earlier, error))
        return false;
    for (size_t i = 0; i < (size_t)*count * (size_t)block->region_count; i++) {
        if (earlier->rows[i].status == ST_STATUS_PENDING)
            continue;
        block->rows[i] = earlier->rows[i];
        if (block->warps)
            block->warps[i] = earlier->warps[i];
    }
    return true;
}

static bool track_forward(Job *job, GError **error) {
    int first = job->reference.frame;
    for (unsigned i = 0; i < job->run->regions->len; i++)
        first = MIN(first, job->starts[i]);
    g_auto(Pass) pass = {0};
    if (!open_pass(job, first, job->plan.last, job->plan.step, &pass, error))
        return false;
    g_autoptr(StDelivery) delivery =
        st_delivery_new(job->run, job->starts, &job->progress, job->began_us);
    if (!send_spilled(job, delivery, first, error))
        return false;
    GError *failure = NULL;
    for (StBatch *batch; (batch = st_feed_next(pass.feed, &failure));) {
        StRows *block = st_delivery_take(delivery, batch->count, error);
        int spilled = 0;
        if (!block || !track_batch(job, &pass, batch, block, error) ||
            !merge_spilled(job, block, &spilled, error))
            return false;
        st_delivery_send(delivery, batch->count - spilled);
    }
    return ended_well(failure, error) && st_delivery_finish(delivery, error);
}

static bool list_starts(Job *job, GError **error) {
    const GPtrArray *regions = job->run->regions;
    job->starts = g_new(int, regions->len);
    for (unsigned i = 0; i < regions->len; i++) {
        const StRegion *region = regions->pdata[i];
        int start = region->start_frame == ST_START_AT_REFERENCE ? job->reference.frame
                                                                 : region->start_frame;
        if (!st_region_check(region, error))
            return false;
        if (start < job->plan.first ||
            (start <= job->plan.last && (start - job->plan.first) % job->plan.step))
            return st_fail(
                error, ST_ERROR_USAGE,
                _("Region %u was drawn on frame %d, which is not among the frames to track"), i,
                start);
        job->starts[i] = start;
    }
    return true;
}

bool st_run(const StRun *run, StRunProgress *summary, GError **error) {
    g_auto(Job) job = {.run = run, .began_us = g_get_monotonic_time()};
    const StSourceInfo *movie = st_source_info(run->source);
    if (!st_settings_plan(run->settings, movie->frames, &job.plan, error) ||
        !st_devices_choose(run->settings, movie, run->regions, job.plan.count, &job.devices,
                           error) ||
        !st_reference_read(run->source, run->settings, &job.plan, run->cancellable, &job.reference,
                           error) ||
        !list_starts(&job, error))
        return false;
    job.progress.frames_total = job.plan.count;
    job.progress.reference_frame = job.reference.frame;
    if ((job.reference.frame > job.plan.first && !track_backward(&job, error)) ||
        !track_forward(&job, error))
        return false;
    job.progress.engine_seconds = (double)job.engine_us / G_USEC_PER_SEC;
    if (summary)
        *summary = job.progress;
    return true;
}
