/* The frame's values at points that each have their own place between its pixels. */
#pragma once

#include "track/pixels/read.h"

/* Of a position that is not negative. */
ST_INLINE StPlace st_place_ahead(float position) {
    unsigned phases = (unsigned)(int)fmaf(position, ST_PHASES, 0.5F);
    StPlace place = {(int)(phases / ST_PHASES), (int)(phases % ST_PHASES)};
    return place;
}

ST_INLINE StPlace st_place(float position) {
    float whole = floorf(position);
    StPlace place = st_place_ahead(position - whole);
    place.pixel += (int)whole;
    return place;
}

/* Any one point, less `level`. Beside an edge or a masked pixel it is bilinear. */
ST_OUTLINE float st_interpolate_point(const StImage *image, const float (*kernels)[ST_TAPS],
                                      StPlace x, StPlace y, float level) {
    float square[ST_TAPS][ST_TAPS], value = NAN;
    if (st_image_holds(image, st_rect(x.pixel - 3, y.pixel - 3, ST_TAPS, ST_TAPS))) {
        ST_IN_TURN (row, ST_TAPS)
            for (int column = 0; column < ST_TAPS; column++)
                square[row][column] =
                    st_sample_within(image, x.pixel - 3 + column, y.pixel - 3 + row) - level;
        value = st_weigh_square(square[0], ST_TAPS, ST_GLOBAL(kernels)[x.phase],
                                ST_GLOBAL(kernels)[y.phase]);
    }
    if (!isnan(value))
        return value;
    value = 0;
    ST_IN_TURN (corner, 4) {
        int right = corner % 2, down = corner / 2;
        int weight =
            (right ? x.phase : ST_PHASES - x.phase) * (down ? y.phase : ST_PHASES - y.phase);
        if (weight)
            value += (st_sample(image, x.pixel + right, y.pixel + down) - level) * (float)weight;
    }
    return value / (ST_PHASES * ST_PHASES);
}

/* Where a tile's pixels lie from the region's box. */
typedef struct {
    StVec first, across, down;
} StLattice;

ST_INLINE StLattice st_warped_lattice(const StSweepTask *task, StRect tile) {
    const StTemplate *pattern = ST_SHARED(task->pattern);
    StVec centre = st_vec(0.5F * (float)(pattern->width - 1), 0.5F * (float)(pattern->height - 1));
    StVec corner = st_minus(st_vec((float)tile.x, (float)tile.y), centre);
    StLattice lattice = {st_plus(centre, task->offset), st_vec(task->warp.xx, task->warp.yx),
                         st_vec(task->warp.xy, task->warp.yy)};
    lattice.first = st_plus(lattice.first, st_plus(st_scaled(lattice.across, corner.x),
                                                   st_scaled(lattice.down, corner.y)));
    return lattice;
}

/* The pixels that the kernels meet, with one to spare for rounding. */
ST_INLINE StRect st_lattice_reach(StLattice lattice, StRect tile) {
    StVec across = st_scaled(lattice.across, (float)(tile.width - 1));
    StVec down = st_scaled(lattice.down, (float)(tile.height - 1));
    return st_rect((int)floorf(lattice.first.x + st_min(across.x, 0) + st_min(down.x, 0)) - 4,
                   (int)floorf(lattice.first.y + st_min(across.y, 0) + st_min(down.y, 0)) - 4,
                   (int)(fabsf(across.x) + fabsf(down.x)) + ST_TAPS + 3,
                   (int)(fabsf(across.y) + fabsf(down.y)) + ST_TAPS + 3);
}

ST_OUTLINE void st_resample_warped(StWork *work, StRect tile) {
    work = ST_SHARED(work);
    StSweepScratch *scratch = &work->scratch.sweep;
    StSweepTask task = work->sweep;
    StImage image = work->frame;
    const float(*kernels)[ST_TAPS] = ST_GLOBAL(work->kernels);
    StLattice lattice = st_warped_lattice(&task, tile);
    StRect reach = st_lattice_reach(lattice, tile);
    bool patched = st_imax(reach.width, reach.height) <= ST_WARP_PATCH_SIDE;
    ST_TEAM_FOR_ROWS (y, patched ? reach.height : 0)
        ST_TEAM_FOR_SPANS (x, reach.width)
            st_store(&scratch->warp_patch[y][x],
                     st_samples(&image, task.x + reach.x + x, task.y + reach.y + y) - task.level);
    st_team_sync();

    float unit = ST_SHARED(task.pattern)->unit;
    StVec first = st_minus(lattice.first, st_vec((float)reach.x, (float)reach.y));
    ST_TEAM_FOR_ROWS (row, tile.height) {
        StVec start = st_plus(first, st_scaled(lattice.down, (float)row));
        ST_TEAM_FOR_EACH_COLUMN (column, tile.width) {
            StPlace x = st_place_ahead(fmaf(lattice.across.x, (float)column, start.x));
            StPlace y = st_place_ahead(fmaf(lattice.across.y, (float)column, start.y));
            float value =
                patched ? st_weigh_square(&scratch->warp_patch[y.pixel - 3][x.pixel - 3],
                                          ST_WARP_PATCH_PITCH, kernels[x.phase], kernels[y.phase])
                        : NAN;
            x.pixel += task.x + reach.x;
            y.pixel += task.y + reach.y;
            if (isnan(value))
                value = st_interpolate_point(&work->frame, kernels, x, y, task.level);
            scratch->resampled[row][column] = value * unit;
        }
    }
    st_team_sync();
}
