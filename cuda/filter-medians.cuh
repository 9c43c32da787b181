/* Medians of 3 × 3 and 5 × 5. Each of a window's rows is sorted once, for all windows that hold it.
 */
#pragma once

#include "filter-squares.cuh"

/* Puts two cells in order. */
struct ByComparing {
    template <typename Cell> __device__ __forceinline__ Cells<Cell, 2> operator()(Cell a, Cell b) {
        return {{lower(a, b), higher(a, b)}};
    }
};

/* The same, faster where both results are needed: the last of some Pairs is their sum less the
 * others. Factors that the compiler cannot see send that work to the idle multipliers. */
struct BySubtracting {
    Pair one, minus_one;

    __device__ __forceinline__ explicit BySubtracting(const StPass &pass)
        : one((Pair)pass.op.gain), minus_one((Pair)(int)-pass.op.gain) {
    }

    __device__ __forceinline__ Cells<Pair, 2> operator()(Pair a, Pair b) const {
        Pair low = lower(a, b);
        return {{low, low * minus_one + (a * one + b)}};
    }

    __device__ __forceinline__ Cells<float, 2> operator()(float a, float b) const {
        return ByComparing()(a, b);
    }

    __device__ __forceinline__ Cells<Pair, 3> operator()(Pair a, Pair b, Pair c) const {
        Pair low = __vimin3_u16x2(a, b, c), high = __vimax3_u16x2(a, b, c);
        return {{low, low * minus_one + (a * one + b + c) - high, high}};
    }

    __device__ __forceinline__ Cells<float, 3> operator()(float a, float b, float c) const {
        float low = lower(a, b), high = higher(a, b);
        return {{lower(low, c), higher(low, lower(high, c)), higher(high, c)}};
    }
};

template <int FIRST, typename Cell, int COUNT>
ST_INLINE auto every_other(const Cells<Cell, COUNT> &cells) {
    constexpr int HALF = (COUNT + 1 - FIRST) / 2;
    Cells<Cell, HALF> half = {};
    ST_UNROLL
    for (int i = FIRST; i < COUNT; i += 2)
        half.at[i / 2] = cells.at[i];
    return half;
}

/* Batcher's odd-even merge of two sorted lists. The compiler drops what no used result needs. */
template <typename Order, typename Cell, int M, int N>
ST_INLINE Cells<Cell, M + N> merge(Order order, const Cells<Cell, M> &a, const Cells<Cell, N> &b) {
    if constexpr (M == 0) {
        return b;
    } else if constexpr (N == 0) {
        return a;
    } else if constexpr (M + N == 2) {
        return order(a.at[0], b.at[0]);
    } else {
        constexpr int ODD = M / 2 + N / 2, EVEN = M + N - ODD;
        auto even = merge(order, every_other<0>(a), every_other<0>(b));
        auto odd = merge(order, every_other<1>(a), every_other<1>(b));
        Cells<Cell, M + N> all;
        all.at[0] = even.at[0];
        all.at[M + N - 1] = EVEN == ODD ? odd.at[ODD - 1] : even.at[EVEN - 1];
        ST_UNROLL
        for (int i = 0; i < (M + N - 1) / 2; i++) {
            auto two = order(odd.at[i], even.at[i + 1]);
            all.at[2 * i + 1] = two.at[0], all.at[2 * i + 2] = two.at[1];
        }
        return all;
    }
}

template <typename Cell> ST_INLINE void median_of_9(const StPass &pass) {
    BySubtracting sort(pass);
    auto sort_row = [&](const Cell *middle, int place) {
        return sort(middle[shared_first(0, place, 1)], middle[shared_first(1, place, 1)],
                    middle[shared_first(2, place, 1)]);
    };
    rank_tile<Cell, 1>(pass, sort_row, [&](const Cells<Cell, 3> *middle, int place) {
        auto across_rows = [&](int rank) {
            return sort(middle[shared_first(0, place, 1)].at[rank],
                        middle[shared_first(1, place, 1)].at[rank],
                        middle[shared_first(2, place, 1)].at[rank]);
        };
        return sort(across_rows(0).at[2], across_rows(1).at[1], across_rows(2).at[0]).at[1];
    });
}

/* Two windows, one above the other, share four rows. Of those 20 cells only the middle 6 can be the
 * median, and the fifth row decides which. */
template <typename Cell> ST_INLINE void median_of_25(const StPass &pass) {
    struct Row {
        Cells<Cell, 5> sorted;
        Cells<Cell, 10> with_next;
        Cells<Cell, 6> candidates;
    };
    BySubtracting order(pass);
    Cells<Cell, 4> shared;
    auto sort_row = [&](const Cell *middle, int place) {
        if (place % 2 == 0)
            shared = merge(order, order(middle[-1], middle[0]), order(middle[1], middle[2]));
        return Row{merge(order, shared, Cells<Cell, 1>{{middle[place % 2 ? 2 : -2]}})};
    };
    rank_tile<Cell, 2>(pass, sort_row, [&](Row *middle, int place) {
        Row *upper = middle - place % 2;
        if (place == 0)
            upper[-1].with_next = merge(order, upper[-1].sorted, upper[0].sorted);
        if (place % 2 == 0) {
            upper[1].with_next = merge(order, upper[1].sorted, upper[2].sorted);
            auto four_rows = merge(ByComparing(), upper[-1].with_next, upper[1].with_next);
            ST_UNROLL
            for (int k = 0; k < 6; k++)
                upper->candidates.at[k] = four_rows.at[7 + k];
        }
        const Cell *candidates = upper->candidates.at,
                   *fifth = middle[place % 2 ? 2 : -2].sorted.at;
        Cell median = candidates[5];
        ST_UNROLL
        for (int k = 0; k < 5; k++)
            median = lower(median, higher(candidates[4 - k], fifth[k]));
        return median;
    });
}

// clang-format off
SQUARE_KERNEL(median_pairs_1, 6, median_of_9<Pair>)
SQUARE_KERNEL(median_pairs_2, 3, median_of_25<Pair>)
SQUARE_KERNEL(median_floats_1, 4, median_of_9<float>)
SQUARE_KERNEL(median_floats_2, 2, median_of_25<float>)
// clang-format on
