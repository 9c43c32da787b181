/* On the CPU a team is one thread, and its lanes are those of a vector register. The counterpart is
 * cuda/team.cuh, which gives the same bits. */
#pragma once

#include "track/image.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define ST_LANES 16
#elif defined(__AVX2__)
#define ST_LANES 8
#else
#define ST_LANES 4
#endif

#define ST_ALIGNED __attribute__((aligned(64)))

enum {
    ST_TEAM_SIZE = 1,
    ST_BANDS = 4,
    ST_BAND_ROWS = ST_TILE / ST_BANDS,
    ST_WINDOW_PITCH = 64,
    ST_MAP_PITCH = ST_TILE,
    ST_PATCH_PITCH = 48,
};

typedef struct {
    char unused;
} StTeam;

typedef struct {
    ST_ALIGNED uint32_t columns[2][ST_TILE + 1][2 * ST_TILE];
} StBoxScratch;

/* Holds integers up to 2^53 exactly, and vectorises where 64-bit integers do not. */
typedef double StExact;

typedef float StLanes __attribute__((vector_size(4 * ST_LANES)));
typedef int32_t StLaneFlags __attribute__((vector_size(4 * ST_LANES)));
typedef uint16_t StLaneWords __attribute__((vector_size(2 * ST_LANES)));
typedef uint8_t StLaneBytes __attribute__((vector_size(ST_LANES)));

