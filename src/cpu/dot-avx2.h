/* Runs of two 16-bit pixels, for AVX2. Its multiplication of bytes saturates, so is not exact. */
#pragma once

#include "track/work.h"

enum {
    ST_DOT_RUN = 2,
    ST_DOT_ROWS = 4
};

typedef __m256i StDot;

typedef struct {
    int16_t words[ST_TILE][ST_TILE];
} StDotTemplate;

ST_INLINE void st_dot_prepare(StDotTemplate *pattern, const int8_t (*bytes)[ST_TILE]) {
    for (int y = 0; y < ST_TILE; y++)
        for (int x = 0; x < ST_TILE; x++)
            pattern->words[y][x] = (int16_t)bytes[y][x];
}

ST_INLINE StDot st_dot_start(const StDotTemplate *pattern) {
    (void)pattern;
    return _mm256_setzero_si256();
}

ST_INLINE StDot st_dot_template_run(const StDotTemplate *pattern, int x, int y) {
    return _mm256_broadcastd_epi32(_mm_loadu_si32(&pattern->words[y][x]));
}

ST_INLINE StDot st_dot_runs(const uint8_t *pixels) {
    __m128i pairs = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)pixels),
                                     _mm_setr_epi8(0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8));
    return _mm256_cvtepu8_epi16(pairs);
}

ST_INLINE StDot st_dot_load(const uint32_t *runs) {
    return _mm256_loadu_si256((const __m256i *)runs);
}

ST_INLINE StDot st_dot_add(StDot sums, StDot pixels, StDot pattern) {
    /* Keeps gcc from regrouping the additions, which would spill the sums. */
    __asm__("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16(pixels, pattern)));
    return sums;
}
