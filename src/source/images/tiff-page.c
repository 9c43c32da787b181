#include "source/images/tiff-page.h"

#include "core/error.h"
#include "core/limits.h"
#include "source/backend.h"

#include <tiffio.h>

enum {
    MAX_SAMPLES = 256
};

static int small_integer(const StTiffDirectory *directory, StTiffTag tag, int fallback) {
    uint64_t value = st_tiff_integer(directory, tag, (uint64_t)fallback);
    return (int)MIN(value, G_MAXINT);
}

static StPageMeaning find_meaning(const StTiffPage *page) {
    switch (small_integer(&page->directory, ST_TAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)) {
    case PHOTOMETRIC_MINISWHITE:
        return ST_PAGE_WHITE_IS_ZERO;
    case PHOTOMETRIC_PALETTE:
        return page->samples <= 2 && page->format.type != ST_SAMPLE_F32 &&
                       st_tiff_count(&page->directory, ST_TAG_COLOUR_MAP)
                   ? ST_PAGE_PALETTE
                   : ST_PAGE_GREY;
    case PHOTOMETRIC_RGB:
        return page->samples >= 3 ? ST_PAGE_RGB : ST_PAGE_GREY;
    case PHOTOMETRIC_YCBCR:
        if (page->samples < 3)
            return ST_PAGE_GREY;
        return page->compression == COMPRESSION_JPEG && !page->planar ? ST_PAGE_RGB
                                                                      : ST_PAGE_OTHER_COLOUR;
    case PHOTOMETRIC_SEPARATED:
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV:
        return ST_PAGE_OTHER_COLOUR;
    default:
        return ST_PAGE_GREY;
    }
}

static uint64_t find_plain_rows(const StTiffPage *page) {
    const StTiffDirectory *directory = &page->directory;
    if (page->compression != COMPRESSION_NONE || page->planar ||
        page->meaning == ST_PAGE_OTHER_COLOUR || st_tiff_count(directory, ST_TAG_TILE_WIDTH) ||
        small_integer(directory, ST_TAG_FILL_ORDER, 1) != FILLORDER_MSB2LSB)
        return 0;
    uint64_t rows = (uint64_t)small_integer(directory, ST_TAG_ROWS_PER_STRIP, G_MAXINT);
    if (rows == 0 || page->format.height > ST_MAX_FRAME_SIDE)
        return 0;
    size_t strips = ((uint64_t)page->format.height + rows - 1) / rows;
    g_autofree uint64_t *offsets = g_new(uint64_t, strips);
    if (!st_tiff_integers(directory, ST_TAG_STRIP_OFFSETS, 0, strips, offsets))
        return 0;
    for (size_t i = 1; i < strips; i++)
        if (offsets[i] != offsets[i - 1] + rows * page->row_size)
            return 0;
    return offsets[0];
}

bool st_tiff_page_read(const StTiffFile *file, uint64_t offset, StTiffPage *page) {
    const StTiffDirectory *directory = &page->directory;
    if (!st_tiff_directory_read(file, offset, &page->directory))
        return false;
    int number = small_integer(directory, ST_TAG_SAMPLE_FORMAT, SAMPLEFORMAT_UINT);
    page->encoding = (StEncoding){
        .bits = small_integer(directory, ST_TAG_BITS, 1),
        .kind = number == SAMPLEFORMAT_INT      ? ST_NUMBER_SIGNED
                : number == SAMPLEFORMAT_IEEEFP ? ST_NUMBER_FLOAT
                                                : ST_NUMBER_UNSIGNED,
    };
    page->format =
        (StFormat){small_integer(directory, ST_TAG_WIDTH, 0),
                   small_integer(directory, ST_TAG_HEIGHT, 0), st_encoding_type(page->encoding)};
    page->samples = small_integer(directory, ST_TAG_SAMPLES, 1);
    if (!page->format.width || !page->format.height || !page->samples ||
        page->samples > G_MAXUINT16 || page->encoding.bits > G_MAXUINT16)
        return false;
    page->compression = small_integer(directory, ST_TAG_COMPRESSION, COMPRESSION_NONE);
    page->planar =
        page->samples > 1 && small_integer(directory, ST_TAG_PLANAR, 1) == PLANARCONFIG_SEPARATE;
    page->meaning = find_meaning(page);
    bool alpha = st_tiff_count(directory, ST_TAG_EXTRA_SAMPLES) == 1 &&
                 small_integer(directory, ST_TAG_EXTRA_SAMPLES, 0) != EXTRASAMPLE_UNSPECIFIED;
    page->channels = MAX(page->samples - alpha, page->meaning == ST_PAGE_RGB ? 3 : 1);
    if (page->meaning == ST_PAGE_OTHER_COLOUR) {
        page->format.type = ST_SAMPLE_U8;
        page->encoding = (StEncoding){8, ST_NUMBER_UNSIGNED};
        page->channels = 3;
    }
    page->row_size = ((size_t)page->format.width * page->samples * page->encoding.bits + 7) / 8;
    page->rows_offset = find_plain_rows(page);
    return true;
}

