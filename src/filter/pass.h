/* What one launch of a filter kernel is told. Shared by host and device code. */
#pragma once

#include "filter/operation.h"
#include "filter/otsu.h"

enum {
    ST_PASS_THREADS = 256,
    ST_PASS_WARPS = ST_PASS_THREADS / 32,
    ST_PASS_TAPS = 49,
    ST_TILE_COLUMNS = 128, /* loaded by a block, halo included; four to a thread */
    ST_TILE_ROWS = 32,     /* made by a block; twice that where two pixels share a word */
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

/* The columns that a tile gives up on each side. */
#define ST_TILE_HALO(radius) (((radius) + 3) / 4 * 4)
/* Taller tiles spread a blur's halo over more rows, as far as the registers go. */
#define ST_BLUR_ROWS(radius) ((radius) > 1 && (radius) <= 8 ? 2 * ST_TILE_ROWS : ST_TILE_ROWS)
