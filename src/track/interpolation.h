/* The kernel that gives a frame's values between its pixels. */
#pragma once

#include "track/layout.h"

typedef struct {
    float weights[ST_PHASES][ST_TAPS];
} StInterpolation;

const StInterpolation *st_interpolation(void);
