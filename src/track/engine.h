/* Follows a list of regions through the batches that it is given, on the CPU or on GPUs. */
#pragma once

#include "core/limits.h"
#include "track/defects.h"
#include "track/kept-frame.h"
#include "track/roster.h"

typedef struct {
    int gpu_count;            /* 0: the CPU */
    StGpu *gpus[ST_MAX_GPUS]; /* the regions are shared among them */
    int threads;              /* 0: one per core */
} StDevices;

typedef struct {
    const StRegion *const *regions;
    int region_count;
    StPass pass;
    StTrackOptions track;
    StBorder border;
    StDevices devices;
    const StBatch *seed; /* its first frame is the reference picture; on the host */
    StFormat format;     /* of the batches to come */
    int batch_frames;    /* the most that any of them holds */
} StEngineOptions;

typedef struct StEngine StEngine;

/* Cuts the templates of the regions that start at the reference. Nothing is borrowed. */
StEngine *st_engine_new(const StEngineOptions *options, GError **error);
void st_engine_free(StEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StEngine, st_engine_free)

/* Writes a row, and with rigid or affine motion a warp, for each frame and region. The CPU takes
 * host batches, and mends their defects in place; GPUs take batches from anywhere. */
bool st_engine_track(StEngine *engine, StBatch *batch, StRow *rows, StWarp *warps, GError **error);

/* Scores the first region's first template over `area` of an image on the engine's device. Either
 * writes the map to `scores`, or adds its local maxima of at least `floor` to `peaks`. */
typedef struct {
    StImage image;
    StRect area;
    float *scores;
    GArray *peaks;
    float floor;
} StMapRequest;

bool st_engine_map(StEngine *engine, const StMapRequest *request, GError **error);

/* What the two kinds of engine implement. Each one's struct starts with this. */
struct StEngine {
    bool (*track)(StEngine *engine, StBatch *batch, StRow *rows, StWarp *warps, GError **error);
    bool (*map)(StEngine *engine, const StMapRequest *request, GError **error);
    void (*free)(StEngine *engine);
    StTrackOptions options;
    StBorder border;
    StDefects defects;
    StFrameFlags *flags; /* of the current batch */
};

/* `seed` is mended already. */
StEngine *st_cpu_engine_new(const StEngine *base, const StEngineOptions *options, StImage seed,
                            GError **error);
StEngine *st_gpu_engine_new(const StEngine *base, const StEngineOptions *options, StImage seed,
                            GError **error);
