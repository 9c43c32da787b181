/* Proposes places for a large rectangular pattern on the CPU, where Fourier transforms are many
 * times faster than the scorer's sums. */
#pragma once

#include "filter/match.h"

typedef struct StCorrelator StCorrelator;

/* For searches over `area`, the positions of the pattern's first pixel. All its pixels must count.
 */
StCorrelator *st_correlator_new(const StPattern *pattern, StRect area, int threads, GError **error);
void st_correlator_free(StCorrelator *correlator);

/* Appends an StScorePeak for each position that reaches `floor` and may be a peak, in the first
 * frame of a host batch whose pixels are all finite. */
void st_correlator_add_candidates(StCorrelator *correlator, const StBatch *frame, float floor,
                                  GArray *peaks);

/* Of that frame; 0 one step outside the area. */
float st_correlator_rough_score(const StCorrelator *correlator, int x, int y);

/* A power of two no larger than covers all positions, or than gives half of itself to positions. */
int st_transform_side(int pattern, int positions);
