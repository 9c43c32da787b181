/* The row kernels that work in a sample's own type. filter-rows.c includes this once per type, with
 * SAMPLE as the type, KEY as an unsigned one as wide, and NAME(name) as a name for it. */

#define VECTOR NAME(Vector)
#define LANES ((int)(VECTOR_BYTES / sizeof(SAMPLE)))
#define IS_FLOAT (sizeof(SAMPLE) == sizeof(float))

#include "cpu/filter-median.h"

ST_INLINE void NAME(pad)(SAMPLE *row, int width, int radius, StBorder border, SAMPLE missing) {
    if (border == ST_BORDER_REPLICATE) {
        SAMPLE first = row[0], last = row[width - 1];
        for (int k = 0; k < radius; k += LANES) {
            *(VECTOR *)(row - k - LANES) = first - (VECTOR){0};
            *(VECTOR *)(row + width + k) = last - (VECTOR){0};
        }
        return;
    }
    for (int k = 1; k <= radius; k++) {
        int before = st_border_index(border, -k, width);
        int after = st_border_index(border, width - 1 + k, width);
        row[-k] = before < 0 ? missing : row[before];
        row[width - 1 + k] = after < 0 ? missing : row[after];
    }
}

/* Makes `out` the extreme of `count` rows. */
ST_INLINE void NAME(extreme)(const SAMPLE *const *restrict rows, int count, int width, bool lowest,
                             SAMPLE *restrict out) {
    VECTOR infinity = (VECTOR)((Vector_f32){0} + (lowest ? INFINITY : -INFINITY));
    for (int x = 0; x < width; x += 2 * LANES) {
        VECTOR best[2];
        for (int i = 0; i < 2; i++)
            best[i] = IS_FLOAT ? infinity : ((const VECTOR *)(rows[0] + x))[i];
        for (int k = !IS_FLOAT; k < count; k++) {
            const VECTOR *next = (const VECTOR *)(rows[k] + x);
            for (int i = 0; i < 2; i++)
                best[i] = lowest ? NAME(lower)(best[i], next[i]) : NAME(higher)(best[i], next[i]);
        }
        for (int i = 0; i < 2; i++)
            ((VECTOR *)(out + x))[i] = best[i];
    }
}

ST_INLINE void NAME(square_of)(const StRowJob *job, int radius, bool lowest) {
    int side = 2 * radius + 1, width = job->width, covered = 1;
    const SAMPLE *const *rows = (const SAMPLE *const *)job->rows;
    SAMPLE *line = (SAMPLE *)job->scratch + st_row_margin(job->op), *out = job->out;
    NAME(extreme)(rows - radius, side, width, lowest, line);
    NAME(pad)(line, width, radius, job->op->border, 0);
    line -= radius;
    /* In place, each pixel comes to stand for four times as many to its right. */
    for (; 4 * covered < side - 3; covered *= 4)
        for (int x = 0; x < width + side - 4 * covered; x += LANES) {
            VECTOR best = *(VECTOR *)(line + x);
            for (int k = 1; k < 4; k++)
                best = (lowest ? NAME(lower) : NAME(higher))(best,
                                                             *(VECTOR *)(line + x + k * covered));
            *(VECTOR *)(line + x) = best;
        }
    const SAMPLE *parts[8];
    int count = (side - 1) / covered + 1;
    for (int k = 0; k < count; k++)
        parts[k] = line + MIN(k * covered, side - covered);
    NAME(extreme)(parts, count, width, lowest, out);
    if (IS_FLOAT && job->row_has_gaps[0])
        for (int x = 0; x < width; x++)
            out[x] = isnan((float)rows[0][x]) ? rows[0][x] : out[x];
}

ST_INLINE void NAME(square)(const StRowJob *job, bool lowest) {
    if (job->op->radius == 1)
        NAME(square_of)(job, 1, lowest);
    else if (job->op->radius == 2)
        NAME(square_of)(job, 2, lowest);
    else
        NAME(square_of)(job, job->op->radius, lowest);
}

