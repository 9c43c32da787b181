/* The row kernels that sum: part of filter-rows.c. They add in the order of filter/pixel.h. */
#pragma once

#include "cpu/filter-rows.h"
#include "cpu/filter-vector.h"
#include "filter/pixel.h"

/* Runs `make(x, vectors)` along a row, four vectors at a time while they fit: their sums do not
 * wait for each other. */
#define FOR_BLOCKS(width, make)               \
    for (int x = 0; x < (width);)             \
        if (x + 3 * FLOAT_LANES < (width))    \
            make(x, 4), x += 4 * FLOAT_LANES; \
        else                                  \
            make(x, 1), x += FLOAT_LANES

typedef enum {
    PIXELS,
    PIXELS_OR_ZERO,
    PRESENCE,
} Reading;

ST_INLINE Vector_f32 read_as(Reading reading, const float *from) {
    Vector_f32 pixels = load_floats(from), ones = (Vector_f32){0} + 1;
    // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
    Vector_u32 present = (Vector_u32)(pixels == pixels);
    if (reading == PRESENCE)
        pixels = ones;
    if (reading != PIXELS)
        pixels = (Vector_f32)((Vector_u32)pixels & present);
    return pixels;
}

/* Blurs down `rows` or, if that is not wanted, along `line`. */
ST_INLINE void blur_block(const StOp *op, bool down, const float *const *rows, const float *line,
                          Reading reading, float *out, int x, int vectors) {
    const float *weights = op->weights, *centre = (down ? rows[0] : line) + x;
    Vector_f32 sum[4];
    for (int i = 0; i < vectors; i++)
        sum[i] = weights[0] * read_as(reading, centre + i * FLOAT_LANES);
    for (int k = 1; k <= op->radius; k++) {
        const float *before = (down ? rows[-k] : line - k) + x;
        const float *after = (down ? rows[k] : line + k) + x;
        for (int i = 0; i < vectors; i++)
            sum[i] = multiply_add(weights[k],
                                  read_as(reading, before + i * FLOAT_LANES) +
                                      read_as(reading, after + i * FLOAT_LANES),
                                  sum[i]);
    }
    for (int i = 0; i < vectors; i++)
        ((Vector_f32 *)(out + x))[i] = sum[i];
}

ST_INLINE void blur_sums(const StRowJob *job, const StOp *op, Reading reading, float *out) {
    float *line = job->scratch + st_row_margin(job->op);
#define DOWN(...) \
    blur_block(op, true, (const float *const *)job->rows, NULL, reading, line, __VA_ARGS__)
#define ALONG(...) blur_block(op, false, NULL, line, PIXELS, out, __VA_ARGS__)
    FOR_BLOCKS(job->width, DOWN);
    pad_f32(line, job->width, op->radius, op->border,
            reading == PRESENCE ? st_presence_past_edge(op, op->weights) : 0);
    FOR_BLOCKS(job->width, ALONG);
#undef DOWN
#undef ALONG
}

ST_INLINE Vector_f32 blur_down(const float *const *rows, const float *weights, int radius, int x) {
    Vector_f32 sum = weights[0] * load_floats(rows[0] + x);
    ST_UNROLL
    for (int k = 1; k <= radius; k++)
        sum = multiply_add(weights[k], load_floats(rows[-k] + x) + load_floats(rows[k] + x), sum);
    return sum;
}

/* Both directions at once, with the columns' sums in registers. Those are a vector ahead of their
 * use, so that the two chains of additions overlap. Needs padded rows. */
