#include "plate/palette.h"

#include "core/output.h"

#include <png.h>
#include <zlib.h>

/* The greys come first, then a cube of colours. */
enum {
    GREYS = ST_PALETTE_WHITE + 1,
    STEPS = 5,
    COLOURS = GREYS + STEPS * STEPS * STEPS,
};

static int step_of(int level) {
    return (level * (STEPS - 1) + 127) / 255;
}

static uint8_t index_of(uint32_t colour) {
    int red = colour >> 16 & 255, green = colour >> 8 & 255, blue = colour & 255;
    if (G_LIKELY(((colour ^ colour >> 8) & 0xFFFF) == 0))
        return blue * GREYS / 256;
    return GREYS + (step_of(red) * STEPS + step_of(green)) * STEPS + step_of(blue);
}

void st_palette_reduce(cairo_surface_t *image, uint8_t *pixels, size_t row_stride) {
    cairo_surface_flush(image);
    int width = cairo_image_surface_get_width(image);
    const uint32_t *colours = (const uint32_t *)cairo_image_surface_get_data(image);
    for (int y = 0; y < cairo_image_surface_get_height(image); y++, colours += width)
        for (int x = 0; x < width; x++)
            pixels[y * row_stride + x] = index_of(colours[x]);
}

static void append_bytes(png_structp png, png_bytep bytes, size_t size) {
    g_byte_array_append(png_get_io_ptr(png), bytes, (unsigned)size);
}

/* libpng can fail here only for lack of memory, and then ends the process, as GLib does. */
static GByteArray *encode_png(const uint8_t *pixels, int width, int height) {
    uint8_t palette[COLOURS][3];
    for (int i = 0; i < COLOURS; i++)
        for (int part = 0, weight = STEPS * STEPS; part < 3; part++, weight /= STEPS)
            palette[i][part] = i < GREYS ? i * 255 / (GREYS - 1)
                                         : (i - GREYS) / weight % STEPS * 255 / (STEPS - 1);
    GByteArray *file = g_byte_array_new();
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, append_bytes, NULL);
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_PLTE(png, info, (png_const_colorp)palette, COLOURS);
    /* Noisy pictures repeat nothing, so searching them for repeats is in vain. */
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_HUFFMAN_ONLY);
    png_write_info(png, info);
    for (int y = 0; y < height; y++)
        png_write_row(png, pixels + (size_t)y * width);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return file;
}

bool st_palette_save(const char *path, const char *const *inputs, const uint8_t *pixels, int width,
                     int height, GError **error) {
    g_autoptr(GByteArray) file = encode_png(pixels, width, height);
    return st_output_save(path, inputs, file->data, file->len, error);
}
