/* A match and its exact score. Shared by host and device code. */
#pragma once

#include "core/portable.h"

typedef struct {
    int x, y;     /* of the region's first pixel */
    double score; /* zero-mean normalised cross-correlation */
} StMatch;

enum {
    ST_MATCH_SUMS = 6 /* n, Σt, Σw, Σt², Σw², Σtw */
};

ST_INLINE double st_match_score(const double *sums) {
    double n = sums[0], t = sums[1], w = sums[2];
    double spread = (n * sums[3] - t * t) * (n * sums[4] - w * w);
    return spread > 0 ? fmax(fmin((n * sums[5] - t * w) / sqrt(spread), 1.0), -1.0) : 0;
}

/* How near, along one side of the region, a match may not be to a better one. */
ST_INLINE int st_match_reach(int side) {
    return (side + 1) / 2;
}
