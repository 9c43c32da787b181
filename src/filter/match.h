/* A region's exact score at one position, in doubles. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

typedef struct {
    int width, height;
    size_t stride;
    float *pixels; /* NaN where they do not count, also past each row's end */
    int count;
    float low, high;
    float *row; /* scratch */
} StPattern;

/* From the first frame of a host batch. */
void st_pattern_cut(StPattern *pattern, const StBatch *picture, const StRegion *region);
void st_pattern_clear(StPattern *pattern);

/* With the first pixel at (x, y) of a host frame that holds the whole pattern. As in the tracker,
 * the score is 0 where under a third of the pattern meets pixels that count. */
double st_pattern_score(const StPattern *pattern, const StBatch *batch, int frame, int x, int y);

/* The ST_MATCH_SUMS of the pattern with itself, as st_pattern_score() adds them. */
void st_pattern_own_sums(const StPattern *pattern, double *total);

/* A copy of the pixels less their mean, over their norm and `divisor`. Free with g_free(). */
float *st_pattern_normalised(const StPattern *pattern, double divisor);
