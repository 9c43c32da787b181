/* ST_TASK_CONTEXT: how well a region's surroundings in an earlier picture match a place now. */
#pragma once

#include "track/pixels/sweep.h"

enum {
    ST_CONTEXT_SUMS = sizeof(StContextSums) / sizeof(float)
};

ST_INLINE void st_add_context(int way, const StImage *before, const StImage *now,
                              StContextTask task, StPartials *partials) {
    int rows = task.rect.height / task.row_step;
    for (int index = 0; index < st_tile_count(task.rect.width, rows); index++) {
        StRect tile = st_tile_rect(task.rect.width, rows, index);
        ST_TEAM_FOR_BANDS (top, tile.height)
            ST_TEAM_FOR_LANES (x, tile.width) {
                StLanes sums[ST_CONTEXT_SUMS] = {0}, zero = st_splat(0);
                int left = task.rect.x + tile.x + x;
                ST_UNROLL
                for (int y = 0; y < ST_BAND_ROWS; y++) {
                    int row = task.rect.y + st_imin(tile.y + top + y, rows - 1) * task.row_step;
                    StLanes a = st_read(way, before, left, row);
                    StLanes b = st_read(way, now, left + task.move_x, row + task.move_y);
                    StLaneFlags valid =
                        st_ramp(x) < (top + y < tile.height ? (float)tile.width : 0);
                    if (way >= ST_SAMPLE_F32)
                        valid &= st_is_number(a - b);
                    a = st_select(valid, (a - task.level) * task.unit, zero);
                    b = st_select(valid, (b - task.level) * task.unit, zero);
                    sums[0] += st_select(valid, st_splat(1), zero);
                    sums[1] += a;
                    sums[2] += b;
                    sums[3] = st_fma(a, a, sums[3]);
                    sums[4] = st_fma(b, b, sums[4]);
                    sums[5] = st_fma(a, b, sums[5]);
                }
                st_add_partials(partials, x, top, sums, ST_CONTEXT_SUMS);
            }
    }
}

/* Only pixels that both pictures have count, whatever the border. */
ST_OUTLINE void st_sum_context(StWork *work) {
    work = ST_SHARED(work);
    StPartials *partials = work->scratch.sweep.partials;
    StContextTask task = work->context;
    StImage before = *task.earlier, now = work->frame;
    before.border = now.border = ST_BORDER_INSIDE;
    task.rect =
        st_rect_intersect(st_rect_intersect(task.rect, st_rect(0, 0, now.width, now.height)),
                          st_rect(-task.move_x, -task.move_y, now.width, now.height));
    bool plain = !before.mask && !now.mask && before.type == now.type;
    st_clear_partials(partials, ST_CONTEXT_SUMS);
    if (plain && now.type == ST_SAMPLE_U8)
        st_add_context(ST_SAMPLE_U8, &before, &now, task, partials);
    else if (plain && now.type == ST_SAMPLE_U16)
        st_add_context(ST_SAMPLE_U16, &before, &now, task, partials);
    else
        st_add_context(ST_READ_CLIPPED, &before, &now, task, partials);
    st_team_total(partials, ST_CONTEXT_SUMS, work->totals);
}

ST_INLINE float st_context_correlation(const StContextSums *s) {
    float n = st_max(s->n, 1), aa = s->aa - s->a * s->a / n, bb = s->bb - s->b * s->b / n;
    return aa > 0 && bb > 0 ? st_clamp((s->ab - s->a * s->b / n) / (sqrtf(aa) * sqrtf(bb)), -1, 1)
                            : 0;
}
