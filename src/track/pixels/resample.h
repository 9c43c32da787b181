/* The frame's values between its pixels, under one tile of a template. */
#pragma once

#include "track/pixels/points.h"

typedef struct {
    float weights[ST_TAPS];
    float fraction;
} StKernel;

ST_INLINE StKernel st_kernel(const float (*kernels)[ST_TAPS], int phase) {
    StKernel kernel;
    memcpy(kernel.weights, __builtin_assume_aligned(ST_GLOBAL(kernels)[phase], 16),
           sizeof kernel.weights);
    kernel.fraction = (float)phase / ST_PHASES;
    return kernel;
}

/* Beside an edge or a masked pixel, a shorter kernel stands in: cubic, linear, or none. */
ST_INLINE StLanes st_interpolate_short(const StLanes *taps, float f) {
    StLanes line = f > 0 ? taps[3] + f * (taps[4] - taps[3]) : taps[3];
    StLanes bend =
        (2 - f) * (taps[2] - 2 * taps[3] + taps[4]) + (1 + f) * (taps[3] - 2 * taps[4] + taps[5]);
    return st_select(st_is_number(bend), line - f * (1 - f) * (1.0F / 6) * bend, line);
}

ST_INLINE StLanes st_interpolate(const StLanes *taps, const StKernel *kernel, bool gaps) {
    StLanes value = taps[0] * kernel->weights[0];
    ST_UNROLL
    for (int tap = 1; tap < ST_TAPS; tap++)
        value = st_fma(taps[tap], st_splat(kernel->weights[tap]), value);
    if (gaps && st_any_nan(value))
        value = st_select(st_is_number(value), value, st_interpolate_short(taps, kernel->fraction));
    return value;
}

ST_INLINE void st_interpolate_patch(StSweepScratch *scratch, StRect tile, const StKernel *along_x,
                                    const StKernel *along_y, bool gaps) {
    ST_TEAM_FOR_LANES (x, tile.width) {
        ST_TEAM_FOR_ROWS_UP_TO (y, tile.height + ST_TAPS - 1, ST_PATCH_ROWS) {
            StLanes taps[ST_TAPS];
            ST_UNROLL
            for (int tap = 0; tap < ST_TAPS; tap++)
                taps[tap] = st_load(&scratch->patch[y][x + tap]);
            st_store(&scratch->across[y][x], st_interpolate(taps, along_x, gaps));
        }
    }
    st_team_sync();
    ST_TEAM_FOR_BANDS (top, tile.height)
        ST_TEAM_FOR_LANES (x, tile.width) {
            StLanes taps[ST_BAND_ROWS + ST_TAPS - 1];
            ST_UNROLL
            for (int y = 0; y < ST_BAND_ROWS + ST_TAPS - 1; y++)
                taps[y] = st_load(&scratch->across[top + y][x]);
            ST_UNROLL
            for (int y = 0; y < ST_BAND_ROWS; y++)
                st_store(&scratch->resampled[top + y][x], st_interpolate(taps + y, along_y, gaps));
        }
}

ST_INLINE StRect st_patch_rect(const StSweepTask *task, StRect tile) {
    return st_rect(task->x + task->along_x.pixel + tile.x - 3,
                   task->y + task->along_y.pixel + tile.y - 3, tile.width + ST_TAPS - 1,
                   tile.height + ST_TAPS - 1);
}

/* Whether the tile's patch is all whole grey levels, with none missing. */
ST_INLINE bool st_is_plain_patch(const StWork *work, StRect tile) {
    const StImage *image = &work->frame;
    return !image->mask && image->type != ST_SAMPLE_F32 &&
           st_image_holds(image, st_patch_rect(&work->sweep, tile));
}

/* A pure shift interpolates rows, then columns. */
ST_INLINE void st_resample_shifted(StWork *work, StRect tile, bool plain) {
    const StSweepTask *task = &work->sweep;
    const StImage *image = &work->frame;
    StSweepScratch *scratch = &work->scratch.sweep;
    StKernel along_x = st_kernel(work->kernels, task->along_x.phase);
    StKernel along_y = st_kernel(work->kernels, task->along_y.phase);
    StRect rect = st_patch_rect(task, tile);
    float level = task->level, unit = ST_SHARED(task->pattern)->unit;
    if (!plain)
        ST_READ_WITH(st_read_patch, image, rect, level, unit, scratch->patch);
    else
        st_read_whole_patch(image, rect, level, unit, scratch->patch);
    st_team_sync();
    st_interpolate_patch(scratch, tile, &along_x, &along_y, !plain);
}

/* Fills `resampled`; a team member may then read its own band without waiting. */
ST_OUTLINE void st_resample(StWork *work, StRect tile) {
    work = ST_SHARED(work);
    if (work->sweep.warped)
        st_resample_warped(work, tile);
    else if (st_is_plain_patch(work, tile))
        st_resample_shifted(work, tile, true);
    else
        st_resample_shifted(work, tile, false);
    StRect part = work->sweep.part;
    if (part.width == 0)
        return;
    ST_TEAM_FOR_BANDS (top, tile.height)
        for (int y = top; y < top + ST_BAND_ROWS; y++)
            ST_TEAM_FOR_COLUMNS (x, tile.width)
                if ((unsigned)(tile.x + x - part.x) >= (unsigned)part.width ||
                    (unsigned)(tile.y + y - part.y) >= (unsigned)part.height)
                    work->scratch.sweep.resampled[y][x] = NAN;
}
