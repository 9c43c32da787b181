#include "regions/plane.h"

#include "core/pages.h"
#include "core/portable.h"

#include <float.h>
#include <math.h>

enum {
    BAND_ROWS = 64,
    MAX_BLUR_RADIUS = 6,
    MAX_CLIPPING_ROUNDS = 24,
};

StPlane *st_plane_new(int width, int height) {
    size_t size = sizeof(StPlane) + (size_t)width * height * sizeof(float);
    StPlane *plane = st_prefer_huge_pages(g_malloc(size), size);
    plane->width = width;
    plane->height = height;
    return plane;
}

bool st_picture_counts(const StBatch *picture, int x, int y) {
    return x >= 0 && y >= 0 && x < picture->format.width && y < picture->format.height &&
           (!picture->mask || picture->mask[y * picture->mask_row_stride + x]) &&
           (picture->format.type != ST_SAMPLE_F32 || isfinite(st_batch_sample(picture, 0, x, y)));
}

static void fill_gaps(float *row, int width, const float *above) {
    int first = 0;
    while (first < width && !isfinite(row[first]))
        first++;
    for (int x = 0; x < width; x++)
        if (!isfinite(row[x]))
            row[x] = first == width ? (above ? above[x] : 0) : row[MAX(x - 1, first)];
}

StPlane *st_plane_cut(const StBatch *picture, StRect area) {
    StPlane *plane = st_plane_new(area.width, area.height);
    for (int y = 0; y < area.height; y++) {
        float *row = st_plane_row(plane, y);
        for (int x = 0; x < area.width; x++)
            row[x] = st_batch_sample(picture, 0, area.x + x, area.y + y);
        if (picture->format.type == ST_SAMPLE_F32)
            fill_gaps(row, area.width, y ? row - area.width : NULL);
    }
    return plane;
}

typedef struct Pass Pass;
struct Pass {
    /* `scratch` holds three rows of `from`, with MAX_BLUR_RADIUS to spare around each. */
    void (*make_row)(const Pass *pass, int y, float *restrict row, float *restrict scratch);
    const StPlane *from;
    StPlane *to;
    int step, radius;
    float taps[MAX_BLUR_RADIUS + 1];
    bool rounded;
};

static int padded_width(const Pass *pass) {
    return pass->from->width + 2 * MAX_BLUR_RADIUS;
}

static void run_band(void *data, int band, int G_GNUC_UNUSED worker) {
    const Pass *pass = data;
    g_autofree float *scratch = g_new(float, 3 * padded_width(pass));
    int rows = MAX(BAND_ROWS / pass->step, 1);
    for (int y = band * rows; y < MIN((band + 1) * rows, pass->to->height); y++)
        pass->make_row(pass, y, st_plane_row(pass->to, y), scratch + MAX_BLUR_RADIUS);
}

static StPlane *run_pass(Pass *pass, StWorkers *workers) {
    int step = pass->step, rows = MAX(BAND_ROWS / step, 1);
    pass->to =
        st_plane_new((pass->from->width + step - 1) / step, (pass->from->height + step - 1) / step);
    st_workers_run(workers, (pass->to->height + rows - 1) / rows, run_band, pass);
    return pass->to;
}

static void pad(float *row, int width) {
    for (int i = 1; i <= MAX_BLUR_RADIUS; i++) {
        row[-i] = row[0];
        row[width - 1 + i] = row[width - 1];
    }
}

static inline float lower(float a, float b) {
    return a < b ? a : b;
}

static inline float higher(float a, float b) {
    return a > b ? a : b;
}

static inline float middle(float a, float b, float c) {
    return higher(lower(a, b), lower(higher(a, b), c));
}

/* With each column of three sorted, the median is that of the highest low, the middle middle and
 * the lowest high. */
static void median_row(const Pass *pass, int y, float *restrict row, float *restrict scratch) {
    int width = pass->from->width;
    const float *a = st_plane_row(pass->from, y - 1), *b = st_plane_row(pass->from, y);
    const float *c = st_plane_row(pass->from, y + 1);
    float *low = scratch, *mid = low + padded_width(pass), *high = mid + padded_width(pass);
    for (int x = 0; x < width; x++) {
        low[x] = lower(lower(a[x], b[x]), c[x]);
        mid[x] = middle(a[x], b[x], c[x]);
        high[x] = higher(higher(a[x], b[x]), c[x]);
    }
    pad(low, width);
    pad(mid, width);
    pad(high, width);
    for (int x = 0; x < width; x++)
        row[x] = middle(higher(higher(low[x - 1], low[x]), low[x + 1]),
                        middle(mid[x - 1], mid[x], mid[x + 1]),
                        lower(lower(high[x - 1], high[x]), high[x + 1]));
}

StPlane *st_plane_median(const StPlane *plane, StWorkers *workers) {
    return run_pass(&(Pass){.make_row = median_row, .from = plane, .step = 1}, workers);
}

