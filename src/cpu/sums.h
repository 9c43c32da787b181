/* The search's exact integer sums on the CPU. The counterpart is cuda/sums.cuh.
 *
 * Only the sizes of `tile` and `area` matter: those of the template's tile and of the offsets
 * wanted. Entries of a map beyond the area may be spoilt. */
#pragma once

#include "track/work.h"

/* st_add_products(window, bytes, tile, area, weight, map) adds weight × Σ window·bytes at each
 * offset. The bytes are zero beyond the tile. */
#if defined(__AVX2__) || defined(__ARM_FEATURE_DOTPROD)
#include "cpu/products-vector.h"
#else
ST_OUTLINE void st_add_products(const StWindow window, const StByteTile *bytes, StRect tile,
                                StRect area, uint32_t weight, StSumMap map) {
    for (int dy = 0; dy < area.height; dy++)
        for (int dx = 0; dx < area.width; dx++) {
            int32_t sum = 0;
            for (int y = 0; y < tile.height; y++)
                for (int x = 0; x < ST_TILE; x++)
                    sum += window[dy + y][dx + x] * bytes->rows[y][x];
            map[dy][dx] += weight * (uint32_t)sum;
        }
}
#endif

/* Copies a rectangle that lies within an 8-bit frame. */
ST_INLINE void st_copy_window(const StImage *image, StRect rect, StWindow window) {
    const uint8_t *from = image->pixels + (ptrdiff_t)rect.y * image->stride + rect.x;
    ptrdiff_t stride = image->stride;
    for (int y = 0; y < rect.height; y++)
        memcpy(window[y], from + y * stride, ST_WINDOW_PITCH);
}

typedef uint32_t StLaneSums __attribute__((vector_size(4 * ST_LANES), aligned(4)));

/* Sums down the columns of the window, for each vertical offset. */
ST_INLINE void st_sum_columns(const StWindow window, StRect tile, StRect area, StBoxScratch *box) {
    for (int x = 0; x < tile.width + area.width - 1; x += ST_LANES) {
        /* Below 2^24, so floats hold these exactly. */
        StLanes sum = {0}, squares = {0}, other_squares = {0};
        for (int y = 0; y < tile.height - 1; y++) {
            StLanes pixel = st_widen(window[y], x, ST_SAMPLE_U8), longer = squares + pixel * pixel;
            sum += pixel;
            squares = other_squares; /* two chains of additions overlap */
            other_squares = longer;
        }
        squares += other_squares;
        for (int y = 0; y < area.height; y++) {
            StLanes in = st_widen(window[y + tile.height - 1], x, ST_SAMPLE_U8);
            StLanes out = st_widen(window[y], x, ST_SAMPLE_U8);
            *(StLaneSums *)&box->columns[0][y][x] =
                (StLaneSums) __builtin_convertvector(sum + in, StLaneFlags);
            *(StLaneSums *)&box->columns[1][y][x] =
                (StLaneSums) __builtin_convertvector(squares + in * in, StLaneFlags);
            sum += in - out;
            squares += (in - out) * (in + out);
        }
    }
}

/* Adds runs of `width` columns to the map, by doubling the runs' length in place. */
ST_INLINE void st_add_runs(uint32_t (*runs)[2 * ST_TILE], int width, StRect area, bool afresh,
                           StSumMap map) {
    int done = 0;
    for (int length = 1; done < width; length *= 2) {
        if (width & length) {
            for (int y = 0; y < area.height; y++)
                for (int x = 0; x < area.width; x += ST_LANES)
                    *(StLaneSums *)&map[y][x] =
                        *(StLaneSums *)&runs[y][x + done] +
                        (afresh && !done ? (StLaneSums){0} : *(StLaneSums *)&map[y][x]);
            done += length;
        }
        int needed = done < width ? area.width + width - 2 * length : 0;
        for (int x = 0; x < needed; x += ST_LANES)
            for (int y = 0; y < area.height; y++)
                *(StLaneSums *)&runs[y][x] += *(StLaneSums *)(runs[y] + x + length);
    }
}

/* Adds Σw and Σw² over the tile's rectangle at each offset, to zero if `afresh`. */
ST_OUTLINE void st_add_box_sums(StScoreScratch *scratch, StRect tile, StRect area, bool afresh) {
    st_sum_columns(scratch->window, tile, area, &scratch->box);
    st_add_runs(scratch->box.columns[0], tile.width, area, afresh, scratch->sums[ST_SUM_W]);
    st_add_runs(scratch->box.columns[1], tile.width, area, afresh, scratch->sums[ST_SUM_WW]);
}
