#include "regions/quality.h"

#include <math.h>

typedef double (*Scene)(double x, double y);

static double blank(double G_GNUC_UNUSED x, double G_GNUC_UNUSED y) {
    return 0;
}

static double ramp(double x, double y) {
    return 3 * x + y;
}

static double hot_pixel(double x, double y) {
    return x == 0 && y == 1 ? 30000 : 0;
}

static double bead(double x, double y) {
    return 60 * exp(-(x * x + y * y) / 12);
}

static double edge(double x, double y) {
    return 100 * tanh(x + 0.4 * y);
}

static double corner(double x, double y) {
    return 50 * (1 + tanh(x)) * (1 + tanh(y));
}

static double lattice(double x, double y) {
    return bead(remainder(x, 12), remainder(y, 12));
}

static StQuality judge(Scene scene, StRect box, int radius, guint32 seed) {
    const int side = 128;
    g_autoptr(StBatch) picture = st_batch_new((StFormat){side, side, ST_SAMPLE_U16}, 1, NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    picture->count = 1;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            double noise =
                sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
            ((uint16_t *)st_batch_row(picture, 0, y))[x] =
                (uint16_t)(1000 + scene(x - 64, y - 64) + 4 * noise);
        }
    g_autoptr(StRegion) region = st_region_new(ST_SHAPE_ELLIPSE, box);
    return st_region_quality(picture, region, radius);
}

static void test_scenes_are_told_apart(void) {
    for (int side = 13; side < 64; side += 2) {
        StRect box = {64 - side / 2, 64 - side / 2, side, side};
        g_assert_cmpint(judge(blank, box, 16, side), ==, ST_QUALITY_FEATURELESS);
        g_assert_cmpint(judge(ramp, box, 16, side), ==, ST_QUALITY_FEATURELESS);
        g_assert_cmpint(judge(hot_pixel, box, 16, side), ==, ST_QUALITY_FEATURELESS);
        g_assert_cmpint(judge(edge, box, 16, side), ==, ST_QUALITY_EDGE);
        g_assert_cmpint(judge(bead, box, 16, side), ==, ST_QUALITY_GOOD);
        g_assert_cmpint(judge(corner, box, 16, side), ==, ST_QUALITY_GOOD);
        g_assert_cmpint(judge(lattice, box, 16, side), ==, ST_QUALITY_PERIODIC);
        g_assert_cmpint(judge(lattice, box, 5, side), ==, ST_QUALITY_GOOD);
    }
}

static void test_regions_past_the_edge(void) {
    g_assert_cmpint(judge(lattice, (StRect){-40, 0, 32, 32}, 16, 1), ==, ST_QUALITY_FEATURELESS);
    g_assert_cmpint(judge(lattice, (StRect){127, 127, 32, 32}, 16, 1), ==, ST_QUALITY_FEATURELESS);
    g_assert_cmpint(judge(lattice, (StRect){-6, -6, 32, 32}, 16, 1), ==, ST_QUALITY_PERIODIC);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/quality/scenes", test_scenes_are_told_apart);
    g_test_add_func("/quality/edge", test_regions_past_the_edge);
    return g_test_run();
}
