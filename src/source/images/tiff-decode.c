#include "source/images/tiff-decode.h"

#include "source/luminance.h"

#include <limits.h>
#include <sys/uio.h>
#include <tiffio.h>

enum {
    BAND_BYTES = 1 << 18,   /* of plain rows converted at a time: they stay in the cache */
    SPARE_BYTES = 64 << 20, /* for tiles larger than their page */
};

typedef struct {
    uint8_t *bytes;
    size_t size;
} Buffer;

struct StTiffDecoder {
    Buffer blocks[3], unpacked[3];
};

/* One page being decoded. */
typedef struct {
    StTiffDecoder *decoder;
    const StTiffPage *page;
    int channel; /* negative for luminance */
    void *table; /* the grey of each palette entry */
    uint8_t *pixels;
    size_t row_stride;

    uint64_t position; /* libtiff's, in the file */
    bool damaged;
} Job;

/* A strip, a tile or a band of rows. */
typedef struct {
    StRect area;
    size_t row_size;
    int planes; /* of the decoder's blocks in use */
} Block;

StTiffDecoder *st_tiff_decoder_new(void) {
    return g_new0(StTiffDecoder, 1);
}

void st_tiff_decoder_free(StTiffDecoder *decoder) {
    for (int i = 0; decoder && i < 3; i++) {
        g_free(decoder->blocks[i].bytes);
        g_free(decoder->unpacked[i].bytes);
    }
    g_free(decoder);
}

static bool reserve(Buffer *buffer, size_t size) {
    if (size > buffer->size) {
        g_free(buffer->bytes);
        buffer->bytes = g_try_malloc(size);
        buffer->size = buffer->bytes ? size : 0;
    }
    return buffer->bytes;
}

/* No sound page needs a larger buffer. */
static tmsize_t largest_block(const StTiffPage *page) {
    return (tmsize_t)(2 * page->row_size * page->format.height + SPARE_BYTES);
}

static uint8_t *frame_at(const Job *job, int x, int y) {
    return job->pixels + (size_t)y * job->row_stride + x * st_sample_size(job->page->format.type);
}

static bool needs_no_conversion(const StTiffPage *page) {
    return page->samples == 1 && page->meaning == ST_PAGE_GREY &&
           st_encoding_is_native(page->encoding);
}

static void convert_row(const Job *job, const Block *block, int row) {
    const StTiffPage *page = job->page;
    int width = block->area.width, step = page->planar ? 1 : page->samples;
    uint8_t *grey = frame_at(job, block->area.x, block->area.y + row);
    if (step == 1 && block->planes == 1) {
        const uint8_t *stored = job->decoder->blocks[0].bytes + row * block->row_size;
        st_samples_unpack(page->encoding, stored, (size_t)width, grey);
    } else {
        StColourRow colours = {.type = page->format.type, .step = step};
        for (int plane = 0; plane < block->planes; plane++) {
            uint8_t *stored = job->decoder->blocks[plane].bytes + row * block->row_size;
            uint8_t *unpacked = job->decoder->unpacked[plane].bytes;
            bool native = st_encoding_is_native(page->encoding);
            if (!native)
                st_samples_unpack(page->encoding, stored, (size_t)width * step, unpacked);
            colours.rgb[plane] = native ? stored : unpacked;
        }
        const uint8_t *first = colours.rgb[0];
        for (int i = 0; i < 3 && !page->planar; i++)
            colours.rgb[i] =
                first + (job->channel < 0 ? i : job->channel) * st_sample_size(colours.type);
        st_colour_to_grey(&colours, MIN(job->channel, 0), width, grey);
    }
    if (page->meaning == ST_PAGE_WHITE_IS_ZERO)
        st_samples_invert(page->encoding, grey, width);
    if (job->table)
        st_samples_look_up(page->format.type, job->table, grey, width);
}

static bool convert_block(const Job *job, const Block *block) {
    size_t row_size = (size_t)block->area.width * job->page->samples * sizeof(float);
    for (int plane = 0; plane < block->planes; plane++)
        if (!reserve(&job->decoder->unpacked[plane], row_size))
            return false;
    for (int row = 0; row < block->area.height; row++)
        convert_row(job, block, row);
    return true;
}

