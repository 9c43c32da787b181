/* Otsu's level of each frame, in three launches: its range, its histogram, and the best split. */
#pragma once

#include "filter-quads.cuh"

/* Calls `visit` for the thread's share of the pixels. The grid's rows interleave. */
template <typename Visit> ST_INLINE void survey_pixels(const StPass &pass, Visit visit) {
    int x = blockIdx.x * ST_TILE_COLUMNS + 4 * threadIdx.x;
    if (x >= pass.width)
        return;
    for_type(pass.op.from, [&](auto sample) {
#pragma unroll 4
        for (int y = blockIdx.y * ST_PASS_WARPS + threadIdx.y; y < pass.height;
             y += gridDim.y * ST_PASS_WARPS) {
            Quad<float> quad = to_floats(load_raw<decltype(sample)>(pass.from, x, y));
            ST_UNROLL
            for (int i = 0; i < 4; i++)
                visit(x + i < pass.width ? quad.at[i] : NAN);
        }
    });
}

ST_INLINE StRange range_of(const StPass &pass) {
    const StSurvey *survey = &pass.surveys[blockIdx.z];
    if (pass.op.from == ST_SAMPLE_U8)
        return {0, ST_BINS - 1};
    return {-st_float_of_rank(survey->negated_low), st_float_of_rank(survey->high)};
}

PASS_KERNEL(find_range) {
    float low = INFINITY, high = -INFINITY;
    survey_pixels(pass, [&](float pixel) {
        pixel = isfinite(pixel) ? pixel : NAN;
        low = fminf(low, pixel), high = fmaxf(high, pixel);
    });
    for (int lanes = 16; lanes; lanes /= 2) {
        low = fminf(low, __shfl_xor_sync(~0U, low, lanes));
        high = fmaxf(high, __shfl_xor_sync(~0U, high, lanes));
    }
    if (threadIdx.x == 0) {
        atomicMax(&pass.surveys[blockIdx.z].negated_low, st_rank_of_float(-low));
        atomicMax(&pass.surveys[blockIdx.z].high, st_rank_of_float(high));
    }
}

PASS_KERNEL(count_bins) {
    __shared__ uint32_t bins[ST_BINS + 1];
    int thread = threadIdx.y * 32 + threadIdx.x;
    for (int bin = thread; bin <= ST_BINS; bin += ST_PASS_THREADS)
        bins[bin] = 0;
    __syncthreads();
    StRange range = range_of(pass);
    float scale = st_bin_scale(range);
    survey_pixels(pass, [&](float pixel) { atomicAdd(&bins[st_bin(pixel, range.low, scale)], 1); });
    __syncthreads();
    for (int bin = thread; bin < ST_BINS; bin += ST_PASS_THREADS)
        if (bins[bin])
            atomicAdd(&pass.surveys[blockIdx.z].bins[bin], bins[bin]);
}

PASS_KERNEL(choose_level) {
    constexpr int SHARE = ST_BINS / ST_PASS_THREADS;
    __shared__ StTally tallies[ST_PASS_THREADS];
    __shared__ StSplit splits[ST_PASS_THREADS];
    StSurvey *survey = &pass.surveys[blockIdx.z];
    int thread = threadIdx.y * 32 + threadIdx.x;
    tallies[thread] = st_tally(survey->bins, thread * SHARE, SHARE);
    __syncthreads();
    StTally below = {0, 0}, all = {0, 0};
    for (int other = 0; other < ST_PASS_THREADS; other++) {
        below = other == thread ? all : below;
        all.count += tallies[other].count;
        all.sum += tallies[other].sum;
    }
    splits[thread] = st_best_split(survey->bins, thread * SHARE, SHARE, below, all);
    __syncthreads();
    if (thread > 0)
        return;
    StSplit best = splits[0];
    for (int other = 1; other < ST_PASS_THREADS; other++)
        best = splits[other].merit > best.merit ? splits[other] : best;
    survey->level = st_split_level(best, range_of(pass), pass.op.from);
}
