/* Regions and rows without a movie, for the tests and benchmarks of results. */
#pragma once

#include "results/tracks-private.h"

static inline double gaussian(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static inline GPtrArray *make_regions(int count) {
    GPtrArray *regions = st_region_list_new();
    for (int i = 0; i < count; i++)
        g_ptr_array_add(
            regions, st_region_new(ST_SHAPE_RECTANGLE, (StRect){i % 23 * 21, i / 23 * 21, 32, 31}));
    return regions;
}

static inline StTracks *make_table(const GPtrArray *regions, int frames) {
    int *indices = g_new(int, frames);
    for (int i = 0; i < frames; i++)
        indices[i] = i;
    StTracks *tracks = st_tracks_new_for_frames(indices, frames);
    for (int i = 0; i < (int)regions->len; i++)
        st_tracks_insert(tracks, i, regions->pdata[i]);
    return tracks;
}

static inline StRow ok_row(double dx, double dy) {
    return (StRow){(float)dx, (float)dy, 0.9f, 0.01f, 0.02f, ST_STATUS_OK};
}

static inline StRow empty_row(StStatus status) {
    return (StRow){NAN, NAN, NAN, NAN, NAN, status};
}
