#include "track/delivery.h"

#include "track/device.h"

/* One being filled, one with the sink, and one waiting for the rows after it. */
enum {
    BLOCKS = 3
};

typedef struct {
    StRows *rows;
    int newly_tracked;
    StDevices devices;
} Parcel;

struct StDelivery {
    const StRun *run;
    const int *starts;
    StRunProgress *progress;
    gint64 began_us;
    Parcel parcels[BLOCKS], end;
    GAsyncQueue *empty, *full;
    Parcel *taken;
    GThread *thread;
    GError *failure; /* the thread's, until `failed` is set */
    int failed;
};

StRows *st_rows_new(const StRun *run, int capacity) {
    int region_count = (int)run->regions->len;
    bool with_warps = run->settings->track.motion != ST_MOTION_TRANSLATION;
    size_t count = (size_t)capacity * (size_t)region_count;
    StRows rows = {.region_count = region_count,
                   .capacity = capacity,
                   .frames = g_new(StFrameInfo, capacity),
                   .rows = g_new(StRow, count),
                   .warps = with_warps ? g_new(StWarp, count) : NULL};
    return g_memdup2(&rows, sizeof rows);
}

void st_rows_free(StRows *rows) {
    if (!rows)
        return;
    g_free(rows->frames);
    g_free(rows->rows);
    g_free(rows->warps);
    g_free(rows);
}

/* Only the frame after a region's start shows that its template is nothing but noise. Returns
 * whether that frame is still to come for some region. */
static bool mark_flat_starts(const StDelivery *delivery, StRows *block, const StRows *next) {
    int first = block->frames[0].index, last = block->frames[block->frame_count - 1].index;
    bool waiting = false;
    for (int region = 0; region < block->region_count; region++) {
        int start = delivery->starts[region], frame = 0;
        if (start < first || start > last)
            continue;
        while (block->frames[frame].index < start)
            frame++;
        StRow *row = &block->rows[(size_t)frame * (size_t)block->region_count + (size_t)region];
        const StRow *after = start < last ? row + block->region_count
                             : next       ? &next->rows[region]
                                          : NULL;
        waiting |= !after;
        if (after && after->status == ST_STATUS_FLAT && row->status == ST_STATUS_OK)
            *row = *after;
    }
    return waiting;
}

void st_progress_report(const StRun *run, StRunProgress *progress, int newly_tracked,
                        const StDevices *devices, gint64 began_us) {
    progress->frames_done += newly_tracked;
    progress->seconds = (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC;
    st_devices_describe(devices, progress->device, sizeof progress->device);
    if (run->progress)
        run->progress(progress, run->data);
}

static void deliver(StDelivery *delivery, Parcel *parcel) {
    const StRows *rows = parcel->rows;
    const StRun *run = delivery->run;
    StRunProgress *progress = delivery->progress;
    StRowBlock block = {rows->frame_count, rows->region_count, rows->frames, rows->rows,
                        rows->warps};
    if (!delivery->failure && !run->sink(&block, run->data, &delivery->failure))
        g_atomic_int_set(&delivery->failed, 1);
    size_t count = (size_t)rows->frame_count * (size_t)rows->region_count;
    for (size_t i = 0; i < count; i++)
        progress->ok_rows += rows->rows[i].status == ST_STATUS_OK;
    progress->rows += count;
    if (!delivery->failure)
        st_progress_report(run, progress, parcel->newly_tracked, &parcel->devices,
                           delivery->began_us);
    g_async_queue_push(delivery->empty, parcel);
}

static void *deliver_all(void *data) {
    StDelivery *delivery = data;
    for (Parcel *parcel = g_async_queue_pop(delivery->full), *next; parcel->rows; parcel = next) {
        next = NULL;
        if (mark_flat_starts(delivery, parcel->rows, NULL)) {
            next = g_async_queue_pop(delivery->full);
            mark_flat_starts(delivery, parcel->rows, next->rows);
        }
        deliver(delivery, parcel);
        if (!next)
            next = g_async_queue_pop(delivery->full);
    }
    return NULL;
}

StDelivery *st_delivery_new(const StRun *run, const int *starts, StRunProgress *progress,
                            gint64 began_us) {
    StDelivery *delivery = g_new(StDelivery, 1);
    *delivery = (StDelivery){
        run, starts, progress, began_us, .empty = g_async_queue_new(), .full = g_async_queue_new()};
    for (int i = 0; i < BLOCKS; i++)
        g_async_queue_push(delivery->empty, &delivery->parcels[i]);
    delivery->thread = g_thread_new("rows", deliver_all, delivery);
    return delivery;
}

static void stop(StDelivery *delivery) {
    if (!delivery->thread)
        return;
    g_async_queue_push(delivery->full, &delivery->end);
    g_thread_join(g_steal_pointer(&delivery->thread));
}

void st_delivery_free(StDelivery *delivery) {
    if (!delivery)
        return;
    stop(delivery);
    for (int i = 0; i < BLOCKS; i++)
        st_rows_free(delivery->parcels[i].rows);
    g_async_queue_unref(delivery->empty);
    g_async_queue_unref(delivery->full);
    g_clear_error(&delivery->failure);
    g_free(delivery);
}

StRows *st_delivery_take(StDelivery *delivery, int frames, GError **error) {
    Parcel *parcel = delivery->taken = g_async_queue_pop(delivery->empty);
    if (g_atomic_int_get(&delivery->failed)) {
        st_delivery_finish(delivery, error);
        return NULL;
    }
    if (!parcel->rows || parcel->rows->capacity < frames) {
        st_rows_free(parcel->rows);
        parcel->rows = st_rows_new(delivery->run, frames);
    }
    parcel->rows->frame_count = frames;
    return parcel->rows;
}

void st_delivery_send(StDelivery *delivery, int newly_tracked, const StDevices *devices) {
    delivery->taken->newly_tracked = newly_tracked;
    delivery->taken->devices = *devices;
    g_async_queue_push(delivery->full, g_steal_pointer(&delivery->taken));
}

bool st_delivery_finish(StDelivery *delivery, GError **error) {
    stop(delivery);
    if (delivery->failure)
        g_propagate_error(error, g_steal_pointer(&delivery->failure));
    return !delivery->failed;
}
