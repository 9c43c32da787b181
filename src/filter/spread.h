/* Filters host batches on the devices that the settings name, with the results of any one of them.
 * GPUs share a batch's frames, or the horizontal strips of a very large one. */
#pragma once

#include "filter/chain.h"

typedef struct StSpread StSpread;

/* The chain must outlive the spread. `step_seconds` is as in StFilterOptions. */
StSpread *st_spread_new(const StChain *chain, const StSettings *settings, int capacity,
                        double *step_seconds, GError **error);
void st_spread_free(StSpread *spread);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StSpread, st_spread_free)

/* As st_filter_run(), for a chain that hides no masked pixels. */
StBatch *st_spread_run(StSpread *spread, StBatch *frames, GError **error);
