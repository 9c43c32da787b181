/* Filters on a GPU: chooses each operation's kernels in cuda/filter.cu and queues them. */
#include "filter/engine.h"
#include "filter/pass.h"

enum {
    MAX_GRID_FRAMES = 65535,
    SURVEY_ROWS = 128,
};

typedef enum {
    ROUTE_POINT,
    ROUTE_TILE,   /* small and without gaps: unrolled, on a tile in shared memory */
    ROUTE_LINES,  /* any separable operation, in two launches */
    ROUTE_WINDOW, /* any other */
} Route;

typedef struct {
    const StOp *op;
    Route route;
    StGpuKernel *kernel;
    int tile_radius, tile_rows;
    void *data; /* the weights or the image, on the device */
} Plan;

typedef struct {
    const StChain *chain;
    StGpu *gpu;
    StGpuModule *module;
    StGpuStream *stream;
    void *weights;
    StGpuKernel *columns, *find_range, *count_bins, *choose_level;
    Plan (*plans)[2]; /* of each operation, and of its inner blur */
    StBatch *sums, *presence;
    StSurvey *surveys;
} Engine;

/* The name of the tile kernel that serves the plan's operation, or NULL. */
static char *choose_tile(Plan *plan) {
    static const int blur_radii[] = {1, 2, 3, 4, 6, 8, 12, 16};
    const StOp *op = plan->op;
    bool packed = op->to != ST_SAMPLE_F32;
    int radius = plan->tile_radius = op->radius;
    plan->tile_rows = ST_SQUARE_ROWS(radius, st_sample_size(op->to));
    if (st_op_has_gaps(op) || (radius == 0 && op->kind != ST_OP_BLUR))
        return NULL;
    const char *cell = packed ? "pairs" : "floats";
    switch (op->kind) {
    case ST_OP_BLUR:
        if (op->sums_exactly && op->total * st_white(op->from) > 1 << FLT_MANT_DIG)
            return NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(blur_radii); i++)
            if (radius <= blur_radii[i]) {
                plan->tile_radius = blur_radii[i];
                plan->tile_rows = ST_BLUR_ROWS;
                return g_strdup_printf("blur_%d", blur_radii[i]);
            }
        return NULL;
    case ST_OP_ERODE:
    case ST_OP_DILATE:
        return radius > 3
                   ? NULL
                   : g_strdup_printf("%s_%s_%d", op->kind == ST_OP_ERODE ? "erode" : "dilate", cell,
                                     radius);
    case ST_OP_KERNEL:
        return radius > 3 ? NULL : g_strdup_printf("kernel_%d", radius);
    case ST_OP_MEDIAN:
        return radius > 2 ? NULL : g_strdup_printf("median_%s_%d", cell, radius);
    case ST_OP_SOBEL:
        return g_strdup("sobel");
    case ST_OP_RIDGE:
        return g_strdup("ridge");
    default:
        return NULL;
    }
}

static bool need_batch(const Engine *engine, StBatch **batch, StFormat format, int capacity,
                       GError **error) {
    format.type = ST_SAMPLE_F32;
    return *batch || (*batch = st_batch_new(format, capacity, engine->gpu, error));
}

static bool make_plan(Engine *engine, Plan *plan, StFormat format, int capacity, GError **error) {
    const StOp *op = plan->op;
    g_autofree char *tile = choose_tile(plan);
    plan->route = tile                     ? ROUTE_TILE
                  : st_op_is_pointwise(op) ? ROUTE_POINT
                  : st_op_is_separable(op) ? ROUTE_LINES
                                           : ROUTE_WINDOW;
    const char *names[] = {"point", tile, "along_rows", "window"};
    if (!(plan->kernel = st_gpu_module_kernel(engine->module, names[plan->route], error)))
        return false;
    if (plan->route == ROUTE_LINES &&
        !(need_batch(engine, &engine->sums, format, capacity, error) &&
          (!st_op_has_gaps(op) || need_batch(engine, &engine->presence, format, capacity, error))))
        return false;
    format.type = ST_SAMPLE_F32;
    size_t size = op->image ? st_row_stride(format) * engine->chain->from.height
                            : op->weight_count * sizeof(float);
    if (!size || plan->route == ROUTE_TILE)
        return true;
    if (!(plan->data = st_gpu_alloc(engine->gpu, size, error)))
        return false;
    st_gpu_copy(engine->stream, plan->data, op->image ? op->image : op->weights, size);
    return true;
}