bool st_tiff_page_check(const StTiffPage *page, const char *path, GError **error) {
    if (!st_check_frame_size(path, page->format.width, page->format.height, error))
        return false;
    if (!st_encoding_is_known(page->encoding) ||
        small_integer(&page->directory, ST_TAG_SAMPLE_FORMAT, 1) > SAMPLEFORMAT_VOID)
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” holds complex numbers or samples of an unknown size (%d bits)"),
                       path, page->encoding.bits);
    if (page->compression > G_MAXUINT16 || !TIFFIsCODECConfigured((uint16_t)page->compression))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” uses TIFF compression %d, which libtiff cannot decode. Save it "
                         "again from Fiji as a plain TIFF"),
                       path, page->compression);
    if (page->samples > MAX_SAMPLES)
        return st_fail(error, ST_ERROR_LIMIT, _("“%s” has %d samples a pixel; the limit is %d"),
                       path, page->samples, MAX_SAMPLES);
    if (small_integer(&page->directory, ST_TAG_IMAGE_DEPTH, 1) > 1)
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” keeps a volume in one page. Save it again with a page per plane"),
                       path);
    return true;
}

bool st_tiff_page_is_whole(const StTiffPage *page) {
    const StTiffDirectory *directory = &page->directory;
    uint64_t offset = page->rows_offset, size = page->row_size * (size_t)page->format.height;
    bool tiled = st_tiff_count(directory, ST_TAG_TILE_OFFSETS);
    StTiffTag offsets = tiled ? ST_TAG_TILE_OFFSETS : ST_TAG_STRIP_OFFSETS;
    StTiffTag sizes = tiled ? ST_TAG_TILE_SIZES : ST_TAG_STRIP_SIZES;
    uint64_t last = st_tiff_count(directory, offsets) - 1;
    if (!offset && page->compression != COMPRESSION_OJPEG &&
        !(st_tiff_integers(directory, offsets, last, 1, &offset) &&
          st_tiff_integers(directory, sizes, last, 1, &size)))
        return false;
    return !offset || (offset <= directory->file->size && size <= directory->file->size - offset);
}

void *st_tiff_page_palette(const StTiffPage *page) {
    size_t count = (size_t)3 << page->encoding.bits;
    g_autofree uint64_t *entries = g_new(uint64_t, count);
    if (!st_tiff_integers(&page->directory, ST_TAG_COLOUR_MAP, 0, count, entries))
        return NULL;
    uint64_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= entries[i];
    /* Entries have 16 bits, but some writers store 8. */
    int shift = all > G_MAXUINT8 ? 8 : 0;
    void *palette = g_malloc(count * st_sample_size(page->format.type));
    for (size_t i = 0; i < count; i++)
        if (page->format.type == ST_SAMPLE_U8)
            ((uint8_t *)palette)[i] = (uint8_t)(entries[i] >> shift);
        else
            ((uint16_t *)palette)[i] = (uint16_t)entries[i];
    return palette;
}

bool st_tiff_page_palette_is_smooth(const StTiffPage *page) {
    g_autofree uint8_t *palette = page->encoding.bits == 8 ? st_tiff_page_palette(page) : NULL;
    if (!palette)
        return true;
    /* A ramp climbs once, a rainbow a few times; indexed colours jump about, or stop early. */
    int travel = 0, changes = 0;
    for (int i = 1; i < 256; i++) {
        int step = 0;
        for (int colour = 0; colour < 3 * 256; colour += 256)
            step += ABS(palette[colour + i] - palette[colour + i - 1]);
        travel += step;
        changes += step > 0;
    }
    return travel <= 16 * changes;
}

bool st_tiff_page_is_colour(const StTiffPage *page) {
    if (page->meaning != ST_PAGE_PALETTE)
        return page->meaning == ST_PAGE_RGB || page->meaning == ST_PAGE_OTHER_COLOUR;
    g_autofree uint8_t *palette = st_tiff_page_palette(page);
    size_t size = st_sample_size(page->format.type) << page->encoding.bits;
    return palette && memcmp(palette, palette + size, 2 * size) != 0;
}
