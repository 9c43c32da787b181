/* What one launch of a filter kernel is told. Shared by host and device code. */
#pragma once

#include "filter/operation.h"
#include "filter/otsu.h"

enum {
    ST_PASS_THREADS = 256,
    ST_PASS_WARPS = ST_PASS_THREADS / 32,
    ST_PASS_TAPS = 49,
    ST_TILE_COLUMNS = 128, /* made by a block; four to a thread */
    ST_BLUR_ROWS = 35,     /* the widest blur of floats must fit the 64 KB of the oldest cards */
    ST_BLUR_WARPS = 5,     /* a thread for each column of the tile and its halo */
    ST_POINT_ROWS = 64,
    ST_LINE_COLUMNS = 1024,
    ST_WINDOW_COLUMNS = 32,
};

typedef struct {
    uint8_t *pixels;
    size_t row_stride, frame_stride;
} StPlanes;

/* Scratch space for finding one frame's level; zero before use. */
typedef struct {
    uint32_t negated_low, high; /* as st_rank_of_float() gives them */
    uint32_t bins[ST_BINS];
    float level;
} StSurvey;

typedef struct {
    StOp op;
    int width, height;
    StPlanes from, to;
    StPlanes other;    /* the image, the mask, or what the pass along columns has summed */
    StPlanes presence; /* beside those sums, for a blur with gaps */
    int first_row, image_height; /* places a strip in the image */
    bool subtracts;              /* from what `to` holds */
    StSurvey *surveys;
    /* The weights of a small operation. Others find theirs in the symbol `st_weights`. */
    float taps[ST_PASS_TAPS];
} StPass;

/* Taller tiles spread a wide halo over more rows, where whole numbers leave room for them. */
#define ST_SQUARE_ROWS(radius, result_size) \
    ((radius) > 1 && (result_size) < sizeof(float) ? 128 : 64)
/* The columns on each side of a tile, in whole copies of 16 bytes, and those of one of its rows. */
#define ST_TILE_HALO(radius, sample_size) \
    ((int)(((radius) * (sample_size) + 15) / 16 * 16 / (sample_size)))
#define ST_TILE_STRIDE(radius, sample_size) \
    (ST_TILE_COLUMNS + 2 * ST_TILE_HALO(radius, sample_size))
