/* The tracker's own search, for those who want the scores themselves. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"
#include "track/layout.h"

typedef struct StScorer StScorer;

/* Cuts `region`, of 1 to ST_MAX_REGION_SIDE pixels a side, from the first frame of the host batch
 * `picture`. Scores are computed on `gpu`, or if that is NULL on `threads` threads (0: all). */
StScorer *st_scorer_new(const StBatch *picture, const StRegion *region, StGpu *gpu, int threads,
                        GError **error);
void st_scorer_free(StScorer *scorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StScorer, st_scorer_free)

/* Scores the region with its first pixel at each position of `area` in one frame of `batch`, which
 * is on the scorer's device. Writes area.width × area.height scores to the host. Where under a
 * third of the region meets valid pixels, or those are all equal, the score is 0. Frames deeper
 * than 8 bits are searched at 8 bits of their local range, so their scores are good to about 0.001.
 */
bool st_scorer_map(StScorer *scorer, const StBatch *batch, int frame, StRect area, float *scores,
                   GError **error);

/* As st_scorer_peaks(), but appends them to `peaks` in no particular order. */
bool st_scorer_add_peaks(StScorer *scorer, const StBatch *batch, int frame, StRect area,
                         float floor, GArray *peaks, GError **error);

/* As st_scorer_map(), but returns only the local maxima of at least `floor`, best first. */
GArray *st_scorer_peaks(StScorer *scorer, const StBatch *batch, int frame, StRect area, float floor,
                        GError **error);
