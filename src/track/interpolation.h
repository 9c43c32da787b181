/* The kernel that gives a frame's values between its pixels. */
#pragma once

#include "track/layout.h"

typedef struct __attribute__((aligned(16))) {
    float weights[ST_PHASES][ST_TAPS];
} StInterpolation;

const StInterpolation *st_interpolation(void);
