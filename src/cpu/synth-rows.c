/* The rows of synthetic frames, in the compiler's own vectors. */
#include "synth/random.h"
#include "synth/rows.h"

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

typedef float Floats __attribute__((vector_size(LANES * 4), aligned(4)));
typedef int32_t Ints __attribute__((vector_size(LANES * 4)));
typedef uint16_t Words __attribute__((vector_size(LANES * 2), aligned(2)));
typedef uint8_t Bytes __attribute__((vector_size(LANES), aligned(1)));

static inline __attribute__((always_inline)) void mix_vectors(const float *const *rows,
                                                              const float *weights, int count,
                                                              int x, int vectors, float *sum) {
    Floats totals[4] = {0};
    for (int i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            totals[v] += weights[i] * ((const Floats *)(rows[i] + x))[v];
    }
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++)
        ((Floats *)(sum + x))[v] = totals[v];
}

static void mix(const float *const *rows, const float *weights, int count, int width, float *sum) {
    int x = 0;
    for (; x + 4 * LANES <= width; x += 4 * LANES)
        mix_vectors(rows, weights, count, x, 4, sum);
    for (; x < width; x += LANES)
        mix_vectors(rows, weights, count, x, 1, sum);
}

static inline Floats deviates(const float *quantiles, uint64_t key, int x) {
    Floats values;
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        values[i] = quantiles[(uint16_t)(st_random_bits(key, x / 4 + i / 4) >> i % 4 * 16)];
    return values;
}

static void expose(const StExposure *exposure, const float *brightness, uint64_t key, int width,
                   void *samples) {
    const StExposure e = *exposure;
    for (int x = 0; x < width; x += LANES) {
        Floats values = *(const Floats *)(brightness + x) * e.white;
        if (e.noise > 0)
            values += e.noise * deviates(e.quantiles, key, x);
        Ints whole = __builtin_convertvector(values + 0.5F, Ints);
        Ints over = whole > (int32_t)e.white;
        whole = (whole & (whole > 0) & ~over) | ((int32_t)e.white & over);
        if (e.type == ST_SAMPLE_U8)
            *(Bytes *)((uint8_t *)samples + x) =
                __builtin_convertvector(__builtin_convertvector(whole, Words), Bytes);
        else if (e.type == ST_SAMPLE_U16)
            *(Words *)((uint16_t *)samples + x) = __builtin_convertvector(whole, Words);
        else
            *(Floats *)((float *)samples + x) = values;
    }
}

const StSynthRows ST_CPU_NAME(st_synth_rows) = {mix, expose};
