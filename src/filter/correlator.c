#include "filter/correlator.h"

#include "core/parallel.h"
#include "cpu/fourier.h"
#include "track/layout.h"

enum {
    CACHED_SIDE = 512,
    ROWS_PER_TASK = 512,
    LEVEL_SAMPLES = 16, /* along each side of a tile */
};

struct StCorrelator {
    const StFourierKernels *kernels;
    StFourierPlan plan;
    StRect area;
    int step_x, step_y, tiles_across, tiles_down;
    StWorkers *workers;
    float **buffers; /* of each worker: a spectrum, then scratch */
    StBatch *map;    /* of scores, within a margin of zeros */

    const StBatch *frame;
    float floor;
    GArray *peaks;
    GMutex lock;
};

static float *new_floats(size_t count) {
    return g_aligned_alloc(count, sizeof(float), ST_ROW_ALIGNMENT);
}

static float *buffer_of(StCorrelator *correlator, int worker) {
    const StFourierPlan *plan = &correlator->plan;
    if (!correlator->buffers[worker])
        correlator->buffers[worker] =
            new_floats(st_spectrum_floats(plan) + st_fourier_scratch_floats(plan));
    return correlator->buffers[worker];
}

int st_transform_side(int pattern, int positions) {
    int side = ST_FOURIER_LEAST_SIDE;
    while (side < MIN(pattern + positions - 1, MAX(2 * pattern, CACHED_SIDE)))
        side *= 2;
    return side;
}

static float *new_twiddles(int length) {
    float *twiddles = g_new(float, 2 * length);
    for (int k = 0; k < length; k++) {
        twiddles[2 * k] = (float)cos(2 * G_PI * k / length);
        twiddles[2 * k + 1] = (float)-sin(2 * G_PI * k / length);
    }
    return twiddles;
}

static void make_tables(StFourierPlan *plan) {
    int *reversed = g_new0(int, plan->height);
    for (int k = 1; k < plan->height; k++)
        reversed[k] = (reversed[k / 2] + k % 2 * plan->height) / 2;
    plan->twiddles = new_twiddles(plan->longest);
    plan->reversed = reversed;
}

static void transform_pattern(StCorrelator *correlator, const StPattern *pattern) {
    StFourierPlan *plan = &correlator->plan;
    /* Each of the two spectra is twice too large. */
    g_autofree float *scaled = st_pattern_normalised(pattern, 4.0 * plan->width * plan->height);
    StFourierTile tile = {(const uint8_t *)scaled,
                          pattern->stride * sizeof(float),
                          {pattern->width, pattern->height, ST_SAMPLE_F32},
                          0};
    float *spectrum = new_floats(st_spectrum_floats(plan));
    correlator->kernels->transform(plan, &tile, spectrum, buffer_of(correlator, 0));
    plan->pattern = spectrum;
}

StCorrelator *st_correlator_new(const StPattern *pattern, StRect area, int threads,
                                GError **error) {
    StFormat scores = {area.width + ST_FOURIER_LEAST_SIDE, area.height + 2, ST_SAMPLE_F32};
    StBatch *map = st_batch_new(scores, 1, NULL, error);
    if (!map)
        return NULL;
    StFourierPlan plan = {.width = st_transform_side(pattern->width, area.width),
                          .height = st_transform_side(pattern->height, area.height),
                          .pattern_width = pattern->width,
                          .pattern_height = pattern->height};
    plan.longest = MAX(plan.width, plan.height);
    make_tables(&plan);
    StCorrelator *correlator = g_new(StCorrelator, 1);
    *correlator = (StCorrelator){.kernels = ST_CPU_PICK(st_fourier_kernels, st_cpu_level()),
                                 .plan = plan,
                                 .area = area,
                                 .step_x = plan.width - pattern->width + 1,
                                 .step_y = plan.height - pattern->height + 1,
                                 .workers = st_workers_new(threads),
                                 .map = map};
    correlator->tiles_across = (area.width - 1) / correlator->step_x + 1;
    correlator->tiles_down = (area.height - 1) / correlator->step_y + 1;
    correlator->buffers = g_new0(float *, st_workers_count(correlator->workers));
    g_mutex_init(&correlator->lock);
    transform_pattern(correlator, pattern);
    return correlator;
}

