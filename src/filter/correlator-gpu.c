#include "filter/correlator-gpu.h"

#include "filter/correlator.h"

enum {
    POSITIONS_AT_ONCE = 1 << 23,
    MOST_POSITIONS = 1 << 25,
    MOST_FRAMES = 64,
};

static const double ROUNDING = 1e-4;

#define KERNELS(X)       \
    X(transform_rows)    \
    X(correlate_columns) \
    X(restore_rows) X(sum_columns) X(normalise) X(list_peaks) X(choose_peaks) X(score_exactly)
#define DECLARE_KERNEL(name) StGpuKernel *name; // NOLINT(bugprone-macro-parentheses)

struct StGpuCorrelator {
    StGpu *gpu;
    StGpuModule *module;
    StGpuStream *stream;
    KERNELS(DECLARE_KERNEL)
    StFindJob job;
    int capacity; /* frames */
    GPtrArray *allocations;
};

bool st_gpu_correlator_suits(const StPattern *pattern, const StSearch *search) {
    StRect area = search->area;
    return search->count > 0 && search->count <= ST_FIND_MOST &&
           2 * MAX(pattern->width, pattern->height) <= ST_FIND_LONGEST &&
           (int64_t)(area.width + pattern->width) * area.height <= MOST_POSITIONS;
}

/* Filled from `content`, or with zeros. Does nothing after a failure. */
static void *allocate(StGpuCorrelator *correlator, size_t size, const void *content,
                      GError **failure) {
    void *memory = *failure ? NULL : st_gpu_alloc(correlator->gpu, size, failure);
    if (!memory)
        return NULL;
    g_ptr_array_add(correlator->allocations, memory);
    if (content)
        st_gpu_copy(correlator->stream, memory, content, size);
    else
        st_gpu_zero(correlator->stream, memory, size);
    return memory;
}

static void launch(const StGpuCorrelator *correlator, StGpuKernel *kernel, StFindJob *job, int x,
                   int y, int z, int line_length) {
    st_gpu_launch(correlator->stream, kernel, (StGpuSize){x, y, z},
                  (StGpuSize){.x = ST_FIND_THREADS},
                  (size_t)line_length * ST_FIND_LINES * 2 * sizeof(float), (void *[]){job});
}

static int blocks(int count, int each) {
    return (count - 1) / each + 1;
}

static void transform(const StGpuCorrelator *correlator, StFindJob *job, int pairs) {
    launch(correlator, correlator->transform_rows, job, job->height / ST_FIND_LINES, pairs, 1,
           job->width);
    launch(correlator, correlator->correlate_columns, job, job->width / ST_FIND_LINES, pairs, 1,
           job->height);
}

