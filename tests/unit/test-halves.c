#include "regions/halves.h"
#include "source/writer.h"

#include <glib/gstdio.h>
#include <math.h>

enum {
    WIDTH = 200,
    HEIGHT = 120,
    FRAMES = 12,
    SEAM = 100,
};

/* Waves in directions a golden angle apart, which never repeat together. */
static double texture(double x, double y) {
    double sum = 128;
    for (int i = 0; i < 24; i++)
        sum += 8 * sin((0.25 + 0.03 * i) * (x * cos(2.4 * i) + y * sin(2.4 * i)) + i * i);
    return sum;
}

/* Left of the seam the picture slides down by a quarter of a pixel a frame. */
static StPoint shear(int frame, double x, double y) {
    return (StPoint){x, x < SEAM ? y - 0.25 * frame : y};
}

static StPoint turn(int frame, double x, double y) {
    double angle = 0.006 * frame, from_x = x - SEAM, from_y = y - HEIGHT / 2.0;
    return (StPoint){from_x * cos(angle) - from_y * sin(angle),
                     from_x * sin(angle) + from_y * cos(angle)};
}

static void write_movie(const char *path, StPoint (*motion)(int frame, double x, double y)) {
    StFormat format = {WIDTH, HEIGHT, ST_SAMPLE_U8};
    g_autoptr(GRand) noise = g_rand_new_with_seed(1);
    g_autoptr(StBatch) batch = st_batch_new(format, FRAMES, NULL, NULL);
    batch->count = FRAMES;
    for (int frame = 0; frame < FRAMES; frame++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                StPoint from = motion(frame, x, y);
                double value = texture(from.x, from.y) + g_rand_double_range(noise, -4, 4);
                st_batch_row(batch, frame, y)[x] = (uint8_t)CLAMP(value, 0, 255);
            }
    g_autoptr(StWriter) writer =
        st_writer_open(path, &(StWriterOptions){.format = format, .frames = FRAMES}, NULL);
    g_assert_true(st_writer_add(writer, batch, NULL) && st_writer_finish(writer, NULL));
}

static void compare(StPoint (*motion)(int frame, double x, double y), StMotion model,
                    const GPtrArray *regions, bool *differ) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "movie.tif", NULL);
    write_movie(path, motion);
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    settings.track.motion = model;
    g_autoptr(GError) error = NULL;
    g_autoptr(StSource) source =
        st_source_open((const char *[]){path, NULL}, &settings.source, NULL);
    st_regions_compare_halves(source, regions, &settings, NULL, differ, &error);
    g_assert_no_error(error);
    g_unlink(path);
    g_rmdir(folder);
}

static void test_only_regions_across_a_seam_differ(void) {
    g_autoptr(GPtrArray) regions = st_region_list_new();
    for (StShape shape = ST_SHAPE_RECTANGLE; shape <= ST_SHAPE_ELLIPSE; shape++)
        for (int centre = SEAM - 50; centre <= SEAM + 50; centre += 50)
            g_ptr_array_add(regions, st_region_new(shape, (StRect){centre - 20, 40, 40, 40}));
    g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, (StRect){SEAM - 3, 40, 6, 6}));
    bool differ[7] = {true, false, true, true, false, true, true};
    compare(shear, ST_MOTION_TRANSLATION, regions, differ);
    const bool expected[] = {false, true, false, false, true, false, false};
    g_assert_cmpmem(differ, sizeof differ, expected, sizeof expected);
}

static void test_turning_differs_unless_it_is_fitted(void) {
    g_autoptr(GPtrArray) regions = st_region_list_new();
    g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, (StRect){SEAM - 30, 30, 60, 60}));
    bool differ = false;
    compare(turn, ST_MOTION_TRANSLATION, regions, &differ);
    g_assert_true(differ);
    compare(turn, ST_MOTION_RIGID, regions, &differ);
    g_assert_false(differ);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/halves/seam", test_only_regions_across_a_seam_differ);
    g_test_add_func("/halves/turning", test_turning_differs_unless_it_is_fitted);
    return g_test_run();
}
