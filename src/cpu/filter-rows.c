#include "cpu/filter-rows.h"

#include "cpu/filter-vector.h"
#include "filter/pixel.h"

ST_INLINE Vector_f32 floats_of_ranks(Vector_u32 ranks) {
    return (Vector_f32)(ranks ^ (((ranks >> 31) - 1) | 0x80000000));
}

#define SAMPLE uint8_t
#define KEY uint8_t
#define NAME(name) name##_u8
#include "cpu/filter-typed.h"

#define SAMPLE uint16_t
#define KEY uint16_t
#define NAME(name) name##_u16
#include "cpu/filter-typed.h"

#define SAMPLE float
#define KEY uint32_t
#define NAME(name) name##_f32
#include "cpu/filter-typed.h"

#include "cpu/filter-sums.h"

static void to_float(const void *row, StSampleType type, int width, float *out) {
    if (type == ST_SAMPLE_U8)
        to_float_u8(row, width, out);
    else if (type == ST_SAMPLE_U16)
        to_float_u16(row, width, out);
    else
        to_float_f32(row, width, out);
}

static void pad(void *row, const StFormat *format, int radius, StBorder border) {
    if (format->type == ST_SAMPLE_U8)
        pad_u8(row, format->width, radius, border, 0);
    else if (format->type == ST_SAMPLE_U16)
        pad_u16(row, format->width, radius, border, 0);
    else
        pad_f32(row, format->width, radius, border, border == ST_BORDER_INSIDE ? NAN : 0);
}

static bool has_nan(const float *row, int width) {
    int found = 0;
    for (int x = 0; x < width; x++)
        found |= isnan(row[x]);
    return found;
}

/* Whole numbers cannot hold NaN, so their gaps are known by place. */
static float sample_or_gap(const StRowJob *job, int x, int y) {
    StSampleType type = st_window_type(job->op);
    bool past = job->op->border == ST_BORDER_INSIDE && (x < 0 || x >= job->width);
    return type != ST_SAMPLE_F32 && (past || job->row_has_gaps[y])
               ? NAN
               : st_row_sample(job->rows[y], x, type);
}

static void redo_pixel(const StRowJob *job, int x) {
    const StOp *op = job->op;
    int radius = op->radius, side = 2 * radius + 1;
    float *centre = job->scratch + side * side / 2;
    for (int y = -radius; y <= radius; y++)
        for (int k = -radius; k <= radius; k++)
            centre[y * side + k] = sample_or_gap(job, x + k, y);
    float pixel = st_window_pixel(op, op->weights, centre, side);
    if (op->to == ST_SAMPLE_U8)
        ((uint8_t *)job->out)[x] = (uint8_t)pixel;
    else if (op->to == ST_SAMPLE_U16)
        ((uint16_t *)job->out)[x] = (uint16_t)pixel;
    else
        ((float *)job->out)[x] = pixel;
}

/* Computes again, one at a time, the pixels whose windows have gaps. */
static void mend_gaps(const StRowJob *job) {
    const StOp *op = job->op;
    int radius = op->radius, width = job->width;
    uint8_t *gap = (uint8_t *)(job->scratch + (2 * radius + 1) * (2 * radius + 1)) + radius;
    memset(gap - radius, op->border == ST_BORDER_INSIDE, width + 2 * radius);
    memset(gap, job->has_gaps && op->to != ST_SAMPLE_F32, width);
    for (int y = -radius; y <= radius && op->to == ST_SAMPLE_F32; y++) {
        const float *row = job->rows[y];
        if (job->row_has_gaps[y])
            for (int x = -radius; x < width + radius; x++)
                gap[x] |= isnan(row[x]);
    }
    const uint8_t *end = gap + width + radius, *next = gap - radius;
    for (int x = 0; (next = memchr(next, 1, end - next)); next++)
        for (x = MAX(x, next - gap - radius); x < width && x <= next - gap + radius; x++)
            if (op->to == ST_SAMPLE_F32 && isnan(((const float *)job->rows[0])[x]))
                ((float *)job->out)[x] = NAN;
            else
                redo_pixel(job, x);
}

