/* Instruction sets, chosen at run time.
 *
 * The files in `cpu_level_sources` are compiled once per level. Each defines its entry points, or a
 * table of them, under ST_CPU_NAME(), and callers choose among the copies with ST_CPU_PICK(). */
#pragma once

#include <stdbool.h>

typedef enum {
    ST_CPU_C,
    ST_CPU_AVX2,
    ST_CPU_AVX512,
    ST_CPU_NEON, /* with the dot-product instructions */
} StCpuLevel;

/* The best level that the processor has, capped by the environment variable SPIRALTRACK_CPU
 * (c, avx2, avx512 or neon). */
StCpuLevel st_cpu_level(void);
const char *st_cpu_level_name(StCpuLevel level);

#define ST_CPU_NAME(name) ST_CPU_JOIN(name, ST_CPU_SUFFIX)
#define ST_CPU_JOIN(name, suffix) ST_CPU_PASTE(name, suffix)
#define ST_CPU_PASTE(name, suffix) name##_##suffix

#ifdef __x86_64__
#define ST_CPU_DECLARE(type, name) extern __typeof__(type) name##_c, name##_avx2, name##_avx512
#define ST_CPU_PICK(name, level) \
    ((level) == ST_CPU_AVX512 ? &name##_avx512 : (level) == ST_CPU_AVX2 ? &name##_avx2 : &name##_c)
#elif defined(__aarch64__)
#define ST_CPU_DECLARE(type, name) extern __typeof__(type) name##_c, name##_neon
#define ST_CPU_PICK(name, level) ((level) == ST_CPU_NEON ? &name##_neon : &name##_c)
#else
#define ST_CPU_DECLARE(type, name) extern __typeof__(type) name##_c
#define ST_CPU_PICK(name, level) ((void)(level), &name##_c)
#endif

ST_CPU_DECLARE(const char *const, st_cpu_name);
