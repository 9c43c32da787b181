/* Colour to grey, the same for every kind of input. */
#pragma once

#include "core/batch.h"

typedef struct {
    StSampleType type;
    const void *rgb[3]; /* the first red, green and blue samples */
    int step;           /* samples from one pixel to the next: 1 in planes, 3 or 4 interleaved */
} StColourRow;

/* Writes `width` samples of the row's type: channel 0 to 2, or, for a negative `channel`, the
 * luminance 0.299 R + 0.587 G + 0.114 B, rounded. Equal channels give that very value. */
void st_colour_to_grey(const StColourRow *row, int channel, int width, void *grey);
