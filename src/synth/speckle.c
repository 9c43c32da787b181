/* Speckle is a Gaussian grain of random strength on every pixel. Most of the grains' width is
 * blurred in once; the rest is a narrow Gaussian, which each frame evaluates at its own shift. */
#include "core/error.h"
#include "synth/random.h"
#include "synth/scene.h"

#include <math.h>

enum {
    TAPS = 10,       /* cover 5 sigma either way */
    TILE_MARGIN = 64 /* beyond the frame, so that no grain shows twice */
};

static const double MEAN = 0.5, DEVIATION = 0.1;

static double shift_sigma(const StScene *scene) {
    return MIN(scene->sigma, 1);
}

static int wrap(int64_t index, int size) {
    return (int)((index % size + size) % size);
}

/* A Gaussian at `centre`, sampled from 0 on. */
static void fill_weights(float *weights, int count, double centre, double sigma) {
    for (int i = 0; i < count; i++)
        weights[i] = (float)(exp(-pow((i - centre) / sigma, 2) / 2) / (sigma * sqrt(2 * G_PI)));
}

/* A separable filter that wraps around the tile. */
typedef struct {
    const StScene *scene;
    int taps;
    float *weights_x, *weights_y, *mixed, *unwrapped;
    const float **rows, **columns;
} Filter;

static Filter filter_new(const StScene *scene, int taps) {
    Filter filter = {
        .scene = scene,
        .taps = taps,
        .weights_x = g_new(float, taps),
        .weights_y = g_new(float, taps),
        .mixed = g_new(float, scene->tile_width),
        .unwrapped = g_new(float, scene->tile_width + taps),
        .rows = g_new(const float *, taps),
        .columns = g_new(const float *, taps),
    };
    for (int i = 0; i < taps; i++)
        filter.columns[i] = filter.unwrapped + i;
    return filter;
}

static void filter_clear(Filter *filter) {
    g_free(filter->weights_x);
    g_free(filter->weights_y);
    g_free(filter->mixed);
    g_free(filter->unwrapped);
    g_free(filter->rows);
    g_free(filter->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filter, filter_clear)

/* `width` samples, the first of which has its first taps at (left, top) in the tile. */
static void filter_row(const Filter *filter, const float *tile, int64_t left, int64_t top,
                       int width, float *row) {
    const StScene *scene = filter->scene;
    int size = scene->tile_width, total = size + filter->taps;
    for (int i = 0, y = wrap(top, scene->tile_height); i < filter->taps; i++) {
        filter->rows[i] = tile + (size_t)y * size;
        y = y + 1 < scene->tile_height ? y + 1 : 0;
    }
    scene->rows->mix(filter->rows, filter->weights_y, filter->taps, size, filter->mixed);
    for (int done = 0, x = wrap(left, size); done < total; done += size - x, x = 0)
        memcpy(filter->unwrapped + done, filter->mixed + x,
               MIN(size - x, total - done) * sizeof(float));
    scene->rows->mix(filter->columns, filter->weights_x, filter->taps, width, row);
}

static double sum_of_squares(const float *weights, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] * weights[i];
    return sum;
}

/* The factor by which the blur, and then the shift, scale white noise. */
static double noise_gain(const StScene *scene, const Filter *blur) {
    float shift[TAPS];
    fill_weights(shift, TAPS, (TAPS - 0.5) / 2, shift_sigma(scene));
    g_autofree float *both = g_new0(float, blur->taps + TAPS);
    for (int i = 0; i < blur->taps; i++)
        for (int j = 0; j < TAPS; j++)
            both[i + j] += blur->weights_x[i] * shift[j];
    return sum_of_squares(both, blur->taps + TAPS);
}

bool st_speckle_prepare(StScene *scene, GError **error) {
    int width = (scene->format.width + TILE_MARGIN) / ST_SYNTH_BLOCK * ST_SYNTH_BLOCK;
    int height = scene->format.height + TILE_MARGIN;
    size_t count = (size_t)width * height;
    g_autofree float *strengths = g_try_new(float, count);
    scene->texture = g_try_new(float, count);
    scene->tile_width = width;
    scene->tile_height = height;
    if (!strengths || !scene->texture)
        return st_fail(error, ST_ERROR_LIMIT, _("Not enough memory for frames of this size"));

    double sigma = MAX(sqrt(pow(scene->sigma, 2) - pow(shift_sigma(scene), 2)), 0.1);
    int radius = (int)ceil(4 * sigma);
    g_auto(Filter) blur = filter_new(scene, 2 * radius + 1);
    fill_weights(blur.weights_x, blur.taps, radius, sigma);
    fill_weights(blur.weights_y, blur.taps, radius, sigma);
    float strength = (float)(DEVIATION / noise_gain(scene, &blur));
    uint64_t key = st_scene_key(scene, ST_STREAM_PATTERN, 0);
    for (size_t i = 0; i < count; i++)
        strengths[i] = st_random_bits(key, i) >> 63 ? strength : -strength;
    for (int y = 0; y < height; y++)
        filter_row(&blur, strengths, 0, y, width, scene->texture + (size_t)y * width);
    for (size_t i = 0; i < count; i++)
        scene->texture[i] += (float)MEAN;
    return true;
}

void st_speckle_draw(const StScene *scene, int frame, StBatch *batch, int at) {
    enum {
        BEFORE = TAPS / 2 - 1 /* taps before the one at or just before the centre */
    };
    StSynthPoint shift = st_scene_shift(scene, frame, 0);
    double left = floor(-shift.x) - BEFORE, top = floor(-shift.y) - BEFORE;
    g_auto(Filter) filter = filter_new(scene, TAPS);
    fill_weights(filter.weights_x, TAPS, -shift.x - left, shift_sigma(scene));
    fill_weights(filter.weights_y, TAPS, -shift.y - top, shift_sigma(scene));
    g_autofree float *row = g_new(float, scene->tile_width);
    for (int y = 0; y < scene->format.height; y++) {
        filter_row(&filter, scene->texture, (int64_t)left, (int64_t)top + y, scene->format.width,
                   row);
        st_scene_expose(scene, frame, row, y, batch, at);
    }
}
