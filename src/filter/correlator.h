/* Proposes places for a large rectangular pattern on the CPU, where Fourier transforms are many
 * times faster than the scorer's sums. */
#pragma once

#include "filter/match.h"

typedef struct StCorrelator StCorrelator;

/* For searches over `area`, the positions of the pattern's first pixel. All its pixels must count.
 */
StCorrelator *st_correlator_new(const StPattern *pattern, StRect area, int threads, GError **error);
void st_correlator_free(StCorrelator *correlator);

/* As st_scorer_add_peaks(), for the first frame of a host batch whose pixels are all finite. */
void st_correlator_add_peaks(StCorrelator *correlator, const StBatch *frame, float floor,
                             GArray *peaks);

/* A power of two no larger than covers all positions, or than gives half of itself to positions. */
int st_transform_side(int pattern, int positions);

/* The cosine and sine of -2π k / length, for each k below it. Free with g_free(). */
float *st_twiddles_new(int length);
