#include "source/reading/ring.h"

typedef struct {
    StBatch *batch;
    int filled;
} Slot;

struct StRing {
    const StReadPlan *plan;
    StGpu *gpu;
    GCancellable *stopped;

    GMutex lock;
    GCond room, progress;
    Slot *slots;             /* batch n is in slot n % plan->batches */
    GPtrArray *spare;        /* the last one returned is the likeliest to be cached */
    int claimed;             /* items */
    int released, delivered; /* batches */
    GError *failure;
    int failed_item;
};

StRing *st_ring_new(const StReadPlan *plan, StGpu *gpu) {
    StRing *ring = g_new(StRing, 1);
    *ring = (StRing){
        .plan = plan,
        .gpu = gpu,
        .stopped = g_cancellable_new(),
        .slots = g_new0(Slot, plan->batches),
        .spare = g_ptr_array_new_with_free_func((GDestroyNotify)st_batch_free),
        .failed_item = G_MAXINT,
    };
    g_mutex_init(&ring->lock);
    g_cond_init(&ring->room);
    g_cond_init(&ring->progress);
    return ring;
}

void st_ring_free(StRing *ring) {
    for (int i = 0; i < ring->plan->batches; i++)
        st_batch_free(ring->slots[i].batch);
    g_free(ring->slots);
    g_ptr_array_unref(ring->spare);
    g_clear_error(&ring->failure);
    g_object_unref(ring->stopped);
    g_mutex_clear(&ring->lock);
    g_cond_clear(&ring->room);
    g_cond_clear(&ring->progress);
    g_free(ring);
}

void st_ring_stop(StRing *ring) {
    g_mutex_lock(&ring->lock);
    g_cancellable_cancel(ring->stopped);
    g_cond_broadcast(&ring->room);
    g_cond_broadcast(&ring->progress);
    g_mutex_unlock(&ring->lock);
}

GCancellable *st_ring_stopped(const StRing *ring) {
    return ring->stopped;
}

static int unclaimed(const StRing *ring) {
    return ring->failure || g_cancellable_is_cancelled(ring->stopped)
               ? 0
               : ring->plan->items - ring->claimed;
}

bool st_ring_claim(StRing *ring, bool at_once, StStretch *stretch) {
    const StReadPlan *plan = ring->plan;
    g_mutex_lock(&ring->lock);
    int first = ring->claimed, most = unclaimed(ring);
    if (at_once)
        most = (int)MIN(most,
                        (int64_t)plan->batches * plan->batch_frames - first % plan->batch_frames);
    if (most > 0)
        ring->claimed = st_plan_run_end(plan, first + MIN(plan->chunk, most) - 1, first + most);
    *stretch = (StStretch){first, ring->claimed - first};
    g_mutex_unlock(&ring->lock);
    return most > 0;
}

int st_ring_unclaimed(StRing *ring) {
    g_mutex_lock(&ring->lock);
    int count = unclaimed(ring);
    g_mutex_unlock(&ring->lock);
    return count;
}

static int batch_length(const StReadPlan *plan, int number) {
    return MIN(plan->batch_frames, plan->items - number * plan->batch_frames);
}

StBatch *st_ring_place(StRing *ring, int item, GError **error) {
    const StReadPlan *plan = ring->plan;
    int number = item / plan->batch_frames;
    Slot *slot = &ring->slots[number % plan->batches];
    g_mutex_lock(&ring->lock);
    while (number >= ring->released + plan->batches && !g_cancellable_is_cancelled(ring->stopped))
        g_cond_wait(&ring->room, &ring->lock);
    bool stopped = g_cancellable_set_error_if_cancelled(ring->stopped, error);
    if (!stopped && !slot->batch)
        slot->batch = ring->spare->len ? g_ptr_array_steal_index(ring->spare, ring->spare->len - 1)
                                       : st_batch_new(plan->backend->info.format,
                                                      plan->batch_frames, ring->gpu, error);
    StBatch *batch = stopped ? NULL : slot->batch;
    g_mutex_unlock(&ring->lock);
    return batch;
}

void st_ring_publish(StRing *ring, StStretch piece) {
    int number = piece.first / ring->plan->batch_frames;
    Slot *slot = &ring->slots[number % ring->plan->batches];
    g_mutex_lock(&ring->lock);
    slot->filled += piece.count;
    if (slot->filled == batch_length(ring->plan, number))
        g_cond_signal(&ring->progress);
    g_mutex_unlock(&ring->lock);
}

void st_ring_fail(StRing *ring, int item, GError *error) {
    g_mutex_lock(&ring->lock);
    if (item < ring->failed_item) {
        g_clear_error(&ring->failure);
        ring->failure = g_steal_pointer(&error);
        ring->failed_item = item;
        g_cond_signal(&ring->progress);
    }
    g_mutex_unlock(&ring->lock);
    g_clear_error(&error);
}

static StBatch *await_batch(StRing *ring, int number, GError **error) {
    const StReadPlan *plan = ring->plan;
    Slot *slot = &ring->slots[number % plan->batches];
    int length = batch_length(plan, number);
    while (length > 0 && !g_cancellable_set_error_if_cancelled(ring->stopped, error)) {
        if (slot->filled == length) {
            /* The last caller may have changed anything in it. */
            slot->batch->count = length;
            slot->batch->mask = NULL;
            return slot->batch;
        }
        if (ring->failed_item / plan->batch_frames <= number) {
            g_propagate_error(error, g_error_copy(ring->failure));
            break;
        }
        g_cond_wait(&ring->progress, &ring->lock);
    }
    return NULL;
}

StBatch *st_ring_next(StRing *ring, GError **error) {
    g_mutex_lock(&ring->lock);
    if (ring->released < ring->delivered) {
        Slot *slot = &ring->slots[ring->released++ % ring->plan->batches];
        g_ptr_array_add(ring->spare, slot->batch);
        *slot = (Slot){0};
        g_cond_broadcast(&ring->room);
    }
    StBatch *batch = await_batch(ring, ring->delivered, error);
    ring->delivered += batch != NULL;
    g_mutex_unlock(&ring->lock);
    return batch;
}
