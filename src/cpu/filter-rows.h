/* The filters' kernels, each of which makes one row. They may read and write up to a row's next
 * ST_ROW_ALIGNMENT. */
#pragma once

#include "core/batch.h"
#include "cpu/level.h"
#include "filter/match-score.h"
#include "filter/operation.h"
#include "filter/otsu.h"

typedef struct {
    const StOp *op;
    int width;
    /* Both from -radius to radius. The rows have st_window_type(), and are padded as far as
     * st_row_padding() says. A row has gaps if it holds NaN, or is missing under `inside`. */
    const void *const *rows;
    const bool *row_has_gaps;
    bool has_gaps;     /* any of the rows has */
    const void *row;   /* in place of those, for a pointwise operation */
    float level;       /* of a threshold */
    const void *other; /* the image's or the mask's row */
    float *scratch;    /* st_scratch_floats() */
    void *memory;      /* a row of floats that is kept for the operation's next row */
    bool continues;    /* from the row above */
    void *out;
} StRowJob;

enum {
    ST_SMALL_BLUR = 8
};

/* Between these sizes, the blurs of floats are faster. */
static inline bool st_box_is_whole(const StOp *op) {
    return op->sums_exactly && (op->radius == 1 || op->radius > 3);
}

/* Ranks are taken in the input's own type, most sums in floats. */
static inline StSampleType st_window_type(const StOp *op) {
    return op->to == ST_SAMPLE_F32 && !st_box_is_whole(op) ? ST_SAMPLE_F32 : op->from;
}

/* Kernels that start down the columns pad what that gives them. */
static inline int st_row_padding(const StOp *op) {
    if (op->kind == ST_OP_BLUR)
        return st_box_is_whole(op) ? 0 : MIN(op->radius, ST_SMALL_BLUR);
    bool by_columns = op->kind == ST_OP_MEDIAN && op->radius <= 2 && !st_op_has_gaps(op);
    return by_columns || st_op_is_separable(op) ? 0 : op->radius;
}

/* Where the window's pixels with a weight are, for the row's first pixel. `weights` is optional. */
static inline int st_list_taps(const StRowJob *job, ptrdiff_t sample_size, const void **taps,
                               float *weights) {
    const float *weight = job->op->weights;
    int radius = job->op->radius, count = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++, weight++) {
            if (*weight == 0)
                continue;
            if (weights)
                weights[count] = *weight;
            taps[count++] = (const uint8_t *)job->rows[y] + x * sample_size;
        }
    return count;
}

/* Pixels before a scratch row's first, in any type. */
static inline int st_row_margin(const StOp *op) {
    return (op->radius / ST_ROW_ALIGNMENT + 1) * ST_ROW_ALIGNMENT;
}

static inline size_t st_padded_row_floats(const StOp *op, int width) {
    return (size_t)(width / ST_ROW_ALIGNMENT + 2) * ST_ROW_ALIGNMENT + 2 * st_row_margin(op) + 16;
}

static inline size_t st_scratch_floats(const StOp *op, int width) {
    size_t side = 2 * op->radius + 1;
    return 5 * st_padded_row_floats(op, width) + (st_op_is_separable(op) ? 0 : 3 * side * side);
}

/* Neighbours are counted in different copies, so that equal ones do not wait for each other. */
typedef uint32_t StBinCounts[4][ST_BINS + 16];

typedef struct {
    double origins[2]; /* taken off t and w, so that a flat picture's sums are exactly zero */
    double lanes[ST_MATCH_SUMS][ST_MATCH_LANES];
} StMatchSums;

typedef struct {
    void (*filter)(const StRowJob *job);
    void (*to_float)(const void *row, StSampleType type, int width, float *out);
    /* Fills `radius` pixels on each side. Missing ones are NaN, or 0 in whole numbers. */
    void (*pad)(void *row, const StFormat *format, int radius, StBorder border);
    bool (*has_nan)(const float *row, int width);
    void (*widen_range)(const void *row, StFormat format, StRange *range);
    void (*count)(const void *row, StFormat format, StRange range, StBinCounts counts);
    /* Over the pixels that are finite in both rows, up to the next ST_MATCH_LANES. */
    void (*add_match)(const float *t, const float *w, int width, StMatchSums *sums);
    /* Copies an aligned row past the cache. Other threads see it after end_stream(). */
    void (*stream)(const void *row, size_t size, void *to);
    void (*end_stream)(void);
} StRowKernels;

ST_CPU_DECLARE(const StRowKernels, st_row_kernels);
