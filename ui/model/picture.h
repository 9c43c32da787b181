/* One frame for the screen: its pixels, its levels, and how it is painted. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

#include <cairo.h>

/* The values shown as black and as white. */
typedef struct {
    float black, white;
} StLevels;

typedef struct {
    int frame;
    StBatch *batch;     /* of one frame, with its mask */
    StLevels extremes;  /* of a sample of the pixels */
    StLevels automatic; /* the same without the outliers */
    float mean;
    uint8_t *mask;
} StPicture;

/* Copies the first frame of a host batch. */
StPicture *st_picture_new(const StBatch *batch, int frame, GError **error);
StPicture *st_picture_ref(StPicture *picture);
void st_picture_unref(StPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StPicture, st_picture_unref)

size_t st_picture_bytes(const StPicture *picture);

/* Counts a sample of the pixels into `count` bins that span the extremes. */
void st_picture_histogram(const StPicture *picture, int *bins, int count);

/* Paints sharp pixels of `zoom` device pixels each into an ARGB image surface, with the picture's
 * outer corner at `corner`. Pixels that do not count are tinted. */
void st_picture_paint(const StPicture *picture, StLevels levels, StPoint corner, double zoom,
                      cairo_surface_t *surface);
