/* Filters of any size and on frames with gaps, and those that work pixel by pixel. */
#pragma once

#include "filter-quads.cuh"

__constant__ float st_weights[ST_MAX_WINDOW_WIDTH * ST_MAX_WINDOW_WIDTH];

ST_INLINE float missing_pixel(const StPass &pass) {
    return pass.op.border == ST_BORDER_INSIDE ? NAN : 0;
}

ST_INLINE float extreme_of(const StPass &pass, float a, float b) {
    return pass.op.kind == ST_OP_ERODE ? fminf(a, b) : fmaxf(a, b);
}

/* Adds a pair of rows at a time: `add(k, above, below)`, where k of 0 is the centre row twice. */
template <typename Add> ST_INLINE void walk_columns(const StPass &pass, int x, int y, Add add) {
    for_type(pass.op.from, [&](auto sample) {
        bool clear_of_edges = y >= pass.op.radius && y + pass.op.radius < pass.height;
        auto inner = [&](int row) {
            return to_floats(load_raw<decltype(sample)>(pass.from, x, row));
        };
        auto outer = [&](int row) {
            float missing = missing_pixel(pass);
            row = border_index(pass.op.border, row, pass.height);
            return row < 0 ? Quad<float>{{missing, missing, missing, missing}} : inner(row);
        };
        add(0, inner(y), inner(y));
        if (clear_of_edges) {
#pragma unroll 4
            for (int k = 1; k <= pass.op.radius; k++)
                add(k, inner(y - k), inner(y + k));
        } else {
#pragma unroll 1
            for (int k = 1; k <= pass.op.radius; k++)
                add(k, outer(y - k), outer(y + k));
        }
    });
}

template <typename Read>
ST_INLINE void blur_columns(const StPass &pass, int x, int y, const StPlanes &to, Read read) {
    Quad<float> sum;
    walk_columns(pass, x, y, [&](int k, const Quad<float> &above, const Quad<float> &below) {
        ST_UNROLL
        for (int i = 0; i < 4; i++)
            sum.at[i] =
                k ? st_blur_add(sum.at[i], st_weights[k], read(above.at[i]), read(below.at[i]))
                  : st_weights[0] * read(above.at[i]);
    });
    store_floats<float>(to, x, y, sum);
}

PASS_KERNEL(along_columns) {
    int x = blockIdx.x * ST_TILE_COLUMNS + 4 * threadIdx.x;
    int y = blockIdx.y * ST_PASS_WARPS + threadIdx.y;
    if (x >= pass.width || y >= pass.height)
        return;
    if (pass.op.kind != ST_OP_BLUR) {
        Quad<float> best = {{NAN, NAN, NAN, NAN}};
        walk_columns(pass, x, y, [&](int, const Quad<float> &above, const Quad<float> &below) {
            ST_UNROLL
            for (int i = 0; i < 4; i++)
                best.at[i] =
                    extreme_of(pass, best.at[i], extreme_of(pass, above.at[i], below.at[i]));
        });
        store_floats<float>(pass.other, x, y, best);
    } else if (pass.presence.pixels) {
        blur_columns(pass, x, y, pass.other, [](float pixel) { return isnan(pixel) ? 0 : pixel; });
        blur_columns(pass, x, y, pass.presence, [](float pixel) { return isnan(pixel) ? 0.F : 1; });
    } else {
        blur_columns(pass, x, y, pass.other, [](float pixel) { return pixel; });
    }
}

/* Each thread makes four pixels, ST_PASS_THREADS apart. */
ST_INLINE Quad<float> walk_row(const StPass &pass, const StPlanes &from, float missing) {
    extern __shared__ float line[];
    int thread = threadIdx.y * 32 + threadIdx.x, radius = pass.op.radius;
    int left = blockIdx.x * ST_LINE_COLUMNS, columns = min(ST_LINE_COLUMNS, pass.width - left);
    __syncthreads();
    for (int i = thread; i < columns + 2 * radius; i += ST_PASS_THREADS) {
        int x = border_index(pass.op.border, left - radius + i, pass.width);
        float sum = x < 0 ? missing : row_of<float>(from, blockIdx.y)[x];
        line[i] = pass.op.sums_exactly ? __int_as_float((int)sum) : sum;
    }
    __syncthreads();
    Quad<float> result = {};
    ST_UNROLL
    for (int i = 0; i < 4; i++) {
        const float *centre = line + radius + thread + i * ST_PASS_THREADS;
        if (thread + i * ST_PASS_THREADS >= columns)
            break;
        if (pass.op.sums_exactly) {
            int sum = 0;
            for (int k = -radius; k <= radius; k++)
                sum += __float_as_int(centre[k]);
            result.at[i] = (float)sum;
        } else if (pass.op.kind == ST_OP_BLUR) {
            result.at[i] = st_weights[0] * *centre;
            for (int k = 1; k <= radius; k++)
                result.at[i] = st_blur_add(result.at[i], st_weights[k], centre[-k], centre[k]);
        } else {
            result.at[i] = NAN;
            for (int k = -radius; k <= radius; k++)
                result.at[i] = extreme_of(pass, result.at[i], centre[k]);
        }
    }
    return result;
}

