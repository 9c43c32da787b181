/* What the small filters compute with. A cell is a float or, for ranking whole numbers, a Pair: two
 * pixels that lie two columns apart, each at the top of 16 bits. */
#pragma once

#include "filter-quads.cuh"

#include <type_traits>

typedef uint32_t Pair;

template <typename Cell> constexpr int CELLS_IN_QUAD = std::is_same_v<Cell, Pair> ? 2 : 4;

template <typename Cell, int COUNT> struct Cells { Cell at[COUNT ? COUNT : 1]; };

ST_INLINE Pair lower(Pair a, Pair b) {
    return __vminu2(a, b);
}

ST_INLINE Pair higher(Pair a, Pair b) {
    return __vmaxu2(a, b);
}

ST_INLINE float lower(float a, float b) {
    return fminf(a, b);
}

ST_INLINE float higher(float a, float b) {
    return fmaxf(a, b);
}

/* Below an 8-bit pixel lies its neighbour, which changes the order only of equal pixels. */
template <typename Sample> ST_INLINE Pair pair_at(const Raw<Sample> *quads, int x) {
    auto word = [&](int index) {
        return quads[index / sizeof(Sample)].words[index % sizeof(Sample)];
    };
    if (sizeof(Sample) == 2)
        return __byte_perm(word(x / 2), word(x / 2 + 1), x % 2 ? 0x7632 : 0x5410);
    int start = x - 1;
    return start % 4
               ? __byte_perm(word(start / 4), word(start / 4 + 1), 0x3210 + start % 4 * 0x1111)
               : word(start / 4);
}

/* The cells of the quad at `first`, with RADIUS more on each side. */
template <typename Cell, int RADIUS, typename Sample>
ST_INLINE auto cells_around(const Sample *first) {
    constexpr int BESIDE = (RADIUS + 3) / 4, COUNT = CELLS_IN_QUAD<Cell> + 2 * RADIUS;
    Raw<Sample> quads[2 * BESIDE + 1];
    ST_UNROLL
    for (int i = 0; i <= 2 * BESIDE; i++)
        quads[i] = ((const Raw<Sample> *)first)[i - BESIDE];
    Cells<Cell, COUNT> line;
    ST_UNROLL
    for (int i = 0; i < COUNT; i++) {
        int x = 4 * BESIDE - RADIUS + i;
        if constexpr (std::is_same_v<Cell, Pair>)
            line.at[i] = pair_at(quads, x);
        else
            line.at[i] = to_floats(quads[x / 4]).at[x % 4];
    }
    return line;
}

template <typename Sample> ST_INLINE Raw<Sample> from_cells(const float *cells) {
    return from_floats<Sample>({{cells[0], cells[1], cells[2], cells[3]}});
}

template <typename Sample> ST_INLINE Raw<Sample> from_cells(const Pair *cells) {
    if constexpr (sizeof(Sample) == 1)
        return {{__byte_perm(cells[0], cells[1], 0x7351)}};
    else
        return {{__byte_perm(cells[0], cells[1], 0x5410), __byte_perm(cells[0], cells[1], 0x7632)}};
}