static bool read_into_frame(const Job *job, int y, int rows, uint64_t offset) {
    const StTiffFile *file = job->page->directory.file;
    size_t row_size = job->page->row_size;
    if (row_size == job->row_stride)
        return st_tiff_file_read(file, offset, frame_at(job, 0, y), rows * row_size);
    struct iovec places[IOV_MAX];
    for (int row = 0; row < rows; row++)
        places[row] = (struct iovec){frame_at(job, 0, y + row), row_size};
    return preadv(file->fd, places, rows, (off_t)offset) == (ssize_t)(rows * row_size);
}

static bool decode_plain_rows(const Job *job) {
    const StTiffPage *page = job->page;
    const StTiffFile *file = page->directory.file;
    bool swapped = file->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    int band = (int)CLAMP(BAND_BYTES / page->row_size, 1, IOV_MAX);
    Buffer *buffer = &job->decoder->blocks[0];
    for (int y = 0; y < page->format.height; y += band) {
        int rows = MIN(band, page->format.height - y);
        uint64_t offset = page->rows_offset + y * page->row_size;
        size_t size = rows * page->row_size;
        if (needs_no_conversion(page)) {
            if (!read_into_frame(job, y, rows, offset))
                return false;
            for (int row = 0; swapped && row < rows; row++)
                st_samples_swap(page->encoding, frame_at(job, 0, y + row), page->row_size);
            continue;
        }
        if (!reserve(buffer, size) || !st_tiff_file_read(file, offset, buffer->bytes, size))
            return false;
        if (swapped)
            st_samples_swap(page->encoding, buffer->bytes, size);
        if (!convert_block(job, &(Block){{0, y, page->format.width, rows}, page->row_size, 1}))
            return false;
    }
    return true;
}

static bool decode_block(const Job *job, TIFF *tiff, const Block *block) {
    uint32_t x = (uint32_t)block->area.x, y = (uint32_t)block->area.y;
    tmsize_t size =
        TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : (tmsize_t)(block->row_size * block->area.height);
    if (!TIFFIsTiled(tiff) && needs_no_conversion(job->page) && block->row_size == job->row_stride)
        return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, 0), frame_at(job, 0, (int)y),
                                    size) == size;
    for (int plane = 0; plane < block->planes; plane++) {
        Buffer *buffer = &job->decoder->blocks[plane];
        uint16_t sample = job->page->planar ? (uint16_t)(MAX(job->channel, 0) + plane) : 0;
        if (size <= 0 || size > largest_block(job->page) || !reserve(buffer, (size_t)size))
            return false;
        tmsize_t got = TIFFIsTiled(tiff)
                           ? TIFFReadTile(tiff, buffer->bytes, x, y, 0, sample)
                           : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, sample),
                                                  buffer->bytes, size);
        if (got != size)
            return false;
    }
    return convert_block(job, block);
}

static bool decode_blocks(const Job *job, TIFF *tiff) {
    const StTiffPage *page = job->page;
    uint32_t width = (uint32_t)page->format.width, height = (uint32_t)page->format.height;
    uint32_t block_width = width, block_height = height;
    if (page->compression == COMPRESSION_JPEG)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &block_height);
    } else {
        TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &block_height);
    }
    Block block = {
        .row_size = (size_t)(TIFFIsTiled(tiff) ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff)),
        .planes = page->planar && job->channel < 0 ? 3 : 1,
    };
    /* libtiff mends some faulty directories, and must still agree with us on the layout. */
    size_t row_bits =
        (size_t)block_width * (page->planar ? 1 : page->samples) * page->encoding.bits;
    if (!block_width || !block_height || block.row_size != (row_bits + 7) / 8)
        return false;
    for (uint64_t y = 0; y < height; y += block_height)
        for (uint64_t x = 0; x < width; x += block_width) {
            block.area = (StRect){(int)x, (int)y, (int)MIN(block_width, width - x),
                                  (int)MIN(block_height, height - y)};
            if (!decode_block(job, tiff, &block))
                return false;
        }
    return true;
}

