#include "track/scores.h"

#include "track/engine.h"

struct StScorer {
    StEngine *engine;
};

StScorer *st_scorer_new(const StBatch *picture, const StRegion *region, StGpu *gpu, int threads,
                        GError **error) {
    StRegion seeded = *region;
    seeded.start_frame = ST_START_AT_REFERENCE;
    StEngineOptions options = {
        .regions = &(const StRegion *){&seeded},
        .region_count = 1,
        .pass = {.plain = true, .step = 1},
        .track = ST_TRACK_OPTIONS_DEFAULT,
        .devices = {.gpu_count = gpu != NULL, .gpus = {gpu}, .threads = threads},
        .seed = picture,
    };
    StScorer scorer = {st_engine_new(&options, error)};
    return scorer.engine ? g_memdup2(&scorer, sizeof scorer) : NULL;
}

void st_scorer_free(StScorer *scorer) {
    if (scorer)
        st_engine_free(scorer->engine);
    g_free(scorer);
}

bool st_scorer_map(StScorer *scorer, const StBatch *batch, int frame, StRect area, float *scores,
                   GError **error) {
    StMapRequest request = {st_batch_image(batch, frame, ST_BORDER_INSIDE), area, .scores = scores};
    return st_engine_map(scorer->engine, &request, error);
}

bool st_scorer_add_peaks(StScorer *scorer, const StBatch *batch, int frame, StRect area,
                         float floor, GArray *peaks, GError **error) {
    StMapRequest request = {st_batch_image(batch, frame, ST_BORDER_INSIDE), area, .peaks = peaks,
                            .floor = floor};
    return st_engine_map(scorer->engine, &request, error);
}

static int compare_peaks(const void *first, const void *second) {
    const StScorePeak *a = first, *b = second;
    return a->score != b->score ? (a->score < b->score ? 1 : -1)
           : a->y != b->y       ? a->y - b->y
                                : a->x - b->x;
}

GArray *st_scorer_peaks(StScorer *scorer, const StBatch *batch, int frame, StRect area, float floor,
                        GError **error) {
    g_autoptr(GArray) peaks = g_array_new(false, false, sizeof(StScorePeak));
    if (!st_scorer_add_peaks(scorer, batch, frame, area, floor, peaks, error))
        return NULL;
    g_array_sort(peaks, compare_peaks);
    return g_steal_pointer(&peaks);
}
