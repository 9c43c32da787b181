/* The norm of the frame's window at each position, from sums that slide down and then along. */
#pragma once

#include "find-frames.cuh"

ST_INLINE double2 *column_sums_of(const StFindJob &job, int frame, int y) {
    return (double2 *)job.column_sums + (size_t)(frame * job.area.height + y) * covered_width(job);
}

ST_INLINE double2 operator+(double2 a, double2 b) {
    return {a.x + b.x, a.y + b.y};
}

ST_INLINE double2 operator-(double2 a, double2 b) {
    return {a.x - b.x, a.y - b.y};
}

/* A block takes 32 columns. Its warps share the sum at its first row, and each then slides that
 * through a band of rows. */
ST_INLINE void sum_columns(const StFindJob &job, unsigned block) {
    constexpr int WARPS = ST_FIND_THREADS / 32, BAND = ST_FIND_SUM_ROWS / WARPS;
    __shared__ double2 parts[2 * WARPS][32]; /* each warp's share, then what each band changes */
    unsigned across = (covered_width(job) - 1) / 32 + 1, row = block / across;
    unsigned down = (job.area.height - 1) / ST_FIND_SUM_ROWS + 1;
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, frame = row / down;
    int x = min((int)(block % across) * 32 + lane, covered_width(job) - 1);
    int top = row % down * ST_FIND_SUM_ROWS, first = top + warp * BAND;
    double2 moved[BAND + 1] = {};
    with_pixels(job, frame, [&](auto pixel) {
        double origin = typical_level(job, pixel);
        auto added = [&](double2 sums, auto sample, int sign) {
            double value = difference(sample, origin), change = sign < 0 ? -value : value;
            return double2{sums.x + change, fma(change, value, sums.y)};
        };
        double2 share = {0, 0};
        for_batches<16>(
            warp, job.pattern_height, WARPS, [&](int y) { return pixel(x, top + y); },
            [&](auto sample) { share = added(share, sample, 1); });
        parts[warp][lane] = share;
        ST_UNROLL
        for (int i = 0; i < BAND; i++) {
            int y = min(first + i, job.area.height - 1);
            auto entering = pixel(x, min(y + job.pattern_height, covered_height(job) - 1));
            moved[i + 1] = added(added(moved[i], entering, 1), pixel(x, y), -1);
        }
    });
    parts[WARPS + warp][lane] = moved[BAND];
    __syncthreads();
    double2 sums = {0, 0};
#pragma unroll 4
    for (int other = 0; other < WARPS + warp; other++)
        sums = sums + parts[other][lane];
    int rows = block % across * 32 + lane == x ? job.area.height - first : 0;
    double2 *column = column_sums_of(job, frame, first) + x;
    ST_UNROLL
    for (int i = 0; i < BAND; i++, column += covered_width(job))
        if (i < rows)
            *column = sums + moved[i];
}

/* Sets each score to 1 over its window's norm. A warp slides the window along a part of a row, by
 * the column that enters less the one that leaves. */
ST_INLINE void invert_norms(const StFindJob &job, unsigned block) {
    constexpr int RUN = ST_FIND_NORM_COLUMNS / 32;
    unsigned warp = block * (ST_FIND_THREADS / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    unsigned across = (job.area.width - 1) / ST_FIND_NORM_COLUMNS + 1, row = warp / across;
    await(job, ST_FIND_SUMS, ST_FIND_SUMS);
    if (row >= job.frames * job.area.height)
        return;
    int left = warp % across * ST_FIND_NORM_COLUMNS, first = left + RUN * lane;
    const double2 *columns = column_sums_of(job, 0, row);
    auto column = [&](int x, bool exists) { return exists ? columns[x] : double2{0, 0}; };
    double2 moved[RUN + 1] = {}, share = {0, 0};
    ST_UNROLL
    for (int i = 0; i < RUN; i++) {
        bool moves = first + i + 1 < job.area.width;
        moved[i + 1] =
            moved[i] + (column(first + i + job.pattern_width, moves) - column(first + i, moves));
    }
    for_batches<4>(
        lane, job.pattern_width, 32, [&](int x) { return columns[left + x]; },
        [&](double2 sums) { share = share + sums; });
    double2 sums = double2{running_total(moved[RUN].x), running_total(moved[RUN].y)} - moved[RUN] +
                   double2{warp_total(share.x), warp_total(share.y)};
    /* What is far smaller than the squares that were added is their rounding: the window is flat.
     */
    double rounding = 1e-13 * warp_total(share.y + fabs(moved[RUN].y));
    double weight = 1.0 / (job.pattern_width * job.pattern_height);
    ST_UNROLL
    for (int i = 0; i < RUN; i++) {
        double2 own = sums + moved[i];
        double spread = own.y - own.x * own.x * weight;
        if (first + i < job.area.width)
            scores_of(job, 0, row)[first + i] = spread > rounding ? rsqrtf((float)spread) : 0;
    }
}
