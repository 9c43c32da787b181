/* The passes over a frame that filter steps are made of. Shared by host and device code. */
#pragma once

#include "core/border.h"
#include "spiraltrack.h"

enum {
    ST_MAX_SIGMA = 250,
    ST_MAX_LINE_WIDTH = 2001,  /* of filters that work along columns, then rows */
    ST_MAX_WINDOW_WIDTH = 101, /* of the others */
};

typedef enum {
    /* Along columns, then rows. */
    ST_OP_BLUR, /* `weights` run from the centre outwards; the sum is divided by `gain` */
    ST_OP_ERODE,
    ST_OP_DILATE,
    /* Over a square window, for which `weights` has its rows. */
    ST_OP_KERNEL,
    ST_OP_ERODE_SHAPE,
    ST_OP_DILATE_SHAPE,
    ST_OP_MEDIAN,
    ST_OP_SOBEL,
    ST_OP_RIDGE, /* the Sobel gradient where it peaks across an edge, and 0 elsewhere */
    /* Pixel by pixel. */
    ST_OP_THRESHOLD, /* `gain` above `level`, else 0; a level of NaN is found in each frame */
    ST_OP_INVERT,    /* gain - pixel */
    ST_OP_SCALE,     /* gain · pixel */
    ST_OP_ADD,       /* pixel + gain · image */
    ST_OP_MASK,      /* NaN where the frame's mask is zero */
} StOpKind;

typedef struct StOp {
    StOpKind kind;
    StSampleType from, to;
    StBorder border;
    bool has_nan;      /* the input may hold NaN */
    bool sums_exactly; /* a box of whole numbers without gaps, whose sums fit an int32_t */
    int radius;
    float gain, level;
    float total; /* of the window's weights, as the float sums give it; 0 if any is negative */
    int step;    /* which of the chain's steps this belongs to */

    /* The chain owns these. */
    float *weights;
    int weight_count;
    float *image;       /* a frame, with its rows st_row_stride() apart */
    struct StOp *inner; /* optional: a narrower blur of the same input, to subtract this one from */
} StOp;

static inline bool st_op_is_separable(const StOp *op) {
    return op->kind <= ST_OP_DILATE;
}

static inline bool st_op_is_pointwise(const StOp *op) {
    return op->kind >= ST_OP_THRESHOLD;
}

static inline bool st_op_finds_level(const StOp *op) {
    return op->kind == ST_OP_THRESHOLD && isnan(op->level);
}

/* Whether a window may hold pixels that do not count. */
static inline bool st_op_has_gaps(const StOp *op) {
    return op->has_nan || op->border == ST_BORDER_INSIDE;
}
