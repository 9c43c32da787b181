/* The search's exact integer sums on the GPU. src/cpu/sums.h documents the calls. */
#pragma once

#include "track/work.h"

enum {
    ST_WINDOW_WORDS = ST_WINDOW_PITCH / 4
};

ST_INLINE const unsigned *st_window_words(const StWindow window, int y) {
    return (const unsigned *)window[y];
}

/* Eight rows at a time, without branches; rows past the last repeat it. */
template <int Turns>
ST_INLINE void st_copy_rows(const StImage *image, StRect rect, StWindow window) {
    int word = threadIdx.x % 16, top = threadIdx.x / 16 % 8, stride = image->stride;
    const uint8_t *from =
        ST_GLOBAL(image->pixels) + (ptrdiff_t)rect.y * stride + (rect.x & ~3) + 4 * word;
    unsigned low[Turns], high[Turns];
    ST_UNROLL
    for (int i = 0; i < Turns; i++) {
        const unsigned *words =
            (const unsigned *)(from + (unsigned)(min(top + 8 * i, rect.height - 1) * stride));
        low[i] = words[0];
        high[i] = words[1];
    }
    ST_UNROLL
    for (int i = 0; i < Turns; i++)
        ((unsigned *)window[top + 8 * i])[word] = __funnelshift_r(low[i], high[i], 8 * rect.x);
}

ST_INLINE void st_copy_window(const StImage *image, StRect rect, StWindow window) {
    if (rect.height <= ST_PATCH_ROWS)
        st_copy_rows<ST_PATCH_ROWS / 8>(image, rect, window);
    else
        st_copy_rows<ST_WINDOW_ROWS / 8>(image, rect, window);
}

/* A thread converts four pixels of every twelfth row of a patch. */
template <typename Sample>
ST_INLINE void st_read_fours(const StImage *image, StRect rect, float level, float unit,
                             float (*patch)[ST_PATCH_PITCH]) {
    constexpr int Across = ST_PATCH_ROWS / 4, Down = ST_TEAM_SIZE / Across, Words = sizeof(Sample);
    constexpr int Turns = (ST_PATCH_ROWS + Down - 1) / Down;
    int four = threadIdx.x % Across, top = threadIdx.x / Across, stride = image->stride;
    int byte = (rect.x + min(4 * four, rect.width - 1)) * Words;
    const uint8_t *from = ST_GLOBAL(image->pixels) + (ptrdiff_t)rect.y * stride + (byte & ~3);
    unsigned words[Turns][Words + 1];
    ST_UNROLL
    for (int i = 0; i < Turns * (Words + 1); i++) {
        int turn = i / (Words + 1), word = i % (Words + 1);
        unsigned row = min(top + Down * turn, rect.height - 1) * stride;
        words[turn][word] = ((const unsigned *)(from + row))[word];
    }
    ST_UNROLL
    for (int turn = 0; turn < Turns; turn++) {
        float values[4];
        ST_UNROLL
        for (int i = 0; i < 4; i++) {
            const unsigned *pair = &words[turn][i * Words / 4];
            unsigned bits = __funnelshift_r(pair[0], pair[1], 8 * byte);
            /* In the low bits of 2^23, a whole number needs no conversion. */
            unsigned pick = Words == 1 ? 0x7440 + i : i % 2 ? 0x7432 : 0x7410;
            float pixel = __uint_as_float(__byte_perm(bits, 0x4b000000, pick)) - 0x1p23F;
            values[i] = (pixel - level) * unit;
        }
        if (top < Down && top + Down * turn < ST_PATCH_ROWS)
            ((float4 *)patch[top + Down * turn])[four] = {values[0], values[1], values[2],
                                                          values[3]};
    }
}

#if __CUDA_ARCH__ >= 800
ST_INLINE void st_multiply(int (&sums)[4], uint2 upper, uint2 lower, uint2 columns) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(columns.x), "r"(columns.y));
}

/* A window row, shifted by each of 32 offsets, is multiplied by the 8 template rows that it meets
 * at 8 vertical offsets. The warps take every fourth window row, so that each is shifted once and
 * ten template fragments serve for all. */
template <int Bands>
ST_INLINE void st_add_band_products(const StWindow window, const StByteTile *bytes, unsigned weight,
                                    StSumMap map) {
    constexpr int Fragments = (ST_TILE + ST_BAND_ROWS) / ST_BANDS;
    int group = st_lane() / 4, member = st_lane() % 4;
    /* This order of the columns spreads a warp's results over all banks. */
    int lag = group / 2 + 4 * (group % 2);
    const uint2 *first = (const uint2 *)bytes->rows + (st_warp() - lag) * (ST_TILE / 8) + member;
    uint2 fragments[Fragments];
    ST_UNROLL
    for (int i = 0; i < Fragments; i++)
        fragments[i] = first[ST_BANDS * i * (ST_TILE / 8)];
    int sums[Bands][2][4] = {};
    ST_UNROLL
    for (int i = 0; i < Fragments + 2 * (Bands - 1); i++) {
        const unsigned *words =
            st_window_words(window, ST_BANDS * i + st_warp()) + group + 2 * member;
        uint2 shifted[4];
        ST_UNROLL
        for (int by = 0; by < 4; by++)
            shifted[by] = {__funnelshift_r(words[0], words[1], 8 * by),
                           __funnelshift_r(words[1], words[2], 8 * by)};
        ST_UNROLL
        for (int band = 0; band < Bands; band++)
            if (i >= 2 * band && i < 2 * band + Fragments) {
                st_multiply(sums[band][0], shifted[0], shifted[1], fragments[i - 2 * band]);
                st_multiply(sums[band][1], shifted[2], shifted[3], fragments[i - 2 * band]);
            }
    }
    ST_UNROLL
    for (int i = 0; i < Bands * 8; i++) {
        int band = i / 8, by = i / 2 % 4, half = i % 2;
        atomicAdd(&map[ST_BAND_ROWS * band + member + 4 * half][4 * group + by],
                  weight * sums[band][by / 2][2 * (by % 2) + half]);
    }
}

