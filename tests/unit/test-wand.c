/* A click inside an object gives its outline. */
#include "filter/wand.h"

#include <math.h>

typedef struct {
    StPoint centre;
    double radius, contrast;
} Disc;

static const Disc discs[] = {
    {{40, 50}, 4, 90},  {{58, 50}, 4, 200},  {{200, 150}, 70, -60},
    {{6, 200}, 15, 80}, {{330, 40}, 12, 30},
};

/* Noisy, and lit unevenly by more than some discs' contrast. */
static StBatch *scene(void) {
    StBatch *picture = st_batch_new((StFormat){400, 300, ST_SAMPLE_U16}, 1, NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    picture->count = 1;
    for (int y = 0; y < 300; y++)
        for (int x = 0; x < 400; x++) {
            double level = 1000 + 0.15 * x + g_rand_double_range(random, -6, 6);
            for (const Disc *disc = discs; disc < discs + G_N_ELEMENTS(discs); disc++)
                level +=
                    disc->contrast *
                    CLAMP(disc->radius + 0.5 - hypot(x - disc->centre.x, y - disc->centre.y), 0, 1);
            ((uint16_t *)st_batch_row(picture, 0, y))[x] = (uint16_t)level;
        }
    return picture;
}

static void test_objects(void) {
    g_autoptr(StBatch) picture = scene();
    for (const Disc *disc = discs; disc < discs + G_N_ELEMENTS(discs); disc++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(StRegion) region = st_region_from_object(
            picture, (int)(disc->centre.x + disc->radius / 2), (int)disc->centre.y, &error);
        g_assert_no_error(error);
        g_autoptr(GPtrArray) rings = st_region_outline(region);
        g_assert_cmpuint(rings->len, ==, 1);
        const GArray *ring = rings->pdata[0];
        g_assert_cmpuint(ring->len, <, 200);
        for (guint i = 0; i < ring->len; i++) {
            StPoint point = g_array_index(ring, StPoint, i);
            if (point.x > 0)
                g_assert_cmpfloat_with_epsilon(
                    hypot(point.x - disc->centre.x, point.y - disc->centre.y), disc->radius + 2,
                    1.2);
        }
    }
}

static void test_background(void) {
    g_autoptr(StBatch) picture = scene();
    for (int x = -10; x <= 410; x += 30) {
        g_autoptr(GError) error = NULL;
        g_autoptr(StRegion) region = st_region_from_object(picture, x, 270, &error);
        g_assert_null(region);
        g_assert_nonnull(error);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wand/objects", test_objects);
    g_test_add_func("/wand/background", test_background);
    return g_test_run();
}
