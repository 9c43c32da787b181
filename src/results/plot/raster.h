/* Paints crowds of lines into an image, front to back, far faster than cairo could stroke them. */
#pragma once

#include "results/plot/layer.h"

typedef struct {
    int width, height; /* the canvas' area in device pixels */
    StAxis x, y;       /* map data to those pixels */
    float line_width;

    cairo_surface_t *image;
    uint32_t *pixels;
    size_t stride;
    uint64_t *opaque; /* per column, a bit for each pixel that nothing more can show through */
    int words;
} StRaster;

/* False if there is no memory for the image. */
bool st_raster_begin(StRaster *raster, const StCanvas *canvas);
/* Paints the image onto the canvas and frees it. */
void st_raster_end(StRaster *raster, const StCanvas *canvas, double alpha);

/* A line that covers one span of data in each column. */
void st_raster_spans(StRaster *raster, const StSpan *spans, StColour colour);
/* A line through points in pixels; NaN breaks it. */
void st_raster_polyline(StRaster *raster, const float *x, const float *y, int count,
                        StColour colour);
