/* Correlates tiles with the pattern: along rows, along columns and back, then back along rows. As
 * on the CPU, frequencies stay in bit-reversed order. blockIdx.y is the pair of tiles. */
#pragma once

#include "filter/find-job.h"

#define FIND_KERNEL(name)                                         \
    extern "C" __global__ void __launch_bounds__(ST_FIND_THREADS) \
        name(const __grid_constant__ StFindJob job)

/* ST_FIND_LINES transforms, interleaved. */
extern __shared__ float2 lines[];

/* Flipping low bits by higher ones spreads every stage's accesses over the banks. The offset of
 * k ^ j is that of k ^ that of j. */
ST_INLINE unsigned offset_of(unsigned k) {
    return ((k ^ ((k >> 2 ^ k >> 4) & 3)) * ST_FIND_LINES | (k >> 2 & 3)) * sizeof(float2);
}

ST_INLINE float2 &cell_at(unsigned offset) {
    return *(float2 *)((char *)lines + offset);
}

ST_INLINE float2 &cell(int k, int line) {
    return cell_at(offset_of(k) ^ line * sizeof(float2));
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
    constexpr int AT_ONCE = ST_FIND_THREADS / ST_FIND_LINES;
    __builtin_assume(threadIdx.x < ST_FIND_THREADS);
    unsigned quarter = max(1 << bits >> 2, 1), own = threadIdx.x / ST_FIND_LINES;
    auto first_of = [&](unsigned i) { return offset_of(4 * (i & -quarter) | (i & (quarter - 1))); };
    unsigned base = first_of(own) ^ threadIdx.x % ST_FIND_LINES * sizeof(float2);
    __syncthreads();
#pragma unroll 2
    for (unsigned start = 0; start < length / 4 && own < length / 4; start += AT_ONCE) {
        unsigned k = (start | own) & (quarter - 1), first = base ^ first_of(start);
        float2 &z0 = cell_at(first), &z1 = cell_at(first ^ offset_of(quarter));
        float2 &z2 = cell_at(first ^ offset_of(2 * quarter));
        float2 &z3 = cell_at(first ^ offset_of(3 * quarter));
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

/* The usual length is unrolled, which turns most of its index arithmetic into constants. */
template <bool BACK> ST_INLINE void transform(const StFindJob &job, int length) {
    constexpr int USUAL_BITS = 9;
    int top = __ffs(length) - 1;
    if (top == USUAL_BITS) {
        ST_UNROLL
        for (int done = 0; done < USUAL_BITS; done += 2)
            stage<BACK>(job, 1 << USUAL_BITS, BACK ? 1 + done : USUAL_BITS - done);
    } else {
        for (int done = 0; done < top; done += 2)
            stage<BACK>(job, length, BACK ? 2 - top % 2 + done : top - done);
    }
    __syncthreads();
}

/* Calls `body` with a function that reads a pixel, so that no loop has to ask for the type. */
template <typename Body> ST_INLINE void with_pixels(const StFindJob &job, Body body) {
    auto as = [&](auto sample) {
        body([&](int frame, int x, int y) {
            const uint8_t *row = job.pixels + frame * job.frame_stride + y * (int)job.row_stride;
            return __ldg((const decltype(sample) *)row + x);
        });
    };
    if (job.type == ST_SAMPLE_U8)
        as(uint8_t());
    else if (job.type == ST_SAMPLE_U16)
        as(uint16_t());
    else
        as(float());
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
    float level;
    with_pixels(job, [&](auto read) {
        level =
            read(frame, lane * covered_width(job) / 32, lane * 13 % 32 * covered_height(job) / 32);
    });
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
    unsigned own = threadIdx.x % THREADS, base = offset_of(own) ^ line * sizeof(float2);
    /* Multiples of THREADS flip no lower bits. */
#pragma unroll 8
    for (int start = 0; start < job.width && own < job.width; start += THREADS)
        visit(start + (int)own, (int)blockIdx.x * ST_FIND_LINES + line,
              cell_at(base + start * ST_FIND_LINES * sizeof(float2)));
}

FIND_KERNEL(transform_rows) {
    Place places[] = {place_of(job, 0), place_of(job, 1)};
    float levels[] = {typical_level(job, places[0].frame),
                      typical_level(job, min(places[1].frame, job.frames - 1))};
    bool finite[] = {true, true};
    with_pixels(job, [&](auto read) {
        for_row_cells(job, [&](int x, int y, float2 &value) {
            float parts[2];
            ST_UNROLL
            for (int part = 0; part < 2; part++) {
                Place at = places[part];
                bool exists = at.frame < job.frames && at.x + x < covered_width(job) &&
                              at.y + y < covered_height(job);
                /* Loading in any case lets all the loads start at once. */
                auto sample =
                    read(min(at.frame, job.frames - 1), min(at.x + x, covered_width(job) - 1),
                         min(at.y + y, covered_height(job) - 1));
                float pixel = exists ? sample - levels[part] : 0;
                bool counts = sizeof sample < sizeof(float) || isfinite(pixel);
                finite[part] &= counts;
                parts[part] = counts ? pixel : 0;
            }
            value = {parts[0], parts[1]};
        });
    });
    ST_UNROLL
    for (int part = 0; part < 2; part++)
        if (!finite[part])
            job.states[places[part].frame].not_finite = 1;
    transform<false>(job, job.width);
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
    transform<false>(job, job.height);
    if (!job.of_pattern) {
        for_cells(job.height, [&](int index, float2 &value) {
            value = times(value, __ldg((const float2 *)job.pattern_spectrum + index), true);
        });
        transform<true>(job, job.height);
    }
    for_cells(job.of_pattern ? job.height : job.height - job.pattern_height + 1,
              [&](int index, float2 &value) { spectrum[index] = value; });
}

FIND_KERNEL(restore_rows) {
    for_row_cells(job, [&](int x, int y, float2 &value) {
        value = __ldg(spectrum_of(job) + y * job.width + x);
    });
    transform<true>(job, job.width);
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
