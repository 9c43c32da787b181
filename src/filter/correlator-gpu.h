/* The whole search for a large rectangular pattern on a GPU, many frames at a time: Fourier
 * transforms, the choice of the best places, and their exact scores. */
#pragma once

#include "filter/find-job.h"
#include "filter/finder.h"
#include "filter/match.h"

typedef struct StGpuCorrelator StGpuCorrelator;

bool st_gpu_correlator_suits(const StPattern *pattern, const StSearch *search);

/* All the pattern's pixels must count. */
StGpuCorrelator *st_gpu_correlator_new(const StPattern *pattern, const StSearch *search, StGpu *gpu,
                                       GError **error);
void st_gpu_correlator_free(StGpuCorrelator *correlator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StGpuCorrelator, st_gpu_correlator_free)

/* Searches some frames from `first` on and sets `frames` to their number. The result has an element
 * for each and lasts until the next call. Scores may lie just under the floor, or out of order. */
const StFound *st_gpu_correlator_search(StGpuCorrelator *correlator, const StBatch *batch,
                                        int first, int *frames, GError **error);
