/* A run is a backward leg from the reference, if frames lie before it, and then a forward leg. */
#include "track/run.h"

#include "core/error.h"
#include "track/device.h"
#include "track/leg.h"
#include "track/spill.h"

/* Keeps a block of rows to about 12 MB. */
enum {
    MOST_ROWS = 1 << 19,
    MOST_FRAMES = 512
};

typedef struct {
    const StRun *run;
    StFramePlan plan;
    StReference reference;
    StDevices devices;
    int *starts; /* each region's first frame */
    StRunProgress progress;
    gint64 began_us;
    double engine_seconds;
    StSpill *spill; /* NULL without a backward leg */
    /* Going backwards, a frame is marked when it repeats the one after it, so the marks move on. */
    bool repeats_earlier;
} Job;

static void job_clear(Job *job) {
    st_reference_clear(&job->reference);
    st_spill_free(job->spill);
    g_free(job->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static int block_frames(const Job *job) {
    return CLAMP(MOST_ROWS / MAX((int)job->run->regions->len, 1), 1, MOST_FRAMES);
}

static StLeg *open_leg(Job *job, int first, int last, int step, GError **error) {
    return st_leg_open(&(StLegOptions){job->run, &job->reference, &job->devices,
                                       &job->engine_seconds, first, last, step, block_frames(job)},
                       error);
}

static bool track_backward(Job *job, GError **error) {
    if (!(job->spill = st_spill_new(&job->plan, error)))
        return false;
    g_autoptr(StLeg) leg =
        open_leg(job, job->reference.frame, job->plan.first, -job->plan.step, error);
    if (!leg)
        return false;
    g_autoptr(StRows) block = st_rows_new(job->run, block_frames(job));
    job->progress.frames_done = -1; /* the reference counts in the forward leg */
    int count;
    while ((count = st_leg_read(leg, error)) > 0) {
        if (!st_leg_track(leg, block, error) || !st_spill_write(job->spill, block, error))
            return false;
        st_progress_report(job->run, &job->progress, count, &job->devices, job->began_us);
    }
    return count == 0;
}

static void mark_repeats_forward(Job *job, StFrameInfo *frames, int count) {
    for (int i = 0; i < count; i++) {
        bool repeats_later = frames[i].repeated;
        frames[i].repeated = job->repeats_earlier;
        job->repeats_earlier = repeats_later;
    }
}

/* Sends the backward leg's rows for the frames before `end`. */
static bool send_spilled(Job *job, StDelivery *delivery, int end, GError **error) {
    for (int first = job->plan.first, count; first < end; first += count * job->plan.step) {
        count = MIN((end - first) / job->plan.step, block_frames(job));
        StRows *block = st_delivery_take(delivery, count, error);
        if (!block || !st_spill_read(job->spill, first, block, error))
            return false;
        mark_repeats_forward(job, block->frames, count);
        st_delivery_send(delivery, 0, &job->devices);
    }
    return true;
}

/* Where the legs overlap, each has the rows of the regions that it followed. */
static bool merge_spilled(Job *job, StRows *block, int *count, GError **error) {
    block->frames[0].repeated |= job->repeats_earlier;
    job->repeats_earlier = false;
    *count = CLAMP((job->reference.frame - block->frames[0].index) / job->plan.step, 0,
                   block->frame_count);
    if (*count == 0)
        return true;
    g_autoptr(StRows) earlier = st_rows_new(job->run, *count);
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
    g_autoptr(StLeg) leg = open_leg(job, first, job->plan.last, job->plan.step, error);
    if (!leg)
        return false;
    g_autoptr(StDelivery) delivery =
        st_delivery_new(job->run, job->starts, &job->progress, job->began_us);
    if (!send_spilled(job, delivery, first, error))
        return false;
    int count;
    while ((count = st_leg_read(leg, error)) > 0) {
        StRows *block = st_delivery_take(delivery, count, error);
        int spilled = 0;
        if (!block || !st_leg_track(leg, block, error) ||
            !merge_spilled(job, block, &spilled, error))
            return false;
        st_delivery_send(delivery, count - spilled, &job->devices);
    }
    return count == 0 && st_delivery_finish(delivery, error);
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
    job.progress.engine_seconds = job.engine_seconds;
    if (summary)
        *summary = job.progress;
    return true;
}