PASS_KERNEL(along_rows) {
    const StOp *op = &pass.op;
    Quad<float> result = walk_row(pass, pass.other, 0);
    Quad<float> weight = {{op->total, op->total, op->total, op->total}};
    if (op->kind == ST_OP_BLUR && pass.presence.pixels)
        weight = walk_row(pass, pass.presence, st_presence_past_edge(op, st_weights));
    ST_UNROLL
    for (int i = 0; i < 4; i++) {
        int x = blockIdx.x * ST_LINE_COLUMNS + i * ST_PASS_THREADS + threadIdx.y * 32 + threadIdx.x;
        if (x >= pass.width)
            break;
        float centre = op->has_nan ? row_of<float>(pass.from, blockIdx.y)[x] : 0;
        float pixel = op->kind == ST_OP_BLUR
                          ? st_blur_with_gaps(op, centre, result.at[i], weight.at[i])
                      : isnan(centre) ? centre
                                      : result.at[i];
        store_pixel(pass, x, blockIdx.y,
                    pass.subtracts ? row_of<float>(pass.to, blockIdx.y)[x] - pixel : pixel);
    }
}

PASS_KERNEL(window) {
    extern __shared__ float tile[];
    int radius = pass.op.radius, stride = ST_WINDOW_COLUMNS + 2 * radius;
    int left = blockIdx.x * ST_WINDOW_COLUMNS, top = blockIdx.y * ST_PASS_WARPS;
    for (int row = threadIdx.y; row < ST_PASS_WARPS + 2 * radius; row += ST_PASS_WARPS) {
        int y = border_index(pass.op.border, top - radius + row, pass.height);
        for (int column = threadIdx.x; column < stride; column += 32) {
            int x = border_index(pass.op.border, left - radius + column, pass.width);
            tile[row * stride + column] =
                x < 0 || y < 0 ? missing_pixel(pass) : load_pixel(pass.from, pass.op.from, x, y);
        }
    }
    __syncthreads();
    int x = left + threadIdx.x, y = top + threadIdx.y;
    const float *centre = tile + (radius + threadIdx.y) * stride + radius + threadIdx.x;
    if (x < pass.width && y < pass.height)
        store_pixel(pass, x, y, st_window_pixel(&pass.op, st_weights, centre, stride));
}

template <StOpKind KIND, typename From, typename To> ST_INLINE void map_pixels(const StPass &pass) {
    constexpr int ROWS = ST_POINT_ROWS / ST_PASS_WARPS;
    int x = blockIdx.x * ST_TILE_COLUMNS + 4 * threadIdx.x;
    int top = blockIdx.y * ST_POINT_ROWS + threadIdx.y * ROWS;
    if (x >= pass.width)
        return;
    Raw<From> raw[ROWS];
    ST_UNROLL
    for (int row = 0; row < ROWS; row++)
        raw[row] = load_raw<From>(pass.from, x, min(top + row, pass.height - 1));
    float level = isnan(pass.op.level) ? pass.surveys[blockIdx.z].level : pass.op.level;
    ST_UNROLL
    for (int row = 0; row < ROWS; row++) {
        int y = top + row;
        if (y >= pass.height)
            return;
        Quad<float> quad = to_floats(raw[row]), other = {{level, level, level, level}};
        if (KIND == ST_OP_MASK)
            other = to_floats(load_raw<uint8_t>(pass.other, x, y));
        int image_row = pass.first_row + y;
        if (KIND == ST_OP_ADD)
            other = to_floats(load_raw<float>(
                pass.other, x,
                image_row - (image_row < pass.image_height ? 0 : pass.image_height)));
        ST_UNROLL
        for (int i = 0; i < 4; i++)
            quad.at[i] = st_point_pixel(KIND, pass.op.gain, quad.at[i], other.at[i]);
        store_floats<To>(pass.to, x, y, quad);
    }
}

PASS_KERNEL(point) {
    for_type(pass.op.from, [&](auto from) {
        typedef decltype(from) From;
        if (pass.op.kind == ST_OP_THRESHOLD)
            for_type(pass.op.to,
                     [&](auto to) { map_pixels<ST_OP_THRESHOLD, From, decltype(to)>(pass); });
        else if (pass.op.kind == ST_OP_INVERT)
            map_pixels<ST_OP_INVERT, From, From>(pass);
        else if (pass.op.kind == ST_OP_SCALE)
            map_pixels<ST_OP_SCALE, From, float>(pass);
        else if (pass.op.kind == ST_OP_ADD)
            map_pixels<ST_OP_ADD, From, float>(pass);
        else
            map_pixels<ST_OP_MASK, From, float>(pass);
    });
}
