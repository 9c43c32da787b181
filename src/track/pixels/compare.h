/* How alike consecutive frames are. A region among look-alikes cannot see for itself that the stage
 * has jumped, if one of them lands where it was. */
#pragma once

#include "track/pixels/context.h"

enum {
    ST_COMPARED_SIDE = 5 * ST_TILE
};

ST_INLINE void st_set_comparison(StWork *work, const StTrackJob *job, int frame) {
    work->frame = job->first;
    work->frame.pixels += (size_t)frame * job->frame_stride;
    work->previous = frame ? work->frame : job->previous;
    if (frame)
        work->previous.pixels -= job->frame_stride;
    work->frame.mask = work->previous.mask = NULL;
    int width = st_imin(job->first.width, ST_COMPARED_SIDE),
        height = st_imin(job->first.height, ST_COMPARED_SIDE);
    StContextTask task = {
        &work->previous,
        st_rect((job->first.width - width) / 2, (job->first.height - height) / 2, width, height),
        0,
        0,
        0,
        1,
        st_imin(height, 2)};
    task.level = st_max(st_sample(&work->frame, task.rect.x, task.rect.y), 0);
    work->context = task;
}

/* Run by the team. */
ST_INLINE void st_compare_frames(StWork *work, const StTrackJob *job, int frame) {
    if (!work->previous.pixels)
        return;
    st_sum_context(work);
    if (st_team_first())
        job->frames[frame].likeness = st_context_correlation(&work->context_sums);
}