static void destroy(void *data) {
    Engine *engine = data;
    st_gpu_stream_free(engine->stream);
    for (int i = 0; i < st_chain_length(engine->chain); i++) {
        st_gpu_free(engine->gpu, engine->plans[i][0].data);
        st_gpu_free(engine->gpu, engine->plans[i][1].data);
    }
    st_gpu_free(engine->gpu, engine->surveys);
    st_batch_free(engine->sums);
    st_batch_free(engine->presence);
    st_gpu_module_free(engine->module);
    g_free(engine->plans);
    g_free(engine);
}

static bool start(Engine *engine, StFormat format, int capacity, GError **error) {
    StGpuModule *module = engine->module = st_gpu_module_load(engine->gpu, "filter", error);
    if (!module || !(engine->stream = st_gpu_stream_new(engine->gpu, error)) ||
        !(engine->weights = st_gpu_module_symbol(module, "st_weights", error)) ||
        !(engine->columns = st_gpu_module_kernel(module, "along_columns", error)) ||
        !(engine->find_range = st_gpu_module_kernel(module, "find_range", error)) ||
        !(engine->count_bins = st_gpu_module_kernel(module, "count_bins", error)) ||
        !(engine->choose_level = st_gpu_module_kernel(module, "choose_level", error)))
        return false;
    for (int i = 0; i < st_chain_length(engine->chain); i++) {
        const StOp *op = st_chain_op(engine->chain, i);
        Plan *plans = engine->plans[i];
        plans[0].op = op;
        plans[1].op = op->inner;
        if (!make_plan(engine, &plans[0], format, capacity, error) ||
            (op->inner && !make_plan(engine, &plans[1], format, capacity, error)))
            return false;
        if (st_op_finds_level(op) && !engine->surveys &&
            !(engine->surveys = st_gpu_alloc(engine->gpu, capacity * sizeof(StSurvey), error)))
            return false;
    }
    return st_gpu_stream_wait(engine->stream, error);
}

static void *create(const StChain *chain, StFormat format, const StFilterOptions *options,
                    GError **error) {
    g_assert(options->capacity <= MAX_GRID_FRAMES);
    Engine *engine = g_new(Engine, 1);
    *engine = (Engine){.chain = chain,
                       .gpu = options->gpu,
                       .plans = g_malloc0_n(st_chain_length(chain), sizeof *engine->plans)};
    if (!start(engine, format, options->capacity, error))
        g_clear_pointer(&engine, destroy);
    return engine;
}

static StPlanes planes_of(const StBatch *batch) {
    return batch ? (StPlanes){batch->pixels, batch->row_stride, batch->frame_stride}
                 : (StPlanes){0};
}

/* Covers the frames with blocks that each make `columns` × `rows` pixels. */
static StGpuSize grid_of(const StPass *pass, int frames, int columns, int rows) {
    return (StGpuSize){(pass->width - 1) / columns + 1, (pass->height - 1) / rows + 1, frames};
}

static void launch(const Engine *engine, StGpuKernel *kernel, StPass *pass, int frames, int columns,
                   int rows, size_t shared_floats) {
    st_gpu_launch(engine->stream, kernel, grid_of(pass, frames, columns, rows),
                  (StGpuSize){32, ST_PASS_WARPS, 1}, shared_floats * sizeof(float),
                  (void *[]){pass});
}

