/* Fourier transforms of a block's lines. A thread keeps eight cells of one line in registers, and
 * trades them through shared memory between rounds of butterflies. Frequencies are left in an order
 * of their own, which the transform back expects. */
#pragma once

#include "filter/find-job.h"

ST_INLINE float2 times(float2 a, float2 b, bool conjugate = false) {
    b.y = conjugate ? -b.y : b.y;
    return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)};
}

/* Turned by so many eighths: clockwise, or anticlockwise on the way BACK. */
template <bool BACK> ST_INLINE float2 turned(float2 a, int eighths) {
    constexpr float SQRT_HALF = 0.70710678F;
    if (eighths & 2)
        a = BACK ? float2{-a.y, a.x} : float2{a.y, -a.x};
    return eighths & 1 ? times(a, {SQRT_HALF, -SQRT_HALF}, BACK) : a;
}

static __shared__ float2 traded[ST_FIND_CELLS];

struct Line {
    float2 cells[8];
    unsigned length, line, own;

    /* Neighbouring threads take neighbouring cells of a row, or cells of neighbouring columns. */
    __device__ __forceinline__ Line(unsigned length, bool is_row) : length(length) {
        int bits = __ffs(is_row ? length / 8 : per_block()) - 1;
        unsigned low = threadIdx.x & ((1 << bits) - 1), high = threadIdx.x >> bits;
        line = is_row ? high : low, own = is_row ? low : high;
    }

    __device__ __forceinline__ unsigned per_block() const {
        return ST_FIND_CELLS >> (__ffs(length) - 1);
    }

    /* Where along the line a cell is, before a transform and after it. */
    __device__ __forceinline__ int place(int cell) const {
        return own + cell * (length / 8);
    }

    /* Transforms of SPAN cells each, within the thread. */
    template <bool BACK, int SPAN> __device__ __forceinline__ void butterflies() {
        ST_UNROLL
        for (int step = 1; step < SPAN; step *= 2) {
            int half = BACK ? step : SPAN / 2 / step;
            ST_UNROLL
            for (int i = 0; i < 8; i++) {
                if (i & half)
                    continue;
                int eighths = i % half * 4 / half;
                float2 a = cells[i], b = turned<BACK>(cells[i + half], BACK ? eighths : 0);
                cells[i] = {a.x + b.x, a.y + b.y};
                cells[i + half] = turned<BACK>({a.x - b.x, a.y - b.y}, BACK ? 0 : eighths);
            }
        }
    }

    template <bool BACK, int SPAN> __device__ __forceinline__ void twiddle() {
        float2 powers[8];
        sincospif(own % (SPAN / 8) * (-2.F / SPAN), &powers[1].y, &powers[1].x);
        ST_UNROLL
        for (int k = 1; k < 8; k++) {
            if (k > 1)
                powers[k] = times(powers[k / 2], powers[k - k / 2]);
            float2 &cell = cells[k % 2 * 4 + (k & 2) + k / 4];
            cell = times(cell, powers[k], BACK);
        }
    }

    /* From cells that lie FROM apart to cells that lie TO apart. A thread writes only where it read
     * last, so one barrier is enough. */
    template <int FROM, int TO> __device__ __forceinline__ void trade() {
        /* Flipping low bits by higher ones spreads each access over the banks. */
        auto spread = [](unsigned k) { return k ^ (k >> 3 & 15); };
        auto slot = [&](unsigned apart, unsigned cell) -> float2 & {
            unsigned first = line * length + spread(own / apart * 8 * apart + own % apart);
            return traded[first ^ line % 4 * 4 ^ spread(cell * apart)];
        };
        ST_UNROLL
        for (int i = 0; i < 8; i++)
            slot(FROM, i) = cells[i];
        __syncthreads();
        ST_UNROLL
        for (int i = 0; i < 8; i++)
            cells[i] = slot(TO, i);
    }

    template <bool BACK, int SPAN> __device__ __forceinline__ void transform_spans() {
        constexpr int APART = SPAN / 8, NEXT_APART = APART < 8 ? 1 : APART / 8;
        if constexpr (SPAN <= 8) {
            butterflies<BACK, SPAN>();
        } else if constexpr (BACK) {
            transform_spans<BACK, SPAN / 8>();
            trade<NEXT_APART, APART>();
            twiddle<BACK, SPAN>();
            butterflies<BACK, 8>();
        } else {
            butterflies<BACK, 8>();
            twiddle<BACK, SPAN>();
            trade<APART, NEXT_APART>();
            transform_spans<BACK, SPAN / 8>();
        }
    }

    template <bool BACK, int LENGTH = ST_FIND_SHORTEST>
    __device__ __forceinline__ void transform() {
        if (length == LENGTH)
            transform_spans<BACK, LENGTH>();
        else if constexpr (LENGTH < ST_FIND_LONGEST)
            transform<BACK, 2 * LENGTH>();
    }
};
