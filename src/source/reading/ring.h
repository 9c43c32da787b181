/* The batches between the threads that fill them, in any order, and the caller who takes them in
 * turn. A batch is allocated when first needed, and used again once the caller has moved on. */
#pragma once

#include "source/reading/plan.h"

typedef struct StRing StRing;

typedef struct {
    int first, count; /* items */
} StStretch;

/* The plan must outlive the ring. */
StRing *st_ring_new(const StReadPlan *plan, StGpu *gpu);
void st_ring_free(StRing *ring);

/* Ends all waiting, for good. */
void st_ring_stop(StRing *ring);
/* Cancelled by st_ring_stop(). */
GCancellable *st_ring_stopped(const StRing *ring);

/* The next items that no thread has, up to the end of a run; false if none is left. With `at_once`
 * there will be room for all of them together. */
bool st_ring_claim(StRing *ring, bool at_once, StStretch *stretch);
/* How many items are still to be claimed. */
int st_ring_unclaimed(StRing *ring);

/* Waits for room, and returns the batch in which the item is frame `item % batch_frames`. NULL
 * with an error once stopped or if memory is short. */
StBatch *st_ring_place(StRing *ring, int item, GError **error);
/* Declares items of one batch filled. */
void st_ring_publish(StRing *ring, StStretch piece);
/* Takes the error, which the caller gets in place of the batch that holds `item`. */
void st_ring_fail(StRing *ring, int item, GError *error);

/* As st_reader_next(). */
StBatch *st_ring_next(StRing *ring, GError **error);
