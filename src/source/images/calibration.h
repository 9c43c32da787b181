/* Scale and time, as image files state them. */
#pragma once

#include "source/source.h"

#include <math.h>

typedef struct {
    double pixel_size_um, pixel_height_um, interval_s; /* NaN where unknown */
    bool playback;                                     /* the interval is only a playback rate */
} StCalibration;

#define ST_NO_CALIBRATION ((StCalibration){NAN, NAN, NAN, false})

/* One unit in µm or seconds; NaN for "pixel", "frame" and any other that is no measure. */
double st_length_unit_um(const char *unit);
double st_time_unit_s(const char *unit);

/* The size, or NaN if it is not positive or is a printer's or a screen's. */
double st_believable_pixel_size(double size_um, double unit_um);

/* The number that `text` starts with, or NaN. */
double st_leading_number(const char *text);
