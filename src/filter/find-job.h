/* What the kernels of cuda/find.cu are told. Shared by host and device code. */
#pragma once

#include "filter/match-score.h"
#include "spiraltrack.h"

enum {
    ST_FIND_THREADS = 256,
    ST_FIND_LINES = 4, /* transformed by one block */
    ST_FIND_LONGEST = 1024,
    ST_FIND_BAND = 32, /* rows over which one thread slides a column's sums */
    ST_FIND_MOST = 64, /* matches in a frame */
};

typedef struct {
    int count;
    bool all_finite; /* if not, the matches mean nothing */
    StMatch matches[ST_FIND_MOST];
} StFound;

typedef struct {
    int peaks;
    int not_finite;
    uint32_t chosen[ST_FIND_MOST]; /* y << 16 | x, in the area; all ones for none */
} StFindState;

/* Tiles are counted through all frames, and go through the transforms two at a time, as the real
 * and the imaginary part. */
typedef struct {
    const uint8_t *pixels; /* at the area's first position */
    size_t row_stride, frame_stride;
    StSampleType type;
    int frames;
    StRect area;
    int pattern_width, pattern_height;
    int width, height; /* of the transforms */
    int tiles_across, tiles_down;
    bool of_pattern; /* the pixels are the pattern's, whose spectrum is wanted */
    int count;
    float floor;

    const float *twiddles; /* as in StFourierPlan, for ST_FIND_LONGEST */
    const float *pattern_spectrum;
    const float *pattern;
    int pattern_stride;
    float *spectra;      /* of each pair of tiles */
    double *column_sums; /* a sum and a sum of squares for each column and row of positions */
    float *scores;
    uint64_t *peaks; /* the score's bits above the complement of y << 16 | x */
    size_t most_peaks;
    StFindState *states; /* zero between searches */
    StFound *found;      /* in pinned host memory */
} StFindJob;
