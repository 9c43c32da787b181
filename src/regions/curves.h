/* Smooth outlines as rings of points. */
#pragma once

#include "regions/region.h"

/* Continues the ring along a Bézier curve from its last point, by one to three control points. */
void st_ring_add_bezier(GArray *ring, const StPoint *controls, int count);

/* Adds the outline of a rectangle whose corners are rounded by circles of `diameter`. */
void st_ring_add_rounded_box(GArray *ring, StRect box, int diameter);

/* Replaces the ring by the closed cubic spline through its points, as ImageJ's "Fit Spline". */
void st_ring_fit_spline(GArray *ring);
