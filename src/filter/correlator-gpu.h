/* The search for a large rectangular pattern on a GPU, many frames at a time: Fourier transforms,
 * and the exact scores of the best candidates. */
#pragma once

#include "filter/find-job.h"
#include "filter/match.h"

typedef struct StGpuCorrelator StGpuCorrelator;

bool st_gpu_correlator_suits(const StPattern *pattern, StRect area);

/* All the pattern's pixels must count. Positions whose rough score is under `floor` are ignored. */
StGpuCorrelator *st_gpu_correlator_new(const StPattern *pattern, StRect area, float floor,
                                       StGpu *gpu, GError **error);
void st_gpu_correlator_free(StGpuCorrelator *correlator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StGpuCorrelator, st_gpu_correlator_free)

/* Searches some frames from `first` on for at least their `wanted` best candidates, and sets
 * `frames` to their number. The result has an element for each and lasts until the next call. */
const StShortlist *st_gpu_correlator_search(StGpuCorrelator *correlator, const StBatch *batch,
                                            int first, int wanted, int *frames, GError **error);