/* Inlined with a constant radius, so that the taps unroll and the row vectorises. */
ST_INLINE void convolve(float *restrict out, const float *const *inputs, const float *taps,
                        int radius, int width) {
    for (int x = 0; x < width; x++) {
        float sum = taps[0] * inputs[0][x];
        ST_UNROLL
        for (int i = 1; i <= radius; i++)
            sum += taps[i] * (inputs[-i][x] + inputs[i][x]);
        out[x] = sum;
    }
}

static void convolve_row(const Pass *pass, float *restrict out, const float *const *inputs) {
    if (pass->radius <= MAX_BLUR_RADIUS / 2)
        convolve(out, inputs, pass->taps, MAX_BLUR_RADIUS / 2, pass->from->width);
    else
        convolve(out, inputs, pass->taps, MAX_BLUR_RADIUS, pass->from->width);
}

static void blur_row(const Pass *pass, int y, float *restrict row, float *restrict scratch) {
    float *down = scratch, *across = scratch + padded_width(pass);
    const float *rows[2 * MAX_BLUR_RADIUS + 1], *shifts[2 * MAX_BLUR_RADIUS + 1];
    for (int i = -MAX_BLUR_RADIUS; i <= MAX_BLUR_RADIUS; i++) {
        rows[MAX_BLUR_RADIUS + i] = st_plane_row(pass->from, y * pass->step + i);
        shifts[MAX_BLUR_RADIUS + i] = down + i;
    }
    convolve_row(pass, down, rows + MAX_BLUR_RADIUS);
    pad(down, pass->from->width);
    convolve_row(pass, pass->step == 1 ? row : across, shifts + MAX_BLUR_RADIUS);
    for (int x = 0; pass->step > 1 && x < pass->to->width; x++)
        row[x] = across[x * pass->step];
}

StPlane *st_plane_blur(const StPlane *plane, float sigma, int step, StWorkers *workers) {
    Pass pass = {.make_row = blur_row, .from = plane, .step = step};
    pass.radius = MIN((int)(3 * sigma), MAX_BLUR_RADIUS);
    float total = 0;
    for (int i = 0; i <= pass.radius; i++) {
        pass.taps[i] = expf(-(float)(i * i) / (2 * sigma * sigma));
        total += (i ? 2.0F : 1.0F) * pass.taps[i];
    }
    for (int i = 0; i <= pass.radius; i++)
        pass.taps[i] /= total;
    return run_pass(&pass, workers);
}

/* The mean, after outliers such as hot pixels and sharp corners are cut down. */
static float clipped_mean(float tile[][ST_NOISE_TILE], int rows, int columns) {
    float mean = FLT_MAX / 16, before = FLT_MAX;
    for (int round = 0; round < MAX_CLIPPING_ROUNDS && mean < 0.9F * before; round++) {
        float sums[ST_NOISE_TILE] = {0}, total = 0;
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < ST_NOISE_TILE; x++)
                sums[x] += lower(tile[y][x], 5 * mean);
        for (int x = 0; x < ST_NOISE_TILE; x++)
            total += sums[x];
        before = mean;
        mean = total / (float)(rows * columns);
    }
    return mean;
}

/* Second differences along both axes (Immerkær's mask) leave six times the noise and little else.
 * The last tiles overlap their neighbours, so that all are whole. */
static void noise_row(const Pass *pass, int tile_y, float *restrict row,
                      float G_GNUC_UNUSED *restrict scratch) {
    const StPlane *from = pass->from;
    int rows = CLAMP(from->height - 2, 0, ST_NOISE_TILE);
    int columns = CLAMP(from->width - 2, 0, ST_NOISE_TILE);
    int top = MIN(tile_y * ST_NOISE_TILE, from->height - 2 - rows);
    for (int tile_x = 0; tile_x < pass->to->width; tile_x++) {
        int left = MAX(MIN(tile_x * ST_NOISE_TILE, from->width - 2 - columns), 0);
        float tile[ST_NOISE_TILE][ST_NOISE_TILE] = {0};
        for (int y = 0; y < rows; y++) {
            const float *a = st_plane_row(from, top + y) + left, *b = a + from->width;
            const float *c = b + from->width;
            for (int x = 0; x < columns; x++)
                tile[y][x] = fabsf(a[x] + a[x + 2] + c[x] + c[x + 2] + 4 * b[x + 1] -
                                   2 * (a[x + 1] + c[x + 1] + b[x] + b[x + 2]));
        }
        float least = pass->rounded ? 0.3F : 1e-5F * fabsf(st_plane_row(from, top)[left]) + 1e-18F;
        row[tile_x] = higher(clipped_mean(tile, rows, MAX(columns, 1)) * sqrtf(G_PI_2) / 6, least);
    }
}

StPlane *st_plane_noise(const StPlane *plane, StSampleType type, StWorkers *workers) {
    return run_pass(&(Pass){.make_row = noise_row,
                            .from = plane,
                            .step = ST_NOISE_TILE,
                            .rounded = type != ST_SAMPLE_F32},
                    workers);
}
