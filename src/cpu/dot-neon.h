/* Runs of four bytes, for NEON's dot product. It wants both sides signed, so the window is lowered
 * by 128 and the sums start at 128 times the template's. */
#pragma once

#include "track/work.h"

#include <arm_neon.h>

enum {
    ST_DOT_RUN = 4,
    ST_DOT_ROWS = 8
};

typedef int32x4_t StDot;

typedef struct {
    const int8_t (*bytes)[ST_TILE];
    int32_t start;
} StDotTemplate;

ST_INLINE void st_dot_prepare(StDotTemplate *pattern, const int8_t (*bytes)[ST_TILE]) {
    int32_t sum = 0;
    for (int y = 0; y < ST_TILE; y++)
        for (int x = 0; x < ST_TILE; x++)
            sum += bytes[y][x];
    *pattern = (StDotTemplate){bytes, 128 * sum};
}

ST_INLINE StDot st_dot_start(const StDotTemplate *pattern) {
    return vdupq_n_s32(pattern->start);
}

ST_INLINE StDot st_dot_template_run(const StDotTemplate *pattern, int x, int y) {
    int32_t run;
    memcpy(&run, &pattern->bytes[y][x], sizeof run);
    return vdupq_n_s32(run);
}

ST_INLINE StDot st_dot_runs(const uint8_t *pixels) {
    const uint8x16_t order = {0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6};
    return vreinterpretq_s32_u8(veorq_u8(vqtbl1q_u8(vld1q_u8(pixels), order), vdupq_n_u8(128)));
}

ST_INLINE StDot st_dot_load(const uint32_t *runs) {
    return vreinterpretq_s32_u32(vld1q_u32(runs));
}

ST_INLINE StDot st_dot_add(StDot sums, StDot pixels, StDot pattern) {
    return vdotq_s32(sums, vreinterpretq_s8_s32(pixels), vreinterpretq_s8_s32(pattern));
}
