/* A block's part of a frame without gaps, with its halo, in shared memory. */
#pragma once

#include "filter-quads.cuh"

#include <cuda_pipeline_primitives.h>

extern __shared__ uint4 tile_memory[];

/* `blocks` fit a multiprocessor of 2048 threads; that limits the registers. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT(blocks) (blocks)
#else
#define RESIDENT(blocks) ((blocks) < 4 ? (blocks) : 4)
#endif
#define TILE_KERNEL(name, warps, blocks, ...)                                    \
    extern "C" __global__ void __launch_bounds__(32 * (warps), RESIDENT(blocks)) \
        name(const __grid_constant__ StPass pass) {                              \
        __VA_ARGS__(pass);                                                       \
    }

/* The samples stay as they are in the frame, so they are copied without passing through registers.
 * Those that no pixel of the frame depends on are left unset. */
template <typename Sample, int RADIUS, int HEIGHT, int WARPS> struct Tile {
    static constexpr int THREADS = 32 * WARPS, CHUNK = sizeof(uint4) / sizeof(Sample);
    static constexpr int HALO = ST_TILE_HALO(RADIUS, sizeof(Sample));
    static constexpr int COLUMNS = ST_TILE_COLUMNS + 2 * HALO, ROWS = HEIGHT + 2 * RADIUS;

    const StPass &pass;
    int left, top, rows;

    __device__ __forceinline__ explicit Tile(const StPass &pass)
        : pass(pass), left(blockIdx.x * ST_TILE_COLUMNS), top(blockIdx.y * HEIGHT),
          rows(min(HEIGHT, pass.height - top) + 2 * RADIUS) {
        int whole = pass.width & -CHUNK, end = left + ST_TILE_COLUMNS + RADIUS;
        copy_chunks(min(whole, end));
        if (left == 0)
            fill_columns(-RADIUS, 0);
        if (whole < end)
            fill_columns(whole, min(pass.width + RADIUS, end));
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
    }

    /* Row 0 is the first of the halo, and column 0 the block's first. */
    static __device__ __forceinline__ Sample *at(int column, int row) {
        return (Sample *)tile_memory + row * COLUMNS + HALO + column;
    }

    __device__ __forceinline__ int frame_row(int row) const {
        return border_index(pass.op.border, top - RADIUS + row, pass.height);
    }

    __device__ __forceinline__ void copy_chunks(int end) const {
        constexpr int CHUNKS = COLUMNS / CHUNK, STEP = THREADS / CHUNKS;
        unsigned thread = threadIdx.y * 32 + threadIdx.x;
        int column = (int)(thread % CHUNKS) * CHUNK - HALO, x = left + column;
        if (x < 0 || x >= end || thread >= STEP * CHUNKS)
            return;
        int first = thread / CHUNKS;
        Column<Sample> pixels(pass.from, x, 0);
        if (top >= RADIUS && top + HEIGHT + RADIUS <= pass.height) {
            ST_UNROLL
            for (int row = 0; row < ROWS; row += STEP)
                if (row + STEP <= ROWS || first + row < ROWS)
                    __pipeline_memcpy_async(at(column, first + row),
                                            &pixels[top - RADIUS + first + row], sizeof(uint4));
            return;
        }
#pragma unroll 1
        for (int row = first; row < rows; row += STEP)
            if (int y = frame_row(row); y < 0)
                *(uint4 *)at(column, row) = {};
            else
                __pipeline_memcpy_async(at(column, row), &pixels[y], sizeof(uint4));
    }

    /* One pixel at a time, for the frame's columns at and past its edge. */
    __device__ __forceinline__ void fill_columns(int first, int end) const {
#pragma unroll 1
        for (unsigned i = threadIdx.y * 32 + threadIdx.x; i < (end - first) * ROWS; i += THREADS) {
            int column = first + (int)(i / ROWS), y = frame_row(i % ROWS);
            int x = border_index(pass.op.border, column, pass.width);
            *at(column - left, i % ROWS) = x < 0 || y < 0 ? 0 : row_of<Sample>(pass.from, y)[x];
        }
    }
};