/* A float sum in the making: one term for each column of each band of a tile's rows. */
typedef float StPartials[ST_BANDS][ST_TILE];

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define ST_TEAM_FOR(i, count) for (int i = 0; i < (count); i++)
#define ST_TEAM_FOR_FEW(i, count) ST_TEAM_FOR (i, count) /* at most 128 */
#define ST_TEAM_FOR_ROWS(y, count) ST_TEAM_FOR (y, count)
/* On the GPU this always runs on to `most`, so that all of its loads can be under way at once. */
#define ST_TEAM_FOR_ROWS_UP_TO(y, count, most) ST_TEAM_FOR (y, count)
/* Along a tile's row, a pixel or a vector at a time. Both may run on to the end of the tile. */
#define ST_TEAM_FOR_COLUMNS(x, count)                                   \
    for (int x##_first = 0; x##_first < (count); x##_first += ST_LANES) \
    _Pragma("GCC unroll 1") for (int x = x##_first; x < x##_first + ST_LANES; x++)
#define ST_TEAM_FOR_EACH_COLUMN(x, count) ST_TEAM_FOR (x, count) /* and no further */
#define ST_TEAM_FOR_LANES(x, count) for (int x = 0; x < (count); x += ST_LANES)
/* Along a longer row, a vector at a time. */
#define ST_TEAM_FOR_SPANS(x, count) ST_TEAM_FOR_LANES (x, count)
#define ST_TEAM_FOR_BANDS(top, rows) for (int top = 0; top < (rows); top += ST_BAND_ROWS)
// NOLINTEND(bugprone-macro-parentheses)

/* Where an element of an array that the team shares out by rows and columns lies in a member's own
 * part of it. */
#define ST_TEAM_SLOT(index) (index)

ST_INLINE bool st_team_first(void) {
    return true;
}

ST_INLINE void st_team_sync(void) {
}

ST_INLINE void st_team_sync_lanes(void) {
}

ST_INLINE bool st_team_any(bool flag) {
    return flag;
}

/* Returns the counter's value before adding one. */
ST_INLINE int st_team_claim(int *counter) {
    return (*counter)++;
}

ST_INLINE void st_prefetch(const void *address) {
    __builtin_prefetch(address, 0, 2);
}

ST_INLINE int st_row_within(int y, int count) {
    (void)count;
    return y;
}

ST_INLINE StLanes st_splat(float value) {
    return value - (StLanes){0};
}

/* first, first + 1, ... */
ST_INLINE StLanes st_ramp(int first) {
    StLaneFlags ramp;
    for (int lane = 0; lane < ST_LANES; lane++)
        ramp[lane] = lane;
    return __builtin_convertvector(ramp + first, StLanes);
}

ST_INLINE StLanes st_load(const float *from) {
    StLanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

ST_INLINE void st_store(float *to, StLanes lanes) {
    memcpy(to, &lanes, sizeof lanes);
}

ST_INLINE StLanes st_select(StLaneFlags flags, StLanes yes, StLanes no) {
    return (StLanes)((flags & (StLaneFlags)yes) | (~flags & (StLaneFlags)no));
}

ST_INLINE StLaneFlags st_is_number(StLanes lanes) {
    return lanes == lanes; // NOLINT(misc-redundant-expression)
}

#if defined(__AVX2__)
#if defined(__AVX512F__)
#define ST_VECTOR(name) _mm512_##name
#else
#define ST_VECTOR(name) _mm256_##name
#endif

ST_INLINE StLanes st_fma(StLanes a, StLanes b, StLanes c) {
    return ST_VECTOR(fmadd_ps)(a, b, c);
}

ST_INLINE StLanes st_lesser(StLanes a, StLanes b) {
    return ST_VECTOR(min_ps)(a, b);
}

ST_INLINE StLanes st_greater(StLanes a, StLanes b) {
    return ST_VECTOR(max_ps)(a, b);
}
#else
ST_INLINE StLanes st_fma(StLanes a, StLanes b, StLanes c) {
    for (int lane = 0; lane < ST_LANES; lane++)
        c[lane] = fmaf(a[lane], b[lane], c[lane]);
    return c;
}

ST_INLINE StLanes st_lesser(StLanes a, StLanes b) {
    return st_select(a < b, a, b);
}

ST_INLINE StLanes st_greater(StLanes a, StLanes b) {
    return st_select(a > b, a, b);
}
#endif

/* A bit for each lane that is at least `floor`; NaN is not. */
ST_INLINE unsigned st_lanes_reaching(StLanes lanes, float floor) {
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(lanes, st_splat(floor), _CMP_GE_OQ);
#elif defined(__AVX2__)
    return (unsigned)_mm256_movemask_ps((StLanes)(lanes >= floor));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < ST_LANES; lane++)
        bits |= (unsigned)(lanes[lane] >= floor) << lane;
    return bits;
#endif
}

ST_INLINE int st_lowest_bit(unsigned bits) {
    return __builtin_ctz(bits);
}

/* Takes the next lane out of such bits. */
ST_INLINE int st_next_lane(unsigned *bits) {
    int lane = __builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}

ST_INLINE bool st_any_nan(StLanes lanes) {
    return st_lanes_reaching(lanes, -INFINITY) != (1U << ST_LANES) - 1;
}

/* The lanes must hold 0 to 255; fractions are dropped. */
ST_INLINE void st_store_bytes(uint8_t *to, StLanes lanes) {
    StLaneFlags whole = __builtin_convertvector(lanes, StLaneFlags);
#if defined(__AVX2__) && !defined(__AVX512F__)
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)whole),
                                    _mm256_extracti128_si256((__m256i)whole, 1));
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(words, words));
#else
    StLaneBytes bytes = __builtin_convertvector(whole, StLaneBytes);
    memcpy(to, &bytes, sizeof bytes);
#endif
}

ST_INLINE StLanes st_widen(const uint8_t *row, int x, StSampleType type) {
    if (type == ST_SAMPLE_F32)
        return st_load((const float *)row + x);
    const uint8_t *from = row + (type == ST_SAMPLE_U8 ? x : 2 * x);
    StLaneFlags whole = {0};
#if defined(__AVX512F__)
    whole = (StLaneFlags)(type == ST_SAMPLE_U8
                              ? _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from))
                              : _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from)));
#elif defined(__AVX2__)
    whole = (StLaneFlags)(type == ST_SAMPLE_U8
                              ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from))
                              : _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from)));
#else
    for (int lane = 0; lane < ST_LANES; lane++)
        whole[lane] = type == ST_SAMPLE_U8 ? from[lane] : ((const uint16_t *)from)[lane];
#endif
    return __builtin_convertvector(whole, StLanes);
}

