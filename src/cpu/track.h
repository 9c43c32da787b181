/* The tracker's rules and tasks, compiled for each instruction set. */
#pragma once

#include "cpu/level.h"
#include "track/layout.h"

#include <glib.h>

typedef struct {
    size_t work_size; /* of the zeroed, 64-byte aligned memory that each thread needs */
    void (*follow)(void *work, const StTrackJob *job, const StRegionSpec *spec, int region);
    void (*map_tile)(void *work, const StMapJob *job, int tile);
    /* Adds the StScorePeaks of some rows of a finished map. */
    void (*list_maxima)(const StMapJob *job, int first_row, int rows, float floor, GArray *peaks);
    /* Fills in the frame's likeness. */
    void (*compare_frame)(void *work, const StTrackJob *job, int frame);
} StTrackKernels;

ST_CPU_DECLARE(const StTrackKernels, st_track_kernels);
