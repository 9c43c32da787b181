/* From the products of find-fourier.cuh to each frame's best matches. blockIdx.z is the frame.
 * src/filter/correlator-gpu.c launches the kernels in the order that they stand in. */
#include "find-fourier.cuh"

#include <type_traits>

constexpr int WARPS = ST_FIND_THREADS / 32;
constexpr uint32_t NO_PEAK = ~0U;

ST_INLINE double2 *column_sums_of(const StFindJob &job, int y) {
    return (double2 *)job.column_sums +
           (size_t)(blockIdx.z * job.area.height + y) * covered_width(job);
}

ST_INLINE float *scores_of(const StFindJob &job, int y) {
    return job.scores + (blockIdx.z * job.area.height + y) * job.area.width;
}

FIND_KERNEL(sum_columns) {
    float level = typical_level(job, blockIdx.z);
    int x = blockIdx.x * ST_FIND_THREADS + threadIdx.x, top = blockIdx.y * ST_FIND_BAND;
    if (x >= covered_width(job))
        return;
    with_pixels(job, [&](auto read) {
        auto pixel = [&](int column, int row) { return read(blockIdx.z, column, row); };
        /* Whole numbers give the same sums, without a slow conversion for each pixel. */
        constexpr bool WHOLE = sizeof(pixel(0, 0)) < sizeof(float);
        auto origin = std::conditional_t<WHOLE, int, float>(level);
        std::conditional_t<WHOLE, int, double> sum = 0;
        std::conditional_t<WHOLE, int64_t, double> squares = 0;
        auto add = [&](int y, int sign) {
            auto value = pixel(x, y) - origin;
            sum += sign * value;
            squares += (decltype(squares))value * (sign * value);
        };
#pragma unroll 16
        for (int y = top; y < top + job.pattern_height - 1; y++)
            add(y, 1);
#pragma unroll 8
        for (int y = top; y < min(top + ST_FIND_BAND, job.area.height); y++) {
            add(y + job.pattern_height - 1, 1);
            column_sums_of(job, y)[x] = {(double)sum, (double)squares};
            add(y, -1);
        }
    });
}

ST_INLINE double running_total(double value) {
    ST_UNROLL
    for (int step = 1; step < 32; step *= 2) {
        double before = __shfl_up_sync(~0U, value, step);
        value += threadIdx.x % 32 >= step ? before : 0;
    }
    return value;
}

/* A warp slides the window along a row, by the column that enters less the one that leaves. */
FIND_KERNEL(normalise) {
    constexpr int AHEAD = 8;
    int y = blockIdx.y * WARPS + threadIdx.x / 32;
    if (y >= job.area.height)
        return;
    const double2 *columns = column_sums_of(job, y);
    double share = 1.0 / (job.pattern_width * job.pattern_height), energy = 0;
    double2 carried = {0, 0};
    for (int start = threadIdx.x % 32; start - (int)threadIdx.x % 32 < covered_width(job);
         start += 32 * AHEAD) {
        double2 changes[AHEAD];
        float products[AHEAD];
        ST_UNROLL
        for (int i = 0; i < AHEAD; i++) {
            int last = start + 32 * i, x = last + 1 - job.pattern_width;
            bool exists = last < covered_width(job);
            double2 in = exists ? __ldg(columns + last) : double2{0, 0};
            double2 out = exists && x > 0 ? __ldg(columns + x - 1) : double2{0, 0};
            changes[i] = {in.x - out.x, in.y - out.y};
            products[i] = exists && x >= 0 ? scores_of(job, y)[x] : 0;
        }
        ST_UNROLL
        for (int i = 0; i < AHEAD; i++)
            changes[i] = {running_total(changes[i].x), running_total(changes[i].y)};
        ST_UNROLL
        for (int i = 0; i < AHEAD; i++) {
            int last = start + 32 * i, x = last + 1 - job.pattern_width;
            double sum = carried.x + changes[i].x, squares = carried.y + changes[i].y;
            carried = {__shfl_sync(~0U, sum, 31), __shfl_sync(~0U, squares, 31)};
            /* What is smaller is the rounding of the sums: the window is flat. */
            energy = fmax(energy, squares);
            double spread = squares - sum * sum * share;
            if (last < covered_width(job) && x >= 0)
                scores_of(job, y)[x] =
                    spread > 1e-13 * energy ? products[i] * rsqrtf((float)spread) : 0;
        }
    }
}

