/* Automatic placement: regions on whatever can be followed best. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

typedef struct {
    int count;         /* the most to place */
    int width, height; /* 0: a size that suits the features */
    StRect area;       /* with no width: the whole frame */
    int threads;       /* 0: one per core */
} StPlacement;

/* Appends regions on the features of the first frame of the host batch `picture`, best first,
 * within its mask and clear of those already in `regions`. Fails if it finds none. */
bool st_regions_place(const StBatch *picture, const StPlacement *placement, GPtrArray *regions,
                      GError **error);
