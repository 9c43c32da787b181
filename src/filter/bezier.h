/* Few, smooth cubic Bézier curves along a closed contour. */
#pragma once

#include "regions/region.h"

#define ST_FINEST_TOLERANCE 0.05

/* Returns a GArray of StPoint with three for each curve: its start and its two controls. Each ends
 * where the next starts. No point of `ring` or of the curves is further than `tolerance` from the
 * other. The curves join with equal tangent and curvature, except at the ring's corners. */
GArray *st_bezier_fit(const GArray *ring, double tolerance);
