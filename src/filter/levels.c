#include "filter/levels.h"

#include "cpu/filter-rows.h"

enum {
    LEAST_BAND_PIXELS = 1 << 16, /* fewer do not repay a histogram of their own */
};

typedef struct {
    StRange range;
    uint32_t bins[ST_BINS + 1];
} Histogram;

typedef struct {
    const StBatch *batch;
    const StRowKernels *kernels;
    int bands; /* per frame */
    Histogram *histograms;
    GMutex lock;
} Survey;

static void find_range(void *data, int task, G_GNUC_UNUSED int worker) {
    Survey *survey = data;
    StFormat format = survey->batch->format;
    int frame = task / survey->bands, band = task % survey->bands;
    StRange range = {INFINITY, -INFINITY}, *all = &survey->histograms[frame].range;
    for (int y = band * format.height / survey->bands;
         y < (band + 1) * format.height / survey->bands; y++)
        survey->kernels->widen_range(st_batch_row(survey->batch, frame, y), format, &range);
    g_mutex_lock(&survey->lock);
    *all = (StRange){MIN(all->low, range.low), MAX(all->high, range.high)};
    g_mutex_unlock(&survey->lock);
}

static void count_pixels(void *data, int task, G_GNUC_UNUSED int worker) {
    Survey *survey = data;
    StFormat format = survey->batch->format;
    int frame = task / survey->bands, band = task % survey->bands;
    Histogram *all = &survey->histograms[frame];
    StBinCounts counts = {0};
    for (int y = band * format.height / survey->bands;
         y < (band + 1) * format.height / survey->bands; y++)
        survey->kernels->count(st_batch_row(survey->batch, frame, y), format, all->range, counts);
    int used = format.type == ST_SAMPLE_U8 ? UINT8_MAX + 1 : ST_BINS;
    for (size_t copy = 1; copy < G_N_ELEMENTS(counts); copy++)
        for (int bin = 0; bin < used; bin++)
            counts[0][bin] += counts[copy][bin];
    g_mutex_lock(&survey->lock);
    for (int bin = 0; bin < used; bin++)
        all->bins[bin] += counts[0][bin];
    g_mutex_unlock(&survey->lock);
}

void st_find_levels(const StBatch *batch, StWorkers *workers, float *levels) {
    bool bytes = batch->format.type == ST_SAMPLE_U8;
    g_autofree Histogram *histograms = g_new0(Histogram, batch->count);
    Survey survey = {.batch = batch,
                     .kernels = ST_CPU_PICK(st_row_kernels, st_cpu_level()),
                     .bands =
                         MIN((st_workers_count(workers) - 1) / batch->count,
                             (batch->format.width * batch->format.height - 1) / LEAST_BAND_PIXELS) +
                         1,
                     .histograms = histograms};
    g_mutex_init(&survey.lock);
    for (int frame = 0; frame < batch->count; frame++)
        histograms[frame].range =
            bytes ? (StRange){0, ST_BINS - 1} : (StRange){INFINITY, -INFINITY};
    if (!bytes)
        st_workers_run(workers, batch->count * survey.bands, find_range, &survey);
    st_workers_run(workers, batch->count * survey.bands, count_pixels, &survey);
    g_mutex_clear(&survey.lock);

    for (int frame = 0; frame < batch->count; frame++) {
        const uint32_t *bins = histograms[frame].bins;
        StSplit split = st_best_split(bins, 0, ST_BINS, (StTally){0}, st_tally(bins, 0, ST_BINS));
        levels[frame] = st_split_level(split, histograms[frame].range, batch->format.type);
    }
}
