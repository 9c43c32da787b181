/* Shares the regions among GPUs, and gathers their rows. */
#include "gpu/track.h"

#include <string.h>

typedef struct {
    StEngine base;
    int card_count, region_count;
    StGpuTracker *cards[ST_MAX_GPUS];
    int first_region[ST_MAX_GPUS + 1];
} GpuEngine;

static bool track(StEngine *base, StBatch *batch, StRow *rows, StWarp *warps, GError **error) {
    GpuEngine *engine = (GpuEngine *)base;
    bool good = true;
    for (int card = 0; card < engine->card_count && good; card++)
        good = st_gpu_tracker_start(engine->cards[card], batch, base->flags, error);
    /* Every card is waited for, even after a failure, since they all read the batch. */
    for (int card = 0; card < engine->card_count; card++) {
        const StRow *card_rows = NULL;
        const StWarp *card_warps = NULL;
        good &= st_gpu_tracker_finish(engine->cards[card], &card_rows, &card_warps,
                                      good ? error : NULL);
        size_t first = (size_t)engine->first_region[card];
        size_t count = (size_t)engine->first_region[card + 1] - first;
        for (size_t frame = 0; frame < (size_t)batch->count && good; frame++) {
            size_t to = frame * (size_t)engine->region_count + first;
            memcpy(rows + to, card_rows + frame * count, count * sizeof *rows);
            if (warps)
                memcpy(warps + to, card_warps + frame * count, count * sizeof *warps);
        }
    }
    return good;
}

static bool map(StEngine *base, const StMapRequest *request, GError **error) {
    return st_gpu_tracker_map(((GpuEngine *)base)->cards[0], request, error);
}

static void free_engine(StEngine *base) {
    GpuEngine *engine = (GpuEngine *)base;
    for (int card = 0; card < engine->card_count; card++)
        st_gpu_tracker_free(engine->cards[card]);
    g_free(engine);
}

StEngine *st_gpu_engine_new(const StEngine *base, const StEngineOptions *options, StImage seed,
                            GError **error) {
    GpuEngine *engine = g_new(GpuEngine, 1);
    *engine = (GpuEngine){.base = *base,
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
