#include "plate/palette.h"

#include "core/error.h"
#include "core/output.h"

#include <png.h>

/* The greys come first, then a cube of colours. */
enum {
    GREYS = 128,
    STEPS = 5,
    COLOURS = GREYS + STEPS * STEPS * STEPS,
};

static int step_of(int level) {
    return (level * (STEPS - 1) + 127) / 255;
}

uint8_t *st_palette_reduce(cairo_surface_t *image) {
    cairo_surface_flush(image);
    size_t count =
        (size_t)cairo_image_surface_get_width(image) * cairo_image_surface_get_height(image);
    const uint32_t *colours = (const uint32_t *)cairo_image_surface_get_data(image);
    uint8_t *pixels = g_malloc(count);
    for (size_t i = 0; i < count; i++) {
        int red = colours[i] >> 16 & 255, green = colours[i] >> 8 & 255, blue = colours[i] & 255;
        pixels[i] = red == green && green == blue
                        ? red * GREYS / 256
                        : GREYS + (step_of(red) * STEPS + step_of(green)) * STEPS + step_of(blue);
    }
    return pixels;
}

bool st_palette_save(const char *path, const char *const *inputs, const uint8_t *pixels, int width,
                     int height, GError **error) {
    uint8_t palette[COLOURS][3];
    for (int i = 0; i < COLOURS; i++)
        for (int part = 0, weight = STEPS * STEPS; part < 3; part++, weight /= STEPS)
            palette[i][part] = i < GREYS ? i * 255 / (GREYS - 1)
                                         : (i - GREYS) / weight % STEPS * 255 / (STEPS - 1);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .flags = PNG_IMAGE_FLAG_FAST,
                       .colormap_entries = COLOURS};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree void *png = g_malloc(size);
    if (!png_image_write_to_memory(&image, png, &size, false, pixels, width, palette))
        return st_fail(error, ST_ERROR_OUTPUT, _("Cannot write “%s”: %s"), path, image.message);
    return st_output_save(path, inputs, png, size, error);
}
