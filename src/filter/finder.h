/* Where a small picture occurs in a frame, by the tracker's own search over every position. */
#pragma once

#include "core/batch.h"
#include "filter/match-score.h"
#include "regions/region.h"

typedef struct {
    int count; /* the most to list; 0: no limit */
    double min_score;
    StRect area; /* the positions to try, at each of which the region lies within the frame */
} StSearch;

typedef struct StFinder StFinder;

/* Cuts `region`, of any size, from the first frame of the host batch `picture`. Fails where that is
 * featureless. The search runs on `gpu`, or if that is NULL on `threads` threads (0: all). */
StFinder *st_finder_new(const StBatch *picture, const StRegion *region, const StSearch *search,
                        StGpu *gpu, int threads, GError **error);
void st_finder_free(StFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StFinder, st_finder_free)

/* For each frame of a batch on the finder's device, a GArray of its StMatches, best first and
 * equals in reading order. One whose centre lies within a better one is left out. All batches must
 * have one format. */
GPtrArray *st_finder_search(StFinder *finder, const StBatch *batch, GError **error);
