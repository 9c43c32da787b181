/* ST_TASK_CUT: makes a template from a frame. All that the search and the fit can know beforehand
 * is worked out here, once. */
#pragma once

#include "track/pixels/denoise.h"

#define ST_CLIPPED_WEIGHT 0.25F

/* The range of the template's pixels after smoothing, as (pixel - level) × unit. */
ST_OUTLINE StRange st_template_range(StWork *work, float level, float unit, int blur) {
    work = ST_SHARED(work);
    int width = work->cut.pattern->width, height = work->cut.pattern->height;
    StLanes low = st_splat(INFINITY), high = st_splat(-INFINITY);
    for (int index = 0; index < st_tile_count(width, height); index++) {
        StRect tile = st_tile_rect(width, height, index);
        st_load_tile(work, tile, level, unit, blur);
        ST_TEAM_FOR_ROWS (y, tile.height)
            ST_TEAM_FOR_LANES (x, tile.width) {
                StLanes pixels = st_tile_row(work->scratch.cut.smooth, tile, x, y);
                low = st_lesser(pixels, low);
                high = st_greater(pixels, high);
            }
    }
    return st_team_range(&work->team, low, high);
}

/* The widest central difference that has its pixels. A one-sided one would weigh a pixel by its own
 * noise, and so bias the fit. */
ST_INLINE StLanes st_slope(const float *pixel, int step) {
    StLanes one = st_load(pixel + step) - st_load(pixel - step);
    StLanes two = st_load(pixel + 2 * step) - st_load(pixel - 2 * step);
    StLanes three = st_load(pixel + 3 * step) - st_load(pixel - 3 * step);
    StLanes wide = 0.7985F * one - 0.1888F * two + 0.0264F * three;
    return st_select(st_is_number(wide), wide, st_or_zero(0.5F * one));
}

/* Sums with the smoothed template c, and with the raw template's slopes jx and jy. */
typedef struct {
    float c, cc, ct, cjx, cjy, jx, jy, gxjx, gxjy, gyjx, gyjy, gx, gy, gxt, gyt;
} StSlopeSums;

ST_INLINE void st_fill_rows(StCutScratch *scratch, StTile *pixels, StRect tile,
                            StQuantiser quantiser, StRange unclipped, int x, int top) {
    for (int y = top; y < top + ST_BAND_ROWS; y++) {
        StLanes t = y < tile.height ? st_tile_row(scratch->raw, tile, x, y) : st_splat(NAN);
        const float *raw = st_cut_pixel(scratch->raw, x, y);
        const float *smooth = st_cut_pixel(scratch->smooth, x, y);
        StLanes one = st_count(t), c = st_or_zero(st_load(smooth)) * one;
        /* A pixel clipped at black or white cannot follow the motion as its slope says. */
        StLanes weight =
            st_select((t > unclipped.low) & (t < unclipped.high), one, ST_CLIPPED_WEIGHT * one);
        StLanes gx = st_slope(smooth, 1) * weight, gy = st_slope(smooth, ST_CUT_SIDE) * weight;
        StLanes jx = st_slope(raw, 1) * one, jy = st_slope(raw, ST_CUT_SIDE) * one;
        st_store(&pixels->value[y][x], t);
        st_store(&pixels->slope_x[y][x], gx);
        st_store(&pixels->slope_y[y][x], gy);
        st_store_bytes((uint8_t *)&pixels->inside.rows[y][x], one);
        st_store_bytes((uint8_t *)&pixels->bytes.rows[y][x], st_quantise(quantiser, c));
        t = st_or_zero(t);
        StLanes terms[] = {c,       c * c,   c * t,   c * jx, c * jy, jx,     jy,    gx * jx,
                           gx * jy, gy * jx, gy * jy, gx,     gy,     gx * t, gy * t};
        st_add_partials(scratch->partials, x, top, terms, sizeof terms / sizeof *terms);
    }
}

/* The slopes lose their share of the smoothed template and of a constant, so that the weighted
 * sums do not answer to gain or offset. The bytes hold that template well enough. */
typedef struct {
    StVec per_byte, constant;
} StSlopeCorrection;

