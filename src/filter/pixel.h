/* What each filter makes of one pixel. Shared by host and device code, whose faster paths add in
 * the same order and so give the same bits. NaN stands for a pixel that does not count. */
#pragma once

#include "filter/operation.h"

/* `pixel` and `other`, which is the frame's level, the image's pixel or the mask's. */
ST_INLINE float st_point_pixel(StOpKind kind, float gain, float pixel, float other) {
    switch (kind) {
    case ST_OP_THRESHOLD:
        return pixel > other ? gain : isnan(pixel) ? pixel : 0;
    case ST_OP_INVERT:
        return gain - pixel;
    case ST_OP_SCALE:
        return gain * pixel;
    case ST_OP_ADD:
        return fmaf(gain, other, pixel);
    default:
        return other != 0 ? pixel : NAN;
    }
}

/* A blur's sum starts as weights[0] · centre, and grows outwards by pairs. */
ST_INLINE float st_blur_add(float sum, float weight, float before, float after) {
    return fmaf(weight, before + after, sum);
}

ST_INLINE float st_blur_of_constant(const StOp *op, const float *weights, float pixel) {
    float sum = weights[0] * pixel;
    for (int k = 1; k <= op->radius; k++)
        sum = st_blur_add(sum, weights[k], pixel, pixel);
    return sum;
}

/* What a column past the edge weighs, where it has no pixels of the frame's. */
ST_INLINE float st_presence_past_edge(const StOp *op, const float *weights) {
    return op->border == ST_BORDER_CONSTANT ? st_blur_of_constant(op, weights, 1) : 0;
}

/* `weight` is the same sum over ones for the pixels that count and zeros for the others. */
ST_INLINE float st_blur_with_gaps(const StOp *op, float centre, float sum, float weight) {
    return isnan(centre) ? centre : sum / (weight == op->total ? op->gain : weight);
}

typedef struct {
    float x, y;
} StGradient;

/* `rows` points at the middle one of a window's rows. */
ST_INLINE StGradient st_sobel_gradient(const float *const *rows, int x) {
    const float *above = rows[-1] + x, *middle = rows[0] + x, *below = rows[1] + x;
    StGradient gradient;
    gradient.x =
        fmaf(2, middle[1], above[1] + below[1]) - fmaf(2, middle[-1], above[-1] + below[-1]);
    gradient.y = fmaf(2, below[0] - above[0], (below[-1] - above[-1]) + (below[1] - above[1]));
    return gradient;
}

ST_INLINE float st_sobel_square(const float *const *rows, int x) {
    StGradient gradient = st_sobel_gradient(rows, x);
    return fmaf(gradient.x, gradient.x, gradient.y * gradient.y);
}

ST_INLINE float st_sobel_pixel(const float *const *rows, int x) {
    return sqrtf(st_sobel_square(rows, x));
}

/* Without branches, so that it vectorises. A NaN in the window gives NaN. */
ST_INLINE float st_ridge_pixel(const float *const *rows, int x) {
    const float tan_eighth_turn = 0.41421356F;
    StGradient gradient = st_sobel_gradient(rows, x);
    float own = st_sobel_square(rows, x);
    float north = st_sobel_square(rows - 1, x), south = st_sobel_square(rows + 1, x);
    float west = st_sobel_square(rows, x - 1), east = st_sobel_square(rows, x + 1);
    float north_west = st_sobel_square(rows - 1, x - 1);
    float north_east = st_sobel_square(rows - 1, x + 1);
    float south_west = st_sobel_square(rows + 1, x - 1);
    float south_east = st_sobel_square(rows + 1, x + 1);

    bool falling = gradient.x * gradient.y > 0;
    bool across = fabsf(gradient.y) <= tan_eighth_turn * fabsf(gradient.x);
    bool down = fabsf(gradient.x) <= tan_eighth_turn * fabsf(gradient.y);
    float before = falling ? north_west : north_east, after = falling ? south_east : south_west;
    before = down ? north : before, after = down ? south : after;
    before = across ? west : before, after = across ? east : after;
    float peak = own > before ? own : 0;
    peak = own >= after ? peak : 0;
    float any = ((north_west + north_east) + (south_west + south_east)) + own;
    return sqrtf(isnan(any) ? any : peak);
}

