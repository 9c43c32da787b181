/* Filters on the CPU. A thread takes a band of output rows and pulls each through the whole stage,
 * so that only a ring of recent rows lies between two operations, and stays in the cache. */
#include "cpu/filter-rows.h"
#include "filter/engine.h"
#include "filter/levels.h"

enum {
    LEAST_BAND_WORK = 1 << 16, /* bytes made, times a window's reach: less is not worth a thread */
    TASKS_PER_THREAD = 4,
    BYPASS_CACHE_BYTES = 24 << 20,
    NO_ROW = -2,
};

/* The input of one operation, for one thread. */
typedef struct {
    StFormat format; /* of the rows as the operation wants them */
    int padding;
    int slots, next_slot;
    uint8_t *memory;
    size_t stride, margin;
    int *held;     /* the frame's row in each slot */
    bool *has_nan; /* of each slot */
    void *blank;   /* stands for the rows that do not exist */
    void *staging; /* a row before it is converted, or for a pointwise operation */

    /* The window slides through twice its height, with each entry stored in both halves. */
    const void **window;
    bool *window_has_gaps;
    int side, window_start, rows_with_gaps;
    int centre; /* the row that the window is on */
    StRowJob job;
} Ring;

typedef struct {
    Ring *rings; /* one per operation */
    float *scratch;
    void *result;
} Worker;

typedef struct {
    const StChain *chain;
    StFormat format;
    const StRowKernels *kernels;
    StWorkers *threads;
    Worker *workers;
    float *levels;
    const StStage *stage;
    int bands; /* per frame */
} Engine;

typedef struct {
    const Engine *engine;
    Worker *worker;
    int frame;
} Band;

static void *new_row(size_t bytes) {
    return g_aligned_alloc0(1, bytes, ST_ROW_ALIGNMENT);
}

static void init_ring(Ring *ring, const StOp *op, StFormat format, float *scratch) {
    ring->staging = new_row(st_padded_row_floats(op, format.width) * sizeof(float));
    ring->job = (StRowJob){.op = op, .width = format.width, .scratch = scratch};
    if (st_op_is_pointwise(op))
        return;
    format.type = st_window_type(op);
    ring->format = format;
    ring->padding = st_row_padding(op);
    ring->side = 2 * op->radius + 1;
    ring->margin = st_row_stride((StFormat){op->radius, 1, format.type});
    /* The odd cache line keeps the rows out of each other's cache sets. */
    ring->stride = st_row_stride(format) + 2 * ring->margin + ST_ROW_ALIGNMENT * 3 / 2;
    ring->slots = MIN(ring->side, format.height);
    ring->memory = new_row(ring->stride * (ring->slots + 1) + format.width * sizeof(float));
    ring->blank = ring->memory + ring->stride * ring->slots + ring->margin;
    ring->job.memory = ring->memory + ring->stride * (ring->slots + 1);
    if (op->border == ST_BORDER_INSIDE && format.type == ST_SAMPLE_F32)
        for (int x = -op->radius; x < format.width + op->radius; x++)
            ((float *)ring->blank)[x] = NAN;
    ring->held = g_new(int, ring->slots);
    ring->has_nan = g_new0(bool, ring->slots);
    ring->window = g_new(const void *, 2 * ring->side);
    ring->window_has_gaps = g_new0(bool, 2 * ring->side);
}

static void init_worker(Worker *worker, const Engine *engine) {
    int length = st_chain_length(engine->chain);
    size_t scratch = 1;
    for (int i = 0; i < length; i++)
        scratch =
            MAX(scratch, st_scratch_floats(st_chain_op(engine->chain, i), engine->format.width));
    worker->scratch = new_row(scratch * sizeof(float));
    worker->rings = g_new0(Ring, length);
    for (int i = 0; i < length; i++)
        init_ring(&worker->rings[i], st_chain_op(engine->chain, i), engine->format,
                  worker->scratch);
    worker->result = new_row(st_row_stride((StFormat){engine->format.width, 1, ST_SAMPLE_F32}));
}

