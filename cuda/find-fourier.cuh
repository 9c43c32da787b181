/* Correlates tiles with the pattern: along rows, along columns and back, then back along rows. As
 * on the CPU, frequencies stay in bit-reversed order. blockIdx.y is the pair of tiles. */
#pragma once

#include "filter/find-job.h"

#define FIND_KERNEL(name)                                         \
    extern "C" __global__ void __launch_bounds__(ST_FIND_THREADS) \
        name(const __grid_constant__ StFindJob job)

/* ST_FIND_LINES transforms, interleaved. */
extern __shared__ float2 lines[];

/* Flipping low bits by higher ones spreads every stage's accesses over the banks. */
ST_INLINE float2 &cell(int k, int line) {
    return lines[(k ^ ((k >> 2 ^ k >> 4) & 3)) * ST_FIND_LINES + (line ^ (k >> 2 & 3))];
}

ST_INLINE float2 operator+(float2 a, float2 b) {
    return {a.x + b.x, a.y + b.y};
}

ST_INLINE float2 operator-(float2 a, float2 b) {
    return {a.x - b.x, a.y - b.y};
}

ST_INLINE float2 times_i(float2 a) {
    return {-a.y, a.x};
}

ST_INLINE float2 times(float2 a, float2 b, bool conjugate) {
    b.y = conjugate ? -b.y : b.y;
    return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)};
}

/* Butterflies within runs of 2^bits cells: of four, or of two where the runs are no longer. */
template <bool BACK> ST_INLINE void stage(const StFindJob &job, int length, int bits) {
    int line = threadIdx.x % ST_FIND_LINES, quarter = 1 << bits >> 2;
    __syncthreads();
#pragma unroll 2
    for (int i = threadIdx.x / ST_FIND_LINES; i < length / 4;
         i += ST_FIND_THREADS / ST_FIND_LINES) {
        int k = bits > 1 ? i & (quarter - 1) : 0, first = 4 * (i - k) + k, gap = max(quarter, 1);
        float2 &z0 = cell(first, line), &z1 = cell(first + gap, line);
        float2 &z2 = cell(first + 2 * gap, line), &z3 = cell(first + 3 * gap, line);
        float2 v0 = z0, v1 = z1, v2 = z2, v3 = z3;
        auto turned = [&](float2 value, int turns) {
            return times(
                value, __ldg((const float2 *)job.twiddles + turns * k * (ST_FIND_LONGEST >> bits)),
                BACK);
        };
        if (bits == 1) {
            z0 = v0 + v1, z1 = v0 - v1, z2 = v2 + v3, z3 = v2 - v3;
        } else if (BACK) {
            v1 = turned(v1, 2), v2 = turned(v2, 1), v3 = turned(v3, 3);
            float2 a = v0 + v1, c = v0 - v1, b = v2 + v3, d = times_i(v2 - v3);
            z0 = a + b, z1 = c + d, z2 = a - b, z3 = c - d;
        } else {
            float2 a = v0 + v2, b = v0 - v2, c = v1 + v3, d = times_i(v1 - v3);
            z0 = a + c, z1 = turned(a - c, 2), z2 = turned(b - d, 1), z3 = turned(b + d, 3);
        }
    }
}

ST_INLINE void forward(const StFindJob &job, int length) {
    for (int bits = __ffs(length) - 1; bits > 0; bits -= 2)
        stage<false>(job, length, bits);
    __syncthreads();
}

ST_INLINE void backward(const StFindJob &job, int length) {
    for (int bits = 1 + __ffs(length) % 2; 1 << bits <= length; bits += 2)
        stage<true>(job, length, bits);
    __syncthreads();
}

ST_INLINE float pixel_at(const StFindJob &job, int frame, int x, int y) {
    const uint8_t *row = job.pixels + frame * job.frame_stride + y * job.row_stride;
    return job.type == ST_SAMPLE_U8    ? __ldg(row + x)
           : job.type == ST_SAMPLE_U16 ? __ldg((const uint16_t *)row + x)
                                       : __ldg((const float *)row + x);
}

ST_INLINE int covered_width(const StFindJob &job) {
    return job.area.width + job.pattern_width - 1;
}

ST_INLINE int covered_height(const StFindJob &job) {
    return job.area.height + job.pattern_height - 1;
}

/* About the frame's mean, which is taken off so that the floats keep their precision. A whole warp
 * calls this. */
