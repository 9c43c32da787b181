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