void st_correlator_free(StCorrelator *correlator) {
    if (!correlator)
        return;
    for (int i = 0; i < st_workers_count(correlator->workers); i++)
        g_aligned_free(correlator->buffers[i]);
    g_free(correlator->buffers);
    g_aligned_free((float *)correlator->plan.pattern);
    g_free((float *)correlator->plan.twiddles);
    g_free((int *)correlator->plan.reversed);
    st_workers_free(correlator->workers);
    st_batch_free(correlator->map);
    g_mutex_clear(&correlator->lock);
    g_free(correlator);
}

static float *score_row(const StCorrelator *correlator, int y) {
    return (float *)st_batch_row(correlator->map, 0, y + 1);
}

float st_correlator_rough_score(const StCorrelator *correlator, int x, int y) {
    return score_row(correlator, y - correlator->area.y)[x - correlator->area.x];
}

/* About the mean; a whole number for whole pixels, so that their sums stay exact. */
static float typical_level(const StBatch *frame, StRect box) {
    double sum = 0;
    for (int i = 0; i < LEVEL_SAMPLES * LEVEL_SAMPLES; i++)
        sum += st_batch_sample(frame, 0, box.x + i % LEVEL_SAMPLES * box.width / LEVEL_SAMPLES,
                               box.y + i / LEVEL_SAMPLES * box.height / LEVEL_SAMPLES);
    double mean = sum / (LEVEL_SAMPLES * LEVEL_SAMPLES);
    return (float)(frame->format.type == ST_SAMPLE_F32 ? mean : round(mean));
}

static void score_tile(void *data, int index, int worker) {
    StCorrelator *correlator = data;
    const StFourierPlan *plan = &correlator->plan;
    const StBatch *frame = correlator->frame;
    StRect area = correlator->area;
    int x = index % correlator->tiles_across * correlator->step_x;
    int y = index / correlator->tiles_across * correlator->step_y;
    StRect box = {area.x + x, area.y + y,
                  MIN(plan->width, area.width - x + plan->pattern_width - 1),
                  MIN(plan->height, area.height - y + plan->pattern_height - 1)};
    StFourierTile tile = {st_batch_row(frame, 0, box.y) +
                              box.x * st_sample_size(frame->format.type),
                          frame->row_stride,
                          {box.width, box.height, frame->format.type},
                          typical_level(frame, box)};
    float *buffer = buffer_of(correlator, worker);
    correlator->kernels->score(plan, &tile, buffer, buffer + st_spectrum_floats(plan),
                               score_row(correlator, y) + x,
                               correlator->map->row_stride / sizeof(float));
}

static void list_peaks(void *data, int band, G_GNUC_UNUSED int worker) {
    StCorrelator *correlator = data;
    StRect area = correlator->area;
    g_autofree int *columns = g_new(int, area.width);
    g_autofree StScorePeak *peaks = g_new(StScorePeak, area.width);
    for (int y = band * ROWS_PER_TASK; y < MIN((band + 1) * ROWS_PER_TASK, area.height); y++) {
        const float *row = score_row(correlator, y);
        int count =
            correlator->kernels->list_maxima(row, correlator->map->row_stride / sizeof(float),
                                             area.width, correlator->floor, columns);
        for (int i = 0; i < count; i++)
            peaks[i] = (StScorePeak){area.x + columns[i], area.y + y, row[columns[i]]};
        g_mutex_lock(&correlator->lock);
        g_array_append_vals(correlator->peaks, peaks, count);
        g_mutex_unlock(&correlator->lock);
    }
}

void st_correlator_add_candidates(StCorrelator *correlator, const StBatch *frame, float floor,
                                  GArray *peaks) {
    correlator->frame = frame;
    correlator->floor = floor;
    correlator->peaks = peaks;
    st_workers_run(correlator->workers, correlator->tiles_across * correlator->tiles_down,
                   score_tile, correlator);
    st_workers_run(correlator->workers, (correlator->area.height - 1) / ROWS_PER_TASK + 1,
                   list_peaks, correlator);
}
