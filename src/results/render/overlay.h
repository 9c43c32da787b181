/* Draws boxes and trails over frames. */
#pragma once

#include "results/render.h"

/* One channel of one frame. */
typedef struct {
    const StBatch *batch;
    int frame;
} StPlane;

typedef struct StOverlay StOverlay;

/* Deep frames get one contrast for the whole movie, from the source's frame `first_frame`. */
StOverlay *st_overlay_new(const StRender *render, int first_frame, GError **error);
void st_overlay_free(StOverlay *overlay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StOverlay, st_overlay_free)

/* Turns one grey plane or three of colour into the three 8-bit planes from `out` in `to`. Several
 * threads may call it at once. */
void st_overlay_draw(const StOverlay *overlay, int position, const StPlane *planes, int count,
                     StBatch *to, int out);
