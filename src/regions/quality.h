/* Whether a region is worth tracking, judged from the frame that it is drawn on. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

typedef enum {
    ST_QUALITY_GOOD,
    ST_QUALITY_FEATURELESS, /* flat, or only noise */
    ST_QUALITY_EDGE,        /* a straight edge or stripes: motion along them cannot be seen */
    ST_QUALITY_PERIODIC,    /* a look-alike lies within the search range */
} StQuality;

/* Judges the region on the first frame of the host batch `picture`, for a search of `radius`.
 * Quick enough to call while the region is dragged. */
StQuality st_region_quality(const StBatch *picture, const StRegion *region, int radius);

/* A translated sentence that says what is wrong and what to do, or NULL for ST_QUALITY_GOOD. */
const char *st_quality_advice(StQuality quality);