ST_INLINE void NAME(shape)(const StRowJob *job, bool lowest) {
    const SAMPLE **taps = (const SAMPLE **)job->scratch;
    int count = st_list_taps(job, sizeof(SAMPLE), (const void **)taps, NULL);
    NAME(extreme)(taps, count, job->width, lowest, job->out);
}

/* In one pass: sorting each column three times costs less than storing it. */
static void NAME(median_of_9)(const StRowJob *job) {
    const SAMPLE *rows[] = {job->rows[-1], job->rows[0], job->rows[1]};
    SAMPLE *out = job->out;
    int width = job->width;
    int past_edge[] = {st_border_index(job->op->border, -1, width),
                       st_border_index(job->op->border, width, width)};
    for (int x = 0; x < width; x += LANES) {
        VECTOR window[3][5];
        ST_UNROLL
        for (int k = 0; k < 3; k++) {
            VECTOR column[3];
            ST_UNROLL
            for (int y = 0; y < 3; y++)
                column[y] = *(const VECTOR *)(rows[y] + x + k - 1);
            if (k == 0 ? x == 0 : k == 2 && x + LANES >= width) {
                Vector_u8 lane = only_lane(k ? width - 1 - x : 0, sizeof(SAMPLE));
                ST_UNROLL
                for (int y = 0; y < 3; y++) {
                    SAMPLE pixel = past_edge[k / 2] < 0 ? 0 : rows[y][past_edge[k / 2]];
                    column[y] = BLEND(column[y], pixel - (VECTOR){0}, lane);
                }
            }
            NAME(sort)(column, 3);
            ST_UNROLL
            for (int rank = 0; rank < 3; rank++)
                window[rank][k] = column[rank];
        }
        *(VECTOR *)(out + x) = NAME(median)(window, 3);
    }
}

static void NAME(median_of_25)(const StRowJob *job) {
    int side = 5, radius = 2, width = job->width;
    const SAMPLE *rows[5];
    SAMPLE *ranks[5], *out = job->out;
    for (int k = 0; k < side; k++) {
        rows[k] = job->rows[k - radius];
        ranks[k] = (SAMPLE *)(job->scratch + k * st_padded_row_floats(job->op, width)) + LANES;
    }
    for (int x = 0; x < width; x += LANES) {
        VECTOR column[5];
        for (int k = 0; k < side; k++)
            column[k] = *(const VECTOR *)(rows[k] + x);
        NAME(sort)(column, side);
        for (int k = 0; k < side; k++)
            *(VECTOR *)(ranks[k] + x) = column[k];
    }
    ST_UNROLL
    for (int k = 0; k < side; k++)
        NAME(pad)(ranks[k], width, radius, job->op->border, 0);
    for (int x = 0; x < width; x += LANES) {
        VECTOR window[5][5];
        ST_UNROLL
        for (int rank = 0; rank < side; rank++)
            for (int k = 0; k < side; k++)
                window[rank][k] = *(const VECTOR *)(ranks[rank] + x + k - radius);
        *(VECTOR *)(out + x) = NAME(median)(window, side);
    }
}

