/* A small or a scaled-down picture in floats, for judging what can be tracked in it. */
#pragma once

#include "core/batch.h"
#include "core/parallel.h"

/* The finest blur at which differences of neighbours are fair derivatives. */
#define ST_PLANE_SIGMA 1.2F

typedef struct {
    int width, height;
    float values[];
} StPlane;

/* Free each plane with g_free(). */
StPlane *st_plane_new(int width, int height);

static inline float *st_plane_row(const StPlane *plane, int y) {
    return (float *)plane->values + (size_t)CLAMP(y, 0, plane->height - 1) * plane->width;
}

/* Whether the pixel of the first frame exists, is a number and is not masked. */
bool st_picture_counts(const StBatch *picture, int x, int y);

/* `area` lies within the first frame. A NaN takes a neighbour's value. */
StPlane *st_plane_cut(const StBatch *picture, StRect area);

/* The 3×3 median, which no hot pixel survives. */
StPlane *st_plane_median(const StPlane *plane, StWorkers *workers);

/* Every `step`th pixel of a Gaussian blur; `sigma` is at most 2. */
StPlane *st_plane_blur(const StPlane *plane, float sigma, int step, StWorkers *workers);

enum {
    ST_NOISE_TILE = 16
};

/* The standard deviation of the pixel noise in each tile, at least that of rounding to `type`. */
StPlane *st_plane_noise(const StPlane *plane, StSampleType type, StWorkers *workers);
