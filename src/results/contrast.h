/* The grey levels that make a deep or dim frame visible. */
#pragma once

#include "core/batch.h"

typedef struct {
    double black, white;
} StContrast;

/* From the first frame of a host batch, ignoring its few darkest and brightest pixels. */
StContrast st_contrast_of(const StBatch *picture);
