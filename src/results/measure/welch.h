/* Power spectra of motion in the plane, by Welch's method, from samples that may have gaps. */
#pragma once

#include "regions/region.h"

typedef struct {
    double interval;
    int length; /* slots of that interval in a segment */
    int size;   /* of the FFT: a power of two, at least the length */
    float *window;
} StWelch;

static inline int st_welch_bins(const StWelch *welch) {
    return welch->size / 2 + 1;
}

static inline double st_welch_bin_width(const StWelch *welch) {
    return 1 / (welch->size * welch->interval);
}

/* Needs st_ffmpeg_load() first. Writes the one-sided densities of x, then of y, per bin. Returns
 * how many segments they average: 0 if none has samples in half of its slots. */
int st_welch_run(const StWelch *welch, const double *times, const StPoint *points, int count,
                 float *densities);

/* Where between its neighbours a peak of power lies, in bins. */
double st_peak_offset(double before, double peak, double after);
