/* In how many directions a region's pixels vary by more than their noise. */
#pragma once

#include "regions/quality.h"

typedef struct {
    StQuality quality;  /* never ST_QUALITY_PERIODIC */
    double noise_share; /* of the pixels' variance, 0 to 1 */
} StStructure;

StStructure st_region_structure(const StBatch *picture, const StRegion *region);
