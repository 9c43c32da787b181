/* The lines along which a picture crosses a level, to fractions of a pixel. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

/* Returns a ring list for the first frame of a host batch, in the order of the rings' first rows.
 * The side of the level that holds most of the frame's rim is the background, as are masked pixels
 * and NaN. An object that the frame cuts is closed along the frame's edge. */
GPtrArray *st_contours_trace(const StBatch *picture, float level);

double st_ring_area(const GArray *ring);
bool st_ring_holds(const GArray *ring, StPoint point);