static void clear_worker(Worker *worker, int length) {
    for (int i = 0; worker->rings && i < length; i++) {
        Ring *ring = &worker->rings[i];
        g_aligned_free(ring->memory);
        g_aligned_free(ring->staging);
        g_free(ring->held);
        g_free(ring->has_nan);
        g_free(ring->window);
        g_free(ring->window_has_gaps);
    }
    g_free(worker->rings);
    g_aligned_free(worker->scratch);
    g_aligned_free(worker->result);
}

static void produce_row(const Band *band, int index, int y, void *out);

/* Row `y` of an operation's input: the frame's own, or computed into `buffer`. */
static const void *input_row(const Band *band, int index, int y, void *buffer) {
    const StStage *stage = band->engine->stage;
    if (index == stage->first)
        return st_batch_row(stage->from, band->frame, y);
    produce_row(band, index - 1, y, buffer);
    return buffer;
}

/* Row `y` of an operation's input as its kernel wants it. */
static const void *window_row(const Band *band, int index, int y, bool *has_nan) {
    const StRowKernels *kernels = band->engine->kernels;
    Ring *ring = &band->worker->rings[index];
    const StOp *op = ring->job.op;
    StFormat format = ring->format;
    bool converts = op->from != format.type;
    if (index == band->engine->stage->first && !converts && !ring->padding && !op->has_nan)
        return input_row(band, index, y, NULL);

    /* A ring as high as the frame computes each row once, however often the border repeats it. */
    int slot = ring->slots == format.height ? y : ring->next_slot;
    ring->next_slot = slot + 1 == ring->slots ? 0 : slot + 1;
    void *row = ring->memory + slot * ring->stride + ring->margin;
    if (ring->held[slot] != y) {
        const void *input = input_row(band, index, y, converts ? ring->staging : row);
        if (converts)
            kernels->to_float(input, op->from, format.width, row);
        else if (input != row)
            memcpy(row, input, format.width * st_sample_size(format.type));
        if (ring->padding)
            kernels->pad(row, &ring->format, ring->padding, op->border);
        ring->has_nan[slot] = op->has_nan && kernels->has_nan(row, format.width);
        ring->held[slot] = y;
    }
    *has_nan = ring->has_nan[slot];
    return row;
}

static void move_window(const Band *band, int index, int centre) {
    Ring *ring = &band->worker->rings[index];
    StRowJob *job = &ring->job;
    int radius = job->op->radius;
    job->continues = centre == ring->centre + 1;
    for (int wanted = centre + (job->continues ? radius : -radius); wanted <= centre + radius;
         wanted++) {
        int y = st_border_index(job->op->border, wanted, ring->format.height);
        int place = ring->window_start;
        bool has_gaps = y < 0 && job->op->border == ST_BORDER_INSIDE;
        const void *row = y < 0 ? ring->blank : window_row(band, index, y, &has_gaps);
        ring->rows_with_gaps += has_gaps - ring->window_has_gaps[place];
        ring->window[place] = ring->window[place + ring->side] = row;
        ring->window_has_gaps[place] = ring->window_has_gaps[place + ring->side] = has_gaps;
        ring->window_start = place + 1 == ring->side ? 0 : place + 1;
    }
    ring->centre = centre;
    job->rows = ring->window + ring->window_start + radius;
    job->row_has_gaps = ring->window_has_gaps + ring->window_start + radius;
    job->has_gaps = ring->rows_with_gaps > 0;
}

static void produce_row(const Band *band, int index, int y, void *out) {
    const Engine *engine = band->engine;
    const StStage *stage = engine->stage;
    Ring *ring = &band->worker->rings[index];
    StRowJob *job = &ring->job;
    const StOp *op = job->op;
    job->out = out;
    if (st_op_is_pointwise(op))
        job->row = input_row(band, index, y, ring->staging);
    else
        move_window(band, index, y);
    if (op->kind == ST_OP_ADD)
        job->other = (const uint8_t *)op->image +
                     (stage->first_row + y) % engine->chain->from.height *
                         st_row_stride((StFormat){job->width, 1, ST_SAMPLE_F32});
    if (op->kind == ST_OP_MASK)
        job->other = stage->from->mask + band->frame * stage->from->mask_frame_stride +
                     y * stage->from->mask_row_stride;
    engine->kernels->filter(job);
}

