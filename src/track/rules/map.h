/* Score maps for their own sake, from the tracker's tasks. */
#pragma once

#include "track/rules/follow.h"

/* Prepares the score task for one tile of the job's area. */
ST_INLINE StRect st_set_map_task(StWork *work, const StMapJob *job, int index) {
    StRect tile = st_tile_rect(job->area.width, job->area.height, index);
    work->frame = job->image;
    work->next_frame = 0;
    work->state.slots[0] = job->state->slots[0];
    work->score.image = &work->frame;
    work->score.pattern = &work->state.slots[0];
    work->score.area = st_rect(job->area.x + tile.x, job->area.y + tile.y, tile.width, tile.height);
    work->score.contrast = INFINITY;
    return tile;
}

/* Run by the team. */
ST_INLINE void st_write_map_tile(StWork *work, const StMapJob *job, StRect tile) {
    st_score_offsets(work);
    ST_TEAM_FOR_ROWS (y, tile.height)
        ST_TEAM_FOR_COLUMNS (x, tile.width)
            if (x < tile.width)
                job->scores[(ptrdiff_t)(tile.y + y) * job->area.width + tile.x + x] =
                    work->scratch.score.scores[y][x];
}

/* Whether a finished map has a peak of at least `floor` at (x, y). */
ST_INLINE bool st_map_peak(const StMapJob *job, int x, int y, float floor, StScorePeak *peak) {
    StRect area = job->area;
    peak->x = area.x + x;
    peak->y = area.y + y;
    peak->score = job->scores[(ptrdiff_t)y * area.width + x];
    StRect origin = st_rect(-area.width / 2, -area.height / 2, area.width, area.height);
    return peak->score >= floor && st_is_local_maximum(job->scores, area.width, origin, x, y);
}
