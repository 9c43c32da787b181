/* The frame's values between its pixels, under one tile of a template. */
#pragma once

#include "track/pixels/read.h"

ST_INLINE StPlace st_place(float position) {
    float whole = floorf(position);
    unsigned phase = (unsigned)((position - whole) * ST_PHASES + 0.5F);
    StPlace place = {(int)whole + (int)(phase / ST_PHASES), (int)(phase % ST_PHASES)};
    return place;
}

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
    else if (image->type == ST_SAMPLE_U8)
        st_read_patch(ST_SAMPLE_U8, *image, rect, level, unit, scratch->patch);
    else
        st_read_patch(ST_SAMPLE_U16, *image, rect, level, unit, scratch->patch);
    st_team_sync();
    st_interpolate_patch(scratch, tile, &along_x, &along_y, !plain);
}

ST_INLINE float st_weigh_neighbourhood(const StImage *image, StSampleType type, int x, int y,
                                       const float *along_x, const float *along_y, float level) {
    float columns[ST_TAPS] = {0}, value = 0;
    for (int row = 0; row < ST_TAPS; row++)
        ST_ACROSS_TAPS
    for (int tap = 0; tap < ST_TAPS; tap++)
        columns[tap] =
            fmaf(st_raw_sample(image, x + tap, y + row, type) - level, along_y[row], columns[tap]);
    ST_UNROLL
    for (int tap = 0; tap < ST_TAPS; tap++)
        value = fmaf(columns[tap], along_x[tap], value);
    return value;
}

/* Any one point, less `level`. Beside an edge or a masked pixel it is bilinear. */
ST_INLINE float st_interpolate_point(const StImage *image, const float (*kernels)[ST_TAPS],
                                     StPlace x, StPlace y, float level) {
    StRect rect = st_rect(x.pixel - 3, y.pixel - 3, ST_TAPS, ST_TAPS);
    bool whole = st_image_holds(image, rect);
    for (int i = 0; i < ST_TAPS * ST_TAPS && whole && image->mask; i++)
        whole = image->mask[(ptrdiff_t)(rect.y + i / ST_TAPS) * image->mask_stride + rect.x +
                            i % ST_TAPS];
    const float *along_x = ST_GLOBAL(kernels)[x.phase], *along_y = ST_GLOBAL(kernels)[y.phase];
    float value = NAN;
    if (whole && image->type == ST_SAMPLE_U8)
        value =
            st_weigh_neighbourhood(image, ST_SAMPLE_U8, rect.x, rect.y, along_x, along_y, level);
    else if (whole && image->type == ST_SAMPLE_U16)
        value =
            st_weigh_neighbourhood(image, ST_SAMPLE_U16, rect.x, rect.y, along_x, along_y, level);
    else if (whole)
        value =
            st_weigh_neighbourhood(image, ST_SAMPLE_F32, rect.x, rect.y, along_x, along_y, level);
    if (!isnan(value))
        return value;
    value = 0;
    for (int corner = 0; corner < 4; corner++) {
        int right = corner % 2, down = corner / 2;
        int weight =
            (right ? x.phase : ST_PHASES - x.phase) * (down ? y.phase : ST_PHASES - y.phase);
        if (weight)
            value += (st_sample(image, x.pixel + right, y.pixel + down) - level) * (float)weight;
    }
    return value / (ST_PHASES * ST_PHASES);
}

ST_OUTLINE void st_resample_warped(StWork *work, StRect tile) {
    work = ST_SHARED(work);
    StSweepTask task = work->sweep;
    StImage image = work->frame;
    const StTemplate *pattern = ST_SHARED(task.pattern);
    StVec centre = st_vec(0.5F * (float)(pattern->width - 1), 0.5F * (float)(pattern->height - 1));
    StVec moved = st_plus(centre, task.offset);
    float unit = pattern->unit;
    ST_TEAM_FOR_ROWS (row, tile.height)
        ST_TEAM_FOR_COLUMNS (column, tile.width) {
            if (column >= tile.width)
                continue;
            StVec p = st_minus(st_vec((float)(tile.x + column), (float)(tile.y + row)), centre);
            StPlace x = st_place(moved.x + (task.warp.xx * p.x + task.warp.xy * p.y));
            StPlace y = st_place(moved.y + (task.warp.yx * p.x + task.warp.yy * p.y));
            x.pixel += task.x;
            y.pixel += task.y;
            work->scratch.sweep.resampled[row][column] =
                st_interpolate_point(&image, work->kernels, x, y, task.level) * unit;
        }
    st_team_sync();
}

/* Fills `resampled`; a team member may then read its own band without waiting. */
ST_INLINE void st_resample(StWork *work, StRect tile) {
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
