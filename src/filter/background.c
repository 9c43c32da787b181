#include "filter/background.h"

#include "core/error.h"
#include "core/parallel.h"
#include "filter/filter.h"
#include "filter/mask.h"

enum {
    FEWEST_FRAMES = 3,
    SAMPLE_BYTES = 512 << 20, /* large frames are sampled more sparsely */
    BLOCK = 32,
};

typedef struct {
    const StBatch *samples;
    StBatch *median;
} Median;

static void order_pixels(float *restrict low, float *restrict high) {
    for (int i = 0; i < BLOCK; i++) {
        float a = low[i], b = high[i];
        low[i] = a < b ? a : b;
        high[i] = a < b ? b : a;
    }
}

/* Batcher's merge exchange, which has no branches and so sorts a block of pixels at once. */
static void sort_frames(float (*pixels)[BLOCK], int count) {
    for (int run = 1; run < count; run *= 2)
        for (int gap = run; gap > 0; gap /= 2)
            for (int start = gap % run; start + gap < count; start += 2 * gap)
                for (int i = start; i < start + gap && i + gap < count; i++)
                    if ((i ^ (i + gap)) < 2 * run)
                        order_pixels(pixels[i], pixels[i + gap]);
}

static void find_row(void *data, int y, G_GNUC_UNUSED int worker) {
    const Median *job = data;
    int count = job->samples->count, width = job->samples->format.width;
    g_autofree void *memory = g_malloc0_n(count, sizeof(float[BLOCK]));
    float(*pixels)[BLOCK] = memory, *median = (float *)st_batch_row(job->median, 0, y);
    for (int x = 0; x < width; x += BLOCK) {
        int present[BLOCK] = {0};
        for (int frame = 0; frame < count; frame++)
            for (int i = 0; i < BLOCK; i++) {
                float pixel = st_batch_sample(job->samples, frame, x + i, y);
                present[i] += !isnan(pixel);
                pixels[frame][i] = isnan(pixel) ? INFINITY : pixel;
            }
        sort_frames(pixels, count);
        for (int i = 0; i < BLOCK; i++)
            median[x + i] = present[i]
                                ? (pixels[(present[i] - 1) / 2][i] + pixels[present[i] / 2][i]) / 2
                                : NAN;
    }
}

static bool take_samples(StSource *source, const StSettings *settings, const StChain *chain,
                         StBatch *samples, GError **error) {
    g_autoptr(StMask) mask = NULL;
    bool masked = st_chain_length(chain) && st_chain_op(chain, 0)->kind == ST_OP_MASK;
    if (masked && !(mask = st_mask_open(source, settings, NULL, error)))
        return false;
    g_autoptr(StFilter) filter =
        st_filter_new(chain, &(StFilterOptions){.threads = settings->threads}, error);
    if (!filter)
        return false;
    int64_t last = st_source_info(source)->frames - 1;
    for (int i = 0; i < samples->capacity; i++) {
        g_autoptr(StBatch) frame =
            st_source_read(source, i * last / (samples->capacity - 1), error);
        if (!frame || (mask && !st_mask_attach(mask, frame, error)))
            return false;
        const StBatch *filtered = st_filter_run(filter, frame, error);
        if (!filtered)
            return false;
        if (!frame->frames[0].damaged)
            memcpy(st_batch_row(samples, samples->count++, 0), filtered->pixels,
                   samples->frame_stride);
    }
    return true;
}

StBatch *st_background_find(StSource *source, const StSettings *settings, const StChain *chain,
                            int frames, GError **error) {
    StFormat format = chain->to;
    size_t affordable = SAMPLE_BYTES / (st_row_stride(format) * format.height);
    frames = MIN(MIN(frames, (int)MAX(affordable, FEWEST_FRAMES)), st_source_info(source)->frames);
    g_autoptr(StBatch) samples = st_batch_new(format, frames, NULL, error);
    if (!samples ||
        (frames >= FEWEST_FRAMES && !take_samples(source, settings, chain, samples, error)))
        return NULL;
    if (samples->count < FEWEST_FRAMES) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("The filter step “background” needs a movie of at least %d readable frames"),
                    FEWEST_FRAMES);
        return NULL;
    }
    format.type = ST_SAMPLE_F32;
    Median job = {samples, st_batch_new(format, 1, NULL, error)};
    g_autoptr(StWorkers) workers = st_workers_new(settings->threads);
    if (job.median)
        st_workers_run(workers, format.height, find_row, &job);
    return job.median;
}
