/* ST_TASK_CONTEXT: how well a region's surroundings in an earlier picture match a place now. */
#pragma once

#include "track/pixels/sweep.h"

ST_OUTLINE void st_sum_context(StWork *work) {
    enum {
        SUMS = sizeof(StContextSums) / sizeof(float)
    };
    work = ST_SHARED(work);
    StPartials *partials = work->scratch.sweep.partials;
    StContextTask task = work->context;
    StImage before = *task.earlier, now = work->frame;
 before.border = now.border = ST_BORDER_INSIDE;
    st_clear_partials(partials, SUMS);
    for (int index = 0; index < st_tile_count(task.rect.width, task.rect.height); index++) {
        StRect tile = st_tile_rect(task.rect.width, task.rect.height, index);
        ST_TEAM_FOR_BANDS (top, tile.height)
            ST_TEAM_FOR_LANES (x, tile.width) {
                StLanes sums[SUMS] = {0}, zero = st_splat(0);
                int left = task.rect.x + tile.x + x;
                ST_UNROLL
                for (int y = top; y < top + ST_BAND_ROWS; y++) {
                    int row = y < tile.height ? task.rect.y + tile.y + y : -1;
                    StLanes a = st_clipped_samples(&before, left, row);
                    StLanes b = st_clipped_samples(&now, left + task.move_x, row + task.move_y);
                    StLaneFlags valid = st_is_number(a - b) & (st_ramp(x) < (float)tile.width);
                    a = st_select(valid, (a - task.level) * task.unit, zero);
                    b = st_select(valid, (b - task.level) * task.unit, zero);
                    sums[0] += st_select(valid, st_splat(1), zero);
                    sums[1] += a;
                    sums[2] += b;
                    sums[3] = st_fma(a, a, sums[3]);
                    sums[4] = st_fma(b, b, sums[4]);
                    sums[5] = st_fma(a, b, sums[5]);
                }
                st_add_partials(partials, x, top, sums, SUMS);
            }
    }
    st_team_total(partials, SUMS, work->totals);
}

ST_INLINE float st_context_correlation(const StContextSums *s) {
    float n = st_max(s->n, 1), aa = s->aa - s->a * s->a / n, bb = s->bb - s->b * s->b / n;
    return aa > 0 && bb > 0 ? st_clamp((s->ab - s->a * s->b / n) / (sqrtf(aa) * sqrtf(bb)), -1, 1) : 0;
}
