/* What the names of image files say about their order, channels, slices and positions. */
#pragma once

#include "source/backend.h"
#include "source/images/hyperstack.h"

typedef struct {
    const char *path; /* borrowed */
    int place[ST_AXIS_COUNT];
} StNamedImage;

/* An array of StNamedImage, ordered by time. Images that do not belong are left out, with a
 * warning. */
GArray *st_arrange_names(const GPtrArray *paths, StBackend *backend);
