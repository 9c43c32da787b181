/* What the kernels of cuda/find.cu are told. Shared by host and device code. */
#pragma once

#include "filter/match-score.h"
#include "spiraltrack.h"

enum {
    ST_FIND_THREADS = 256,
    ST_FIND_CELLS = 8 * ST_FIND_THREADS, /* that one block transforms, in whole lines */
    ST_FIND_SHORTEST = 64,
    ST_FIND_LONGEST = 1024,
    ST_FIND_SUM_ROWS = 64,      /* for which a block sums 32 columns */
    ST_FIND_NORM_COLUMNS = 160, /* for which a warp sums one row's windows */
    ST_FIND_BINS = 1024,        /* of scores from 0 to 1; the last kernel has a thread for each */
};

/* In an order in which each needs only earlier ones. */
typedef enum {
    ST_FIND_ROWS,
    ST_FIND_SUMS,
    ST_FIND_COLUMNS,
    ST_FIND_NORMS,
    ST_FIND_SCORES,
    ST_FIND_CANDIDATES,
    ST_FIND_STAGES,
} StFindStage;

typedef struct __attribute__((aligned(128))) {
    unsigned blocks; /* of a stage that are done; zero between searches */
} StFindProgress;

/* A position in the area that may be a peak, with its rough score. */
typedef struct __attribute__((aligned(8))) {
    uint16_t x, y;
    float score;
} StCandidate;

typedef struct {
    int candidates, listed;
    int bins[ST_FIND_BINS]; /* the candidates, counted by score */
} StFindState;

/* A frame's best candidates, with exact scores; 0 for those that are no peaks after all. */
typedef struct {
    StMatch *matches;
    int count;
    float cutoff;   /* the rough scores of the others are lower; 0 if there are no others */
    bool is_usable; /* all pixels are finite, and the candidates had room */
} StShortlist;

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
    unsigned blocks[ST_FIND_STAGES];
    int first_stage, last_stage; /* of this launch */
    float floor;
    int wanted; /* on a shortlist, at least */
    int most_candidates, most_listed;

    const float *pattern_spectrum;
    const double *pattern; /* less its lowest pixel */
    double pattern_sum, pattern_squares;
    float *spectra;      /* of each pair of tiles */
    double *column_sums; /* a sum and a sum of squares for each column and row of positions */
    float *scores;
    StCandidate *candidates;
    StFindState *states;
    StFindProgress *progress;
    StShortlist *shortlists; /* in pinned host memory, as are the matches */
    StMatch *matches;
} StFindJob;
