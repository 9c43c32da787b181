/* Cuts a frame out of another at a fractional place. */
#pragma once

#include "core/batch.h"
#include "regions/region.h"

/* Fills a plane of `to` so that its first pixel shows `origin` of a frame of `from`; both have one
 * sample type. Whole-pixel places copy samples exactly. What lies outside the frame is zero, or NaN
 * for floats. */
void st_shift_frame(const StBatch *from, int frame, StPoint origin, StBatch *to, int plane);
