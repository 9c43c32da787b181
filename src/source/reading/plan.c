#include "source/reading/plan.h"

#include "core/limits.h"

#include <math.h>

#define MB(count) ((size_t)(count) << 20)

typedef struct {
    size_t batch, largest_batch; /* by default, and on request */
    size_t images, video;        /* all batches together */
} Budget;

static const Budget host_budget = {MB(16), MB(32), MB(160), MB(512)};
static const Budget gpu_budget = {MB(64), MB(256), MB(1024), MB(8192)};

enum {
    CHUNK_BYTES = 1 << 20,
    DEFAULT_MAX_BATCH_FRAMES = 512,
    SPARE_BATCHES = 2,   /* the caller's, and the one that is being completed */
    DECODER_FRAMES = 12, /* about what a decoder's reference pictures take */
    MAX_HARDWARE_DECODERS = 14,
};

/* Software would finish a shorter job before NVDEC has started. */
static const double min_hardware_job_s = 0.3;

int st_plan_run_end(const StReadPlan *plan, int item, int limit) {
    const StBackend *backend = plan->backend;
    int end = item + 1;
    if (!backend->class->run_start)
        return end;
    int start = backend->class->run_start(backend, st_plan_frame(plan, item));
    while (end < limit && backend->class->run_start(backend, st_plan_frame(plan, end)) == start)
        end++;
    return end;
}

/* The length of the run in which a typical item lies. */
static int typical_run(const StReadPlan *plan) {
    double squares = 0;
    for (int item = 0, end = 0; item < plan->items; item = end) {
        end = st_plan_run_end(plan, item, plan->items);
        squares += (double)(end - item) * (end - item);
    }
    return (int)ceil(squares / plan->items);
}

static int ceil_div(int64_t dividend, int64_t divisor) {
    return (int)MIN((dividend + divisor - 1) / divisor, G_MAXINT);
}

static size_t total_budget(const StBackend *backend, const StReaderOptions *options) {
    const Budget *budget = options->gpu ? &gpu_budget : &host_budget;
    size_t bytes = options->budget_bytes       ? options->budget_bytes
                   : backend->class->run_start ? budget->video
                                               : budget->images;
    return options->gpu ? MIN(bytes, st_gpu_free_memory(options->gpu) / 4) : bytes;
}

/* Shares `lanes`, the runs that can be decoded at once, between software and NVDEC. */
static void assign_decoders(StReadPlan *plan, const StReaderOptions *options, int threads,
                            int lanes) {
    const char *setting = g_getenv("SPIRALTRACK_NVDEC");
    bool only_hardware = g_strcmp0(setting, "only") == 0;
    double software_s = plan->backend->info.read_cost_s * plan->items / threads;
    int wanted = setting && !only_hardware
                     ? (int)CLAMP(g_ascii_strtoll(setting, NULL, 10), 0, ST_MAX_THREADS)
                 : setting || software_s > min_hardware_job_s ? MAX_HARDWARE_DECODERS
                                                              : 0;
    if (options->gpu && wanted && plan->backend->info.suits_nvdec)
        plan->hardware = MIN(wanted, only_hardware ? lanes : lanes / 2);
    plan->software = only_hardware && plan->hardware ? 0 : MIN(threads, lanes - plan->hardware);
    plan->cursor_threads = plan->software ? (threads + plan->software / 2) / plan->software : 1;
}

StReadPlan st_read_plan(const StBackend *backend, const StReaderOptions *options) {
    StReadPlan plan = {.backend = backend, .first = options->first, .step = options->step};
    plan.items = (options->last - options->first) / options->step + 1;
    int threads =
        MIN(options->threads > 0 ? options->threads : (int)g_get_num_processors(), ST_MAX_THREADS);
    const Budget *budget = options->gpu ? &gpu_budget : &host_budget;
    size_t frame_bytes = st_row_stride(backend->info.format) * backend->info.format.height;
    int64_t room = (int64_t)(total_budget(backend, options) / frame_bytes);

    int64_t batch_frames =
        options->batch_frames > 0
            ? MIN(budget->largest_batch / frame_bytes, (size_t)options->batch_frames)
            : MIN(budget->batch / frame_bytes, DEFAULT_MAX_BATCH_FRAMES);
    plan.batch_frames = (int)CLAMP(MIN(batch_frames, room / (SPARE_BATCHES + 1)), 1, plan.items);
    plan.chunk =
        (int)CLAMP(CHUNK_BYTES / frame_bytes, 1, (size_t)ceil_div(plan.batch_frames, threads));

    int run = typical_run(&plan), lane = MAX(run, plan.chunk);
    bool predicted = backend->class->run_start && (run > 1 || abs(plan.step) > 1);
    int64_t lane_room = room - (int64_t)SPARE_BATCHES * plan.batch_frames;
    int lanes = (int)CLAMP(lane_room / (lane + (predicted ? DECODER_FRAMES : 0)), 1,
                           ceil_div(plan.items, lane));
    assign_decoders(&plan, options, threads, lanes);
    plan.cursor_threads = (int)CLAMP(room / DECODER_FRAMES, 1, plan.cursor_threads);

    /* One decoder going forwards streams. Otherwise each needs room for its run, and with one run
     * more none waits for the caller. */
    int decoders = plan.software + plan.hardware;
    bool streams = decoders == 1 && plan.step > 0 && !plan.hardware;
    int64_t ahead = streams ? plan.chunk : (int64_t)(decoders + 1) * lane;
    int64_t batches =
        MIN(ceil_div(ahead, plan.batch_frames) + (int64_t)SPARE_BATCHES, room / plan.batch_frames);
    plan.batches = (int)MAX(MIN(batches, ceil_div(plan.items, plan.batch_frames) + 1), 2);
    return plan;
}
