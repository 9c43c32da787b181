/* Beads and lattices: a Gaussian spot in every cell of an endless grid. */
#include "synth/random.h"
#include "synth/scene.h"

#include <math.h>

enum {
    BAND_ROWS = 64, /* drawn at a time */
    REACH_SIGMAS = 5,
};

/* Two beads on top of each other still fit below white. */
static const double BACKGROUND = 0.12, BEAD_PEAK = 0.42, PILLAR_PEAK = 0.6;

static StSpot spot_in_cell(const StScene *scene, int64_t column, int64_t row) {
    double spacing = scene->options.spacing;
    StSpot spot = {{((double)column + 0.5) * spacing, ((double)row + 0.5) * spacing}, PILLAR_PEAK};
    if (scene->options.pattern == ST_PATTERN_LATTICE)
        return spot;
    uint64_t key = st_random_bits(st_scene_key(scene, ST_STREAM_PATTERN, row), column);
    double room = MAX(spacing - 2.5 * scene->options.feature_size, spacing / 4);
    spot.centre.x += (st_random_uniform(key, 0) - 0.5) * room;
    spot.centre.y += (st_random_uniform(key, 1) - 0.5) * room;
    spot.peak = BEAD_PEAK * (1 - 0.3 * st_random_uniform(key, 2));
    return spot;
}

/* Appends the spots that, once shifted, lie within `margin` of the frame. */
static void list_spots(const StScene *scene, StSynthPoint shift, double margin, GArray *spots) {
    double spacing = scene->options.spacing;
    double right = scene->format.width - 1 + margin, bottom = scene->format.height - 1 + margin;
    int64_t first_column = (int64_t)floor((-margin - shift.x) / spacing);
    int64_t last_column = (int64_t)floor((right - shift.x) / spacing);
    int64_t last_row = (int64_t)floor((bottom - shift.y) / spacing);
    for (int64_t row = (int64_t)floor((-margin - shift.y) / spacing); row <= last_row; row++)
        for (int64_t column = first_column; column <= last_column; column++) {
            StSpot spot = spot_in_cell(scene, column, row);
            double x = spot.centre.x += shift.x, y = spot.centre.y += shift.y;
            if (x >= -margin && x <= right && y >= -margin && y <= bottom)
                g_array_append_val(spots, spot);
        }
}

void st_spots_prepare(StScene *scene) {
    list_spots(scene, (StSynthPoint){0, 0}, -scene->options.feature_size, scene->spots);
}

static GArray *spots_in_frame(const StScene *scene, int frame) {
    GArray *spots = g_array_new(FALSE, FALSE, sizeof(StSpot));
    if (scene->options.motion != ST_SYNTH_BROWNIAN) {
        list_spots(scene, st_scene_shift(scene, frame, 0), REACH_SIGMAS * scene->sigma, spots);
        return spots;
    }
    for (int i = 0; i < (int)scene->spots->len; i++) {
        StSpot spot = g_array_index(scene->spots, StSpot, i);
        StSynthPoint shift = st_scene_shift(scene, frame, i);
        spot.centre.x += shift.x;
        spot.centre.y += shift.y;
        g_array_append_val(spots, spot);
    }
    return spots;
}

typedef struct {
    float *brightness;
    size_t stride;
    int top, rows;
    float *profile; /* room for one row of a spot */
} Band;

static float gaussian(double distance, double sigma) {
    return expf((float)(-distance * distance / (2 * sigma * sigma)));
}

static void add_spot(const StScene *scene, const Band *band, StSpot spot) {
    double reach = REACH_SIGMAS * scene->sigma;
    int top = (int)MAX(ceil(spot.centre.y - reach), band->top);
    int bottom = (int)MIN(floor(spot.centre.y + reach), band->top + band->rows - 1);
    int left = (int)MAX(ceil(spot.centre.x - reach), 0);
    int width = (int)MIN(floor(spot.centre.x + reach), scene->format.width - 1) - left + 1;
    if (top > bottom || width <= 0)
        return;
    for (int x = 0; x < width + ST_SYNTH_BLOCK; x++)
        band->profile[x] = x < width ? gaussian(left + x - spot.centre.x, scene->sigma) : 0;
    for (int y = top; y <= bottom; y++) {
        float *row = band->brightness + (y - band->top) * band->stride + left;
        const float weights[] = {1, (float)spot.peak * gaussian(y - spot.centre.y, scene->sigma)};
        scene->rows->mix((const float *[]){row, band->profile}, weights, 2, width, row);
    }
}

void st_spots_draw(const StScene *scene, int frame, StBatch *batch, int at) {
    g_autoptr(GArray) spots = spots_in_frame(scene, frame);
    size_t stride = (size_t)scene->format.width + ST_SYNTH_BLOCK;
    g_autofree float *brightness = g_new(float, BAND_ROWS *stride);
    g_autofree float *profile = g_new(float, stride);
    for (int top = 0; top < scene->format.height; top += BAND_ROWS) {
        Band band = {brightness, stride, top, MIN(BAND_ROWS, scene->format.height - top), profile};
        for (size_t x = 0; x < stride; x++)
            brightness[x] = (float)BACKGROUND;
        for (int row = 1; row < band.rows; row++)
            memcpy(brightness + row * stride, brightness, stride * sizeof(float));
        for (unsigned i = 0; i < spots->len; i++)
            add_spot(scene, &band, g_array_index(spots, StSpot, i));
        for (int row = 0; row < band.rows; row++)
            st_scene_expose(scene, frame, brightness + row * stride, top + row, batch, at);
    }
}
