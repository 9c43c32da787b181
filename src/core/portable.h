/* For headers that both the C compiler and nvcc compile. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define ST_INLINE static __device__ __forceinline__
#define ST_OUTLINE static __device__ __noinline__ __attribute__((unused))
#define ST_UNROLL _Pragma("unroll")
#else
#define ST_INLINE static inline __attribute__((always_inline, unused))
#define ST_OUTLINE static __attribute__((noinline, unused))
#define ST_UNROLL _Pragma("GCC unroll 48")
#endif
