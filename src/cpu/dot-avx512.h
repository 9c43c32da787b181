/* Runs of four bytes, for AVX-512 VNNI. */
#pragma once

#include "track/work.h"

enum {
    ST_DOT_RUN = 4,
    ST_DOT_ROWS = 8
};

typedef __m512i StDot;

typedef struct {
    const int8_t (*bytes)[ST_TILE];
} StDotTemplate;

ST_INLINE void st_dot_prepare(StDotTemplate *pattern, const int8_t (*bytes)[ST_TILE]) {
    pattern->bytes = bytes;
}

ST_INLINE StDot st_dot_start(const StDotTemplate *pattern) {
    (void)pattern;
    return _mm512_setzero_si512();
}

ST_INLINE StDot st_dot_template_run(const StDotTemplate *pattern, int x, int y) {
    return _mm512_broadcastd_epi32(_mm_loadu_si32(&pattern->bytes[y][x]));
}

ST_INLINE StDot st_dot_runs(const uint8_t *pixels) {
    StDot words = _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 1, 0, 0, 1, 2, 0, 0, 2, 3, 0, 0, 3, 4, 0, 0),
        _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)pixels)));
    return _mm512_shuffle_epi8(words,
                               _mm512_set4_epi32(0x06050403, 0x05040302, 0x04030201, 0x03020100));
}

ST_INLINE StDot st_dot_load(const uint32_t *runs) {
    return _mm512_loadu_si512(runs);
}

ST_INLINE StDot st_dot_add(StDot sums, StDot pixels, StDot pattern) {
    /* With the intrinsic, gcc 12 copies the sums to another register and back. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(pixels), "v"(pattern));
    return sums;
}