ST_INLINE void small_blur(const StRowJob *job, const StOp *op, int radius, float *out) {
    const float *all_rows[2 * ST_SMALL_BLUR + 1], **rows = all_rows + radius;
    float weights[ST_SMALL_BLUR + 1], divisor = op->gain;
    bool divides = divisor != 1;
    ST_UNROLL
    for (int k = 0; k <= radius; k++) {
        weights[k] = op->weights[k];
        rows[-k] = job->rows[-k], rows[k] = job->rows[k];
    }
    Vector_f32 before = blur_down(rows, weights, radius, -FLOAT_LANES);
    Vector_f32 middle = blur_down(rows, weights, radius, 0);
    Vector_f32 after = blur_down(rows, weights, radius, FLOAT_LANES);
    for (int x = 0, width = job->width; x < width; x += FLOAT_LANES) {
        Vector_f32 sum = weights[0] * middle;
        ST_UNROLL
        for (int k = 1; k <= radius; k++)
            sum = multiply_add(
                weights[k], slide(before, middle, FLOAT_LANES - k) + slide(middle, after, k), sum);
        if (divides)
            sum /= divisor;
        *(Vector_f32 *)(out + x) = sum;
        before = middle, middle = after;
        if (x + FLOAT_LANES < width)
            after = blur_down(rows, weights, radius, x + 2 * FLOAT_LANES);
    }
}

static void blur_once(const StRowJob *job, const StOp *op, float *restrict out) {
    int width = job->width;
    if (job->has_gaps || op->border == ST_BORDER_INSIDE) {
        const float *centre = job->rows[0];
        float *weight = job->scratch + st_padded_row_floats(job->op, width);
        blur_sums(job, op, PIXELS_OR_ZERO, out);
        blur_sums(job, op, PRESENCE, weight);
        for (int x = 0; x < width; x++)
            out[x] = st_blur_with_gaps(op, centre[x], out[x], weight[x]);
        return;
    }
#define TRY_SMALL(size)                                  \
    if (op->radius == (size) && (size) <= FLOAT_LANES) { \
        small_blur(job, op, size, out);                  \
        return;                                          \
    }
    // clang-format off
    TRY_SMALL(1) TRY_SMALL(2) TRY_SMALL(3) TRY_SMALL(4) TRY_SMALL(5) TRY_SMALL(6) TRY_SMALL(8)
    // clang-format on
#undef TRY_SMALL
        blur_sums(job, op, PIXELS, out);
    float divisor = op->gain;
    for (int x = 0; divisor != 1 && x < width; x++)
        out[x] /= divisor;
}

static void blur(const StRowJob *job) {
    float *out = job->out;
    if (!job->op->inner) {
        blur_once(job, job->op, out);
        return;
    }
    int width = job->width;
    float *wide = job->scratch + 2 * st_padded_row_floats(job->op, width);
    blur_once(job, job->op->inner, out);
    blur_once(job, job->op, wide);
    for (int x = 0; x < width; x++)
        out[x] -= wide[x];
}

/* Adds row `entering` to the columns' sums, copies them to `line`, then takes `leaving` off. */
#define SLIDE_COLUMNS(Sample)                                                 \
    for (int y = job->continues ? radius : -radius; y <= radius; y++) {       \
        const Sample *entering = job->rows[y], *leaving = job->rows[-radius]; \
        uint32_t last = y == radius ? UINT32_MAX : 0;                         \
        INDEPENDENT                                                           \
        for (int x = 0; x < width; x++) {                                     \
            line[x] = columns[x] + entering[x];                               \
            columns[x] = line[x] - (leaving[x] & last);                       \
        }                                                                     \
    }

/* A box of whole numbers in constant time: sums run down the columns and along the row. */
static void running_box(const StRowJob *job) {
    int radius = job->op->radius, width = job->width;
    uint32_t *columns = job->memory, *line = (uint32_t *)job->scratch + st_row_margin(job->op);
    if (!job->continues)
        memset(columns, 0, width * sizeof *columns);
    if (job->op->from == ST_SAMPLE_U8)
        SLIDE_COLUMNS(uint8_t)
    else
        SLIDE_COLUMNS(uint16_t)
    pad_f32((float *)line, width, radius, job->op->border, 0);

    Vector_u32 total = {0};
    for (int x = -(radius / FLOAT_LANES + 1) * FLOAT_LANES; x < width + radius; x += FLOAT_LANES) {
        Vector_u32 sums = *(Vector_u32 *)(line + x);
        ST_UNROLL
        for (int step = 1; step < FLOAT_LANES; step *= 2)
            sums += (Vector_u32)slide((Vector_f32){0}, (Vector_f32)sums, FLOAT_LANES - step);
        *(Vector_u32 *)(line + x) = sums + total;
        total += sums[FLOAT_LANES - 1];
    }
    float *out = job->out, area = job->op->gain;
    INDEPENDENT
    for (int x = 0; x < width; x++)
        out[x] = (float)(int32_t)(line[x + radius] - line[x - radius - 1]) / area;
}