static bool load_buffers(StGpuCorrelator *correlator, const StPattern *pattern, GError **error) {
    StFindJob *job = &correlator->job;
    size_t frames = correlator->capacity, rows = frames * job->area.height;
    size_t spectrum = (size_t)job->width * job->height * 2 * sizeof(float);
    size_t pattern_size = pattern->stride * pattern->height * sizeof(float);
    g_autofree float *twiddles = st_twiddles_new(ST_FIND_LONGEST);
    g_autofree float *scaled = st_pattern_normalised(pattern, (double)job->width * job->height);
    GError *failure = NULL;
    job->twiddles = allocate(correlator, sizeof(float) * 2 * ST_FIND_LONGEST, twiddles, &failure);
    job->pattern = allocate(correlator, pattern_size, pattern->pixels, &failure);
    job->spectra =
        allocate(correlator, (frames * job->tiles_across * job->tiles_down + 1) / 2 * spectrum,
                 NULL, &failure);
    job->column_sums =
        allocate(correlator, rows * (job->area.width + pattern->width - 1) * 2 * sizeof(double),
                 NULL, &failure);
    job->scores = allocate(correlator, rows * job->area.width * sizeof(float), NULL, &failure);
    job->peaks = allocate(correlator, frames * job->most_peaks * sizeof(uint64_t), NULL, &failure);
    job->states = allocate(correlator, frames * sizeof(StFindState), NULL, &failure);

    StFindJob own = *job;
    own.of_pattern = true;
    own.pixels = allocate(correlator, pattern_size, scaled, &failure);
    own.row_stride = pattern->stride * sizeof(float);
    own.type = ST_SAMPLE_F32;
    own.frames = own.tiles_across = own.tiles_down = own.area.width = own.area.height = 1;
    job->pattern_spectrum = own.spectra = allocate(correlator, spectrum, NULL, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    transform(correlator, &own, 1);
    return st_gpu_stream_wait(correlator->stream, error) &&
           (job->found = st_gpu_alloc_pinned(correlator->gpu, frames * sizeof(StFound), error));
}

StGpuCorrelator *st_gpu_correlator_new(const StPattern *pattern, const StSearch *search, StGpu *gpu,
                                       GError **error) {
    g_autoptr(StGpuCorrelator) correlator = g_new(StGpuCorrelator, 1);
    StRect area = search->area;
    StFindJob job = {.area = area,
                     .pattern_width = pattern->width,
                     .pattern_height = pattern->height,
                     .pattern_stride = (int)pattern->stride,
                     .width = st_transform_side(pattern->width, area.width),
                     .height = st_transform_side(pattern->height, area.height),
                     .count = search->count,
                     .floor = (float)MAX(search->min_score - ROUNDING, ROUNDING),
                     .most_peaks = (size_t)(area.width / 2 + 1) * (area.height / 2 + 1)};
    job.tiles_across = blocks(area.width, job.width - pattern->width + 1);
    job.tiles_down = blocks(area.height, job.height - pattern->height + 1);
    int covered = job.tiles_across * job.width * job.tiles_down * job.height;
    *correlator = (StGpuCorrelator){.gpu = gpu,
                                    .job = job,
                                    .capacity = CLAMP(POSITIONS_AT_ONCE / covered, 1, MOST_FRAMES),
                                    .allocations = g_ptr_array_new()};
    if (!(correlator->module = st_gpu_module_load(gpu, "find", error)) ||
        !(correlator->stream = st_gpu_stream_new(gpu, error)))
        return NULL;
#define LOAD_KERNEL(name)                                                             \
    if (!(correlator->name = st_gpu_module_kernel(correlator->module, #name, error))) \
        return NULL;
    KERNELS(LOAD_KERNEL)
    return load_buffers(correlator, pattern, error) ? g_steal_pointer(&correlator) : NULL;
}

void st_gpu_correlator_free(StGpuCorrelator *correlator) {
    if (!correlator)
        return;
    st_gpu_stream_free(correlator->stream);
    for (guint i = 0; i < correlator->allocations->len; i++)
        st_gpu_free(correlator->gpu, correlator->allocations->pdata[i]);
    g_ptr_array_unref(correlator->allocations);
    st_gpu_free_pinned(correlator->gpu, correlator->job.found);
    st_gpu_module_free(correlator->module);
    g_free(correlator);
}

const StFound *st_gpu_correlator_search(StGpuCorrelator *correlator, const StBatch *batch,
                                        int first, int *frames, GError **error) {
    StFindJob *job = &correlator->job;
    StRect area = job->area;
    int count = job->frames = *frames = MIN(correlator->capacity, batch->count - first);
    int pairs = (count * job->tiles_across * job->tiles_down + 1) / 2, warps = ST_FIND_THREADS / 32;
    job->type = batch->format.type;
    job->pixels = st_batch_row(batch, first, area.y) + area.x * st_sample_size(job->type);
    job->row_stride = batch->row_stride;
    job->frame_stride = batch->frame_stride;

    transform(correlator, job, pairs);
    launch(correlator, correlator->restore_rows, job,
           blocks(job->height - job->pattern_height + 1, ST_FIND_LINES), pairs, 1, job->width);
    launch(correlator, correlator->sum_columns, job,
           blocks(area.width + job->pattern_width - 1, ST_FIND_THREADS),
           blocks(area.height, ST_FIND_BAND), count, 0);
    launch(correlator, correlator->normalise, job, 1, blocks(area.height, warps), count, 0);
    launch(correlator, correlator->list_peaks, job, blocks(area.width, 32),
           blocks(area.height, 4 * warps), count, 0);
    launch(correlator, correlator->choose_peaks, job, 1, 1, count, 0);
    launch(correlator, correlator->score_exactly, job, job->count, 1, count, 0);
    return st_gpu_stream_wait(correlator->stream, error) ? job->found : NULL;
}
