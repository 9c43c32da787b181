/* Vector code for the rows of synthetic frames. Every level gives the same bits. */
#pragma once

#include "cpu/level.h"
#include "spiraltrack.h"

/* Rows are handled in whole blocks of this many samples, so they need room for the last. */
enum {
    ST_SYNTH_BLOCK = 16
};

/* How brightness becomes samples. */
typedef struct {
    StSampleType type;
    float white; /* the sample for a brightness of 1, and the largest */
    float noise; /* in samples */
    const float *quantiles;
} StExposure;

typedef struct {
    /* sum[x] = weights[0] rows[0][x] + ...; `sum` may be one of the rows. */
    void (*mix)(const float *const *rows, const float *weights, int count, int width, float *sum);
    /* Adds noise, which `key` fixes, and rounds. */
    void (*expose)(const StExposure *exposure, const float *brightness, uint64_t key, int width,
                   void *samples);
} StSynthRows;

ST_CPU_DECLARE(const StSynthRows, st_synth_rows);
