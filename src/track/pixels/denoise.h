/* A template's tile with its surroundings, raw and smoothed, and how much smoothing is best. */
#pragma once

#include "track/pixels/sweep.h"

enum {
    ST_MOST_BLUR = 8
};

typedef float StCutPicture[ST_CUT_SIDE + 2][ST_CUT_SIDE];

/* The pixel (x, y) of the tile. */
ST_INLINE const float *st_cut_pixel(const StCutPicture picture, int x, int y) {
    return &picture[1 + ST_CUT_MARGIN + y][ST_CUT_MARGIN + x];
}

/* One pass of 1-2-1. Rows run into each other, but only at the far side of the margin. */
ST_INLINE void st_smooth(const StCutPicture from, StCutPicture to, int rows, int step) {
    const float *source = (const float *)from + ST_CUT_SIDE;
    float *target = (float *)to + ST_CUT_SIDE;
    ST_TEAM_FOR (i, rows * ST_CUT_SIDE) {
        float middle = source[i], before = source[i - step], after = source[i + step];
        target[i] = 0.5F * middle +
                    0.25F * ((isnan(before) ? middle : before) + (isnan(after) ? middle : after));
    }
    st_team_sync();
}

/* Fills `raw` and `smooth`, with NaN where a pixel does not count. A rectangle may look a little
 * past its sides; another shape was drawn to keep something out, so may not. */
ST_OUTLINE void st_load_tile(StWork *work, StRect tile, float level, float unit, int blur) {
    work = ST_SHARED(work);
    StCutScratch *scratch = &work->scratch.cut;
    StCutTask task = work->cut;
    StImage image = *task.image;
    int width = task.pattern->width, height = task.pattern->height;
    int rows = tile.height + 2 * ST_CUT_MARGIN;
    st_team_sync();
    ST_TEAM_FOR_ROWS (row, ST_CUT_SIDE + 2) {
        int y = tile.y + row - 1 - ST_CUT_MARGIN, left = tile.x - ST_CUT_MARGIN;
        /* The last span overlaps the one before, to end with the row. */
        ST_TEAM_FOR_SPANS (next, ST_CUT_SIDE) {
            int x = st_imin(next, ST_CUT_SIDE - ST_LANES);
            StLanes pixels = st_splat(NAN);
            if (row >= 1 && row <= rows)
                pixels = (st_samples(&image, task.x + left + x, task.y + y) - level) * unit;
            st_team_sync_lanes();
            st_store(&scratch->raw[row][x], pixels);
        }
    }
    st_team_sync();
    float *raw = (float *)scratch->raw, *smooth = (float *)scratch->smooth,
          *spare = (float *)scratch->spare;
    ST_TEAM_FOR (i, task.shape ? (ST_CUT_SIDE + 2) * ST_CUT_SIDE : 0) {
        int x = tile.x - ST_CUT_MARGIN + i % ST_CUT_SIDE,
            y = tile.y - ST_CUT_MARGIN - 1 + i / ST_CUT_SIDE;
        if (x < 0 || y < 0 || x >= width || y >= height || !task.shape[y * width + x])
            raw[i] = NAN;
    }
    ST_TEAM_FOR (i, (ST_CUT_SIDE + 2) * ST_CUT_SIDE)
        smooth[i] = spare[i] = raw[i];
    st_team_sync();
    for (int pass = 0; pass < blur; pass++) {
        st_smooth(scratch->smooth, scratch->spare, rows, 1);
        st_smooth(scratch->spare, scratch->smooth, rows, ST_CUT_SIDE);
    }
}

/* A row of the tile: NaN past its width. */
ST_INLINE StLanes st_tile_row(const StCutPicture picture, StRect tile, int x, int y) {
    return st_select(st_ramp(x) < (float)tile.width, st_load(st_cut_pixel(picture, x, y)),
                     st_splat(NAN));
}

