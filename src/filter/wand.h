/* The object under a click, as a region. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

/* A polygon around the bright or dark object that holds pixel (x, y) in the first frame of the host
 * batch `picture`, with a narrow margin so that the object's edge is part of it. Fails where no
 * object stands out there, or it is too large for a region. */
StRegion *st_region_from_object(const StBatch *picture, int x, int y, GError **error);
