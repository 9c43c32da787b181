/* Blobs are the maxima of the Hessian's determinant, which a straight edge leaves at zero. Each
 * level of the search is √2 coarser than the last, and every second one halves the picture. */
#include "regions/blobs.h"

#include <math.h>
#include <stdio.h>

#define FIRST_SIGMA 1.2F
/* What white noise of 1 leaves in a scaled second derivative, after the median, times sigma. */
#define NOISE_GAIN 0.27F
#define SIGNIFICANCE 4.2F
/* The least ratio of the two curvatures. */
#define ROUNDNESS 0.2F

enum {
    BAND_ROWS = 64,
    VOTERS = 32, /* the strongest blobs of a level, which speak for it */
};

typedef struct {
    const StBatch *picture;
    StRect area;
    const StPlane *noise;
    StPlane *plane;
    int scale;   /* frame pixels to one of the plane's */
    float sigma; /* in the plane's pixels */
    GArray **bands;
} Level;

typedef struct {
    float xx, yy, xy;
} Hessian;

static inline Hessian hessian(const float *at, ptrdiff_t stride) {
    return (Hessian){at[-1] + at[1] - 2 * at[0], at[-stride] + at[stride] - 2 * at[0],
                     (at[stride + 1] - at[stride - 1] + at[-stride - 1] - at[-stride + 1]) / 4};
}

static void determinant_row(const StPlane *plane, int y, float *restrict row) {
    const float *values = st_plane_row(plane, y);
    for (int x = 1, width = plane->width; x < width - 1; x++) {
        Hessian h = hessian(values + x, width);
        row[x] = h.xx * h.yy - h.xy * h.xy;
    }
}

/* The highest nearby, since a tile may be partly saturated or padded. */
static float noise_near(const Level *level, int x, int y) {
    const StPlane *noise = level->noise;
    int tile_x = x * level->scale / ST_NOISE_TILE, tile_y = y * level->scale / ST_NOISE_TILE;
    float highest = 0;
    for (int row = tile_y - 1; row <= tile_y + 1; row++)
        for (int column = MAX(tile_x - 1, 0); column <= MIN(tile_x + 1, noise->width - 1); column++)
            highest = MAX(highest, st_plane_row(noise, row)[column]);
    return highest;
}

/* The least curvature, per pixel of the plane, that this much noise does not explain. */
static float least_curvature(const Level *level, float noise) {
    float sigma = level->sigma;
    return SIGNIFICANCE * NOISE_GAIN * noise / (sigma * (float)level->scale) / (sigma * sigma);
}

static double peak_offset(float before, float at, float after) {
    return 0.5 * (before - after) / (before + after - 2 * at);
}

/* `at` points into the middle one of three rows of determinants. */
static void add_if_blob(const Level *level, int x, int y, const float *above, const float *at,
                        const float *below, GArray *blobs) {
    if (*at <= MAX(MAX(above[-1], above[0]), MAX(above[1], at[-1])) ||
        *at < MAX(MAX(below[-1], below[0]), MAX(below[1], at[1])))
        return;
    Hessian h = hessian(st_plane_row(level->plane, y) + x, level->plane->width);
    float mean = fabsf(h.xx + h.yy) / 2, spread = sqrtf(MAX(mean * mean - *at, 0));
    if (mean - spread < ROUNDNESS * (mean + spread) ||
        mean - spread < least_curvature(level, noise_near(level, x, y)))
        return;
    StBlob blob = {
        .centre = {level->area.x + (x + peak_offset(at[-1], *at, at[1])) * level->scale,
                   level->area.y + (y + peak_offset(*above, *at, *below)) * level->scale},
        .strength = sqrtf(*at) * (level->sigma * level->sigma + 0.25F),
        .bright = h.xx < 0,
    };
    if (st_picture_counts(level->picture, (int)lrint(blob.centre.x), (int)lrint(blob.centre.y)))
        g_array_append_val(blobs, blob);
}

static void search_band(void *data, int band, int G_GNUC_UNUSED worker) {
    const Level *level = data;
    GArray *blobs = level->bands[band] = g_array_new(false, false, sizeof(StBlob));
    /* Where an edge meets the border, the repeated pixels make a corner. */
    int width = level->plane->width, margin = 2;
    int first = MAX(band * BAND_ROWS, margin);
    int end = MIN((band + 1) * BAND_ROWS, level->plane->height - margin);
    g_autofree float *rows = g_new0(float, 3 * width);
    for (int y = first - 2; first < end && y < end; y++) {
        float *below = rows + (y + 1) % 3 * width;
        determinant_row(level->plane, y + 1, below);
        if (y < first)
            continue;
        const float *above = rows + (y + 2) % 3 * width, *row = rows + y % 3 * width;
        const float *noise = st_plane_row(level->noise, y * level->scale / ST_NOISE_TILE);
        float gain = least_curvature(level, 1);
        for (int x = margin; x < width - margin; x++) {
            float least = gain * noise[x * level->scale / ST_NOISE_TILE];
            if (row[x] > least * least)
                add_if_blob(level, x, y, above + x, row + x, below + x, blobs);
        }
    }
}

