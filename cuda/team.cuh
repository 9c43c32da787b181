/* On the GPU a team is four warps, and a lane is a thread. A fifth warp lends one thread to lead
 * them. The counterpart is src/cpu/team.h, which gives the same bits and documents the calls. */
#pragma once

#include "track/image.h"

#define ST_LANES 32
#define ST_ALIGNED __attribute__((aligned(16)))

enum {
    ST_TEAM_SIZE = 128,
    ST_BLOCK_SIZE = ST_TEAM_SIZE + ST_LANES,
    ST_BANDS = ST_TEAM_SIZE / ST_LANES,
    ST_BAND_ROWS = ST_TILE / ST_BANDS,
    /* Odd numbers of words, so that a column spreads over all banks. */
    ST_WINDOW_PITCH = 68,
    ST_MAP_PITCH = ST_TILE + 1,
    ST_PATCH_PITCH = 64,
};

struct StTeam {
    float per_warp[3][ST_BANDS];
};

struct StBoxScratch {
    uint32_t squares[2 * ST_TILE][ST_TILE + 1];
    uint16_t sums[2 * ST_TILE][ST_TILE + 2];
};

typedef long long StExact;
typedef float StLanes;
typedef bool StLaneFlags;
typedef float StPartials[ST_BANDS][ST_TILE];

ST_INLINE int st_lane() {
    return threadIdx.x % ST_LANES;
}

ST_INLINE int st_warp() {
    return threadIdx.x / ST_LANES % ST_BANDS;
}

/* These are written so that a constant count gives a constant number of turns. */
#define ST_TEAM_STRIDE(i, first, stride, count)                                                  \
    for (int i##_base = 0, i = (first); i##_base < (count); i##_base += (stride), i += (stride)) \
        if (i < (count))
#define ST_TEAM_FOR(i, count) ST_TEAM_STRIDE(i, threadIdx.x % ST_TEAM_SIZE, ST_TEAM_SIZE, count)
#define ST_TEAM_FOR_FEW(i, count) if (int i = threadIdx.x % ST_TEAM_SIZE; i < (count))
#define ST_TEAM_FOR_ROWS(y, count) ST_TEAM_STRIDE(y, st_warp(), ST_BANDS, count)
#define ST_TEAM_FOR_ROWS_UP_TO(y, count, most) \
    ST_UNROLL                                  \
    ST_TEAM_FOR_ROWS (y, most)
#define ST_TEAM_FOR_COLUMNS(x, count) if (int x = st_lane(); true)
#define ST_TEAM_FOR_EACH_COLUMN(x, count) if (int x = st_lane(); x < (count))
#define ST_TEAM_FOR_LANES(x, count) if (constexpr int x = 0; true)
#define ST_TEAM_FOR_SPANS(x, count) _Pragma("unroll 1") for (int x = 0; x < (count); x += ST_LANES)
#define ST_TEAM_FOR_BANDS(top, rows) if (int top = ST_BAND_ROWS * st_warp(); top < (rows))
#define ST_TEAM_SLOT(index) ((index) / ST_TEAM_SIZE)

ST_INLINE bool st_team_first() {
    return threadIdx.x == 0;
}

ST_INLINE void st_team_sync() {
    asm volatile("bar.sync 1, %0;" ::"n"((int)ST_TEAM_SIZE) : "memory");
}

ST_INLINE void st_team_sync_lanes() {
    __syncwarp();
}

/* Where the team and its leader meet, before and after a task. Both must use this form, since the
 * leader is not a whole warp. */
ST_INLINE void st_meet_leader() {
    asm volatile("barrier.sync 2, %0;" ::"n"((int)ST_BLOCK_SIZE) : "memory");
}

ST_INLINE bool st_team_any(bool flag) {
    int any;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.or.pred p, 1, %2, p;"
                 "  selp.s32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((int)flag), "n"((int)ST_TEAM_SIZE)
                 : "memory");
    return any;
}

ST_INLINE int st_team_claim(int *counter) {
    /* Few threads get here at once, so atomicAdd()'s pooling within the warp only costs time. */
    int before;
    asm volatile("atom.shared.inc.u32 %0, [%1], 0x7fffffff;"
                 : "=r"(before)
                 : "r"((unsigned)__cvta_generic_to_shared(counter))
                 : "memory");
    return before;
}

ST_INLINE void st_prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Where a loop runs on past its rows, the last one is read again. */
ST_INLINE int st_row_within(int y, int count) {
    return min(y, count - 1);
}

ST_INLINE float st_splat(float value) {
    return value;
}

ST_INLINE float st_ramp(int first) {
    return first + st_lane();
}

ST_INLINE float st_load(const float *from) {
    return from[st_lane()];
}

ST_INLINE void st_store(float *to, float value) {
    to[st_lane()] = value;
}