/* The rest takes a window of floats around `centre`, with its rows `stride` apart. */

/* A kernel without negative weights is renormalised; in others the centre fills the gaps. */
ST_INLINE float st_kernel_with_gaps(const StOp *op, const float *weights, const float *centre,
                                    int stride) {
    float sum = 0, present = 0, filling = op->total > 0 ? 0 : *centre;
    for (int y = -op->radius; y <= op->radius; y++)
        for (int x = -op->radius; x <= op->radius; x++) {
            float weight = *weights++, pixel = centre[y * stride + x];
            if (weight == 0)
                continue;
            sum = fmaf(weight, isnan(pixel) ? filling : pixel, sum);
            present += isnan(pixel) ? 0 : weight;
        }
    if (op->total == 0 || present == op->total)
        return sum;
    return present > 0 ? sum * (op->total / present) : *centre * op->total;
}

ST_INLINE float st_shape_with_gaps(const StOp *op, const float *shape, const float *centre,
                                   int stride) {
    float best = NAN;
    for (int y = -op->radius; y <= op->radius; y++)
        for (int x = -op->radius; x <= op->radius; x++) {
            float pixel = centre[y * stride + x];
            if (*shape++ != 0)
                best = op->kind == ST_OP_ERODE_SHAPE ? fminf(best, pixel) : fmaxf(best, pixel);
        }
    return isnan(best) ? *centre : best;
}

typedef union {
    uint32_t bits;
    float value;
} StFloatBits;

/* A float's rank among all floats, and back. */
ST_INLINE uint32_t st_rank_of_float(float value) {
    StFloatBits number;
    number.value = value;
    return number.bits >> 31 ? ~number.bits : number.bits | 0x80000000;
}

ST_INLINE float st_float_of_rank(uint32_t rank) {
    StFloatBits number = {rank >> 31 ? rank & 0x7fffffff : ~rank};
    return number.value;
}

/* Finds, bit by bit, the highest level that at least half of the pixels reach. Of an even number
 * of pixels that is the upper middle one. */
ST_INLINE float st_median_with_gaps(const StOp *op, const float *centre, int stride) {
    bool real = op->from == ST_SAMPLE_F32;
    int present = 0;
    for (int y = -op->radius; y <= op->radius; y++)
        for (int x = -op->radius; x <= op->radius; x++)
            present += !isnan(centre[y * stride + x]);
    uint32_t key = 0;
    for (uint32_t bit = 1U << ((8 << op->from) - 1); bit; bit >>= 1) {
        float level = real ? st_float_of_rank(key | bit) : (float)(key | bit);
        int reaching = 0;
        for (int y = -op->radius; y <= op->radius; y++)
            for (int x = -op->radius; x <= op->radius; x++)
                reaching += centre[y * stride + x] >= level;
        key |= 2 * reaching >= present ? bit : 0;
    }
    return real ? st_float_of_rank(key) : (float)key;
}

ST_INLINE float st_gradient_with_gaps(const StOp *op, const float *centre, int stride) {
    float filled[5][5];
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) {
            bool within = x * x <= op->radius * op->radius && y * y <= op->radius * op->radius;
            float pixel = within ? centre[y * stride + x] : 0;
            filled[y + 2][x + 2] = isnan(pixel) ? *centre : pixel;
        }
    const float *rows[] = {filled[0], filled[1], filled[2], filled[3], filled[4]};
    return op->kind == ST_OP_SOBEL ? st_sobel_pixel(rows + 2, 2) : st_ridge_pixel(rows + 2, 2);
}

/* Any filter over a square window. */
ST_INLINE float st_window_pixel(const StOp *op, const float *weights, const float *centre,
                                int stride) {
    if (isnan(*centre))
        return *centre;
    switch (op->kind) {
    case ST_OP_KERNEL:
        return st_kernel_with_gaps(op, weights, centre, stride);
    case ST_OP_MEDIAN:
        return st_median_with_gaps(op, centre, stride);
    case ST_OP_SOBEL:
    case ST_OP_RIDGE:
        return st_gradient_with_gaps(op, centre, stride);
    default:
        return st_shape_with_gaps(op, weights, centre, stride);
    }
}
