/* ST_TASK_SWEEP and ST_TASK_NORMAL_EQUATIONS: the sums that the fit is solved from. */
#pragma once

#include "track/pixels/resample.h"

enum {
    ST_FRAME_SUMS = sizeof(StFrameSums) / sizeof(float),
    ST_MOMENT_SUMS = sizeof(StMoments) / sizeof(float),
};

/* Each member clears only the terms that it adds to. */
ST_INLINE void st_clear_partials(StPartials *partials, int count) {
    ST_UNROLL
    for (int sum = 0; sum < count; sum++)
        ST_TEAM_FOR_ROWS (band, ST_BANDS)
            ST_TEAM_FOR_LANES (x, ST_TILE)
                st_store(&partials[sum][band][x], st_splat(0));
}

ST_INLINE void st_add_partials(StPartials *partials, int x, int top, const StLanes *terms,
                               int count) {
    ST_UNROLL
    for (int sum = 0; sum < count; sum++) {
        float *partial = &partials[sum][top / ST_BAND_ROWS][x];
        st_store(partial, st_load(partial) + terms[sum]);
    }
}

/* A row of template and frame, all zero where either has no pixel. */
typedef struct {
    StLanes one, v, t, gx, gy, m;
} StPixels;

ST_INLINE StPixels st_pixels(const StTile *tile, const float (*resampled)[ST_TILE], int x, int y) {
    StLanes v = st_load(&resampled[y][x]), t = st_load(&tile->value[y][x]), zero = st_splat(0);
    StLaneFlags valid = st_is_number(v - t);
    StPixels pixels;
    pixels.one = st_select(valid, st_splat(1), zero);
    pixels.v = st_select(valid, v, zero);
    pixels.t = st_select(valid, t, zero);
    pixels.gx = st_load(&tile->slope_x[y][x]) * pixels.one;
    pixels.gy = st_load(&tile->slope_y[y][x]) * pixels.one;
    pixels.m = st_fma(pixels.gx, pixels.gx, pixels.gy * pixels.gy);
    return pixels;
}

/* The terms are in the order of StFrameSums. */
ST_INLINE void st_add_frame_sums(StPartials *partials, const StTile *tile,
                                 const float (*resampled)[ST_TILE], int x, int top) {
    StLanes sums[ST_FRAME_SUMS] = {0};
    StPixels above = {0};
    ST_UNROLL
    for (int y = 0; y < ST_BAND_ROWS; y++) {
        StPixels p = st_pixels(tile, resampled, x, top + y);
        StLanes mv = p.m * p.v, dv = p.v - above.v, weighted = st_lesser(p.m, above.m) * dv;
        sums[0] += p.one;
        sums[1] += p.v;
        sums[2] = st_fma(p.v, p.v, sums[2]);
        sums[3] = st_fma(p.v, p.t, sums[3]);
        sums[4] = st_fma(p.v, p.gx, sums[4]);
        sums[5] = st_fma(p.v, p.gy, sums[5]);
        sums[6] += mv;
        sums[7] = st_fma(mv, p.v, sums[7]);
        sums[8] = st_fma(mv, p.t, sums[8]);
        sums[9] = st_fma(weighted, dv, sums[9]);
        sums[10] = st_fma(weighted, p.t - above.t, sums[10]);
        above = p;
    }
    st_add_partials(partials, x, top, sums, ST_FRAME_SUMS);
}

/* The terms are in the order of StMoments. */
ST_OUTLINE void st_add_moments(StPartials *partials, const StTile *tile,
                               const float (*resampled)[ST_TILE], StRect size) {
    ST_TEAM_FOR_BANDS (top, size.height)
        ST_TEAM_FOR_LANES (x, size.width) {
            StLanes sums[ST_MOMENT_SUMS] = {0};
            StPixels above = {0};
            for (int y = 0; y < ST_BAND_ROWS; y++) {
                StPixels p = st_pixels(ST_GLOBAL(tile), resampled, x, top + y);
                StLanes d = st_lesser(p.m, above.m), dt = p.t - above.t;
                StLanes terms[ST_MOMENT_SUMS] = {
                    p.one,      p.t,         p.t * p.t,   p.gx,        p.gy,      p.gx * p.t,
                    p.gy * p.t, p.gx * p.gx, p.gx * p.gy, p.gy * p.gy, p.m * p.t, p.m * p.t * p.t,
                    p.m * p.m,  d,           d * dt * dt};
                ST_UNROLL
                for (int sum = 0; sum < ST_MOMENT_SUMS; sum++)
                    sums[sum] += terms[sum];
                above = p;
            }
            st_add_partials(ST_SHARED(partials), x, top, sums, ST_MOMENT_SUMS);
        }
}

