/* Shares the regions among GPUs, and gathers their rows. */
#include "core/parallel.h"
#include "gpu/track.h"
#include "track/device.h"

#include <string.h>

/* The cards wait while their rows are copied, so several threads do that. */
enum {
    MOST_COPIERS = 6,
    ROWS_PER_COPY = 1 << 14
};

typedef struct {
    StEngine base;
    StWorkers *copiers;
    int card_count, region_count;
    StGpuTracker *cards[ST_MAX_GPUS];
    int first_region[ST_MAX_GPUS + 1];
} GpuEngine;

typedef struct {
    const GpuEngine *engine;
    const StRow *card_rows[ST_MAX_GPUS];
    const StWarp *card_warps[ST_MAX_GPUS];
    StRow *rows;
    StWarp *warps;
    int frames, frames_per_copy;
} Gathering;

static void gather(void *data, int copy, int worker G_GNUC_UNUSED) {
    const Gathering *g = data;
    int begin = copy * g->frames_per_copy, end = MIN(begin + g->frames_per_copy, g->frames);
    for (int card = 0; card < g->engine->card_count; card++) {
        size_t first = (size_t)g->engine->first_region[card];
        size_t count = (size_t)g->engine->first_region[card + 1] - first;
        for (size_t frame = (size_t)begin; frame < (size_t)end; frame++) {
            size_t to = frame * (size_t)g->engine->region_count + first;
            memcpy(g->rows + to, g->card_rows[card] + frame * count, count * sizeof *g->rows);
            if (g->warps)
                memcpy(g->warps + to, g->card_warps[card] + frame * count,
                       count * sizeof *g->warps);
        }
    }
}

static bool track(StEngine *base, StBatch *batch, StRow *rows, StWarp *warps, GError **error) {
    GpuEngine *engine = (GpuEngine *)base;
    Gathering g = {engine, .rows = rows, .warps = warps, .frames = batch->count,
                   .frames_per_copy = MAX(ROWS_PER_COPY / MAX(engine->region_count, 1), 1)};
    bool good = true;
    for (int card = 0; card < engine->card_count && good; card++)
        good = st_gpu_tracker_start(engine->cards[card], batch, base->flags, error);
    /* Every card is waited for, even after a failure, since they all read the batch. */
    for (int card = 0; card < engine->card_count; card++)
        good &= st_gpu_tracker_finish(engine->cards[card], &g.card_rows[card], &g.card_warps[card],
                                      good ? error : NULL);
    if (good)
        st_workers_run(engine->copiers, (g.frames - 1) / g.frames_per_copy + 1, gather, &g);
    return good;
}

static bool map(StEngine *base, const StMapRequest *request, GError **error) {
    return st_gpu_tracker_map(((GpuEngine *)base)->cards[0], request, error);
}

static void free_engine(StEngine *base) {
    GpuEngine *engine = (GpuEngine *)base;
    for (int card = 0; card < engine->card_count; card++)
        st_gpu_tracker_free(engine->cards[card]);
    st_workers_free(engine->copiers);
    g_free(engine);
}

StEngine *st_gpu_engine_new(const StEngine *base, const StEngineOptions *options, StImage seed,
                            GError **error) {
    GpuEngine *engine = g_new(GpuEngine, 1);
    *engine = (GpuEngine){
        .base = *base,
        .copiers = st_workers_new(MIN(st_devices_threads(&options->devices), MOST_COPIERS)),
        .card_count = CLAMP(options->region_count, 1, options->devices.gpu_count),
        .region_count = options->region_count};
    engine->base.track = track;
    engine->base.map = map;
    engine->base.free = free_engine;
    for (int card = 0; card < engine->card_count; card++) {
        int first = engine->first_region[card];
        engine->first_region[card + 1] = options->region_count * (card + 1) / engine->card_count;
        StEngineOptions share = *options;
        share.regions += first;
        share.region_count = engine->first_region[card + 1] - first;
        engine->cards[card] =
            st_gpu_tracker_new(options->devices.gpus[card], base, &share, seed, error);
        if (!engine->cards[card]) {
            free_engine(&engine->base);
            return NULL;
        }
    }
    return &engine->base;
}
