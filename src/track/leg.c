#include "track/leg.h"

#include "core/error.h"
#include "track/device.h"

#include <string.h>

enum {
    CACHED_BYTES_A_THREAD = 2 << 20,
    FEWEST_CPU_FRAMES = 16, /* over which to spread the fetching of a region's templates */
};

/* Any shorter time says more about the system's mood than about the movie. */
static const double shortest_timing_s = 0.02;

struct StLeg {
    StLegOptions options;
    StFeed *feed;
    StEngine *engine;
    StBatch batch; /* a view of the frames that are read and not yet tracked */
    int frames_done;
    bool may_move; /* to a GPU */
    StPace lately;
};

static void close_engine(StLeg *leg) {
    g_clear_pointer(&leg->engine, st_engine_free);
    g_clear_pointer(&leg->feed, st_feed_free);
}

void st_leg_free(StLeg *leg) {
    if (leg)
        close_engine(leg);
    g_free(leg);
}

/* On the CPU, frames should still be in the cache when they are tracked. */
static int best_batch_frames(const StLegOptions *options) {
    if (options->devices->gpu_count)
        return options->most_frames;
    StFormat format = st_source_info(options->run->source)->format;
    size_t cached = (size_t)CACHED_BYTES_A_THREAD * (size_t)st_devices_threads(options->devices) /
                    (st_row_stride(format) * (size_t)format.height);
    return (int)MIN(MAX(cached, FEWEST_CPU_FRAMES), (size_t)options->most_frames);
}

static bool try_engine(StLeg *leg, int batch_frames, GError **error) {
    const StLegOptions *given = &leg->options;
    const StRun *run = given->run;
    StReaderOptions frames = {given->first,
                              given->last,
                              given->step,
                              .threads = run->settings->threads,
                              .batch_frames = batch_frames,
                              .gpu = given->devices->gpu_count ? given->devices->gpus[0] : NULL,
                              .cancellable = run->cancellable};
    if (!(leg->feed = st_feed_new(run->source, run->settings, &frames, error)))
        return false;
    StEngineOptions options = {
        .regions = (const StRegion *const *)run->regions->pdata,
        .region_count = (int)run->regions->len,
        .pass = {.reference = given->reference->frame,
                 .averaged = given->reference->averaged,
                 .backward = given->step < 0,
                 .step = ABS(given->step)},
        .track = run->settings->track,
        .border = run->settings->border == ST_UNSET ? ST_BORDER_INSIDE : run->settings->border,
        .devices = *given->devices,
        .seed = given->reference->picture,
        .format = st_feed_format(leg->feed),
        .batch_frames = st_feed_batch_frames(leg->feed),
    };
    options.track.codec_variance = st_source_info(run->source)->codec_variance;
    return (leg->engine = st_engine_new(&options, error));
}

/* A GPU that is short of memory gets smaller batches; after that, `auto` turns to the CPU. */
static bool open_engine(StLeg *leg, GError **error) {
    StDevices *devices = leg->options.devices;
    int batch_frames = best_batch_frames(&leg->options);
    for (GError *failure = NULL; !try_engine(leg, batch_frames, &failure);
         g_clear_error(&failure)) {
        close_engine(leg);
        bool on_gpu = devices->gpu_count > 0,
             cramped = g_error_matches(failure, ST_ERROR, ST_ERROR_LIMIT);
        if (on_gpu && cramped && batch_frames > 1) {
            batch_frames = MAX(batch_frames / 16, 1);
        } else if (on_gpu && leg->options.run->settings->device.kind == ST_DEVICE_AUTO &&
                   (cramped || g_error_matches(failure, ST_ERROR, ST_ERROR_DEVICE))) {
            devices->gpu_count = 0;
            batch_frames = best_batch_frames(&leg->options);
        } else {
            g_propagate_error(error, failure);
            return false;
        }
    }
    return true;
}

StLeg *st_leg_open(const StLegOptions *options, GError **error) {
    g_autoptr(StLeg) leg = g_new(StLeg, 1);
    *leg = (StLeg){.options = *options,
                   .may_move = options->run->settings->device.kind == ST_DEVICE_AUTO &&
                               options->devices->gpu_count == 0};
    return open_engine(leg, error) ? g_steal_pointer(&leg) : NULL;
}

static int fetch(StLeg *leg, GError **error) {
    if (leg->batch.count > 0)
        return leg->batch.count;
    GError *failure = NULL;
    const StBatch *batch = st_feed_next(leg->feed, &failure);
    if (batch)
        leg->batch = *batch;
    else if (failure)
        g_propagate_error(error, failure);
    return failure ? -1 : leg->batch.count;
}

static bool track_frames(StLeg *leg, int count, StRows *block, GError **error) {
    StBatch frames = st_batch_part(&leg->batch, 0, count);
    leg->batch = st_batch_part(&leg->batch, count, leg->batch.count - count);
    block->frame_count = count;
    memcpy(block->frames, frames.frames, (size_t)count * sizeof *frames.frames);
    gint64 began_us = g_get_monotonic_time();
    if (g_cancellable_set_error_if_cancelled(leg->options.run->cancellable, error) ||
        !st_engine_track(leg->engine, &frames, block->rows, block->warps, error))
        return false;
    double seconds = (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC;
    *leg->options.engine_seconds += seconds;
    leg->lately.seconds += seconds;
    leg->lately.frames += count;
    leg->frames_done += count;
    return true;
}

/* Rows do not depend on the device, so a GPU that starts afresh comes to where the CPU stood. */
static bool start_again(StLeg *leg, GError **error) {
    int reached = leg->frames_done;
    leg->frames_done = 0;
    leg->may_move = false;
    close_engine(leg);
    if (!open_engine(leg, error))
        return false;
    g_autoptr(StRows) unwanted = st_rows_new(leg->options.run, st_feed_batch_frames(leg->feed));
    while (leg->frames_done < reached) {
        int count = fetch(leg, error);
        if (count < 0 ||
            !track_frames(leg, MIN(count, reached - leg->frames_done), unwanted, error))
            return false;
    }
    return true;
}

static bool found_faster_device(StLeg *leg) {
    if (!leg->may_move || leg->lately.seconds < shortest_timing_s)
        return false;
    const StLegOptions *options = &leg->options;
    StWorkload work = {options->run->settings,
                       st_source_info(options->run->source),
                       options->run->regions,
                       .frames = (options->last - options->first) / options->step + 1,
                       .frames_done = leg->frames_done,
                       .pace = leg->lately};
    leg->lately = (StPace){0};
    return st_devices_take_gpu_if_faster(&work, options->devices);
}

int st_leg_read(StLeg *leg, GError **error) {
    return found_faster_device(leg) && !start_again(leg, error) ? -1 : fetch(leg, error);
}

bool st_leg_track(StLeg *leg, StRows *block, GError **error) {
    return track_frames(leg, leg->batch.count, block, error);
}