static void run_band(void *data, int task, int thread) {
    const Engine *engine = data;
    const StStage *stage = engine->stage;
    Band band = {engine, &engine->workers[thread], task / engine->bands};
    if (!band.worker->rings)
        init_worker(band.worker, engine);
    for (int index = stage->first; index < stage->end; index++) {
        Ring *ring = &band.worker->rings[index];
        const StOp *op = st_chain_op(engine->chain, index);
        ring->centre = NO_ROW;
        ring->job.level = st_op_finds_level(op) ? engine->levels[band.frame] : op->level;
        for (int slot = 0; slot < ring->slots; slot++)
            ring->held[slot] = NO_ROW;
    }
    int height = engine->format.height, part = task % engine->bands;
    int top = part * height / engine->bands, bottom = (part + 1) * height / engine->bands;
    bool bypass = stage->to->frame_stride * stage->to->count >= BYPASS_CACHE_BYTES;
    StRowJob whole = band.worker->rings[stage->first].job;
    g_assert(whole.op);
    /* One step that takes pixels singly and keeps their type can treat the band as one long row. */
    if (!bypass && stage->end == stage->first + 1 && whole.op->from == whole.op->to &&
        st_op_is_pointwise(whole.op) && whole.op->kind != ST_OP_ADD &&
        whole.op->kind != ST_OP_MASK) {
        whole.row = st_batch_row(stage->from, band.frame, top);
        whole.out = st_batch_row(stage->to, band.frame, top);
        whole.width = (int)((bottom - top) * stage->to->row_stride >> whole.op->to);
        engine->kernels->filter(&whole);
        return;
    }
    for (int y = top; y < bottom; y++) {
        void *row = st_batch_row(stage->to, band.frame, y);
        produce_row(&band, stage->end - 1, y, bypass ? band.worker->result : row);
        if (bypass)
            engine->kernels->stream(band.worker->result, stage->to->row_stride, row);
    }
    if (bypass)
        engine->kernels->end_stream();
}

static void run(void *data, const StStage *stage) {
    Engine *engine = data;
    if (st_op_finds_level(st_chain_op(engine->chain, stage->first)))
        st_find_levels(stage->from, engine->threads, engine->levels);
    /* Each band computes its halo again, so bands stay well above the halo's height. */
    int reach = 0, threads = st_workers_count(engine->threads), frames = stage->from->count;
    int64_t row_work = 0;
    for (int index = stage->first; index < stage->end; index++) {
        const StOp *op = st_chain_op(engine->chain, index);
        reach += op->radius;
        row_work +=
            (int64_t)(op->kind == ST_OP_MEDIAN ? 4 : 1) * (1 + op->radius) * engine->format.width
            << op->to;
    }
    int fewest_rows = (int)MAX(reach, (LEAST_BAND_WORK - 1) / MAX(row_work, 1) + 1);
    int wanted = threads == 1 ? 1 : (threads * TASKS_PER_THREAD - 1) / frames + 1;
    engine->bands = CLAMP(engine->format.height / fewest_rows, 1, wanted);
    engine->stage = stage;
    st_workers_run(engine->threads, frames * engine->bands, run_band, engine);
}

static void *create(const StChain *chain, StFormat format, const StFilterOptions *options,
                    G_GNUC_UNUSED GError **error) {
    Engine *engine = g_new(Engine, 1);
    *engine = (Engine){.chain = chain,
                       .format = format,
                       .kernels = ST_CPU_PICK(st_row_kernels, st_cpu_level()),
                       .threads = st_workers_new(options->threads),
                       .levels = g_new(float, options->capacity)};
    engine->workers = g_new0(Worker, st_workers_count(engine->threads));
    return engine;
}

static void destroy(void *data) {
    Engine *engine = data;
    for (int i = 0; i < st_workers_count(engine->threads); i++)
        clear_worker(&engine->workers[i], st_chain_length(engine->chain));
    st_workers_free(engine->threads);
    g_free(engine->workers);
    g_free(engine->levels);
    g_free(engine);
}

const StFilterEngine st_cpu_filter_engine = {
    .fuses = true, .create = create, .destroy = destroy, .run = run};