static int by_falling_strength(const void *a, const void *b) {
    float one = ((const StBlob *)a)->strength, other = ((const StBlob *)b)->strength;
    return (one < other) - (one > other);
}

static GArray *search_level(Level *level, StWorkers *workers) {
    int count = (level->plane->height + BAND_ROWS - 1) / BAND_ROWS;
    g_autofree GArray **bands = level->bands = g_new(GArray *, count);
    st_workers_run(workers, count, search_band, level);
    GArray *blobs = g_array_new(false, false, sizeof(StBlob));
    for (int band = 0; band < count; band++) {
        g_array_append_vals(blobs, bands[band]->data, bands[band]->len);
        g_array_unref(bands[band]);
    }
    g_array_sort(blobs, by_falling_strength);
    return blobs;
}

static double vote(const GArray *blobs) {
    double sum = 0;
    for (guint i = 0; i < MIN(blobs->len, VOTERS); i++)
        sum += pow(g_array_index(blobs, StBlob, i).strength, 2);
    return sum;
}

static float curvature_at(const Level *level, int x, int y) {
    const StPlane *plane = level->plane;
    const float *at = st_plane_row(plane, CLAMP(y, 1, plane->height - 2));
    Hessian h = hessian(at + CLAMP(x, 1, plane->width - 2), plane->width);
    return h.xx + h.yy;
}

/* Around objects there is little, or, on a lattice, always the same. Around grains there is much,
 * and never the same. So: how much the blobs' surroundings differ, beside how strong they are. */
static bool is_texture(const Level *level, const GArray *blobs) {
    int count = MIN((int)blobs->len, VOTERS), reach = (int)lrintf(5 * level->sigma);
    double differing = 0, peak = 0, energy = 0;
    int places = 0;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            double sum = 0, squares = 0;
            for (int i = 0; i < count; i++) {
                StBlob blob = g_array_index(blobs, StBlob, i);
                int x = (int)lrint((blob.centre.x - level->area.x) / level->scale);
                int y = (int)lrint((blob.centre.y - level->area.y) / level->scale);
                double value = curvature_at(level, x + dx, y + dy) / curvature_at(level, x, y);
                sum += value;
                squares += value * value;
            }
            if (hypot(dx, dy) >= 3 * level->sigma) {
                differing += squares / count - pow(sum / count, 2);
                energy += squares / count;
                places++;
            }
        }
    (void)peak;
    if (getenv("DBG"))
        fprintf(stderr, " [s=%.1f n=%d d=%.3f e=%.3f]", level->sigma * level->scale, blobs->len,
                sqrt(differing / places), sqrt(energy / places));
    return sqrt(differing / places) > 0.2;
}

static void descend(Level *level, StWorkers *workers) {
    g_autofree StPlane *finer = level->plane;
    int step = level->sigma > FIRST_SIGMA ? 2 : 1;
    level->plane = st_plane_blur(finer, level->sigma, step, workers);
    level->sigma = step == 2 ? FIRST_SIGMA : FIRST_SIGMA * (float)G_SQRT2;
    level->scale *= step;
}

StBlobs st_blobs_find(const StBatch *picture, StRect area, double max_sigma, int threads) {
    g_autoptr(StWorkers) workers = st_workers_new(threads);
    StPlane *pixels = st_plane_cut(picture, area);
    g_autofree StPlane *noise = st_plane_noise(pixels, picture->format.type, workers);
    StPlane *clean = st_plane_median(pixels, workers);
    g_free(pixels);
    Level level = {picture, area,        noise, st_plane_blur(clean, FIRST_SIGMA, 1, workers),
                   1,       FIRST_SIGMA, NULL};
    g_free(clean);

    StBlobs best = {.blobs = g_array_new(false, false, sizeof(StBlob))};
    do {
        g_autoptr(GArray) blobs = search_level(&level, workers);
        if (vote(blobs) > vote(best.blobs)) {
            g_array_unref(best.blobs);
            best =
                (StBlobs){g_array_ref(blobs), level.sigma * level.scale, is_texture(&level, blobs)};
        }
        descend(&level, workers);
    } while (level.sigma * level.scale <= max_sigma);
    g_free(level.plane);
    return best;
}
