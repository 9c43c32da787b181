/* A match and its exact score. Shared by host and device code. */
#pragma once

#include "core/portable.h"

typedef struct {
    int x, y;     /* of the region's first pixel */
    double score; /* zero-mean normalised cross-correlation */
} StMatch;

enum {
    ST_MATCH_SUMS = 6,  /* n, Σt, Σw, Σt², Σw², Σtw */
    ST_MATCH_LANES = 8, /* each is summed in so many parts: along a row, then row by row */
};

/* How far a rough score, in floats, may be from the exact one. */
#define ST_MATCH_ROUNDING 1e-4F

/* Whether a position with the rough score `own` may, exactly, score as high as another. */
ST_INLINE bool st_may_reach(float own, float other) {
    return own + 2 * ST_MATCH_ROUNDING >= other;
}

/* The best first, and equals in reading order. */
ST_INLINE int st_compare_matches(const StMatch *a, const StMatch *b) {
    return a->score != b->score ? (a->score < b->score ? 1 : -1)
           : a->y != b->y       ? a->y - b->y
                                : a->x - b->x;
}

ST_INLINE double st_match_score(const double *sums) {
    double n = sums[0], t = sums[1], w = sums[2];
    double spread = (n * sums[3] - t * t) * (n * sums[4] - w * w);
    return spread > 0 ? fmax(fmin((n * sums[5] - t * w) / sqrt(spread), 1.0), -1.0) : 0;
}
