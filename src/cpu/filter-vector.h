/* The widest vectors of the level being compiled, for the filters' kernels. */
#pragma once

#include "core/sample.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define INTRINSIC(name) _mm512_##name
typedef __m512i WholeVector;
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define INTRINSIC(name) _mm256_##name
typedef __m256i WholeVector;
#else
#define VECTOR_BYTES 16
#endif

/* They may lie at any address. */
#define VECTOR_OF(type) \
    __typeof__(type) __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias))
typedef VECTOR_OF(uint8_t) Vector_u8;
typedef VECTOR_OF(uint16_t) Vector_u16;
typedef VECTOR_OF(uint32_t) Vector_u32;
typedef VECTOR_OF(int32_t) Vector_i32;
typedef VECTOR_OF(float) Vector_f32;
typedef VECTOR_OF(double) Doubles;

enum {
    FLOAT_LANES = VECTOR_BYTES / sizeof(float)
};

/* Tells GCC that a plain loop's input and output do not overlap. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef INTRINSIC
#define DEFINE_CHOICE(name, type, comparison, instruction, Native)            \
    ST_INLINE Vector_##type name##_##type(Vector_##type a, Vector_##type b) { \
        return (Vector_##type)INTRINSIC(instruction)((Native)b, (Native)a);   \
    }
#else
#define DEFINE_CHOICE(name, type, comparison, instruction, Native)              \
    ST_INLINE Vector_##type name##_##type(Vector_##type a, Vector_##type b) {   \
        Vector_u8 wins = (Vector_u8)(b comparison a);                           \
        return (Vector_##type)(((Vector_u8)b & wins) | ((Vector_u8)a & ~wins)); \
    }
#endif

/* Each passes over a NaN in its second argument. */
// NOLINTBEGIN(bugprone-macro-parentheses)
DEFINE_CHOICE(lower, u8, <, min_epu8, WholeVector)
DEFINE_CHOICE(higher, u8, >, max_epu8, WholeVector)
DEFINE_CHOICE(lower, u16, <, min_epu16, WholeVector)
DEFINE_CHOICE(higher, u16, >, max_epu16, WholeVector)
DEFINE_CHOICE(lower, f32, <, min_ps, Vector_f32)
DEFINE_CHOICE(higher, f32, >, max_ps, Vector_f32)
// NOLINTEND(bugprone-macro-parentheses)

ST_INLINE Vector_f32 load_floats(const float *from) {
    return *(const Vector_f32 *)from;
}

ST_INLINE Doubles load_as_doubles(const float *from) {
#ifdef __AVX512F__
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
    return (Doubles){from[0], from[1]};
#endif
}

/* FLOAT_LANES pixels of 8 or 16 bits, from column `x` on. */
ST_INLINE Vector_u32 load_widened(const void *row, int x, StSampleType type) {
    const void *from = (const uint8_t *)row + x * (1 << type);
#ifdef __AVX512F__
    return (Vector_u32)(type == ST_SAMPLE_U8 ? _mm512_cvtepu8_epi32(_mm_loadu_si128(from))
                                             : _mm512_cvtepu16_epi32(_mm256_loadu_si256(from)));
#elif defined(__AVX2__)
    return (Vector_u32)(type == ST_SAMPLE_U8 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64(from))
                                             : _mm256_cvtepu16_epi32(_mm_loadu_si128(from)));
#else
    Vector_u32 pixels = {0};
    for (int i = 0; i < FLOAT_LANES; i++)
        pixels[i] = type == ST_SAMPLE_U8 ? ((const uint8_t *)from)[i] : ((const uint16_t *)from)[i];
    return pixels;
#endif
}

/* All ones in one lane, of lanes that are `size` bytes wide. */
ST_INLINE Vector_u8 only_lane(int lane, int size) {
    Vector_u8 lanes = {0};
    ST_UNROLL
    for (int i = 0; i < VECTOR_BYTES / 2; i++)
        lanes[2 * i] = 2 * i / size, lanes[2 * i + 1] = (2 * i + 1) / size;
    return (Vector_u8)(lanes == (uint8_t)lane);
}

/* `other` where `mask` is set. */
#define BLEND(vector, other, mask) \
    ((__typeof__(vector))(((Vector_u8)(vector) & ~(mask)) | ((Vector_u8)(other) & (mask))))

ST_INLINE Vector_f32 multiply_add(float weight, Vector_f32 pixels, Vector_f32 sum) {
#ifdef INTRINSIC
    return INTRINSIC(fmadd_ps)(INTRINSIC(set1_ps)(weight), pixels, sum);
#else
    for (int i = 0; i < FLOAT_LANES; i++)
        sum[i] = fmaf(weight, pixels[i], sum[i]);
    return sum;
#endif
}

/* `first` and `second` in a row, from lane `start` on, which should be a constant. */
ST_INLINE Vector_f32 slide(Vector_f32 first, Vector_f32 second, int start) {
#ifdef __clang__
    Vector_f32 both[] = {first, second};
    return load_floats((const float *)both + start);
#else
    static const uint32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Vector_u32 order;
    memcpy(&order, lanes, sizeof order);
    return __builtin_shuffle(first, second, order + (uint32_t)start);
#endif
}