ST_INLINE void st_finish_tile(StTile *pixels, StSlopeCorrection correction) {
    st_clear_margins(&pixels->bytes);
    st_clear_margins(&pixels->inside);
    ST_TEAM_FOR_BANDS (top, ST_TILE)
        for (int y = top; y < top + ST_BAND_ROWS; y++)
            ST_TEAM_FOR_COLUMNS (x, ST_TILE) {
                float one = pixels->inside.rows[y][x], byte = (uint8_t)pixels->bytes.rows[y][x];
                pixels->slope_x[y][x] -=
                    one * (correction.per_byte.x * byte + correction.constant.x);
                pixels->slope_y[y][x] -=
                    one * (correction.per_byte.y * byte + correction.constant.y);
                pixels->bytes.rows[y][x] = (int8_t)(one * (byte - 128));
            }
    st_team_sync();
    ST_TEAM_FOR (y, ST_TILE + 1) {
        int32_t sum = 0, squares = 0;
        for (int x = 0; x <= ST_TILE; x++) {
            int byte = x && y ? pixels->bytes.rows[y - 1][x - 1] : 0;
            pixels->sum[y][x] = sum += byte;
            pixels->squares[y][x] = squares += byte * byte;
        }
    }
    st_team_sync();
    for (int y = 1; y <= ST_TILE; y++)
        ST_TEAM_FOR (x, ST_TILE + 1) {
            pixels->sum[y][x] += pixels->sum[y - 1][x];
            pixels->squares[y][x] += pixels->squares[y - 1][x];
        }
    if (st_team_first()) {
        int count = 0;
        for (int y = 0; y < ST_TILE; y++)
            for (int x = 0; x < ST_TILE; x += 4) {
                uint32_t four;
                memcpy(&four, &pixels->inside.rows[y][x], sizeof four);
                count += (int)(four * 0x01010101U >> 24);
            }
        pixels->count = count;
    }
    st_team_sync();
}

ST_INLINE StSlopeSums st_fill_tiles(StWork *work, const StTemplate *made, StQuantiser quantiser,
                                    StRange unclipped) {
    enum {
        SUMS = sizeof(StSlopeSums) / sizeof(float)
    };
    StCutScratch *scratch = &work->scratch.cut;
    st_clear_partials(scratch->partials, SUMS);
    for (int index = 0; index < st_tile_count(made->width, made->height); index++) {
        StRect tile = st_tile_rect(made->width, made->height, index);
        st_load_tile(work, tile, made->level, made->unit, made->blur);
        ST_TEAM_FOR_BANDS (top, ST_TILE)
            ST_TEAM_FOR_LANES (x, ST_TILE)
                st_fill_rows(scratch, made->tiles + index, tile, quantiser, unclipped, x, top);
    }
    st_team_total(scratch->partials, SUMS, work->totals);
    StSlopeSums sums;
    memcpy(&sums, work->totals, sizeof sums);
    return sums;
}

ST_INLINE void st_make_weights(StWork *work, StTemplate *made, StQuantiser quantiser,
                               StRange unclipped, float n) {
    StSlopeSums s = st_fill_tiles(work, made, quantiser, unclipped);
    float covariance = st_max(s.ct, 1e-20F);
    StVec share = st_vec(s.gxt / covariance, s.gyt / covariance);
    StVec constant = st_vec((s.gx - share.x * s.c) / n, (s.gy - share.y * s.c) / n);
    StSlopeCorrection correction = {st_scaled(share, 1 / quantiser.scale),
                                    st_plus(constant, st_scaled(share, quantiser.low))};
    made->response = st_tensor(s.gxjx - share.x * s.cjx - constant.x * s.jx,
                               0.5F * ((s.gxjy - share.x * s.cjy - constant.x * s.jy) +
                                       (s.gyjx - share.y * s.cjx - constant.y * s.jx)),
                               s.gyjy - share.y * s.cjy - constant.y * s.jy);

    StPartials *partials = work->scratch.cut.partials;
    st_clear_partials(partials, ST_MOMENT_SUMS);
    made->count = made->sum = made->squares = 0;
    for (int index = 0; index < st_tile_count(made->width, made->height); index++) {
        StTile *pixels = made->tiles + index;
        st_finish_tile(pixels, correction);
        st_add_moments(partials, pixels, pixels->value,
                       st_tile_rect(made->width, made->height, index));
        made->count += pixels->count;
        made->sum += pixels->sum[ST_TILE][ST_TILE];
        made->squares += pixels->squares[ST_TILE][ST_TILE];
    }
    st_team_total(partials, ST_MOMENT_SUMS, work->totals);
    memcpy(&made->moments, work->totals, sizeof made->moments);
    made->grain = ST_PI * (s.cc - s.c * s.c / n) / st_max(st_trace(made->moments.gg), 1e-20F);
    made->grain = st_clamp(made->grain, 1, n);
}

