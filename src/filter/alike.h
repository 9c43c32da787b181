/* "Find all like this one": a region on every copy of a chosen bead or pillar. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

#define ST_ALIKE_DEFAULT_SCORE 0.7

/* Searches the first frame of the host batch `picture` for what `model` covers there. Returns a
 * region list of copies of `model` without name or manual positions, one on each match that scores
 * at least `min_score`, in reading order. The model's own place is not among them. */
GPtrArray *st_find_alike(const StBatch *picture, const StRegion *model, double min_score,
                         int threads, GError **error);
