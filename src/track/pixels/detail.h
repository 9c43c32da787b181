/* ST_TASK_DETAIL: the sums for a fit to the fine detail alone. */
#pragma once

#include "track/pixels/sweep.h"

enum {
    ST_DETAIL_SUMS = sizeof(StDetailSums) / sizeof(float)
};

/* Within `reach` of a tile's sides this reads the rows beside, and means nothing. */
ST_INLINE StLanes st_laplacian(const float (*picture)[ST_TILE], int x, int y, int reach) {
    const float *pixel = (const float *)picture + y * ST_TILE + x;
    int rows = reach * ST_TILE;
    return (st_load(pixel - reach) + st_load(pixel + reach)) +
           (st_load(pixel - rows) + st_load(pixel + rows)) - 4 * st_load(pixel);
}

ST_INLINE void st_add_detail(StSweepScratch *scratch, const StTile *tile, StRect size, int x,
                             int top, int reach) {
    StLanes sums[ST_DETAIL_SUMS] = {0}, zero = st_splat(0);
    for (int y = st_imax(top, reach); y < st_imin(top + ST_BAND_ROWS, size.height - reach); y++) {
        StLanes v = st_laplacian(scratch->resampled, x, y, reach),
                t = st_laplacian(tile->value, x, y, reach);
        StLaneFlags valid = st_is_number(v - t) & (st_ramp(x) >= (float)reach) &
                            (st_ramp(x) < (float)(size.width - reach));
        StLanes gx = st_select(valid, st_laplacian(tile->slope_x, x, y, reach), zero);
        StLanes gy = st_select(valid, st_laplacian(tile->slope_y, x, y, reach), zero);
        v = st_select(valid, v, zero);
        t = st_select(valid, t, zero);
        StLanes terms[ST_DETAIL_SUMS] = {gx * t, gy * t, gx * v, gy * v};
        ST_UNROLL
        for (int sum = 0; sum < ST_DETAIL_SUMS; sum++)
            sums[sum] += terms[sum];
    }
    st_add_partials(scratch->partials, x, top, sums, ST_DETAIL_SUMS);
}

ST_OUTLINE void st_sum_detail(StWork *work) {
    work = ST_SHARED(work);
    StSweepScratch *scratch = &work->scratch.sweep;
    const StTemplate *pattern = ST_SHARED(work->sweep.pattern);
    /* A coarse pattern has nothing but noise at the finest scale. */
    int reach = pattern->grain > 5 ? 2 : 1;
    st_clear_partials(scratch->partials, ST_DETAIL_SUMS);
    for (int index = 0; index < st_tile_count(pattern->width, pattern->height); index++) {
        StRect tile = st_tile_rect(pattern->width, pattern->height, index);
        st_team_sync();
        st_resample(work, tile);
        st_team_sync();
        ST_TEAM_FOR_BANDS (top, tile.height)
            ST_TEAM_FOR_LANES (x, tile.width)
                st_add_detail(scratch, ST_GLOBAL(pattern->tiles) + index, tile, x, top, reach);
    }
    st_team_total(scratch->partials, ST_DETAIL_SUMS, work->totals);
}
