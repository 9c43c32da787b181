#include "regions/files.h"
#include "regions/text.h"

#include <string.h>
#include <unistd.h>

static void assert_pixels(const StRegion *region, const char *expected) {
    size_t size = (size_t)region->box.width * region->box.height;
    g_autofree uint8_t *inside = g_malloc0(size + 1);
    st_region_rasterise(region, inside);
    for (size_t i = 0; i < size; i++)
        inside[i] = inside[i] ? '#' : '.';
    g_assert_cmpstr((char *)inside, ==, expected);
}

/* The triangle's slanted side runs through pixel centres. */
static void test_shapes_hold_the_pixels_that_imagej_gives(void) {
    g_autoptr(StRegion) oval = st_region_new(ST_SHAPE_ELLIPSE, (StRect){5, -3, 7, 5});
    assert_pixels(oval, ".#####."
                        "#######"
                        "#######"
                        "#######"
                        ".#####.");
    g_autoptr(StRegion) triangle = st_polygon_from_text("-.5,-.5 4.5,4.5 -.5,4.5");
    assert_pixels(triangle, "#...."
                            "##..."
                            "###.."
                            "####."
                            "#####");
    g_autoptr(StRegion) ring =
        st_polygon_from_text(".5,.5 5.5,.5 5.5,5.5 .5,5.5 / 2.5,1.5 4.5,1.5 4.5,3.5 2.5,3.5");
    assert_pixels(ring, "#####"
                        "##..#"
                        "##..#"
                        "#####"
                        "#####");
}

static void test_small_shapes_grow_about_their_centre(void) {
    g_autoptr(StRegion) region = st_polygon_from_text("9.5,19.5 10.5,19.5 10.5,25.5 9.5,25.5");
    st_region_grow_to_minimum(region);
    g_autofree char *points = st_polygon_to_text(region);
    g_assert_cmpstr(points, ==, "7.5,19.5 12.5,19.5 12.5,25.5 7.5,25.5");
    g_assert_cmpfloat(st_region_centre(region).x, ==, 10);
}

static GPtrArray *sample_regions(bool manual) {
    const char *names[] = {"=SUM(A1)", "../a/b", "細胞 🧫", "twin", "twin"};
    GPtrArray *regions = st_region_list_new();
    g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, (StRect){-7, 40000, 512, 5}));
    g_ptr_array_add(regions, st_region_new(ST_SHAPE_ELLIPSE, (StRect){3, 4, 20, 9}));
    g_ptr_array_add(regions, st_polygon_from_text("-3.25,1 20,2.5 9,30"));
    g_ptr_array_add(regions, st_polygon_from_text("0,0 40,0 20,40 / 15,5 25,5 20,15"));
    g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, (StRect){1, 2, 30, 40}));
    for (guint i = 0; i < regions->len; i++) {
        StRegion *region = regions->pdata[i];
        region->name = g_strdup(names[i]);
        region->start_frame = i % 2 ? 7 : ST_START_AT_REFERENCE;
        if (manual)
            g_assert_true(st_manual_from_text(region, "20:-1.1,2 9:0.1,1e-3"));
    }
    return regions;
}

static void test_files_keep_the_regions(const void *name) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GPtrArray) regions = sample_regions(g_str_has_suffix(name, ".csv"));
    if (g_str_has_suffix(name, ".roi")) {
        g_assert_false(st_regions_write(path, regions, NULL, NULL));
        g_ptr_array_set_size(regions, 1);
    }
    g_autoptr(GPtrArray) read = st_region_list_new();
    g_assert_true(st_regions_write(path, regions, NULL, NULL));
    g_assert_true(st_regions_read(path, NULL, read, NULL));
    g_assert_cmpint(unlink(path) + rmdir(folder), ==, 0);
    g_assert_cmpuint(read->len, ==, regions->len);
    for (guint i = 0; i < read->len; i++) {
        const StRegion *before = regions->pdata[i], *after = read->pdata[i];
        g_assert_cmpstr(after->name, ==, before->name);
        g_assert_true(st_region_same_track(after, before));
    }
    g_assert_false(st_region_same_track(read->pdata[0], &(StRegion){.shape = ST_SHAPE_ELLIPSE}));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/regions/pixels", test_shapes_hold_the_pixels_that_imagej_gives);
    g_test_add_func("/regions/growth", test_small_shapes_grow_about_their_centre);
    g_test_add_data_func("/regions/csv", "regions.csv", test_files_keep_the_regions);
    g_test_add_data_func("/regions/zip", "RoiSet.ZIP", test_files_keep_the_regions);
    g_test_add_data_func("/regions/roi", "one.roi", test_files_keep_the_regions);
    return g_test_run();
}
