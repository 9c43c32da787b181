/* Grey pictures with a few coloured marks, at a byte a pixel. Compressing them in full colour
 * takes longer than tracking a short movie. */
#pragma once

#include <cairo.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    ST_PALETTE_WHITE = 127
};

/* Converts an RGB24 image. */
void st_palette_reduce(cairo_surface_t *image, uint8_t *pixels, size_t row_stride);

/* Writes them as PNG. `path` and `inputs` are as for st_output_open(). */
bool st_palette_save(const char *path, const char *const *inputs, const uint8_t *pixels, int width,
                     int height, GError **error);
