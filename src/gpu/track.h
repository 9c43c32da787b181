/* The host side of cuda/track.cu: some regions on one card. */
#pragma once

#include "track/engine.h"

typedef struct StGpuTracker StGpuTracker;

/* Allocates all that tracking will need. `engine` is only read for its settings. */
StGpuTracker *st_gpu_tracker_new(StGpu *gpu, const StEngine *engine, const StEngineOptions *options,
                                 StImage seed, GError **error);
void st_gpu_tracker_free(StGpuTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StGpuTracker, st_gpu_tracker_free)

/* Queues a batch. Its rows and warps, once finished, are valid until the next one starts. */
bool st_gpu_tracker_start(StGpuTracker *tracker, const StBatch *batch, const StFrameFlags *flags,
                          GError **error);
bool st_gpu_tracker_finish(StGpuTracker *tracker, const StRow **rows, const StWarp **warps,
                           GError **error);

bool st_gpu_tracker_map(StGpuTracker *tracker, const StMapRequest *request, GError **error);
