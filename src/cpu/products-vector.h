/* st_add_products() on dot-product instructions.
 *
 * Each 32-bit lane holds a run of neighbouring window pixels, one offset further than the lane
 * before, and meets the same run of template pixels. A block of sums stays in registers, so that a
 * window vector, once loaded, serves several template rows. */
#pragma once

#include "track/work.h"

#if defined(__AVX512VNNI__)
#include "cpu/dot-avx512.h"
#elif defined(__AVX2__)
#include "cpu/dot-avx2.h"
#else
#include "cpu/dot-neon.h"
#endif

typedef uint32_t StDotSums __attribute__((vector_size(4 * ST_LANES), aligned(4)));
typedef uint32_t StRuns[ST_WINDOW_ROWS][2 * ST_TILE];

ST_INLINE void st_add_block(const uint32_t *runs, const StDotTemplate *pattern, StRect tile,
                            uint32_t weight, uint32_t *map) {
    StDot sums[ST_BAND_ROWS];
    ST_UNROLL
    for (int dy = 0; dy < ST_BAND_ROWS; dy++)
        sums[dy] = st_dot_start(pattern);
    for (int top = 0; top < tile.height; top += ST_DOT_ROWS)
        for (int x = 0; x < tile.width; x += ST_DOT_RUN) {
            StDot rows[ST_DOT_ROWS];
            ST_UNROLL
            for (int y = 0; y < ST_DOT_ROWS; y++)
                rows[y] = st_dot_template_run(pattern, x, top + y);
            ST_UNROLL
            for (int row = 0; row < ST_DOT_ROWS + ST_BAND_ROWS - 1; row++) {
                StDot pixels = st_dot_load(runs + (top + row) * 2 * ST_TILE + x);
                ST_UNROLL
                for (int dy = 0; dy < ST_BAND_ROWS; dy++)
                    if (row - dy >= 0 && row - dy < ST_DOT_ROWS)
                        sums[dy] = st_dot_add(sums[dy], pixels, rows[row - dy]);
            }
        }
    ST_UNROLL
    for (int dy = 0; dy < ST_BAND_ROWS; dy++)
        *(StDotSums *)(map + dy * ST_MAP_PITCH) += weight * (StDotSums)sums[dy];
}

ST_OUTLINE void st_add_products(const StWindow window, const StByteTile *bytes, StRect tile,
                                StRect area, uint32_t weight, StSumMap map) {
    ST_ALIGNED StRuns runs;
    StDotTemplate pattern;
    st_dot_prepare(&pattern, bytes->rows);
    for (int y = 0; y < tile.height + area.height - 1; y++)
        for (int x = 0; x < tile.width + area.width - 1; x += ST_LANES)
            *(StDot *)&runs[y][x] = st_dot_runs(window[y] + x);
    for (int dy = 0; dy < area.height; dy += ST_BAND_ROWS)
        for (int dx = 0; dx < area.width; dx += ST_LANES)
            st_add_block(&runs[dy][dx], &pattern, tile, weight, &map[dy][dx]);
}
