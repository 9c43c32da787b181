/* Searches each frame of a movie for a fragment. */
#pragma once

#include "filter/finder.h"
#include "project/settings.h"

typedef struct {
    StSource *movie, *fragment;
    const StSettings *settings;
    bool by_contour; /* compare the edges, not the levels */
    int count;       /* as in StSearch */
    double min_score;
    /* Gets each frame in turn. The matches' x and y are those of the fragment's first pixel. */
    bool (*report)(const StFrameInfo *frame, const GArray *matches, void *data, GError **error);
    void *data;
} StFind;

bool st_find(const StFind *job, GError **error);
