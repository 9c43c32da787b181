/* Blobs are the maxima of the Hessian's determinant, which a straight edge leaves at zero. Each
 * level of the search is √2 coarser than the last, and every second one halves the picture. */
#include "regions/blobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What white noise of 1 leaves in a scaled second derivative, after the median, times sigma. */
#define NOISE_GAIN 0.27F
#define SIGNIFICANCE 3.8F
/* The least ratio of the two curvatures. */
#define ROUNDNESS 0.2F
/* The least strength, as a share of the typical good blob's. */
#define FAINTEST 0.15
/* Of the curvature at the centre: beads and pillars reach 0.14, speckle starts at 0.24. */
#define GRAIN_UNLIKENESS 0.19

enum {
    BAND_ROWS = 64,
    MARGIN = 2,  /* where an edge meets the border, the repeated pixels make a corner */
    VOTERS = 32, /* the strongest blobs of a level, which speak for it */
    MIN_GRAINS = 8,
    MAX_GRAIN_SIGMA = 8, /* anything larger can be followed on its own */
    MIN_CLUTTER = 50,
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
    float sigma = level->sigma * (float)level->scale;
    /* Over few pixels, sparse photons reach further than Gaussian noise does. */
    float deviations = SIGNIFICANCE + 2 / (sigma * sigma);
    return deviations * NOISE_GAIN * noise / sigma / (level->sigma * level->sigma);
}

static double peak_offset(float before, float at, float after) {
    return 0.5 * (before - after) / (before + after - 2 * at);
}

/* Free of branches, so that it vectorises. A tie goes to the first pixel. */
static void mark_maxima(const float *above, const float *row, const float *below, int width,
                        uint8_t *restrict marks) {
    for (int x = MARGIN; x < width - MARGIN; x++) {
        float before = MAX(MAX(above[x - 1], above[x]), MAX(above[x + 1], row[x - 1]));
        float after = MAX(MAX(below[x - 1], below[x]), MAX(below[x + 1], row[x + 1]));
        marks[x] = (row[x] > before) & (row[x] >= after) & (row[x] > 0);
    }
}