ST_INLINE Vector_u32 three_rows(const void *const *rows, int x, StSampleType type) {
    return load_widened(rows[0], x, type) + load_widened(rows[1], x, type) +
           load_widened(rows[2], x, type);
}

/* Straight from the frame's rows, in one pass. */
ST_INLINE void box_of_nine(const StRowJob *job, StSampleType type) {
    const void *rows[] = {job->rows[-1], job->rows[0], job->rows[1]};
    int width = job->width;
    Vector_u32 past_edge[2];
    for (int side = 0; side < 2; side++) {
        int x = st_border_index(job->op->border, side ? width : -1, width);
        past_edge[side] = (Vector_u32){0} + (x < 0 ? 0 : three_rows(rows, x, type)[0]);
    }
    Vector_f32 before = (Vector_f32)past_edge[0], middle = (Vector_f32)three_rows(rows, 0, type);
    float *out = job->out;
    for (int x = 0; x < width; x += FLOAT_LANES) {
        Vector_f32 after = (Vector_f32)three_rows(rows, x + FLOAT_LANES, type);
        Vector_f32 left = slide(before, middle, FLOAT_LANES - 1), right = slide(middle, after, 1);
        if (x + FLOAT_LANES >= width)
            right = BLEND(right, past_edge[1], only_lane(width - 1 - x, sizeof(float)));
        Vector_f32 sum = __builtin_convertvector(
            (Vector_i32)left + (Vector_i32)middle + (Vector_i32)right, Vector_f32);
        /* One correction makes this the rounded quotient, sooner than a division would. */
        Vector_f32 guess = sum * (1.F / 9);
        *(Vector_f32 *)(out + x) = multiply_add(1.F / 9, multiply_add(-9, guess, sum), guess);
        before = middle, middle = after;
    }
}

static void whole_box(const StRowJob *job) {
    if (job->op->radius > 1)
        running_box(job);
    else if (job->op->from == ST_SAMPLE_U8)
        box_of_nine(job, ST_SAMPLE_U8);
    else
        box_of_nine(job, ST_SAMPLE_U16);
}

ST_INLINE void correlate_block(const float *const *taps, const float *weights, int count,
                               float *out, int x, int vectors) {
    Vector_f32 sum[4] = {0};
    for (int k = 0; k < count; k++)
        for (int i = 0; i < vectors; i++)
            sum[i] = multiply_add(weights[k], load_floats(taps[k] + x + i * FLOAT_LANES), sum[i]);
    for (int i = 0; i < vectors; i++)
        ((Vector_f32 *)(out + x))[i] = sum[i];
}

static void correlate(const StRowJob *job) {
    const float **taps = (const float **)job->scratch;
    float *weights = (float *)(taps + job->op->weight_count);
    int count = st_list_taps(job, sizeof(float), (const void **)taps, weights);
#define CORRELATE(...) correlate_block(taps, weights, count, job->out, __VA_ARGS__)
    FOR_BLOCKS(job->width, CORRELATE);
#undef CORRELATE
}

ST_INLINE void gradient(const StRowJob *job, int radius) {
    const float *rows[5];
    for (int k = -radius; k <= radius; k++)
        rows[2 + k] = job->rows[k];
    float *out = job->out;
    int span = (job->width + FLOAT_LANES - 1) / FLOAT_LANES * FLOAT_LANES;
    INDEPENDENT
    for (int x = 0; x < span; x++)
        out[x] = radius == 1 ? st_sobel_pixel(rows + 2, x) : st_ridge_pixel(rows + 2, x);
}
