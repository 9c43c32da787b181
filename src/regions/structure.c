/* The covariance of the gradients, at ever coarser scales until one stands out from the noise. */
#include "regions/structure.h"

#include "regions/plane.h"

#include <math.h>

/* A direction with less than this share of the other's gradient energy tells nothing. */
#define WEAKEST_DIRECTION 0.04

enum {
    MARGIN = 6, /* around the box, for the blur to draw on */
    MIN_SAMPLES = 9,
};

typedef struct {
    StRect box, area;
    uint8_t *counts; /* for each pixel of the box */
} Window;

typedef struct {
    double count, a, b, aa, bb, ab;
} Moments;

static void add_sample(Moments *sums, double a, double b) {
    *sums = (Moments){sums->count + 1,  sums->a + a,      sums->b + b,
                      sums->aa + a * a, sums->bb + b * b, sums->ab + a * b};
}

static bool counts(const Window *window, int x, int y) {
    x += window->area.x - window->box.x;
    y += window->area.y - window->box.y;
    return x >= 0 && y >= 0 && x < window->box.width && y < window->box.height &&
           window->counts[y * window->box.width + x];
}

static Moments sum_gradients(const Window *window, const StPlane *plane, int scale) {
    Moments sums = {0};
    for (int y = 1; y < plane->height - 1; y++) {
        const float *row = st_plane_row(plane, y);
        for (int x = 1; x < plane->width - 1; x++)
            if (counts(window, x * scale, y * scale))
                add_sample(&sums, (row[x + 1] - row[x - 1]) / 2,
                           (row[x + plane->width] - row[x - plane->width]) / 2);
    }
    return sums;
}

/* The mean gradient is left out: a ramp looks the same wherever it moves. */
static StQuality judge(Moments sums, double noise_variance) {
    double n = sums.count, a = sums.a / n, b = sums.b / n;
    double aa = sums.aa / n - a * a, bb = sums.bb / n - b * b, ab = sums.ab / n - a * b;
    double mean = (aa + bb) / 2, spread = hypot((aa - bb) / 2, ab);
    double strong = mean + spread, weak = mean - spread;

    double from_noise = noise_variance / (8 * G_PI * pow(ST_PLANE_SIGMA, 4));
    double by_chance = from_noise * (1.2 + 16 / sqrt(n) + 30 / n);
    if (strong < by_chance)
        return ST_QUALITY_FEATURELESS;
    bool one_way =
        weak < WEAKEST_DIRECTION * strong || (weak < by_chance && strong > 3 * by_chance);
    return one_way ? ST_QUALITY_EDGE : ST_QUALITY_GOOD;
}

/* Or the blur would bend a ramp where the plane ends. */
static void remove_slope(StPlane *plane) {
    double middle_x = (plane->width - 1) / 2.0, middle_y = (plane->height - 1) / 2.0;
    Moments across = {0}, down = {0};
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++) {
            add_sample(&across, x - middle_x, st_plane_row(plane, y)[x]);
            add_sample(&down, y - middle_y, st_plane_row(plane, y)[x]);
        }
    double slope_x = across.ab / MAX(across.aa, 1), slope_y = down.ab / MAX(down.aa, 1);
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            st_plane_row(plane, y)[x] -=
                (float)(slope_x * (x - middle_x) + slope_y * (y - middle_y));
}

/* The variances of the pixels, and of their noise. */
static void measure_variances(const Window *window, const StPlane *pixels, const StPlane *noise,
                              double *variance, double *noise_variance) {
    Moments sums = {0};
    for (int y = 0; y < pixels->height; y++)
        for (int x = 0; x < pixels->width; x++)
            if (counts(window, x, y))
                add_sample(&sums, st_plane_row(pixels, y)[x],
                           st_plane_row(noise, y / ST_NOISE_TILE)[x / ST_NOISE_TILE]);
    double n = MAX(sums.count, 1);
    *variance = sums.aa / n - pow(sums.a / n, 2);
    *noise_variance = sums.bb / n;
}

StStructure st_region_structure(const StBatch *picture, const StRegion *region) {
    StRect box = region->box, frame = {0, 0, picture->format.width, picture->format.height};
    StStructure structure = {ST_QUALITY_FEATURELESS, 1};
    if (!st_rect_intersect(box, frame).width)
        return structure;
    g_autofree uint8_t *inside = g_malloc((size_t)box.width * box.height);
    st_region_rasterise(region, inside);
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++)
            inside[y * box.width + x] &= st_picture_counts(picture, box.x + x, box.y + y);
    StRect wider = {box.x - MARGIN, box.y - MARGIN, box.width + 2 * MARGIN,
                    box.height + 2 * MARGIN};
    Window window = {box, st_rect_intersect(wider, frame), inside};

    g_autoptr(StWorkers) workers = st_workers_new(1);
    g_autofree StPlane *pixels = st_plane_cut(picture, window.area);
    g_autofree StPlane *noise = st_plane_noise(pixels, picture->format.type, workers);
    double variance, noise_variance;
    measure_variances(&window, pixels, noise, &variance, &noise_variance);
    structure.noise_share = variance > noise_variance ? noise_variance / variance : 1;

    g_autofree StPlane *clean = st_plane_median(pixels, workers);
    remove_slope(clean);
    StPlane *plane = st_plane_blur(clean, ST_PLANE_SIGMA, 1, workers);
    for (int scale = 1; structure.quality == ST_QUALITY_FEATURELESS; scale *= 2) {
        Moments sums = sum_gradients(&window, plane, scale);
        if (sums.count < MIN_SAMPLES)
            break;
        structure.quality = judge(sums, noise_variance / (scale * scale));
        g_autofree StPlane *finer = plane;
        plane = st_plane_blur(finer, sqrtf(3) * ST_PLANE_SIGMA, 2, workers);
    }
    g_free(plane);
    return structure;
}
