/* Regions in rows and columns. */
#pragma once

#include "regions/region.h"

/* Appends, row by row from the corner of `area`, every square of `size` pixels that fits in it at
 * multiples of `step`. Fails if none fits, or too many. */
bool st_regions_grid(StRect area, int size, int step, GPtrArray *regions, GError **error);
