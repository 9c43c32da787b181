/* Arithmetic that gives the same bits on every device. Library logarithms and reciprocal roots do
 * not, and one last bit can flip a rule. */
#pragma once

#include "core/rect.h"
#include "track/layout.h"

#include <string.h>

#define ST_PI 3.14159265F

ST_INLINE int32_t st_float_bits(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ST_INLINE float st_bits_float(int32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A loop that must not be unrolled: the rules run on the GPU as fast as their code is fetched. */
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define ST_IN_TURN(i, count) \
    ST_ROLLED                \
    for (int i = 0; i < (count); i++)
// NOLINTEND(bugprone-macro-parentheses)

/* st_min() and st_max() return `b`, which must be a number, when `a` is NaN.
 *
 * st_per() is one over a positive number. It and st_sqrt() round as IEEE 754 says, and keep their
 * argument within a range where the GPU can do so without a branch. */
#define ST_TINY 1e-30F
#define ST_HUGE 1e30F

#ifdef __CUDACC__
#define ST_ROLLED _Pragma("unroll 1")

ST_INLINE float st_min(float a, float b) {
    return fminf(a, b);
}

ST_INLINE float st_max(float a, float b) {
    return fmaxf(a, b);
}

ST_INLINE float st_per(float value) {
    float guess;
    value = st_min(st_max(value, ST_TINY), ST_HUGE);
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(value));
    return fmaf(guess, fmaf(guess, -value, 1), guess);
}

ST_INLINE float st_sqrt(float value) {
    float inverse;
    value = st_min(st_max(value, ST_TINY), ST_HUGE);
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    float root = value * inverse;
    return fmaf(fmaf(-root, root, value), 0.5F * inverse, root);
}
#else
#define ST_ROLLED

ST_INLINE float st_min(float a, float b) {
    return a < b ? a : b;
}

ST_INLINE float st_max(float a, float b) {
    return a > b ? a : b;
}

ST_INLINE float st_per(float value) {
    return 1 / st_min(st_max(value, ST_TINY), ST_HUGE);
}

ST_INLINE float st_sqrt(float value) {
    return sqrtf(st_min(st_max(value, ST_TINY), ST_HUGE));
}
#endif

ST_INLINE float st_clamp(float value, float low, float high) {
    return st_min(st_max(value, low), high);
}

ST_INLINE int st_imin(int a, int b) {
    return a < b ? a : b;
}

ST_INLINE int st_imax(int a, int b) {
    return a > b ? a : b;
}

ST_INLINE int st_iclamp(int value, int low, int high) {
    return st_imin(st_imax(value, low), high);
}

ST_INLINE int st_round(float value) {
    return (int)floorf(value + 0.5F);
}

ST_INLINE float st_square(float value) {
    return value * value;
}

/* To 5 parts in a million, and never above the true value. */
ST_INLINE float st_rsqrt(float value) {
    /* Unsigned, since vector lanes that are later discarded may hold a negative value. */
    uint32_t guess = 0x5f375a86U - (uint32_t)(st_float_bits(value) >> 1);
    float root = st_bits_float((int32_t)guess), half = -0.5F * value;
    root *= fmaf(half * root, root, 1.5F);
    return root * fmaf(half * root, root, 1.5F);
}

/* The natural logarithm of a positive number, to 0.006. */
ST_INLINE float st_log(float value) {
    int32_t bits = st_float_bits(value);
    float fraction = st_bits_float((bits & 0x7fffff) | 0x3f800000) - 1;
    return 0.693147F *
           ((float)((bits >> 23) - 127) + fraction + 0.3466F * fraction * (1 - fraction));
}

ST_INLINE StVec st_vec(float x, float y) {
    StVec vec = {x, y};
    return vec;
}

ST_INLINE StVec st_plus(StVec a, StVec b) {
    return st_vec(a.x + b.x, a.y + b.y);
}

ST_INLINE StVec st_minus(StVec a, StVec b) {
    return st_vec(a.x - b.x, a.y - b.y);
}

ST_INLINE StVec st_scaled(StVec a, float factor) {
    return st_vec(a.x * factor, a.y * factor);
}

ST_INLINE StVec st_rounded(StVec a) {
    return st_vec(floorf(a.x + 0.5F), floorf(a.y + 0.5F));
}

ST_INLINE float st_dot(StVec a, StVec b) {
    return a.x * b.x + a.y * b.y;
}

ST_INLINE float st_distance(StVec a, StVec b) {
    return st_sqrt(st_dot(st_minus(a, b), st_minus(a, b)));
}

ST_INLINE StTensor st_tensor(float xx, float xy, float yy) {
    StTensor tensor = {xx, xy, yy};
    return tensor;
}

ST_INLINE StTensor st_tensor_scaled(StTensor a, float factor) {
    return st_tensor(a.xx * factor, a.xy * factor, a.yy * factor);
}

ST_INLINE float st_trace(StTensor a) {
    return a.xx + a.yy;
}

ST_INLINE StVec st_apply(StTensor a, StVec v) {
    return st_vec(a.xx * v.x + a.xy * v.y, a.xy * v.x + a.yy * v.y);
}

/* The lesser eigenvalue is x, the greater y. */
ST_INLINE StVec st_eigenvalues(StTensor a) {
    float mean = 0.5F * st_trace(a), reach = st_sqrt(st_square(a.xx - mean) + st_square(a.xy));
    return st_vec(mean - reach, mean + reach);
}

/* The part of a `width` × `height` picture that tile number `index` covers. */
ST_INLINE StRect st_tile_rect(int width, int height, int index) {
    int across = st_tiles_along(width);
    int x = index ? index % across * ST_TILE : 0, y = index ? index / across * ST_TILE : 0;
    return st_rect(x, y, st_imin(width - x, ST_TILE), st_imin(height - y, ST_TILE));
}

ST_INLINE int st_tile_count(int width, int height) {
    return st_tiles_along(width) * st_tiles_along(height);
}
