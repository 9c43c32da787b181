/* Correlation of a tile of a frame with a pattern, by Fourier transforms. Each vector lane holds a
 * transform of its own, so the butterflies need no shuffles. */
#pragma once

#include "core/batch.h"
#include "cpu/level.h"

enum {
    ST_FOURIER_LEAST_SIDE = 32
};

typedef struct {
    int width, height;     /* of the transform: powers of two */
    int longest;           /* of those two */
    const float *twiddles; /* cosine and sine of -2π k / longest, for each k below it */
    const int *reversed;   /* each index below `height` with its bits reversed */
    int pattern_width, pattern_height;
    const float
        *pattern; /* the spectrum of the pattern less its mean, over its norm and the area */
} StFourierPlan;

typedef struct {
    const uint8_t *pixels;
    size_t stride;
    StFormat format; /* at most the transform's size; the rest counts as `level` */
    float level;     /* is taken off each pixel, so that the floats keep their precision */
} StFourierTile;

static inline size_t st_spectrum_floats(const StFourierPlan *plan) {
    return (size_t)plan->width * (plan->height + ST_FOURIER_LEAST_SIDE);
}

static inline size_t st_fourier_scratch_floats(const StFourierPlan *plan) {
    return (size_t)ST_FOURIER_LEAST_SIDE * (plan->longest + ST_FOURIER_LEAST_SIDE);
}

/* The buffers are aligned as rows are. */
typedef struct {
    void (*transform)(const StFourierPlan *plan, const StFourierTile *tile, float *spectrum,
                      float *scratch);
    /* Writes the normalised cross-correlation at each position where the pattern lies within the
     * tile. `spectrum` is scratch here. */
    void (*score)(const StFourierPlan *plan, const StFourierTile *tile, float *spectrum,
                  float *scratch, float *scores, size_t score_stride);
    /* Lists the columns of a row whose score reaches `floor` and st_may_reach() its neighbours'.
     * The map has a margin of one row and ST_FOURIER_LEAST_SIDE columns. */
    int (*list_maxima)(const float *row, ptrdiff_t stride, int width, float floor, int *columns);
} StFourierKernels;

ST_CPU_DECLARE(const StFourierKernels, st_fourier_kernels);