ST_INLINE void st_add_products(const StWindow window, const StByteTile *bytes, StRect tile,
                               StRect area, unsigned weight, StSumMap map) {
    if (area.height <= ST_BAND_ROWS)
        st_add_band_products<1>(window, bytes, weight, map);
    else
        st_add_band_products<ST_BANDS>(window, bytes, weight, map);
}
#else
ST_INLINE void st_add_products(const StWindow window, const StByteTile *bytes, StRect tile,
                               StRect area, unsigned weight, StSumMap map) {
    int x = st_lane();
    ST_TEAM_FOR_ROWS (y, area.height) {
        int sum = 0;
        for (int row = 0; row < tile.height; row++) {
            const unsigned *words = st_window_words(window, y + row) + x / 4;
            ST_UNROLL
            for (int i = 0; i < ST_TILE / 4; i++)
                asm("dp4a.u32.s32 %0, %1, %2, %0;"
                    : "+r"(sum)
                    : "r"(__funnelshift_r(words[i], words[i + 1], 8 * (x % 4))),
                      "r"(((const int *)bytes->rows[row])[i]));
        }
        map[y][x] += weight * sum;
    }
}
#endif

/* One thread slides a box along half of a window row. */
ST_INLINE void st_sum_along_row(const unsigned *words, int width, int count, uint16_t *sums,
                                uint32_t *squares) {
    unsigned sum = 0, square_sum = 0;
    ST_UNROLL
    for (int i = 0; i < ST_TILE / 4; i++) {
        unsigned kept = words[i] & __funnelshift_lc(~0U, 0, st_imax(8 * width - 32 * i, 0));
        sum = __dp4a(kept, 0x01010101U, sum);
        square_sum = __dp4a(kept, kept, square_sum);
    }
    const unsigned *ahead = words + width / 4;
    ST_UNROLL
    for (int i = 0; i < 4; i++) {
        if (4 * i >= count)
            break;
        unsigned leaving = words[i];
        unsigned entering = __funnelshift_r(ahead[i], ahead[i + 1], 8 * (width % 4));
        ST_UNROLL
        for (int byte = 0; byte < 4; byte++) {
            sums[4 * i + byte] = sum;
            squares[4 * i + byte] = square_sum;
            unsigned out = __byte_perm(leaving, 0, 0x4440 + byte);
            unsigned in = __byte_perm(entering, 0, 0x4440 + byte);
            sum += in - out;
            square_sum += (in - out) * (in + out);
        }
    }
}

ST_INLINE void st_sum_down(const StBoxScratch *box, int x, int top, int rows, unsigned *sum,
                           unsigned *squares) {
    ST_UNROLL
    for (int y = 0; y < ST_TILE - 1; y++) {
        *sum += y < rows ? box->sums[top + y][x] : 0;
        *squares += y < rows ? box->squares[top + y][x] : 0;
    }
}

ST_INLINE void st_add_box_sums(StScoreScratch *scratch, StRect tile, StRect area, bool afresh) {
    StBoxScratch *box = &scratch->box;
    int row = threadIdx.x % ST_WINDOW_ROWS, first = threadIdx.x / ST_WINDOW_ROWS * 16;
    if (row < tile.height + area.height - 1 && first < area.width)
        st_sum_along_row(st_window_words(scratch->window, row) + first / 4, tile.width,
                         area.width - first, box->sums[row] + first, box->squares[row] + first);
    st_team_sync();

    int x = st_lane(), top = ST_BAND_ROWS * st_warp();
    if (top >= area.height)
        return;
    unsigned sum = 0, squares = 0;
    if (tile.height == ST_TILE)
        st_sum_down(box, x, top, ST_TILE - 1, &sum, &squares);
    else
        st_sum_down(box, x, top, tile.height - 1, &sum, &squares);
    ST_UNROLL
    for (int i = 0, y = top; i < ST_BAND_ROWS; i++, y++) {
        sum += box->sums[y + tile.height - 1][x];
        squares += box->squares[y + tile.height - 1][x];
        scratch->sums[ST_SUM_W][y][x] = sum + (afresh ? 0 : scratch->sums[ST_SUM_W][y][x]);
        scratch->sums[ST_SUM_WW][y][x] = squares + (afresh ? 0 : scratch->sums[ST_SUM_WW][y][x]);
        sum -= box->sums[y][x];
        squares -= box->squares[y][x];
    }
}