/* A peak is above the neighbours before it, and not below those after. A thread takes four rows. */
FIND_KERNEL(list_peaks) {
    __shared__ uint64_t peaks[ST_FIND_THREADS * 2];
    __shared__ int count, first;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    int x = blockIdx.x * 32 + threadIdx.x % 32, top = 4 * (blockIdx.y * WARPS + threadIdx.x / 32);
    float near[6][3];
#pragma unroll
    for (int i = 0; i < 18; i++) {
        unsigned column = x + i % 3 - 1, row = top + i / 3 - 1;
        near[i / 3][i % 3] = column < job.area.width && row < job.area.height
                                 ? __ldg(scores_of(job, row) + column)
                                 : 0;
    }
    ST_UNROLL
    for (int i = 1; i <= 4; i++) {
        auto highest = [&](int row, float beside) {
            return fmaxf(fmaxf(near[row][0], near[row][1]), fmaxf(near[row][2], beside));
        };
        float own = near[i][1];
        if (own >= job.floor && own > highest(i - 1, near[i][0]) &&
            own >= highest(i + 1, near[i][2]))
            peaks[atomicAdd(&count, 1)] =
                (uint64_t)__float_as_uint(own) << 32 | ~((uint32_t)(top + i - 1) << 16 | x);
    }
    __syncthreads();
    if (threadIdx.x == 0 && count)
        first = atomicAdd(&job.states[blockIdx.z].peaks, count);
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += ST_FIND_THREADS)
        job.peaks[blockIdx.z * job.most_peaks + first + i] = peaks[i];
}

/* Every thread gets the result. */
template <typename T, typename Join> ST_INLINE T join_block(T value, Join join) {
    __shared__ T parts[WARPS];
    for (int lanes = 16; lanes; lanes /= 2)
        value = join(value, __shfl_xor_sync(~0U, value, lanes));
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = value;
    __syncthreads();
    value = parts[0];
    for (int warp = 1; warp < WARPS; warp++)
        value = join(value, parts[warp]);
    return value;
}

/* Takes the best peak and strikes out those near it, again and again. */
FIND_KERNEL(choose_peaks) {
    StFindState *state = &job.states[blockIdx.z];
    uint64_t *peaks = job.peaks + blockIdx.z * job.most_peaks;
    int total = state->peaks, chosen = 0;
    for (uint32_t round = 0, last = NO_PEAK; round < job.count; round++) {
        uint64_t best = 0;
#pragma unroll 8
        for (int i = threadIdx.x; i < total; i += ST_FIND_THREADS) {
            uint64_t peak = peaks[i];
            uint32_t place = ~(uint32_t)peak;
            if (round &&
                abs((int)(place >> 16) - (int)(last >> 16)) < st_match_reach(job.pattern_height) &&
                abs((int)(place & 0xffff) - (int)(last & 0xffff)) <
                    st_match_reach(job.pattern_width))
                peaks[i] = peak = 0;
            best = max(best, peak);
        }
        best = join_block(best, [](uint64_t a, uint64_t b) { return max(a, b); });
        chosen += best != 0;
        last = ~(uint32_t)best;
        if (threadIdx.x == 0)
            state->chosen[round] = last;
    }
    if (threadIdx.x == 0) {
        job.found[blockIdx.z].count = chosen;
        job.found[blockIdx.z].all_finite = !state->not_finite;
        state->peaks = state->not_finite = 0;
    }
}

FIND_KERNEL(score_exactly) {
    uint32_t place = job.states[blockIdx.z].chosen[blockIdx.x];
    if (place == NO_PEAK)
        return;
    int left = place & 0xffff, top = place >> 16;
    double sums[ST_MATCH_SUMS] = {};
    with_pixels(job, [&](auto read) {
        auto pixel = [&](int column, int row) { return read(blockIdx.z, column, row); };
        double origins[] = {job.pattern[0], (double)pixel(left, top)};
        for (int x = threadIdx.x % 32; x < job.pattern_width; x += 32)
#pragma unroll 8
            for (int y = threadIdx.x / 32; y < job.pattern_height; y += WARPS) {
                double t = __ldg(job.pattern + y * job.pattern_stride + x) - origins[0];
                double w = pixel(left + x, top + y) - origins[1];
                sums[1] += t, sums[2] += w, sums[3] += t * t, sums[4] += w * w, sums[5] += t * w;
            }
    });
    sums[0] = job.pattern_width * job.pattern_height;
    ST_UNROLL
    for (int sum = 1; sum < ST_MATCH_SUMS; sum++)
        sums[sum] = join_block(sums[sum], [](double a, double b) { return a + b; });
    if (threadIdx.x == 0)
        job.found[blockIdx.z].matches[blockIdx.x] = {job.area.x + left, job.area.y + top,
                                                     st_match_score(sums)};
}
