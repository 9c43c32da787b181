/* What the names of image files say about their order, channels, slices and positions. */
#pragma once

#include "source/backend.h"
#include "source/images/hyperstack.h"

/* Sorts paths as people count, 2 before 10, in any letter case. */
void st_sort_naturally(GPtrArray *paths);

/* Whether it ends as a TIFF, PNG, JPEG or BMP file's name does, and is not hidden. */
bool st_is_image_name(const char *path);

typedef struct {
    const char *path; /* borrowed */
    int place[ST_AXIS_COUNT];
} StNamedImage;

/* An array of StNamedImage, ordered by time. Images that do not belong are left out, with a
 * warning. */
GArray *st_arrange_names(const GPtrArray *paths, StBackend *backend);
