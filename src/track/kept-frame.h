/* A copy of one frame and its mask that outlives their batch, on the host or on a GPU. */
#pragma once

#include "core/batch.h"
#include "track/layout.h"

typedef struct {
    StGpu *gpu; /* set both, or neither, before the first use */
    StGpuStream *stream;
    StBatch *pixels, *mask;
    StImage image; /* its pixels are NULL until a frame is kept, and after a damaged one */
} StKeptFrame;

StImage st_batch_image(const StBatch *batch, int frame, StBorder border);
/* The image of the last frame, without pixels if that is damaged. */
StImage st_last_image(const StBatch *batch, StBorder border);

/* Allocates only when the format changes. On a GPU the copy is queued on the stream. */
bool st_kept_frame_set(StKeptFrame *kept, StImage image, GError **error);
void st_kept_frame_clear(StKeptFrame *kept);
