#include "filter/correlator-gpu.h"

#include "filter/correlator.h"

enum {
    POSITIONS_AT_ONCE = 1 << 23,
    MOST_POSITIONS = 1 << 25,
    MOST_FRAMES = 64,
    MOST_LISTED = 1 << 17, /* in all those frames */
    MOST_CELLS_IN_ONE_LAUNCH = 1 << 19,
};

struct StGpuCorrelator {
    StGpu *gpu;
    StGpuModule *module;
    StGpuStream *stream;
    StGpuKernel *propose, *score_exactly;
    StFindJob job;
    int capacity; /* frames */
    GPtrArray *allocations;
};

bool st_gpu_correlator_suits(const StPattern *pattern, StRect area) {
    return 2 * MAX(pattern->width, pattern->height) <= ST_FIND_LONGEST &&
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

static int blocks(int count, int each) {
    return (count - 1) / each + 1;
}

static void launch(const StGpuCorrelator *correlator, StGpuKernel *kernel, StFindJob *job,
                   StGpuSize grid, unsigned threads) {
    st_gpu_launch(correlator->stream, kernel, grid, (StGpuSize){.x = threads}, 0, (void *[]){job});
}

static void run_stages(const StGpuCorrelator *correlator, StFindJob *job, StFindStage first,
                       StFindStage last) {
    unsigned total = 0;
    for (StFindStage stage = first; stage <= last; stage++)
        total += job->blocks[stage];
    job->first_stage = (int)first, job->last_stage = (int)last;
    launch(correlator, correlator->propose, job, (StGpuSize){.x = total}, ST_FIND_THREADS);
}

/* Returns the cells of the transforms. */
static int count_blocks(StFindJob *job) {
    StRect area = job->area;
    int frames = job->frames, columns = area.width + job->pattern_width - 1;
    int cells = blocks(frames * job->tiles_across * job->tiles_down, 2) * job->width * job->height;
    job->blocks[ST_FIND_ROWS] = job->blocks[ST_FIND_COLUMNS] = job->blocks[ST_FIND_SCORES] =
        cells / ST_FIND_CELLS;
    job->blocks[ST_FIND_SUMS] =
        frames * blocks(columns, 32) * blocks(area.height, ST_FIND_SUM_ROWS);
    job->blocks[ST_FIND_NORMS] = blocks(
        frames * area.height * blocks(area.width, ST_FIND_NORM_COLUMNS), ST_FIND_THREADS / 32);
    job->blocks[ST_FIND_CANDIDATES] = frames * blocks(area.width, 32) * blocks(area.height, 32);
    return cells;
}

static void load_pattern(StGpuCorrelator *correlator, const StPattern *pattern, GError **failure) {
    int count = pattern->width * pattern->height;
    g_autofree double *pixels = g_new(double, count);
    for (int i = 0; i < count; i++)
        pixels[i] =
            (double)pattern->pixels[i / pattern->width * pattern->stride + i % pattern->width] -
            pattern->low;
    double sums[ST_MATCH_SUMS];
    st_pattern_own_sums(pattern, sums);
    correlator->job.pattern = allocate(correlator, count * sizeof(double), pixels, failure);
    correlator->job.pattern_sum = sums[1];
    correlator->job.pattern_squares = sums[3];
}

static bool load_buffers(StGpuCorrelator *correlator, const StPattern *pattern, GError **error) {
    StFindJob *job = &correlator->job;
    size_t frames = correlator->capacity, rows = frames * job->area.height;
    size_t spectrum = (size_t)job->width * job->height * 2 * sizeof(float);
    size_t pattern_size = pattern->stride * pattern->height * sizeof(float);
    g_autofree float *scaled = st_pattern_normalised(pattern, (double)job->width * job->height);
    GError *failure = NULL;
    load_pattern(correlator, pattern, &failure);
    job->progress = allocate(correlator, ST_FIND_STAGES * sizeof(StFindProgress), NULL, &failure);
    job->spectra =
        allocate(correlator, (frames * job->tiles_across * job->tiles_down + 1) / 2 * spectrum,
                 NULL, &failure);
    job->column_sums =
        allocate(correlator, rows * (job->area.width + pattern->width - 1) * 2 * sizeof(double),
                 NULL, &failure);
    job->scores = allocate(correlator, rows * job->area.width * sizeof(float), NULL, &failure);
    job->candidates =
        allocate(correlator, frames * job->most_candidates * sizeof(StCandidate), NULL, &failure);
    job->states = allocate(correlator, frames * sizeof(StFindState), NULL, &failure);

    StFindJob own = *job;
    own.of_pattern = true;
    own.pixels = allocate(correlator, pattern_size, scaled, &failure);
    own.row_stride = pattern->stride * sizeof(float);
    own.type = ST_SAMPLE_F32;
    own.frames = own.tiles_across = own.tiles_down = own.area.width = own.area.height = 1;
    job->pattern_spectrum = own.pattern_spectrum = own.spectra =
        allocate(correlator, spectrum, NULL, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    count_blocks(&own);
    run_stages(correlator, &own, ST_FIND_ROWS, ST_FIND_ROWS);
    run_stages(correlator, &own, ST_FIND_COLUMNS, ST_FIND_COLUMNS);
    StGpu *gpu = correlator->gpu;
    return st_gpu_stream_wait(correlator->stream, error) &&
           (job->shortlists = st_gpu_alloc_pinned(gpu, frames * sizeof(StShortlist), error)) &&
           (job->matches = st_gpu_alloc_pinned(gpu, MOST_LISTED * sizeof(StMatch), error));
}

StGpuCorrelator *st_gpu_correlator_new(const StPattern *pattern, StRect area, float floor,
                                       StGpu *gpu, GError **error) {
    g_autoptr(StGpuCorrelator) correlator = g_new(StGpuCorrelator, 1);
    StFindJob job = {.area = area,
                     .pattern_width = pattern->width,
                     .pattern_height = pattern->height,
                     .width = MAX(st_transform_side(pattern->width, area.width), ST_FIND_SHORTEST),
                     .height =
                         MAX(st_transform_side(pattern->height, area.height), ST_FIND_SHORTEST),
                     .floor = floor,
                     .most_candidates = (area.width / 2 + 1) * (area.height / 2 + 1)};
    job.tiles_across = blocks(area.width, job.width - pattern->width + 1);
    job.tiles_down = blocks(area.height, job.height - pattern->height + 1);
    int covered = job.tiles_across * job.width * job.tiles_down * job.height;
    *correlator = (StGpuCorrelator){.gpu = gpu,
                                    .job = job,
                                    .capacity = CLAMP(POSITIONS_AT_ONCE / covered, 1, MOST_FRAMES),
                                    .allocations = g_ptr_array_new()};
    if (!(correlator->module = st_gpu_module_load(gpu, "find", error)) ||
        !(correlator->stream = st_gpu_stream_new(gpu, error)) ||
        !(correlator->propose = st_gpu_module_kernel(correlator->module, "propose", error)) ||
        !(correlator->score_exactly =
              st_gpu_module_kernel(correlator->module, "score_exactly", error)))
        return NULL;
    return load_buffers(correlator, pattern, error) ? g_steal_pointer(&correlator) : NULL;
}

void st_gpu_correlator_free(StGpuCorrelator *correlator) {
    if (!correlator)
        return;
    st_gpu_stream_free(correlator->stream);
    for (guint i = 0; i < correlator->allocations->len; i++)
        st_gpu_free(correlator->gpu, correlator->allocations->pdata[i]);
    g_ptr_array_unref(correlator->allocations);
    st_gpu_free_pinned(correlator->gpu, correlator->job.shortlists);
    st_gpu_free_pinned(correlator->gpu, correlator->job.matches);
    st_gpu_module_free(correlator->module);
    g_free(correlator);
}

const StShortlist *st_gpu_correlator_search(StGpuCorrelator *correlator, const StBatch *batch,
                                            int first, int wanted, int *frames, GError **error) {
    StFindJob *job = &correlator->job;
    StRect area = job->area;
    int count = job->frames = *frames = MIN(correlator->capacity, batch->count - first);
    job->type = batch->format.type;
    job->pixels = st_batch_row(batch, first, area.y) + area.x * st_sample_size(job->type);
    job->row_stride = batch->row_stride;
    job->frame_stride = batch->frame_stride;
    job->wanted = wanted;
    job->most_listed = MOST_LISTED / count;
    for (int frame = 0; frame < count; frame++)
        job->shortlists[frame] =
            (StShortlist){job->matches + frame * job->most_listed, .is_usable = true};

    if (count_blocks(job) <= MOST_CELLS_IN_ONE_LAUNCH)
        run_stages(correlator, job, ST_FIND_ROWS, ST_FIND_CANDIDATES);
    else
        for (StFindStage stage = 0; stage < ST_FIND_STAGES; stage++)
            run_stages(correlator, job, stage, stage);
    int processors = st_gpu_info(correlator->gpu)->multiprocessors;
    launch(correlator, correlator->score_exactly, job,
           (StGpuSize){MAX(processors / count, 1), 1, count}, ST_FIND_BINS);
    return st_gpu_stream_wait(correlator->stream, error) ? job->shortlists : NULL;
}
