/* The order in which offsets are ranked: ring by ring from the centre, each ring clockwise. */
#pragma once

#include "track/numbers.h"

#include <stdlib.h>

ST_INLINE int st_spiral_rank(int x, int y) {
    /* Not max(x, -x): nvcc 13.0 loses the negation in a nested maximum on compute capability 9.0.
     */
    int ring = st_imax(abs(x), abs(y)), side = 2 * ring;
    int along = y == -ring && x > -ring ? x + ring
                : x == ring             ? side + y + ring
                : y == ring             ? 2 * side + ring - x
                                        : 3 * side + ring - y;
    return ring ? (side - 1) * (side - 1) + along - 1 : 0;
}