/* As st_median_with_gaps(), for a vector of pixels at once. */
static void NAME(large_median)(const StRowJob *job) {
    typedef VECTOR_OF(KEY) Keys;
    int radius = job->op->radius, side = 2 * radius + 1, half = side * side / 2;
    for (int x = 0; x < job->width; x += LANES) {
        Keys key = {0};
        VECTOR median = {0};
        for (KEY bit = (KEY)1 << (8 * sizeof bit - 1); bit; bit >>= 1) {
            Keys trial = key | bit, count = {0}, carries = {0};
            VECTOR level = IS_FLOAT ? (VECTOR)floats_of_ranks((Vector_u32)trial) : (VECTOR)trial;
            for (int y = -radius; y <= radius; y++) {
                const SAMPLE *row = (const SAMPLE *)job->rows[y] + x;
                Keys left = {0}, right = (Keys)(*(const VECTOR *)row >= level);
                for (int k = 1; k <= radius; k++) {
                    left += (Keys)(*(const VECTOR *)(row - k) >= level);
                    right += (Keys)(*(const VECTOR *)(row + k) >= level);
                }
                Keys before = count;
                count -= left + right;
                carries -= (Keys)(count < before);
            }
            /* Only a byte's count can overflow. */
            KEY half_carries = sizeof(KEY) == 1 ? half >> 8 : 0;
            Keys reached = (Keys)(carries > half_carries) |
                           ((Keys)(carries == half_carries) & (Keys)(count > (KEY)half));
            key |= reached & bit;
            median = (VECTOR)(((Keys)level & reached) | ((Keys)median & ~reached));
        }
        *(VECTOR *)((SAMPLE *)job->out + x) = median;
    }
}

static void NAME(rank)(const StRowJob *job) {
    const StOp *op = job->op;
    if (op->kind == ST_OP_ERODE)
        NAME(square)(job, true);
    else if (op->kind == ST_OP_DILATE)
        NAME(square)(job, false);
    else if (op->kind == ST_OP_ERODE_SHAPE)
        NAME(shape)(job, true);
    else if (op->kind == ST_OP_DILATE_SHAPE)
        NAME(shape)(job, false);
    else if (op->radius == 1)
        NAME(median_of_9)(job);
    else if (op->radius == 2)
        NAME(median_of_25)(job);
    else
        NAME(large_median)(job);
}

#define POINT_LOOP(type, kind, other) \
    INDEPENDENT                       \
    for (int x = 0; x < width; x++)   \
    ((type *)out)[x] = (type)st_point_pixel(kind, gain, row[x], (other))

static void NAME(point)(const StRowJob *job) {
    const SAMPLE *row = job->row;
    const void *other = job->other;
    void *out = job->out;
    int width = job->width;
    float gain = job->op->gain, level = job->level;
    StSampleType to = job->op->to;
    if (job->op->kind == ST_OP_SCALE) {
        POINT_LOOP(float, ST_OP_SCALE, 0);
    } else if (job->op->kind == ST_OP_ADD) {
        POINT_LOOP(float, ST_OP_ADD, ((const float *)other)[x]);
    } else if (job->op->kind == ST_OP_MASK) {
        POINT_LOOP(float, ST_OP_MASK, ((const uint8_t *)other)[x]);
    } else if (job->op->kind == ST_OP_INVERT) {
        SAMPLE white = (SAMPLE)gain;
        INDEPENDENT
        for (int x = 0; x < width; x++)
            ((SAMPLE *)out)[x] = white - row[x];
    } else if (to == ST_SAMPLE_F32) {
        POINT_LOOP(float, ST_OP_THRESHOLD, level);
    } else if (!IS_FLOAT && level < 0) {
        memset(out, UINT8_MAX, width * sizeof(SAMPLE));
    } else {
        SAMPLE limit = (SAMPLE)(IS_FLOAT ? level : fminf(level, gain));
        if (to == ST_SAMPLE_U8) {
            INDEPENDENT
            for (int x = 0; x < width; x++)
                ((uint8_t *)out)[x] = row[x] > limit ? UINT8_MAX : 0;
        } else {
            INDEPENDENT
            for (int x = 0; x < width; x++)
                ((uint16_t *)out)[x] = row[x] > limit ? UINT16_MAX : 0;
        }
    }
}

ST_INLINE void NAME(to_float)(const SAMPLE *restrict row, int width, float *restrict out) {
    for (int x = 0; x < width; x++)
        out[x] = row[x];
}

#undef POINT_LOOP
#undef NAME
#undef LANES
#undef IS_FLOAT
#undef SAMPLE
#undef VECTOR
#undef KEY
