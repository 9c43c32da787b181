/* How one TIFF page stores its pixels, and what they mean. */
#pragma once

#include "source/images/samples.h"
#include "source/images/tiff-file.h"

typedef enum {
    ST_PAGE_GREY, /* each sample is a channel */
    ST_PAGE_WHITE_IS_ZERO,
    ST_PAGE_RGB,
    ST_PAGE_PALETTE,
    ST_PAGE_OTHER_COLOUR, /* libtiff turns it into 8-bit RGBA */
} StPageMeaning;

typedef struct {
    StTiffDirectory directory;
    StFormat format; /* of the frame that it gives */
    StEncoding encoding;
    StPageMeaning meaning;
    int compression;
    int samples;  /* per pixel */
    int channels; /* the samples but for alpha */
    bool planar;
    /* Where the page is stored as uncompressed rows, back to back: their offset. Otherwise 0. */
    uint64_t rows_offset;
    size_t row_size;
} StTiffPage;

/* False where the directory is damaged. */
bool st_tiff_page_read(const StTiffFile *file, uint64_t directory, StTiffPage *page);

/* Refuses a page that is past the limits or that nothing here decodes. */
bool st_tiff_page_check(const StTiffPage *page, const char *path, GError **error);

/* Whether the file is long enough to hold the page's pixels. */
bool st_tiff_page_is_whole(const StTiffPage *page);

/* A palette page's table: all reds, then greens, then blues, in the frame's type. NULL if damaged.
 */
void *st_tiff_page_palette(const StTiffPage *page);

/* Whether the palette runs smoothly, as a display table does, unlike a set of indexed colours. */
bool st_tiff_page_palette_is_smooth(const StTiffPage *page);
bool st_tiff_page_is_colour(const StTiffPage *page);
