/* Small pictures of how a region matches a frame. */
#pragma once

#include "model/review.h"

typedef struct {
    StReel *reel;
    StRegion *region;
    int home, frame;
    StPoint centre;   /* on `frame` */
    int radius, side; /* of the search, and of each picture */

    cairo_surface_t *template, *match, *scores;
} StThumbnails;

/* Takes what it needs from the session. */
StThumbnails *st_thumbnails_new(const StSession *session, const StEntry *entry, int side);
/* Makes the three pictures: the work of an activity whose data is the StThumbnails. */
bool st_thumbnails_draw(StActivity *activity, void *thumbnails, GError **error);
void st_thumbnails_free(void *thumbnails);
