/* A picture's contours as cubic Bézier paths in SVG. */
#pragma once

#include "core/batch.h"

typedef struct {
    double level;     /* NaN: Otsu's */
    double tolerance; /* pixels, at least ST_FINEST_TOLERANCE */
    double min_area;  /* of a contour, in square pixels */
    int threads;
} StOutlineOptions;

typedef struct {
    double level;
    int contours, curves;
} StOutlineSummary;

/* The SVG document for the first frame of a host batch. Pixel centres are whole numbers in it. */
GString *st_outline(const StBatch *picture, const StOutlineOptions *options,
                    StOutlineSummary *summary);
