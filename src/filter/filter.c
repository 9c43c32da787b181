#include "filter/engine.h"

struct StFilter {
    const StChain *chain;
    StFilterOptions options;
    const StFilterEngine *class;
    void *engine;
    StBatch *output;
    StBatch *between[2]; /* stages write to these in turn, in any type */
};

static int stage_end(const StFilter *filter, int first) {
    int end = first + 1;
    while (filter->class->fuses && !filter->options.step_seconds &&
           end < st_chain_length(filter->chain) &&
           !st_op_finds_level(st_chain_op(filter->chain, end)))
        end++;
    return end;
}

static bool allocate(StFilter *filter, StFormat format, GError **error) {
    const StChain *chain = filter->chain;
    int deepest[2] = {-1, -1};
    for (int stage = 0, end = stage_end(filter, 0); end < st_chain_length(chain);
         stage++, end = stage_end(filter, end))
        deepest[stage % 2] = MAX(deepest[stage % 2], (int)st_chain_op(chain, end)->from);
    for (int i = 0; i < 2 && deepest[i] >= 0; i++) {
        format.type = deepest[i];
        filter->between[i] =
            st_batch_new(format, filter->options.capacity, filter->options.gpu, error);
        if (!filter->between[i])
            return false;
    }
    format.type = chain->to.type;
    filter->output = st_batch_new(format, filter->options.capacity, filter->options.gpu, error);
    return filter->output != NULL;
}

StFilter *st_filter_new(const StChain *chain, const StFilterOptions *options, GError **error) {
    g_autoptr(StFilter) filter = g_new(StFilter, 1);
    *filter = (StFilter){.chain = chain,
                         .options = *options,
                         .class = options->gpu ? &st_gpu_filter_engine : &st_cpu_filter_engine};
    filter->options.capacity = MAX(options->capacity, 1);
    StFormat format = chain->from;
    format.height = options->rows ? options->rows : format.height;
    if (st_chain_length(chain) &&
        !(allocate(filter, format, error) &&
          (filter->engine = filter->class->create(chain, format, &filter->options, error))))
        return NULL;
    return g_steal_pointer(&filter);
}

void st_filter_free(StFilter *filter) {
    if (!filter)
        return;
    if (filter->engine)
        filter->class->destroy(filter->engine);
    st_batch_free(filter->output);
    st_batch_free(filter->between[0]);
    st_batch_free(filter->between[1]);
    g_free(filter);
}

static void prepare(StBatch *to, StSampleType type, const StBatch *frames) {
    to->format.type = type;
    to->row_stride = st_row_stride(to->format);
    to->frame_stride = to->row_stride * to->format.height;
    to->count = frames->count;
    memcpy(to->frames, frames->frames, frames->count * sizeof *frames->frames);
    to->mask = frames->mask;
    to->mask_row_stride = frames->mask_row_stride;
    to->mask_frame_stride = frames->mask_frame_stride;
}

StBatch *st_filter_run_strips(StFilter *filter, StBatch *strips, int first_row, GError **error) {
    int length = st_chain_length(filter->chain);
    double *seconds = filter->options.step_seconds;
    StStage stage = {.to = strips, .first_row = first_row};
    for (int turn = 0; stage.end < length; turn ^= 1) {
        stage.first = stage.end;
        stage.end = stage_end(filter, stage.first);
        stage.from = stage.to;
        stage.to = stage.end == length ? filter->output : filter->between[turn];
        const StOp *last = st_chain_op(filter->chain, stage.end - 1);
        prepare(stage.to, last->to, strips);

        gint64 start = g_get_monotonic_time();
        filter->class->run(filter->engine, &stage);
        if (filter->class->finish && (seconds || stage.end == length) &&
            !filter->class->finish(filter->engine, error))
            return NULL;
        if (seconds)
            seconds[last->step] += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    }
    return stage.to;
}

StBatch *st_filter_run(StFilter *filter, StBatch *frames, GError **error) {
    return st_filter_run_strips(filter, frames, 0, error);
}
