#include "cpu/level.h"

#include <glib.h>
#include <sys/auxv.h>

static StCpuLevel best_level(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return ST_CPU_C;
    bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
    return avx512 ? ST_CPU_AVX512 : ST_CPU_AVX2;
#elif defined(__aarch64__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? ST_CPU_NEON : ST_CPU_C;
#else
    return ST_CPU_C;
#endif
}

StCpuLevel st_cpu_level(void) {
    const char *cap = g_getenv("SPIRALTRACK_CPU");
    StCpuLevel level = ST_CPU_C, best = best_level();
    while (level < best && g_strcmp0(cap, st_cpu_level_name(level)) != 0)
        level++;
    return level;
}

const char *st_cpu_level_name(StCpuLevel level) {
    return *ST_CPU_PICK(st_cpu_name, level);
}