/* Pixels from (x, y) rightwards, of which the first must be in the frame. */
ST_INLINE StLanes st_raw_samples(const StImage *image, int x, int y, StSampleType type) {
    return st_widen(image->pixels + (ptrdiff_t)y * image->stride, x, type);
}

ST_OUTLINE StLanes st_each_sample(const StImage *image, int x, int y) {
    StLanes lanes;
    for (int lane = 0; lane < ST_LANES; lane++)
        lanes[lane] = st_sample(image, x + lane, y);
    return lanes;
}

/* st_sample() for each lane, where the border is ST_BORDER_INSIDE. */
ST_INLINE StLanes st_clipped_samples(const StImage *image, int x, int y) {
    StLanes lanes = st_splat(NAN);
    if (image->mask && (x < 0 || x + ST_LANES > image->width))
        return st_each_sample(image, x, y);
    if (y < 0 || y >= image->height || x <= -ST_LANES || x >= image->width)
        return lanes;
    StLaneFlags valid = (st_ramp(x) >= 0) & (st_ramp(x) < (float)image->width);
    if (image->mask)
        valid &= st_widen(image->mask + (ptrdiff_t)y * image->mask_stride, x, ST_SAMPLE_U8) > 0;
    return st_select(valid, st_raw_samples(image, x, y, image->type), lanes);
}

/* The same for the other borders. */
ST_INLINE StLanes st_extended_samples(const StImage *image, int x, int y) {
    return st_image_holds(image, st_rect(x, y, ST_LANES, 1)) ? st_clipped_samples(image, x, y)
                                                             : st_each_sample(image, x, y);
}

/* The greatest of all lanes in the team. The team must meet between two uses of a slot (0 to 2). */
ST_INLINE float st_team_max(StTeam *team, int slot, StLanes lanes) {
    (void)team;
    (void)slot;
#if defined(__AVX512F__)
    return _mm512_reduce_max_ps(lanes);
#else
    float greatest = lanes[0];
    for (int lane = 1; lane < ST_LANES; lane++)
        greatest = st_max(lanes[lane], greatest);
    return greatest;
#endif
}

typedef float StFour __attribute__((vector_size(16), aligned(4)));
typedef float StEight __attribute__((vector_size(32), aligned(4)));

ST_INLINE float st_total_of_eight(const StEight *terms) {
    StFour four = __builtin_shufflevector(*terms, *terms, 0, 1, 2, 3) +
                  __builtin_shufflevector(*terms, *terms, 4, 5, 6, 7);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

/* One team member's sum over 8×8 values, weighted along both axes. */
ST_INLINE float st_weigh_square(const float *first, ptrdiff_t pitch, const float *along_x,
                                const float *along_y) {
    StEight halves[2] = {0};
    ST_UNROLL
    for (int row = 0; row < ST_TAPS; row++) {
        StEight *sums = &halves[row % 2];
#if defined(__AVX2__)
        *sums = _mm256_fmadd_ps(_mm256_loadu_ps(first + row * pitch), _mm256_set1_ps(along_y[row]),
                                *sums);
#else
        for (int tap = 0; tap < ST_TAPS; tap++)
            (*sums)[tap] = fmaf(first[row * pitch + tap], along_y[row], (*sums)[tap]);
#endif
    }
    StEight terms = (halves[0] + halves[1]) * *(const StEight *)along_x;
    return st_total_of_eight(&terms);
}

/* Adds up each of `count` sums in the order that the GPU's shuffles do. */
ST_INLINE void st_team_total(const StPartials *partials, int count, float *totals) {
    for (int sum = 0; sum < count; sum++) {
        const float(*bands)[ST_TILE] = partials[sum];
        union {
            StLanes lanes[ST_TILE / ST_LANES];
            StEight eights[4];
        } terms;
        for (int x = 0; x < ST_TILE; x += ST_LANES)
            terms.lanes[x / ST_LANES] = (st_load(bands[0] + x) + st_load(bands[1] + x)) +
                                        (st_load(bands[2] + x) + st_load(bands[3] + x));
        terms.eights[0] = (terms.eights[0] + terms.eights[2]) + (terms.eights[1] + terms.eights[3]);
        totals[sum] = st_total_of_eight(terms.eights);
    }
}