ST_INLINE float typical_level(const StFindJob &job, int frame) {
    int lane = threadIdx.x % 32;
    float level = pixel_at(job, frame, lane * covered_width(job) / 32,
                           lane * 13 % 32 * covered_height(job) / 32);
    for (int lanes = 16; lanes; lanes /= 2)
        level += __shfl_xor_sync(~0U, level, lanes);
    return job.of_pattern ? 0 : job.type == ST_SAMPLE_F32 ? level / 32 : rintf(level / 32);
}

struct Place {
    int frame, x, y;
};

ST_INLINE Place place_of(const StFindJob &job, int part) {
    int tile = 2 * blockIdx.y + part, row = tile / job.tiles_across;
    return {row / job.tiles_down, tile % job.tiles_across * (job.width - job.pattern_width + 1),
            row % job.tiles_down * (job.height - job.pattern_height + 1)};
}

ST_INLINE float2 *spectrum_of(const StFindJob &job) {
    return (float2 *)job.spectra + (size_t)blockIdx.y * job.width * job.height;
}

/* Calls `visit(x, y, cell)` for the block's rows; two warps share each. */
template <typename Visit> ST_INLINE void for_row_cells(const StFindJob &job, Visit visit) {
    constexpr int THREADS = ST_FIND_THREADS / ST_FIND_LINES;
    int line = threadIdx.x / THREADS;
#pragma unroll 8
    for (int x = threadIdx.x % THREADS; x < job.width; x += THREADS)
        visit(x, (int)blockIdx.x * ST_FIND_LINES + line, cell(x, line));
}

FIND_KERNEL(transform_rows) {
    Place places[] = {place_of(job, 0), place_of(job, 1)};
    float levels[] = {typical_level(job, places[0].frame),
                      typical_level(job, min(places[1].frame, job.frames - 1))};
    bool finite[] = {true, true};
    for_row_cells(job, [&](int x, int y, float2 &value) {
        float parts[2];
        ST_UNROLL
        for (int part = 0; part < 2; part++) {
            Place at = places[part];
            bool exists = at.frame < job.frames && at.x + x < covered_width(job) &&
                          at.y + y < covered_height(job);
            float pixel = exists ? pixel_at(job, at.frame, at.x + x, at.y + y) - levels[part] : 0;
            finite[part] &= isfinite(pixel);
            parts[part] = isfinite(pixel) ? pixel : 0;
        }
        value = {parts[0], parts[1]};
    });
    ST_UNROLL
    for (int part = 0; part < 2; part++)
        if (!finite[part])
            job.states[places[part].frame].not_finite = 1;
    forward(job, job.width);
    for_row_cells(
        job, [&](int x, int y, float2 &value) { spectrum_of(job)[y * job.width + x] = value; });
}

FIND_KERNEL(correlate_columns) {
    auto for_cells = [&](int rows, auto visit) {
        int line = threadIdx.x % ST_FIND_LINES;
#pragma unroll 8
        for (int y = threadIdx.x / ST_FIND_LINES; y < rows; y += ST_FIND_THREADS / ST_FIND_LINES)
            visit(y * job.width + blockIdx.x * ST_FIND_LINES + line, cell(y, line));
    };
    float2 *spectrum = spectrum_of(job);
    for_cells(job.height, [&](int index, float2 &value) { value = __ldcg(spectrum + index); });
    forward(job, job.height);
    if (!job.of_pattern) {
        for_cells(job.height, [&](int index, float2 &value) {
            value = times(value, __ldg((const float2 *)job.pattern_spectrum + index), true);
        });
        backward(job, job.height);
    }
    for_cells(job.of_pattern ? job.height : job.height - job.pattern_height + 1,
              [&](int index, float2 &value) { spectrum[index] = value; });
}

FIND_KERNEL(restore_rows) {
    for_row_cells(job, [&](int x, int y, float2 &value) {
        value = __ldg(spectrum_of(job) + y * job.width + x);
    });
    backward(job, job.width);
    Place places[] = {place_of(job, 0), place_of(job, 1)};
    for_row_cells(job, [&](int x, int y, float2 &value) {
        ST_UNROLL
        for (int part = 0; part < 2; part++) {
            Place at = places[part];
            if (at.frame < job.frames && x <= job.width - job.pattern_width &&
                y <= job.height - job.pattern_height && at.x + x < job.area.width &&
                at.y + y < job.area.height)
                job.scores[(at.frame * job.area.height + at.y + y) * job.area.width + at.x + x] =
                    part ? value.y : value.x;
        }
    });
}
