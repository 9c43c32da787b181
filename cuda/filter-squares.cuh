/* Small filters over a square window. A thread walks down a column of quads in the tile, with the
 * last few rows in registers. */
#pragma once

#include "filter-cells.cuh"
#include "filter-tile.cuh"

/* `summarise(cell, place)` gets the middle of one of a window's rows, and `combine(summary, place)`
 * the middle one of its results for that window. Both are unrolled, so the compiler shares what the
 * windows at an even `place` and at the next have in common. */
template <typename Cell, int RADIUS, typename From, typename To, typename Summarise,
          typename Combine>
ST_INLINE void walk_tile(const StPass &pass, Summarise summarise, Combine combine) {
    constexpr int CELLS = CELLS_IN_QUAD<Cell>;
    constexpr int HEIGHT = ST_SQUARE_ROWS(RADIUS, sizeof(To));
    constexpr int ROWS = HEIGHT / ST_PASS_WARPS;
    Tile<From, RADIUS, HEIGHT, ST_PASS_WARPS> tile(pass);
    int column = 4 * threadIdx.x, first = ROWS * threadIdx.y, rows = pass.height - tile.top - first;
    if (tile.left + column >= pass.width || rows <= 0)
        return;
    Column<To> out(pass.to, tile.left + column, tile.top + first);
    decltype(summarise((const Cell *)nullptr, 0)) summaries[CELLS][ROWS + 2 * RADIUS];
#pragma unroll
    for (int row = -2 * RADIUS; row < ROWS; row++) {
        auto line = cells_around<Cell, RADIUS>(tile.at(column, first + row + 2 * RADIUS));
        Cell cells[CELLS];
        ST_UNROLL
        for (int i = 0; i < CELLS; i++) {
            summaries[i][row + 2 * RADIUS] = summarise(line.at + RADIUS + i, i);
            if (row >= 0)
                cells[i] = combine(summaries[i] + RADIUS + row, row);
        }
        if (row >= 0 && row < rows)
            out[row] = from_cells<To>(cells);
    }
}

/* For filters that keep their input's type. */
template <typename Cell, int RADIUS, typename... Steps>
ST_INLINE void rank_tile(const StPass &pass, Steps... steps) {
    if constexpr (std::is_same_v<Cell, float>)
        walk_tile<Cell, RADIUS, float, float>(pass, steps...);
    else if (pass.op.from == ST_SAMPLE_U8)
        walk_tile<Cell, RADIUS, uint8_t, uint8_t>(pass, steps...);
    else
        walk_tile<Cell, RADIUS, uint16_t, uint16_t>(pass, steps...);
}

/* The order in which to take a window's 2 · radius + 1 cells: the last is the one that the window
 * at the neighbouring `place` lacks. */
ST_INLINE int shared_first(int k, int place, int radius) {
    return place % 2 ? k - radius : k == 2 * radius ? -radius : k + 1 - radius;
}

template <typename Cell, int RADIUS, bool LOWEST> ST_INLINE void extreme(const StPass &pass) {
    auto best_of = [](const Cell *middle, int place) {
        Cell best = middle[shared_first(0, place, RADIUS)];
        ST_UNROLL
        for (int k = 1; k <= 2 * RADIUS; k++) {
            Cell next = middle[shared_first(k, place, RADIUS)];
            best = LOWEST ? lower(best, next) : higher(best, next);
        }
        return best;
    };
    rank_tile<Cell, RADIUS>(pass, best_of, best_of);
}

/* `pixel(rows, x)` gets the middle one of a window's rows, and its middle column. */
template <int RADIUS, typename Pixel>
ST_INLINE void filter_floats(const StPass &pass, Pixel pixel) {
    constexpr int SIDE = 2 * RADIUS + 1;
    auto keep = [](const float *middle, int) {
        Cells<float, SIDE> row;
        ST_UNROLL
        for (int k = 0; k < SIDE; k++)
            row.at[k] = middle[k - RADIUS];
        return row;
    };
    auto combine = [&](const Cells<float, SIDE> *middle, int) {
        const float *rows[SIDE];
        ST_UNROLL
        for (int k = 0; k < SIDE; k++)
            rows[k] = middle[k - RADIUS].at;
        return pixel(rows + RADIUS, RADIUS);
    };
    for_type(pass.op.from, [&](auto sample) {
        walk_tile<float, RADIUS, decltype(sample), float>(pass, keep, combine);
    });
}

template <int RADIUS> ST_INLINE void correlate(const StPass &pass) {
    constexpr int SIDE = 2 * RADIUS + 1;
    filter_floats<RADIUS>(pass, [&](const float *const *rows, int x) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < SIDE * SIDE; k++)
            sum = fmaf(pass.taps[k], rows[k / SIDE - RADIUS][x + k % SIDE - RADIUS], sum);
        return sum;
    });
}

template <int RADIUS> ST_INLINE void gradient(const StPass &pass) {
    filter_floats<RADIUS>(pass, [](const float *const *rows, int x) {
        return RADIUS == 1 ? st_sobel_pixel(rows, x) : st_ridge_pixel(rows, x);
    });
}

#define SQUARE_KERNEL(name, ...) TILE_KERNEL(name, ST_PASS_WARPS, __VA_ARGS__)
#define SQUARE_KERNELS(radius, blocks)                                    \
    SQUARE_KERNEL(kernel_##radius, blocks, correlate<radius>)             \
    SQUARE_KERNEL(erode_pairs_##radius, 6, extreme<Pair, radius, true>)   \
    SQUARE_KERNEL(dilate_pairs_##radius, 6, extreme<Pair, radius, false>) \
    SQUARE_KERNEL(erode_floats_##radius, 4, extreme<float, radius, true>) \
    SQUARE_KERNEL(dilate_floats_##radius, 4, extreme<float, radius, false>)

// clang-format off
SQUARE_KERNELS(1, 6) SQUARE_KERNELS(2, 4) SQUARE_KERNELS(3, 3)
SQUARE_KERNEL(sobel, 6, gradient<1>)
SQUARE_KERNEL(ridge, 3, gradient<2>)
    // clang-format on
