/* Otsu's level of each frame in a host batch. */
#pragma once

#include "core/batch.h"
#include "core/parallel.h"

/* Writes one level per frame. */
void st_find_levels(const StBatch *batch, StWorkers *workers, float *levels);
