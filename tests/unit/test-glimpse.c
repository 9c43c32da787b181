#include "source/images/glimpse.h"

#include <tiffio.h>

enum {
    WIDTH = 5,
    HEIGHT = 3,
};

/* Its pixels count up from `first`, page after page. */
static char *write_stack(const char *folder, const char *name, uint16_t first) {
    char *path = g_build_filename(folder, name, NULL);
    TIFF *file = TIFFOpen(path, "w");
    for (int page = 0; page < 3; page++) {
        TIFFSetField(file, TIFFTAG_IMAGEWIDTH, WIDTH);
        TIFFSetField(file, TIFFTAG_IMAGELENGTH, HEIGHT);
        TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 16);
        TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        uint16_t pixels[WIDTH * HEIGHT];
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            pixels[i] = first++;
        TIFFWriteEncodedStrip(file, 0, pixels, sizeof pixels);
        TIFFWriteDirectory(file);
    }
    TIFFClose(file);
    return path;
}

static void assert_counts_from(const char *path, int first) {
    g_autoptr(StBatch) batch = st_glimpse(path);
    g_assert_nonnull(batch);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        g_assert_cmpfloat(st_batch_sample(batch, 0, i % WIDTH, i / WIDTH), ==, first + i);
}

static void test_first_page(void) {
    const char *folder = g_get_user_cache_dir();
    g_mkdir_with_parents(folder, 0700);
    g_assert_null(st_glimpse(folder));
    g_autofree char *late = write_stack(folder, "cells10.tif", 2000);
    g_autofree char *early = write_stack(folder, "cells9.tif", 1000);
    assert_counts_from(late, 2000);
    assert_counts_from(folder, 1000);
    g_file_set_contents(early, "not a picture, though long enough", -1, NULL);
    g_assert_null(st_glimpse(early));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/glimpse/first-page", test_first_page);
    return g_test_run();
}
