/* Replaces a frame's hot pixels in place; see st_despeckled(). */
#pragma once

#include "cpu/level.h"
#include "track/layout.h"

typedef void StDespeckle(const StImage *image, float floor);

ST_CPU_DECLARE(StDespeckle, st_despeckle);
