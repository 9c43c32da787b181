/* Takes finished rows to a run's sink on a thread of its own, so that tracking need not wait. */
#pragma once

#include "track/engine.h"
#include "track/run.h"

/* A block that may still be written to. */
typedef struct {
    int frame_count, region_count, capacity;
    StFrameInfo *frames;
    StRow *rows;
    StWarp *warps; /* or NULL */
} StRows;

StRows *st_rows_new(const StRun *run, int capacity);
void st_rows_free(StRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StRows, st_rows_free)

/* Brings `progress` up to date, and tells the run's caller. */
void st_progress_report(const StRun *run, StRunProgress *progress, int newly_tracked,
                        const StDevices *devices, gint64 began_us);

typedef struct StDelivery StDelivery;

/* `starts` gives each region's start frame. It, the run and `progress` are borrowed; the delivery
 * alone may touch the progress until it is finished. */
StDelivery *st_delivery_new(const StRun *run, const int *starts, StRunProgress *progress,
                            gint64 began_us);
void st_delivery_free(StDelivery *delivery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StDelivery, st_delivery_free)

/* A block with room for `frames`, to fill before st_delivery_send(); NULL once the sink has
 * failed. */
StRows *st_delivery_take(StDelivery *delivery, int frames, GError **error);
/* `newly_tracked` of the block's frames have not been counted as done yet. */
void st_delivery_send(StDelivery *delivery, int newly_tracked, const StDevices *devices);

/* Returns when the sink has had everything. */
bool st_delivery_finish(StDelivery *delivery, GError **error);