/* The lower triangle of the terms' products, row by row, then their products with the frame. The
 * terms are 1, t, the slopes, the turn, and what an affine warp adds to those. */
ST_OUTLINE void st_add_normal_sums(StSweepScratch *scratch, const StTile *tile, StRect size,
                                   StVec centre) {
    scratch = ST_SHARED(scratch);
    ST_TEAM_FOR_BANDS (top, size.height)
        ST_TEAM_FOR_LANES (x, size.width) {
            StLanes sums[ST_NORMAL_SUMS] = {0}, px = st_ramp(size.x + x) - centre.x;
            for (int y = top; y < top + ST_BAND_ROWS; y++) {
                StPixels p = st_pixels(ST_GLOBAL(tile), scratch->resampled, x, y);
                float py = (float)(size.y + y) - centre.y;
                StLanes terms[ST_WARP_TERMS + 1] = {p.one,
                                                    p.t,
                                                    p.gx,
                                                    p.gy,
                                                    p.gy * px - p.gx * py,
                                                    p.gx * px,
                                                    p.gy * py,
                                                    p.gy * px + p.gx * py,
                                                    p.v};
                ST_UNROLL
                for (int i = 0; i <= ST_WARP_TERMS; i++) {
                    ST_UNROLL
                    for (int j = 0; j <= i && j < ST_WARP_TERMS; j++)
                        sums[i * (i + 1) / 2 + j] =
                            st_fma(terms[i], terms[j], sums[i * (i + 1) / 2 + j]);
                }
            }
            st_add_partials(scratch->partials, x, top, sums, ST_NORMAL_SUMS);
        }
}

ST_OUTLINE void st_sweep_any(StWork *work) {
    work = ST_SHARED(work);
    StSweepScratch *scratch = &work->scratch.sweep;
    const StTemplate *pattern = ST_SHARED(work->sweep.pattern);
    const StTile *tiles = ST_GLOBAL(pattern->tiles);
    int width = pattern->width, height = pattern->height;
    bool normal = work->task == ST_TASK_NORMAL_EQUATIONS, moments = work->sweep.with_moments;
    st_clear_partials(scratch->partials, ST_FRAME_SUMS);
    if (normal || moments)
        st_clear_partials(scratch->partials + ST_FRAME_SUMS, ST_NORMAL_SUMS - ST_FRAME_SUMS);

    for (int index = 0; index < st_tile_count(width, height); index++) {
        StRect tile = st_tile_rect(width, height, index);
        if (index)
            st_team_sync();
        st_resample(work, tile);
        if (normal) {
            st_add_normal_sums(scratch, tiles + index, tile,
                               st_vec(0.5F * (float)(width - 1), 0.5F * (float)(height - 1)));
            continue;
        }
        ST_TEAM_FOR_BANDS (top, tile.height)
            ST_TEAM_FOR_LANES (x, tile.width)
                st_add_frame_sums(scratch->partials, tiles + index, scratch->resampled, x, top);
        if (moments)
            st_add_moments(scratch->partials + ST_FRAME_SUMS, tiles + index, scratch->resampled,
                           tile);
    }
    if (normal || moments)
        st_team_total(scratch->partials, normal ? ST_NORMAL_SUMS : ST_FRAME_SUMS + ST_MOMENT_SUMS,
                      work->totals);
    else
        st_team_total(scratch->partials, ST_FRAME_SUMS, work->totals);
}

/* The commonest case stands by itself, as in the search. */
ST_OUTLINE void st_sweep(StWork *work) {
    work = ST_SHARED(work);
    StSweepScratch *scratch = &work->scratch.sweep;
    const StSweepTask *task = &work->sweep;
    const StTemplate *pattern = ST_SHARED(task->pattern);
    StRect tile = st_rect(0, 0, pattern->width, pattern->height);
    if (task->warped || task->with_moments || tile.width > ST_TILE || tile.height > ST_TILE ||
        !st_is_plain_patch(work, tile)) {
        st_sweep_any(work);
        return;
    }
    st_clear_partials(scratch->partials, ST_FRAME_SUMS);
    st_resample_shifted(work, tile, true);
    ST_TEAM_FOR_BANDS (top, tile.height)
        ST_TEAM_FOR_LANES (x, tile.width)
            st_add_frame_sums(scratch->partials, ST_GLOBAL(pattern->tiles), scratch->resampled, x,
                              top);
    st_team_total(scratch->partials, ST_FRAME_SUMS, work->totals);
}