ST_INLINE StLanes st_or_zero(StLanes lanes) {
    return st_select(st_is_number(lanes), lanes, st_splat(0));
}

ST_INLINE StLanes st_count(StLanes lanes) {
    return st_select(st_is_number(lanes), st_splat(1), st_splat(0));
}

/* A fourth difference along both axes, which next to nothing but noise survives. Its variance is
 * that of the noise. */
ST_INLINE StLanes st_roughness(const float *pixel) {
    const float weights[5] = {1, -4, 6, -4, 1};
    StLanes sum = st_splat(0);
    ST_UNROLL
    for (int y = 0; y < 5; y++) {
        const float *row = pixel + (y - 2) * ST_CUT_SIDE;
        sum += weights[y] * ((st_load(row - 2) + st_load(row + 2)) + 6 * st_load(row) -
                             4 * (st_load(row - 1) + st_load(row + 1)));
    }
    return sum * (1.0F / 70);
}

typedef struct {
    float n, sum, squares;
    float rough_n, rough; /* the squares of st_roughness() */
    float pairs, steps;   /* the squared differences between neighbours */
    float removed;        /* the squares of what smoothing took away */
} StTexture;

ST_OUTLINE StTexture st_measure_texture(StWork *work, float level, float unit, int blur) {
    enum {
        SUMS = sizeof(StTexture) / sizeof(float)
    };
    work = ST_SHARED(work);
    StCutScratch *scratch = &work->scratch.cut;
    int width = work->cut.pattern->width, height = work->cut.pattern->height;
    st_clear_partials(scratch->partials, SUMS);
    for (int index = 0; index < st_tile_count(width, height); index++) {
        StRect tile = st_tile_rect(width, height, index);
        st_load_tile(work, tile, level, unit, blur);
        ST_TEAM_FOR_BANDS (top, tile.height)
            ST_TEAM_FOR_LANES (x, tile.width)
                for (int y = top; y < st_imin(top + ST_BAND_ROWS, tile.height); y++) {
                    const float *pixel = st_cut_pixel(scratch->raw, x, y);
                    StLanes t = st_tile_row(scratch->raw, tile, x, y);
                    StLanes rough = blur ? t : st_roughness(pixel) + 0 * t;
                    StLanes right = st_load(pixel + 1) - t, down = st_load(pixel + ST_CUT_SIDE) - t;
                    StLanes removed = t - st_load(st_cut_pixel(scratch->smooth, x, y));
                    StLanes terms[SUMS] = {st_count(t),
                                           st_or_zero(t),
                                           st_or_zero(t * t),
                                           st_count(rough),
                                           st_or_zero(rough * rough),
                                           st_count(right) + st_count(down),
                                           st_or_zero(right * right) + st_or_zero(down * down),
                                           st_or_zero(removed * removed)};
                    st_add_partials(scratch->partials, x, top, terms, SUMS);
                }
    }
    st_team_total(scratch->partials, SUMS, work->totals);
    StTexture texture;
    memcpy(&texture, work->totals, sizeof texture);
    return texture;
}

/* The smoothing that leaves the least error, by Stein's unbiased estimate: what it removes, plus
 * twice the noise that it lets through at the pixel itself. */
ST_INLINE int st_choose_blur(StWork *work, float level, float unit, float noise) {
    float least_risk = 2 * noise, centre = 1;
    int best = 0;
    for (int blur = 1, passes = 0; blur <= ST_MOST_BLUR; blur *= 2) {
        for (; passes < blur; passes++)
            centre *= (float)(2 * passes + 1) / (float)(2 * passes + 2);
        StTexture texture = st_measure_texture(work, level, unit, blur);
        float risk = texture.removed / texture.n + 2 * noise * centre * centre;
        if (!(risk < least_risk - 0.012F * noise)) /* the noise is itself an estimate */
            break;
        least_risk = risk;
        best = blur;
    }
    return best;
}
