/* Runs a chain on batches of frames, on the CPU or on one GPU, with the same results on both. */
#pragma once

#include "filter/chain.h"

typedef struct {
    int capacity; /* the most frames in a batch; 0 counts as 1 */
    StGpu *gpu;   /* where the batches are; NULL: on the host */
    int threads;  /* for the host; 0: one per core */
    int rows;     /* unless 0, the batches hold strips of this many rows, not whole frames */
    /* Optional: each step's time is added to its element. The steps then run one after another,
     * which is slower than together. */
    double *step_seconds;
} StFilterOptions;

typedef struct StFilter StFilter;

/* Allocates all that it will need. The chain must outlive the filter. */
StFilter *st_filter_new(const StChain *chain, const StFilterOptions *options, GError **error);
void st_filter_free(StFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StFilter, st_filter_free)

/* The filtered frames, complete also on a GPU, with the input's frame information and mask. They
 * are the caller's until the next call. An empty chain returns `frames` itself. */
StBatch *st_filter_run(StFilter *filter, StBatch *frames, GError **error);

/* The same for strips that start at the frame's row `first_row` and, past its end, wrap around. */
StBatch *st_filter_run_strips(StFilter *filter, StBatch *strips, int first_row, GError **error);
