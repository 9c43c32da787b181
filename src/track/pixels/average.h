/* ST_TASK_AVERAGE: adds the frame around a region to a running mean. */
#pragma once

#include "track/pixels/resample.h"

ST_OUTLINE void st_add_to_mean(StWork *work) {
    work = ST_SHARED(work);
    StAverageTask task = work->average;
    StImage mean = work->mean;
    StPlace along_x = st_place(task.offset.x), along_y = st_place(task.offset.y);
    along_x.pixel += work->region.box.x - ST_CUT_MARGIN;
    along_y.pixel += work->region.box.y - ST_CUT_MARGIN;
    ST_TEAM_FOR (i, mean.width * mean.height) {
        StPlace x = {along_x.pixel + i % mean.width, along_x.phase};
        StPlace y = {along_y.pixel + i / mean.width, along_y.phase};
        float *pixel = (float *)mean.pixels + i;
        float value =
            st_interpolate_point(&work->frame, work->kernels, x, y, task.level) + task.level;
        /* A pixel that has been missing starts again. */
        if (task.count == 1 || isnan(*pixel))
            *pixel = value;
        else if (!isnan(value))
            *pixel += (value - *pixel) / (float)task.count;
    }
}