static void run_tile(const Engine *engine, const Plan *plan, StPass *pass, int frames) {
    bool blurs = plan->op->kind == ST_OP_BLUR;
    int radius = plan->tile_radius, rows = plan->tile_rows;
    size_t size = st_sample_size(plan->op->from);
    size_t tile = size * ST_TILE_STRIDE(radius, size) * (rows + 2 * radius);
    size_t sums = blurs ? sizeof(float) * ST_TILE_STRIDE(radius, sizeof(float)) * rows : 0;
    st_gpu_launch(engine->stream, plan->kernel, grid_of(pass, frames, ST_TILE_COLUMNS, rows),
                  (StGpuSize){32, blurs ? ST_BLUR_WARPS : ST_PASS_WARPS, 1}, tile + sums,
                  (void *[]){pass});
}

static void run_point(const Engine *engine, const Plan *plan, const StStage *stage, StPass *pass) {
    const StBatch *from = stage->from;
    if (st_op_finds_level(plan->op)) {
        st_gpu_zero(engine->stream, engine->surveys, from->count * sizeof(StSurvey));
        if (plan->op->from != ST_SAMPLE_U8)
            launch(engine, engine->find_range, pass, from->count, ST_TILE_COLUMNS, SURVEY_ROWS, 0);
        launch(engine, engine->count_bins, pass, from->count, ST_TILE_COLUMNS, 4 * SURVEY_ROWS, 0);
        launch(engine, engine->choose_level, pass, from->count, pass->width, pass->height, 0);
    }
    if (plan->op->kind == ST_OP_MASK)
        pass->other =
            (StPlanes){(uint8_t *)from->mask, from->mask_row_stride, from->mask_frame_stride};
    else
        pass->other = (StPlanes){plan->data, stage->to->row_stride, 0};
    launch(engine, plan->kernel, pass, from->count, ST_TILE_COLUMNS, ST_POINT_ROWS, 0);
}

static void run_plan(const Engine *engine, const Plan *plan, const StStage *stage) {
    const StOp *op = plan->op;
    StPass pass = {.op = *op,
                   .width = stage->from->format.width,
                   .height = stage->from->format.height,
                   .from = planes_of(stage->from),
                   .to = planes_of(stage->to),
                   .other = planes_of(engine->sums),
                   .presence = planes_of(st_op_has_gaps(op) ? engine->presence : NULL),
                   .first_row = stage->first_row,
                   .image_height = engine->chain->from.height,
                   .subtracts = op->inner != NULL,
                   .surveys = engine->surveys};
    int frames = stage->from->count, halo = 2 * op->radius;
    if (op->weights && plan->route == ROUTE_TILE)
        memcpy(pass.taps, op->weights, op->weight_count * sizeof(float));
    else if (op->weights)
        st_gpu_copy(engine->stream, engine->weights, plan->data, op->weight_count * sizeof(float));

    switch (plan->route) {
    case ROUTE_POINT:
        run_point(engine, plan, stage, &pass);
        break;
    case ROUTE_TILE:
        run_tile(engine, plan, &pass, frames);
        break;
    case ROUTE_LINES:
        launch(engine, engine->columns, &pass, frames, ST_TILE_COLUMNS, ST_PASS_WARPS, 0);
        launch(engine, plan->kernel, &pass, frames, ST_LINE_COLUMNS, 1, ST_LINE_COLUMNS + halo);
        break;
    case ROUTE_WINDOW:
        launch(engine, plan->kernel, &pass, frames, ST_WINDOW_COLUMNS, ST_PASS_WARPS,
               (size_t)(ST_WINDOW_COLUMNS + halo) * (ST_PASS_WARPS + halo));
        break;
    }
}

static void run(void *data, const StStage *stage) {
    const Engine *engine = data;
    const Plan *plans = engine->plans[stage->first];
    if (plans[1].op)
        run_plan(engine, &plans[1], stage);
    run_plan(engine, &plans[0], stage);
}

static bool finish(void *data, GError **error) {
    return st_gpu_stream_wait(((Engine *)data)->stream, error);
}

const StFilterEngine st_gpu_filter_engine = {
    .create = create, .destroy = destroy, .run = run, .finish = finish};
