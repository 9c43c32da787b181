/* Where the search's kernels find a frame's pixels and scores. */
#pragma once

#include "filter/find-job.h"

#include <cuda/atomic>

#define FIND_KERNEL(name, ...)                                \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__) \
        name(const __grid_constant__ StFindJob job)

/* Calls `body` with a function that reads a pixel, so that no loop has to ask for the type. */
template <typename Body> ST_INLINE void with_pixels(const StFindJob &job, int frame, Body body) {
    const uint8_t *pixels = job.pixels + frame * job.frame_stride;
    asm("" : "+l"(pixels)); /* or it would be worked out again for each pixel */
    auto as = [&](auto sample) {
        body([&](int x, int y) {
            uint32_t offset = y * (uint32_t)job.row_stride + x * (uint32_t)sizeof sample;
            return __ldg((const decltype(sample) *)(pixels + offset));
        });
    };
    if (job.type == ST_SAMPLE_U8)
        as(uint8_t());
    else if (job.type == ST_SAMPLE_U16)
        as(uint16_t());
    else
        as(float());
}

/* Whole numbers are set into the low bits of 2^52, which is faster than converting them. */
template <typename Sample> ST_INLINE double difference(Sample pixel, double origin) {
    if constexpr (sizeof(Sample) < sizeof(float))
        return __hiloint2double(0x43300000, pixel) - (0x1p52 + origin);
    else
        return pixel - origin;
}

ST_INLINE auto blocks_done(const StFindJob &job, int stage) {
    return cuda::atomic_ref<unsigned, cuda::thread_scope_device>(job.progress[stage].blocks);
}

/* Lets the block read what some stages have written. */
ST_INLINE void await(const StFindJob &job, StFindStage first, StFindStage last) {
    if (last < job.first_stage)
        return;
    if (int stage = last - (int)threadIdx.x; stage >= max((int)first, job.first_stage)) {
        while (blocks_done(job, stage).load(cuda::memory_order_relaxed) < job.blocks[stage])
            continue;
        /* Only now, since each such load empties the cache of the blocks at work beside this one.
         */
        blocks_done(job, stage).load(cuda::memory_order_acquire);
    }
    __syncthreads();
}

ST_INLINE int covered_width(const StFindJob &job) {
    return job.area.width + job.pattern_width - 1;
}

ST_INLINE int covered_height(const StFindJob &job) {
    return job.area.height + job.pattern_height - 1;
}

/* Calls `use(load(i))` for i from `first` to below `end`, with COUNT loads under way at once. */
template <int COUNT, typename Load, typename Use>
ST_INLINE void for_batches(int first, int end, int step, Load load, Use use) {
#pragma unroll 1
    for (; first < end; first += COUNT * step) {
        decltype(load(0)) values[COUNT];
        ST_UNROLL
        for (int i = 0; i < COUNT; i++)
            values[i] = load(min(first + i * step, end - 1));
        ST_UNROLL
        for (int i = 0; i < COUNT; i++)
            if (first + i * step < end)
                use(values[i]);
    }
}

template <typename T> ST_INLINE T warp_total(T value) {
    ST_UNROLL
    for (int lanes = 16; lanes; lanes /= 2)
        value += __shfl_xor_sync(~0U, value, lanes);
    return value;
}

/* About the frame's mean, which is taken off so that the floats keep their precision. A whole warp
 * calls this. */
template <typename Read> ST_INLINE float typical_level(const StFindJob &job, Read pixel) {
    unsigned lane = threadIdx.x % 32;
    float level = warp_total<float>(
        pixel(lane * covered_width(job) / 32, lane * 13 % 32 * covered_height(job) / 32));
    return job.of_pattern ? 0 : job.type == ST_SAMPLE_F32 ? level / 32 : rintf(level / 32);
}

ST_INLINE float *scores_of(const StFindJob &job, int frame, int y) {
    return job.scores + (frame * job.area.height + y) * job.area.width;
}

/* Of the warp's lanes up to this one. */
template <typename T> ST_INLINE T running_total(T value) {
    ST_UNROLL
    for (int step = 1; step < 32; step *= 2) {
        T before = __shfl_up_sync(~0U, value, step);
        if (threadIdx.x % 32 >= step)
            value += before;
    }
    return value;
}
