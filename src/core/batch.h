/* Grey frames, a batch at a time, in host or device memory. */
#pragma once

#include "core/sample.h"
#include "gpu/gpu.h"
#include "spiraltrack.h"

typedef struct {
    int index;     /* in the input */
    double time_s; /* from the input's first frame; NaN where there is no time base */
    bool damaged;  /* the pixels mean nothing */
    bool repeated; /* the pixels, as read, equal those of the frame delivered before */
} StFrameInfo;

/* Rows start on multiples of this, with this many readable bytes before a batch's pixels and twice
 * as many after, so that vector code may load past a row's ends. */
enum {
    ST_ROW_ALIGNMENT = 128
};

typedef struct {
    StFormat format;
    int count, capacity;
    size_t row_stride, frame_stride; /* bytes */
    StGpu *gpu; /* borrowed; if set, `pixels` and `mask` are device addresses */
    uint8_t *allocation, *pixels;
    StFrameInfo *frames; /* always in host memory */

    /* Optional and borrowed: a byte per pixel, zero where the pixel does not count. */
    const uint8_t *mask;
    size_t mask_row_stride, mask_frame_stride; /* a frame stride of 0: one mask for all frames */
} StBatch;

/* An empty batch with room for `capacity` frames, on `gpu` or, if that is NULL, on the host. */
StBatch *st_batch_new(StFormat format, int capacity, StGpu *gpu, GError **error);
void st_batch_free(StBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StBatch, st_batch_free)

static inline size_t st_sample_size(StSampleType type) {
    return (size_t)1 << type;
}

static inline size_t st_row_stride(StFormat format) {
    size_t bytes = (size_t)format.width * st_sample_size(format.type);
    return (bytes + ST_ROW_ALIGNMENT - 1) / ST_ROW_ALIGNMENT * ST_ROW_ALIGNMENT;
}

static inline uint8_t *st_batch_row(const StBatch *batch, int frame, int y) {
    return batch->pixels + (size_t)frame * batch->frame_stride + (size_t)y * batch->row_stride;
}

/* A view of some frames, which owns nothing. */
static inline StBatch st_batch_part(const StBatch *batch, int first, int count) {
    StBatch part = *batch;
    part.count = part.capacity = count;
    part.allocation = NULL;
    part.pixels = st_batch_row(batch, first, 0);
    part.frames = batch->frames + first;
    part.mask = batch->mask ? batch->mask + (size_t)first * batch->mask_frame_stride : NULL;
    return part;
}

/* One pixel of a host batch. */
static inline float st_batch_sample(const StBatch *batch, int frame, int x, int y) {
    return st_row_sample(st_batch_row(batch, frame, y), x, batch->format.type);
}