static void filter(const StRowJob *job) {
    static void (*const ranks[])(const StRowJob *) = {rank_u8, rank_u16, rank_f32};
    static void (*const points[])(const StRowJob *) = {point_u8, point_u16, point_f32};
    const StOp *op = job->op;
    if (st_op_is_pointwise(op))
        points[op->from](job);
    else if (st_box_is_whole(op))
        whole_box(job);
    else if (op->kind == ST_OP_BLUR)
        blur(job);
    else if (op->kind == ST_OP_KERNEL)
        correlate(job);
    else if (op->kind == ST_OP_SOBEL)
        gradient(job, 1);
    else if (op->kind == ST_OP_RIDGE)
        gradient(job, 2);
    else
        ranks[op->from](job);
    if (!st_op_is_pointwise(op) && !st_op_is_separable(op) &&
        (job->has_gaps || op->border == ST_BORDER_INSIDE))
        mend_gaps(job);
}

static void widen_range(const void *row, StFormat format, StRange *range) {
    if (format.type == ST_SAMPLE_U16) {
        uint16_t low = UINT16_MAX, high = 0;
        for (int x = 0; x < format.width; x++) {
            uint16_t pixel = ((const uint16_t *)row)[x];
            low = MIN(low, pixel), high = MAX(high, pixel);
        }
        *range = (StRange){fminf(range->low, low), fmaxf(range->high, high)};
        return;
    }
    uint32_t low = st_rank_of_float(range->low), high = st_rank_of_float(range->high);
    uint32_t bottom = st_rank_of_float(-INFINITY), top = st_rank_of_float(INFINITY);
    for (int x = 0; x < format.width; x++) {
        uint32_t rank = st_rank_of_float(((const float *)row)[x]);
        uint32_t not_finite = -(uint32_t)(rank - bottom - 1 >= top - bottom - 1);
        low = MIN(low, rank | not_finite);
        high = MAX(high, rank & ~not_finite);
    }
    *range = (StRange){st_float_of_rank(low), st_float_of_rank(high)};
}

static void count(const void *row, StFormat format, StRange range, StBinCounts counts) {
    enum {
        BLOCK = ST_ROW_ALIGNMENT / sizeof(float)
    };
    int x = 0;
    for (; format.type == ST_SAMPLE_U8 && x + BLOCK <= format.width; x += BLOCK) {
        ST_UNROLL
        for (int i = 0; i < BLOCK; i++)
            counts[i % 4][((const uint8_t *)row)[x + i]]++;
    }
    for (float scale = x < format.width ? st_bin_scale(range) : 0; x < format.width; x += BLOCK) {
        float pixels[BLOCK];
        int bins[BLOCK], left = format.width - x;
        to_float((const uint8_t *)row + x * st_sample_size(format.type), format.type, BLOCK,
                 pixels);
        for (int i = 0; i < BLOCK; i++)
            bins[i] = i < left ? st_bin(pixels[i], range.low, scale) : ST_BINS;
        ST_UNROLL
        for (int i = 0; i < BLOCK; i++)
            counts[i % 4][bins[i]]++;
    }
}

static void add_match(const float *t, const float *w, int width, StMatchSums *sums) {
    typedef VECTOR_OF(int64_t) Flags;
    enum {
        LANES = sizeof(Doubles) / sizeof(double)
    };
    for (int lane = 0; lane < ST_MATCH_LANES; lane += LANES) {
        Doubles totals[ST_MATCH_SUMS] = {0};
        for (int x = lane; x - lane < width; x += ST_MATCH_LANES) {
            Doubles a = load_as_doubles(t + x) - sums->origins[0];
            Doubles b = load_as_doubles(w + x) - sums->origins[1];
            Flags finite = (Flags)((a + b) * 0 == 0);
            a = (Doubles)((Flags)a & finite), b = (Doubles)((Flags)b & finite);
            totals[0] += (Doubles)((Flags)((Doubles){0} + 1) & finite);
            totals[1] += a, totals[2] += b;
            totals[3] += a * a, totals[4] += b * b, totals[5] += a * b;
        }
        for (int sum = 0; sum < ST_MATCH_SUMS; sum++)
            *(Doubles *)&sums->lanes[sum][lane] += totals[sum];
    }
}

static void stream(const void *row, size_t size, void *to) {
#ifdef __AVX2__
    for (size_t i = 0; i < size; i += VECTOR_BYTES)
        INTRINSIC(stream_ps)
    ((float *)((uint8_t *)to + i), load_floats((const float *)((const uint8_t *)row + i)));
#else
    memcpy(to, row, size);
#endif
}

static void end_stream(void) {
#ifdef __AVX2__
    _mm_sfence();
#endif
}

const StRowKernels ST_CPU_NAME(st_row_kernels) = {
    filter, to_float, pad, has_nan, widen_range, count, add_match, stream, end_stream,
};
