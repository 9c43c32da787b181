/* The reader's kernels: taking luma from NVDEC's surfaces, and finding repeated frames. */
#include "source/video/orientation.h"

#include <stdint.h>

/* A thread per shown pixel. Deep samples lie in the high bits of NVDEC's words. */
extern "C" __global__ void copy_luma(const uint8_t *surface, StPixelWalk walk, uint8_t *frame,
                                     size_t row_stride, int width, int height, int bit_depth) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    const uint8_t *sample = surface + walk.origin + x * walk.x_step + y * walk.y_step;
    uint8_t *row = frame + y * row_stride;
    if (bit_depth == 8)
        row[x] = *sample;
    else
        ((uint16_t *)row)[x] = *(const uint16_t *)sample >> (16 - bit_depth);
}

static __device__ bool words_differ(const uint8_t *a, const uint8_t *b, int valid_bytes) {
    uint64_t difference = *(const uint64_t *)a ^ *(const uint64_t *)b;
    return valid_bytes >= 8 ? difference != 0 : difference << (64 - 8 * valid_bytes) != 0;
}

/* Blocks along x take a frame each, and those along y share it. They stop at the first difference
 * and set the frame's `differs`. */
extern "C" __global__ void compare_frames(const uint8_t *frames, const uint8_t *previous,
                                          size_t frame_stride, size_t row_stride, int row_bytes,
                                          int *differs) {
    const uint8_t *frame = frames + blockIdx.x * frame_stride;
    const uint8_t *before = blockIdx.x ? frame - frame_stride : previous;
    size_t block_bytes = sizeof(uint64_t) * blockDim.x;
    for (size_t start = blockIdx.y * block_bytes; start < frame_stride;
         start += gridDim.y * block_bytes) {
        size_t offset = start + sizeof(uint64_t) * threadIdx.x;
        int valid_bytes = offset < frame_stride ? row_bytes - (int)(offset % row_stride) : 0;
        if (__syncthreads_or(valid_bytes > 0 &&
                             words_differ(frame + offset, before + offset, valid_bytes))) {
            if (threadIdx.x == 0)
                differs[blockIdx.x] = 1;
            return;
        }
    }
}
