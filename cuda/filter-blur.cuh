/* Small blurs. A thread sums down one column of the tile, then along four pixels of a few rows.
 * Taps past the blur's own are zero. */
#pragma once

#include "filter-cells.cuh"
#include "filter-tile.cuh"

template <int RADIUS> ST_INLINE float blur_around(const StPass &pass, const float *centre) {
    float total = pass.taps[0] * *centre;
    ST_UNROLL
    for (int k = 1; k <= RADIUS; k++)
        total = st_blur_add(total, pass.taps[k], centre[-k], centre[k]);
    return total;
}

/* Returns the sum at the block's first pixel. The sums lie after the tile. */
template <typename Sample, int RADIUS> ST_INLINE float *blur_down(const StPass &pass) {
    static_assert(ST_TILE_COLUMNS + 2 * RADIUS <= 32 * ST_BLUR_WARPS);
    Tile<Sample, RADIUS, ST_BLUR_ROWS, ST_BLUR_WARPS> tile(pass);
    float *sums = (float *)tile.at(-tile.HALO, tile.ROWS) + ST_TILE_HALO(RADIUS, sizeof(float));
    int column = threadIdx.y * 32 + threadIdx.x - RADIUS;
    if (column < ST_TILE_COLUMNS + RADIUS) {
        float pixels[tile.ROWS];
        ST_UNROLL
        for (int row = 0; row < tile.ROWS; row++)
            pixels[row] = *tile.at(column, row);
        ST_UNROLL
        for (int row = 0; row < ST_BLUR_ROWS; row++)
            sums[row * ST_TILE_STRIDE(RADIUS, sizeof(float)) + column] =
                blur_around<RADIUS>(pass, pixels + RADIUS + row);
    }
    __syncthreads();
    return sums;
}

template <int RADIUS, bool PLAIN> ST_INLINE void blur_along(const StPass &pass, const float *sums) {
    constexpr int ROWS = ST_BLUR_ROWS / ST_BLUR_WARPS;
    int x = blockIdx.x * ST_TILE_COLUMNS + 4 * threadIdx.x, first = ROWS * threadIdx.y;
    int y = blockIdx.y * ST_BLUR_ROWS + first, rows = x < pass.width ? pass.height - y : 0;
    Column<float> out(pass.to, x, y);
    float reciprocal = PLAIN ? 1 : 1 / pass.op.gain;
    ST_UNROLL
    for (int row = 0; row < ROWS; row++) {
        auto line = cells_around<float, RADIUS>(
            sums + (first + row) * ST_TILE_STRIDE(RADIUS, sizeof(float)) + 4 * threadIdx.x);
        Quad<float> quad, inner = {};
        if (!PLAIN && pass.subtracts && row < rows)
            inner = to_floats(out[row]);
        ST_UNROLL
        for (int i = 0; i < 4; i++) {
            float total = quad.at[i] = blur_around<RADIUS>(pass, line.at + RADIUS + i);
            if (PLAIN)
                continue;
            /* One correction makes this the rounded quotient, as a division would give it. */
            float guess = total * reciprocal;
            total = fmaf(fmaf(-guess, pass.op.gain, total), reciprocal, guess);
            quad.at[i] = pass.subtracts ? inner.at[i] - total : total;
        }
        if (row < rows)
            out[row] = from_floats<float>(quad);
    }
}

template <int RADIUS> ST_INLINE void blur(const StPass &pass) {
    const float *sums;
    for_type(pass.op.from, [&](auto sample) { sums = blur_down<decltype(sample), RADIUS>(pass); });
    if (pass.op.gain == 1 && !pass.subtracts)
        blur_along<RADIUS, true>(pass, sums);
    else
        blur_along<RADIUS, false>(pass, sums);
}

#define BLUR_KERNEL(radius, blocks) TILE_KERNEL(blur_##radius, ST_BLUR_WARPS, blocks, blur<radius>)

// clang-format off
BLUR_KERNEL(1, 7) BLUR_KERNEL(2, 7) BLUR_KERNEL(3, 7) BLUR_KERNEL(4, 7)
BLUR_KERNEL(6, 7) BLUR_KERNEL(8, 6) BLUR_KERNEL(12, 5) BLUR_KERNEL(16, 5)
    // clang-format on