ST_INLINE float st_select(bool flag, float yes, float no) {
    return flag ? yes : no;
}

ST_INLINE bool st_is_number(float value) {
    return value == value;
}

ST_INLINE float st_fma(float a, float b, float c) {
    return fmaf(a, b, c);
}

ST_INLINE float st_lesser(float a, float b) {
    return fminf(a, b);
}

ST_INLINE float st_greater(float a, float b) {
    return fmaxf(a, b);
}

ST_INLINE unsigned st_lanes_reaching(float value, float floor) {
    return value >= floor;
}

ST_INLINE int st_lowest_bit(unsigned bits) {
    return __ffs(bits) - 1;
}

ST_INLINE int st_next_lane(unsigned *bits) {
    *bits = 0;
    return st_lane();
}

ST_INLINE bool st_any_nan(float value) {
    return value != value;
}

ST_INLINE void st_store_bytes(uint8_t *to, float value) {
    to[st_lane()] = (uint8_t)(int)value;
}

ST_INLINE float st_raw_samples(const StImage *image, int x, int y, StSampleType type) {
    return st_raw_sample(image, x + st_lane(), y, type);
}

ST_OUTLINE float st_extended_sample(StImage image, int x, int y) {
    return st_sample(&image, x, y);
}

ST_INLINE float st_extended_samples(const StImage *image, int x, int y) {
    return st_extended_sample(*image, x + st_lane(), y);
}

/* Has no branches, so that several rows' loads can be under way at once. */
ST_INLINE float st_clipped_samples(const StImage *image, int x, int y) {
    x += st_lane();
    int near_x = st_iclamp(x, 0, image->width - 1), near_y = st_iclamp(y, 0, image->height - 1);
    const uint8_t *row = ST_GLOBAL(image->pixels) + (ptrdiff_t)near_y * image->stride;
    int byte = near_x << image->type;
    unsigned word = *(const unsigned *)(row + (byte & ~3));
    unsigned bits = word >> 8 * (byte & 3) & (image->type == ST_SAMPLE_U8 ? 0xff : 0xffff);
    float sample = image->type == ST_SAMPLE_F32 ? __uint_as_float(word) : (float)bits;
    bool counts =
        !image->mask || ST_GLOBAL(image->mask)[(ptrdiff_t)near_y * image->mask_stride + near_x];
    return near_x == x && near_y == y && counts ? sample : NAN;
}

ST_INLINE float st_team_max(StTeam *team, int slot, float value) {
#if __CUDA_ARCH__ >= 800
    /* With the lower bits of negative numbers flipped, floats order as integers do. */
    int bits = __float_as_int(value);
    bits = __reduce_max_sync(~0U, bits ^ (bits >> 31 & INT32_MAX));
    value = __int_as_float(bits ^ (bits >> 31 & INT32_MAX));
#else
    ST_UNROLL
    for (int distance = ST_LANES / 2; distance; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
#endif

    if (st_lane() == 0)
        team->per_warp[slot][st_warp()] = value;
    st_team_sync();
    const float *each = team->per_warp[slot];
    return fmaxf(fmaxf(each[0], each[1]), fmaxf(each[2], each[3]));
}

ST_INLINE float st_weigh_square(const float *first, int pitch, const float *along_x,
                                const float *along_y) {
    float x[ST_TAPS], y[ST_TAPS], terms[ST_TAPS];
    memcpy(x, __builtin_assume_aligned(along_x, 16), sizeof x);
    memcpy(y, __builtin_assume_aligned(along_y, 16), sizeof y);
    ST_UNROLL
    for (int tap = 0; tap < ST_TAPS; tap++) {
        float halves[2] = {0, 0};
        ST_UNROLL
        for (int row = 0; row < ST_TAPS; row++)
            halves[row % 2] = fmaf(first[row * pitch + tap], y[row], halves[row % 2]);
        terms[tap] = (halves[0] + halves[1]) * x[tap];
    }
    return ((terms[0] + terms[4]) + (terms[2] + terms[6])) +
           ((terms[1] + terms[5]) + (terms[3] + terms[7]));
}

ST_INLINE void st_team_total(const StPartials *partials, int count, float *totals) {
    st_team_sync();
    ST_UNROLL
    for (int first = 0; first < count; first += ST_BANDS) {
        int sum = st_imin(first + st_warp(), count - 1);
        const float(*bands)[ST_TILE] = partials[sum];
        float total =
            (st_load(bands[0]) + st_load(bands[1])) + (st_load(bands[2]) + st_load(bands[3]));
        ST_UNROLL
        for (int distance = ST_LANES / 2; distance; distance /= 2)
            total += __shfl_xor_sync(~0U, total, distance);
        if (st_lane() == 0 && first + st_warp() < count)
            totals[sum] = total;
    }
    st_team_sync();
}
