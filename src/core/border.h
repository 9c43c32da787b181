/* What lies beyond a frame's edge. Shared by host and device code. */
#pragma once

#include "core/portable.h"

typedef enum {
    ST_BORDER_INSIDE,    /* use only the pixels that exist, and renormalise */
    ST_BORDER_REPLICATE, /* aa|abc */
    ST_BORDER_MIRROR,    /* cb|abc */
    ST_BORDER_WRAP,
    ST_BORDER_CONSTANT, /* zero */
} StBorder;

/* The index in 0..size-1 that stands for `index`, or -1 where no pixel does. */
ST_INLINE int st_border_index(StBorder border, int index, int size) {
    if (index >= 0 && index < size)
        return index;
    if (border == ST_BORDER_REPLICATE || (border == ST_BORDER_MIRROR && size == 1))
        return index < 0 ? 0 : size - 1;
    if (border == ST_BORDER_WRAP)
        return (index % size + size) % size;
    if (border != ST_BORDER_MIRROR)
        return -1;
    int period = 2 * size - 2, phase = (index % period + period) % period;
    return phase < size ? phase : period - phase;
}
