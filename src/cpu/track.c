#include "cpu/track.h"

#include "track/pixels/compare.h"
#include "track/rules/map.h"

static void follow(void *memory, const StTrackJob *job, const StRegionSpec *spec, int region) {
    StWork *work = memory;
    work->region = *spec;
    work->state = job->states[region];
    st_follow(work, job, region);
    job->states[region] = work->state;
}

static void compare_frame(void *work, const StTrackJob *job, int frame) {
    st_set_comparison(work, job, frame);
    st_compare_frames(work, job, frame);
}

static void map_tile(void *work, const StMapJob *job, int tile) {
    st_write_map_tile(work, job, st_set_map_task(work, job, tile));
}

static void list_maxima(const StMapJob *job, int first_row, int rows, float floor, GArray *peaks) {
    for (int y = first_row; y < first_row + rows; y++)
        for (int x = 0; x < job->area.width; x++) {
            StScorePeak peak;
            if (st_map_peak(job, x, y, floor, &peak))
                g_array_append_val(peaks, peak);
        }
}

const StTrackKernels ST_CPU_NAME(st_track_kernels) = {
    sizeof(StWork), follow, map_tile, list_maxima, compare_frame,
};
