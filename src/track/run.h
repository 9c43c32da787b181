/* The main job: a movie and its regions in, rows out. */
#pragma once

#include "project/settings.h"
#include "regions/region.h"

/* Consecutive frames of results. Rows are ordered by frame, then region. */
typedef struct {
    int frame_count, region_count;
    const StFrameInfo *frames;
    const StRow *rows;
    const StWarp *warps; /* beside the rows; NULL for ST_MOTION_TRANSLATION */
} StRowBlock;

/* Called from one thread at a time, not always the caller's, while tracking goes on. Blocks come
 * in rising frame order, hold every planned frame once, and are valid during the call only. */
typedef bool (*StRowSink)(const StRowBlock *block, void *data, GError **error);

typedef struct {
    int frames_done, frames_total;
    int reference_frame; /* the one used: later than planned if that is damaged */
    size_t rows, ok_rows;
    double seconds;
    double engine_seconds; /* of which tracking took so many; set in the summary only */
    char device[192];      /* such as "CPU (avx512, 16 threads)" */
} StRunProgress;

typedef struct {
    StSource *source;
    const GPtrArray *regions; /* of StRegion */
    const StSettings *settings;
    StRowSink sink;
    void (*progress)(const StRunProgress *progress, void *data); /* optional; as the sink */
    void *data;
    GCancellable *cancellable; /* optional */
} StRun;

/* Returns when the last row is delivered. A region's rows do not depend on the other regions, the
 * device or the thread count. `summary` may be NULL. */
bool st_run(const StRun *run, StRunProgress *summary, GError **error);