/* `at` points to a maximum in the middle one of three rows of determinants. */
static void add_if_blob(const Level *level, int x, int y, const float *above, const float *at,
                        const float *below, GArray *blobs) {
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
    int width = level->plane->width, first = MAX(band * BAND_ROWS, MARGIN);
    int end = MIN((band + 1) * BAND_ROWS, level->plane->height - MARGIN);
    g_autofree float *rows = g_new0(float, 3 * width);
    g_autofree uint8_t *marks = g_malloc0(width);
    for (int y = first - 2; first < end && y < end; y++) {
        float *below = rows + (y + 1) % 3 * width;
        determinant_row(level->plane, y + 1, below);
        if (y < first)
            continue;
        const float *above = rows + (y + 2) % 3 * width, *row = rows + y % 3 * width;
        const float *noise = st_plane_row(level->noise, y * level->scale / ST_NOISE_TILE);
        float gain = least_curvature(level, 1);
        mark_maxima(above, row, below, width, marks);
        for (const uint8_t *mark = marks; (mark = memchr(mark, 1, marks + width - mark)); mark++) {
            int x = (int)(mark - marks);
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

/* Below its own scale a feature has several maxima, of which only the strongest counts. */
static double vote(const Level *level, const GArray *blobs, int wanted) {
    StPoint voters[VOTERS];
    double sum = 0, apart = 3.0 * level->sigma * level->scale;
    int count = 0;
    for (guint i = 0; i < blobs->len && count < MIN(wanted, VOTERS); i++) {
        StBlob blob = g_array_index(blobs, StBlob, i);
        bool alone = true;
        for (int v = 0; alone && v < count; v++)
            alone = hypot(voters[v].x - blob.centre.x, voters[v].y - blob.centre.y) > apart;
        if (alone) {
            voters[count++] = blob.centre;
            sum += pow(blob.strength, 2);
        }
    }
    return sum;
}

/* The Laplacian, an offset in the plane's pixels away from the blob. */
static float curvature_near(const Level *level, StBlob blob, int dx, int dy) {
    const StPlane *plane = level->plane;
    int x = (int)lrint((blob.centre.x - level->area.x) / level->scale) + dx;
    int y = (int)lrint((blob.centre.y - level->area.y) / level->scale) + dy;
    const float *row = st_plane_row(plane, CLAMP(y, 1, plane->height - 2));
    Hessian h = hessian(row + CLAMP(x, 1, plane->width - 2), plane->width);
    return h.xx + h.yy;
}

/* Uneven light curves alike over a wide area, and noise makes maxima in that. */
static void drop_shading(const Level *level, GArray *blobs) {
    int reach = (int)lrintf(3 * level->sigma);
    guint kept = 0;
    for (guint i = 0; i < blobs->len; i++) {
        StBlob blob = g_array_index(blobs, StBlob, i);
        float around =
            curvature_near(level, blob, -reach, 0) + curvature_near(level, blob, reach, 0) +
            curvature_near(level, blob, 0, -reach) + curvature_near(level, blob, 0, reach);
        if (around / 4 / curvature_near(level, blob, 0, 0) < 0.25F)
            g_array_index(blobs, StBlob, kept++) = blob;
    }
    g_array_set_size(blobs, kept);
}

static int by_rising_value(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Just outside their cores, objects all look the same, and the grains of a pattern all differ. */
static bool is_texture(const Level *level, const StBlobs *found, double least_strength) {
    StBlob samples[VOTERS];
    int count = 0, reach = (int)(3 * level->sigma), places = 0;
    for (guint i = 0; i < found->blobs->len && count < VOTERS; i++) {
        samples[count] = g_array_index(found->blobs, StBlob, i);
        count +=
            samples[count].bright == found->bright && samples[count].strength >= least_strength;
    }
    if (count < MIN_GRAINS)
        return false;
    float values[VOTERS];
    double spread = 0;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            double distance = hypot(dx, dy) / level->sigma;
            if (distance < 2 || distance > 3)
                continue;
            for (int i = 0; i < count; i++)
                values[i] = curvature_near(level, samples[i], dx, dy) /
                            curvature_near(level, samples[i], 0, 0);
            /* The middle half, since some objects have neighbours. */
            qsort(values, count, sizeof *values, by_rising_value);
            spread += values[count - 1 - count / 4] - values[count / 4];
            places++;
        }
    return spread / places > GRAIN_UNLIKENESS;
}

/* Noise that compression has smoothed makes as many dark blobs as bright ones, so those of the kind
 * that the strongest are not show how strong it gets. */
static double clutter_strength(const StBlobs *found) {
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(float));
    for (guint i = 0; i < found->blobs->len; i++) {
        StBlob blob = g_array_index(found->blobs, StBlob, i);
        if (blob.bright != found->bright)
            g_array_append_val(others, blob.strength);
    }
    return others->len >= MIN_CLUTTER ? 1.8 * g_array_index(others, float, others->len / 10) : 0;
}

static void drop_weaker(GArray *blobs, double strength) {
    guint count = 0;
    while (count < blobs->len && g_array_index(blobs, StBlob, count).strength >= strength)
        count++;
    g_array_set_size(blobs, count);
}

/* Takes the array, which is not empty, and drops halos, dirt and clutter from it. */
static StBlobs select_blobs(const Level *level, GArray *blobs) {
    double squares = 0, sum = 0, brightness = 0;
    for (guint i = 0; i < MIN(blobs->len, VOTERS / 2); i++) {
        StBlob blob = g_array_index(blobs, StBlob, i);
        squares += (double)blob.strength * blob.strength;
        sum += blob.strength;
        brightness += blob.bright ? blob.strength : -blob.strength;
    }
    double typical = squares / sum;
    StBlobs found = {blobs, level->sigma * level->scale, .bright = brightness > 0};
    double clutter = fmin(clutter_strength(&found), typical / 2);
    drop_weaker(blobs, FAINTEST * typical);
    found.texture = found.sigma < MAX_GRAIN_SIGMA && is_texture(level, &found, clutter);
    if (!found.texture)
        drop_weaker(blobs, clutter);
    return found;
}

static Level descend(const Level *finer, StWorkers *workers) {
    Level level = *finer;
    int step = finer->sigma > ST_PLANE_SIGMA ? 2 : 1;
    level.plane = st_plane_blur(finer->plane, finer->sigma, step, workers);
    level.sigma = step == 2 ? ST_PLANE_SIGMA : ST_PLANE_SIGMA * (float)G_SQRT2;
    level.scale *= step;
    return level;
}

StBlobs st_blobs_find(const StBatch *picture, const StBlobSearch *search) {
    g_autoptr(StWorkers) workers = st_workers_new(search->threads);
    StPlane *pixels = st_plane_cut(picture, search->area);
    g_autofree StPlane *noise = st_plane_noise(pixels, picture->format.type, workers);
    StPlane *clean = st_plane_median(pixels, workers);
    g_free(pixels);
    Level level = {picture, search->area, noise, .scale = 1, .sigma = ST_PLANE_SIGMA};
    level.plane = st_plane_blur(clean, ST_PLANE_SIGMA, 1, workers);
    g_free(clean);

    StBlobs best = {.blobs = g_array_new(false, false, sizeof(StBlob))};
    double most = 0;
    GArray *blobs = search_level(&level, workers);
    for (bool last = false; !last;) {
        Level coarser = descend(&level, workers);
        GArray *coarser_blobs = search_level(&coarser, workers);
        last = coarser.sigma * (float)coarser.scale > search->max_sigma;
        /* Uneven light grows ever stronger with the scale; features are strongest at their own. */
        double votes = vote(&level, blobs, search->wanted);
        bool peaks = votes >= vote(&coarser, coarser_blobs, search->wanted) ||
                     (last && search->parts_will_do);
        if (peaks && votes > most) {
            drop_shading(&level, blobs);
            votes = vote(&level, blobs, search->wanted);
        }
        if (peaks && votes > most) {
            most = votes;
            g_array_unref(best.blobs);
            best = select_blobs(&level, g_array_ref(blobs));
        }
        g_array_unref(blobs);
        g_free(level.plane);
        blobs = coarser_blobs;
        level = coarser;
    }
    g_array_unref(blobs);
    g_free(level.plane);
    return best;
}
