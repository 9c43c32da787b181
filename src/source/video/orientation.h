/* How a stored picture is turned to be shown. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool transpose;      /* first */
    bool flip_x, flip_y; /* then, along the shown picture's axes */
} StOrientation;

/* Shown pixel (x, y) is stored `origin + x * x_step + y * y_step` bytes after the first one. */
typedef struct {
    ptrdiff_t origin, x_step, y_step;
} StPixelWalk;

/* `width` and `height` are the shown picture's; the strides are the stored one's. */
static inline StPixelWalk st_pixel_walk(StOrientation orientation, int width, int height,
                                        ptrdiff_t pixel_stride, ptrdiff_t row_stride) {
    ptrdiff_t x_step = orientation.transpose ? row_stride : pixel_stride;
    ptrdiff_t y_step = orientation.transpose ? pixel_stride : row_stride;
    StPixelWalk walk = {
        (orientation.flip_x ? (width - 1) * x_step : 0) +
            (orientation.flip_y ? (height - 1) * y_step : 0),
        orientation.flip_x ? -x_step : x_step,
        orientation.flip_y ? -y_step : y_step,
    };
    return walk;
}