static bool decode_other_colour(const Job *job, TIFF *tiff) {
    StFormat format = job->page->format;
    Buffer *buffer = &job->decoder->blocks[0];
    uint16_t as_stored = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &as_stored);
    if (!reserve(buffer, (size_t)format.width * format.height * 4) ||
        !TIFFReadRGBAImageOriented(tiff, (uint32_t)format.width, (uint32_t)format.height,
                                   (void *)buffer->bytes, as_stored, 1))
        return false;
    for (int y = 0; y < format.height; y++) {
        const uint8_t *row = buffer->bytes + (size_t)y * format.width * 4;
        StColourRow colours = {.type = ST_SAMPLE_U8, .step = 4};
        for (int i = 0; i < 3; i++)
            colours.rgb[i] = row + (G_BYTE_ORDER == G_BIG_ENDIAN ? 3 - i : i);
        st_colour_to_grey(&colours, job->channel, format.width, frame_at(job, 0, y));
    }
    return true;
}

static toff_t client_size(thandle_t job) {
    return ((Job *)job)->page->directory.file->size;
}

static tmsize_t client_read(thandle_t handle, void *bytes, tmsize_t wanted) {
    Job *job = handle;
    uint64_t end = client_size(job);
    size_t size = job->position < end ? MIN((uint64_t)wanted, end - job->position) : 0;
    if (!st_tiff_file_read(job->page->directory.file, job->position, bytes, size))
        return 0;
    job->position += size;
    return (tmsize_t)size;
}

static toff_t client_seek(thandle_t handle, toff_t offset, int whence) {
    Job *job = handle;
    uint64_t origin = whence == SEEK_SET   ? 0
                      : whence == SEEK_CUR ? job->position
                                           : client_size(job);
    return job->position = origin + offset;
}

static int client_close(G_GNUC_UNUSED thandle_t handle) {
    return 0;
}

/* Some codecs fill in what is corrupt, and only warn. */
static int on_message(G_GNUC_UNUSED TIFF *tiff, void *job, const char *module,
                      G_GNUC_UNUSED const char *format, G_GNUC_UNUSED va_list arguments) {
    if (module && (g_str_equal(module, "JPEGLib") || g_str_equal(module, "PackBitsDecode") ||
                   g_str_has_prefix(module, "Fax")))
        ((Job *)job)->damaged = true;
    return 1;
}

/* A handle for each page costs little beside decompression, and spares libtiff's list of every
 * directory visited. */
static bool decode_with_libtiff(Job *job) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, largest_block(job->page));
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, job);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, job);
    TIFF *tiff = TIFFClientOpenExt("", "rhm", job, client_read, client_read, client_seek,
                                   client_close, client_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        return false;
    bool decoded = TIFFSetSubDirectory(tiff, job->page->directory.offset) &&
                   (job->page->meaning == ST_PAGE_OTHER_COLOUR ? decode_other_colour(job, tiff)
                                                               : decode_blocks(job, tiff));
    TIFFClose(tiff);
    return decoded && !job->damaged;
}

static void *grey_table(const StTiffPage *page, int channel) {
    g_autofree uint8_t *palette = st_tiff_page_palette(page);
    if (!palette)
        return NULL;
    size_t size = st_sample_size(page->format.type) << page->encoding.bits;
    StColourRow colours = {page->format.type, {palette, palette + size, palette + 2 * size}, 1};
    void *table = g_malloc(size);
    st_colour_to_grey(&colours, channel, 1 << page->encoding.bits, table);
    return table;
}

bool st_tiff_decode(StTiffDecoder *decoder, const StTiffPage *page, int channel, uint8_t *pixels,
                    size_t row_stride) {
    bool palette = page->meaning == ST_PAGE_PALETTE;
    bool colour = page->meaning == ST_PAGE_RGB || page->meaning == ST_PAGE_OTHER_COLOUR;
    g_autofree void *table = palette ? grey_table(page, MIN(channel, 2)) : NULL;
    Job job = {
        .decoder = decoder,
        .page = page,
        .channel = palette ? 0 : CLAMP(channel, colour ? -1 : 0, page->channels - 1),
        .table = table,
        .pixels = pixels,
        .row_stride = row_stride,
    };
    if ((palette && !table) || !st_tiff_page_is_whole(page))
        return false;
    return page->rows_offset ? decode_plain_rows(&job) : decode_with_libtiff(&job);
}