/* What noise of unit variance adds to each axis of the response, per pixel. */
ST_INLINE float st_response_to_noise(int blur) {
    return 1.35F / (1 + (float)blur * (2.3F + 0.6F * (float)blur));
}

/* The one direction in which the template varies by more than its noise, if there is only one. */
ST_INLINE StVec st_edge_normal(const StTemplate *made) {
    StTensor response = made->response;
    StVec eigen = st_eigenvalues(response);
    float from_noise = st_response_to_noise(made->blur) * made->moments.n * made->noise;
    if (!made->structured || eigen.y < 5 * from_noise ||
        !(eigen.x < 1.6F * from_noise + 1e-3F * eigen.y))
        return st_vec(0, 0);
    StVec normal = response.xx > response.yy ? st_vec(response.xx - eigen.x, response.xy)
                                             : st_vec(response.xy, response.yy - eigen.x);
    return st_scaled(normal, 1 / sqrtf(st_dot(normal, normal)));
}

/* The caller sets the template's tiles and size. */
ST_OUTLINE void st_cut_template(StWork *work) {
    work = ST_SHARED(work);
    StTemplate made = *work->cut.pattern;
    bool whole_levels = work->cut.image->type != ST_SAMPLE_F32;
    StRange range = st_template_range(work, 0, 1, 0);
    float span = range.high - range.low;
    /* Values near 1 keep the sums of any frame, however scaled, within a float's range. */
    made.unit = span > 1e-30F && span < INFINITY ? 1 / span : 0;
    /* On an even grey, a level or two is what rounding and compression leave. Near zero it may be
     * photons, or a binary picture. */
    if (whole_levels && span <= 2 && range.low > 8 && !work->region.plain)
        made.unit = 0;
    made.level = range.high >= range.low ? range.low : 0;

    StTexture texture = st_measure_texture(work, made.level, made.unit, 0);
    float n = st_max(texture.n, 1), mean = texture.sum / n;
    float variance = st_max(texture.squares / n - mean * mean, 1e-20F);
    float likeness = 1 - texture.steps / (2 * variance * st_max(texture.pairs, 1));
    float deviations = likeness * sqrtf(texture.pairs);
    made.structured = deviations > 4;
    made.noise = texture.rough_n > 0 ? st_min(texture.rough / texture.rough_n, variance) : variance;
    made.level += made.unit > 0 ? mean * span : 0;
    /* Smoothing would erase a pattern as fine as noise, which only the next frame can tell apart.
     */
    bool noisy =
        deviations > 2 && !work->region.plain && made.noise * texture.pairs > 0.01F * texture.steps;
    made.blur =
        noisy && made.structured ? st_choose_blur(work, made.level, made.unit, made.noise) : noisy;

    StQuantiser quantiser = st_quantiser(range, whole_levels);
    quantiser.low = -mean;
    quantiser.scale *= made.unit > 0 ? span : 1;
    if (made.blur)
        quantiser = st_quantiser(st_template_range(work, made.level, made.unit, made.blur), false);
    StRange unclipped = {0.001F - mean, 0.999F - mean};
    st_make_weights(work, &made, quantiser, unclipped, n);
    made.normal = st_edge_normal(&made);
    st_team_sync();
    if (st_team_first())
        *work->cut.pattern = made;
}
