/* How a reader spends its threads and its memory. */
#pragma once

#include "source/backend.h"
#include "source/reader.h"

/* The frames to deliver are called items, and counted from 0 in the order of delivery. */
typedef struct {
    const StBackend *backend;
    int first, step, items;
    int batch_frames;
    int batches;        /* that exist at once */
    int chunk;          /* the fewest items worth handing to a thread */
    int software;       /* threads with a cursor each */
    int cursor_threads; /* the cores that each of those may use */
    int hardware;       /* threads with an NVDEC decoder each */
} StReadPlan;

/* The options' range must lie within the movie and hold a frame. */
StReadPlan st_read_plan(const StBackend *backend, const StReaderOptions *options);

static inline int st_plan_frame(const StReadPlan *plan, int item) {
    return plan->first + item * plan->step;
}

/* The item after the last one in `item`'s run, or `limit` if that comes first. */
int st_plan_run_end(const StReadPlan *plan, int item, int limit);
