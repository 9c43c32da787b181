/* Decodes TIFF pages to grey. A decoder serves one thread, and keeps its buffers. */
#pragma once

#include "source/images/tiff-page.h"

typedef struct StTiffDecoder StTiffDecoder;

StTiffDecoder *st_tiff_decoder_new(void);
void st_tiff_decoder_free(StTiffDecoder *decoder);

/* Writes a checked page's `channel` or, if that is negative, its luminance or first channel.
 * Returns false if the page is damaged. */
bool st_tiff_decode(StTiffDecoder *decoder, const StTiffPage *page, int channel, uint8_t *pixels,
                    size_t row_stride);
