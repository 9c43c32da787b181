/* TIFF as ImageJ writes it: the first directory, all planes back to back, then the other
 * directories. ImageJ opens no other layout past 4 GB, where those directories are left out. It
 * needs no seeking, so a pipe takes it too. */
#include "core/error.h"
#include "core/number.h"
#include "source/writing/sink.h"

#include <math.h>
#include <tiff.h>

enum {
    BITS_OFFSET = 8,
    RESOLUTION_OFFSET = 16,
    DESCRIPTION_OFFSET = 32,
    FIRST_DIRECTORY_OFFSET = 512,
    PLANES_OFFSET = 1024,
    FLUSH_BYTES = 1 << 20,
};

typedef struct {
    GByteArray *pending;
    GString *description;
    int samples;
    int64_t pages;
    uint64_t page_size;
    uint64_t directories_offset; /* of the second page's and the later ones; 0 if there are none */
} Tiff;

/* The file has the machine's byte order. */
static void put16(GByteArray *bytes, uint16_t value) {
    g_byte_array_append(bytes, (const uint8_t *)&value, sizeof value);
}

static void put32(GByteArray *bytes, uint64_t value) {
    g_byte_array_append(bytes, (const uint8_t *)&(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void pad_to(GByteArray *bytes, unsigned size) {
    while (bytes->len < size)
        g_byte_array_append(bytes, (const uint8_t *)"", 1);
}

static void put_directory(const StWriter *writer, int64_t page) {
    const Tiff *tiff = writer->state;
    StFormat format = writer->options.format;
    bool scaled = writer->options.pixel_size_um > 0, rgb = tiff->samples == 3;
    const struct {
        uint16_t tag, type;
        uint64_t count, value;
    } entries[] = {
        {TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, format.width},
        {TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, format.height},
        {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, tiff->samples, rgb ? BITS_OFFSET : 8 << format.type},
        {TIFFTAG_COMPRESSION, TIFF_SHORT, 1, COMPRESSION_NONE},
        {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK},
        {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, page ? 0 : tiff->description->len + 1,
         DESCRIPTION_OFFSET},
        {TIFFTAG_STRIPOFFSETS, TIFF_LONG, 1, PLANES_OFFSET + page * tiff->page_size},
        {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1, tiff->samples},
        {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, 1, format.height},
        {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, 1, tiff->page_size},
        {TIFFTAG_XRESOLUTION, TIFF_RATIONAL, scaled, RESOLUTION_OFFSET},
        {TIFFTAG_YRESOLUTION, TIFF_RATIONAL, scaled, RESOLUTION_OFFSET + 8},
        {TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, scaled, RESUNIT_NONE},
        {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, format.type == ST_SAMPLE_F32, SAMPLEFORMAT_IEEEFP},
    };
    uint16_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        count += entries[i].count > 0;
    put16(tiff->pending, count);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (!entries[i].count)
            continue;
        bool one_short = entries[i].type == TIFF_SHORT && entries[i].count == 1;
        put16(tiff->pending, entries[i].tag);
        put16(tiff->pending, entries[i].type);
        put32(tiff->pending, entries[i].count);
        put32(tiff->pending, entries[i].value << (one_short && G_BYTE_ORDER == G_BIG_ENDIAN) * 16);
    }
    bool last = page + 1 == tiff->pages || !tiff->directories_offset;
    put32(tiff->pending, last ? 0 : tiff->directories_offset + page * (6 + 12 * (uint64_t)count));
}

/* Pixels per µm, with a power of ten above the line so that decimal sizes come back exactly. */
static void put_resolution(GByteArray *bytes, double size_um) {
    double numerator = 1e9;
    while (numerator > 1 && numerator * size_um > G_MAXINT32)
        numerator /= 10;
    put32(bytes, (uint64_t)numerator);
    put32(bytes, size_um > 0 ? (uint64_t)CLAMP(round(numerator * size_um), 1, G_MAXINT32) : 1);
}

static GString *describe(const StWriterOptions *options, int channels) {
    GString *text = g_string_new("ImageJ=1.11a\n");
    g_string_append_printf(text, "images=%lld\n", (long long)options->frames * channels);
    if (channels > 1)
        g_string_append_printf(text, "channels=%d\nhyperstack=true\nmode=%s\n", channels,
                               options->colour ? "composite" : "grayscale");
    if (options->frames > 1)
        g_string_append_printf(text, "frames=%d\n", options->frames);
    if (options->pixel_size_um > 0)
        g_string_append(text, "unit=micron\n");
    if (options->interval_s > 0) {
        g_string_append(text, options->playback ? "fps=" : "finterval=");
        st_append_double(text, options->playback ? 1 / options->interval_s : options->interval_s);
        g_string_append_c(text, '\n');
    }
    return text;
}

static void put_header(const StWriter *writer) {
    const Tiff *tiff = writer->state;
    const StWriterOptions *options = &writer->options;
    GByteArray *bytes = tiff->pending;
    put16(bytes, G_BYTE_ORDER == G_BIG_ENDIAN ? TIFF_BIGENDIAN : TIFF_LITTLEENDIAN);
    put16(bytes, TIFF_VERSION_CLASSIC);
    put32(bytes, FIRST_DIRECTORY_OFFSET);
    while (bytes->len < RESOLUTION_OFFSET)
        put16(bytes, 8 << options->format.type);
    put_resolution(bytes, options->pixel_size_um);
    put_resolution(bytes, options->pixel_height_um > 0 ? options->pixel_height_um
                                                       : options->pixel_size_um);
    g_byte_array_append(bytes, (const uint8_t *)tiff->description->str, tiff->description->len);
    pad_to(bytes, FIRST_DIRECTORY_OFFSET);
    put_directory(writer, 0);
    pad_to(bytes, PLANES_OFFSET);
}

static bool flush(const StWriter *writer, unsigned threshold, GError **error) {
    GByteArray *pending = ((Tiff *)writer->state)->pending;
    if (pending->len < threshold)
        return true;
    bool written = st_output_write(writer->output, pending->data, pending->len, error);
    g_byte_array_set_size(pending, 0);
    return written;
}

static void put_row(const Tiff *tiff, const StBatch *planes, int at, int y) {
    int width = planes->format.width;
    size_t size = width * st_sample_size(planes->format.type), start = tiff->pending->len;
    uint8_t *row = g_byte_array_set_size(tiff->pending, start + size * tiff->samples)->data + start;
    if (tiff->samples == 1) {
        memcpy(row, st_batch_row(planes, at, y), size);
        return;
    }
    for (int colour = 0; colour < 3; colour++) {
        const uint8_t *samples = st_batch_row(planes, at + colour, y);
        for (int x = 0; x < width; x++)
            row[3 * x + colour] = samples[x];
    }
}

static bool add(StWriter *writer, const StBatch *planes, int at, int frames, GError **error) {
    const Tiff *tiff = writer->state;
    int count = frames * writer->options.channels;
    if (tiff->samples == 1 && planes->frame_stride == tiff->page_size)
        return flush(writer, 1, error) &&
               st_output_write(writer->output, st_batch_row(planes, at, 0), count * tiff->page_size,
                               error);
    for (int plane = at; plane < at + count; plane += tiff->samples)
        for (int y = 0; y < planes->format.height; y++) {
            put_row(tiff, planes, plane, y);
            if (!flush(writer, FLUSH_BYTES, error))
                return false;
        }
    return true;
}

static bool finish(StWriter *writer, GError **error) {
    const Tiff *tiff = writer->state;
    pad_to(tiff->pending, tiff->pending->len + tiff->pages * tiff->page_size % 2);
    for (int64_t page = 1; tiff->directories_offset && page < tiff->pages; page++) {
        put_directory(writer, page);
        if (!flush(writer, FLUSH_BYTES, error))
            return false;
    }
    return flush(writer, 1, error) && st_output_commit(writer->output, error);
}

static void tiff_free(void *state) {
    Tiff *tiff = state;
    g_byte_array_unref(tiff->pending);
    g_string_free(tiff->description, TRUE);
    g_free(tiff);
}

bool st_tiff_sink_open(StWriter *writer, G_GNUC_UNUSED GError **error) {
    enum {
        LONGEST_DIRECTORY = 6 + 12 * 13
    };
    static const StSinkClass class = {.free = tiff_free, .add = add, .finish = finish};
    const StWriterOptions *options = &writer->options;
    StFormat format = options->format;
    Tiff *tiff = writer->state = g_new0(Tiff, 1);
    writer->class = &class;
    /* To ImageJ, deeper colour is a composite of three channels. */
    tiff->samples = options->colour && format.type == ST_SAMPLE_U8 ? 3 : 1;
    tiff->pages = (int64_t)options->frames * options->channels / tiff->samples;
    tiff->page_size = st_sample_size(format.type) * format.width * format.height * tiff->samples;
    uint64_t end = PLANES_OFFSET + tiff->pages * tiff->page_size;
    if (end + tiff->pages * LONGEST_DIRECTORY < G_MAXUINT32)
        tiff->directories_offset = end + end % 2;
    tiff->description = describe(options, options->channels / tiff->samples);
    tiff->pending = g_byte_array_new();
    put_header(writer);
    return true;
}
