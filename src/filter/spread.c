#include "filter/spread.h"

#include "core/parallel.h"
#include "filter/filter.h"

enum {
    LANES_PER_GPU = 2, /* one copies while the other computes */
    FEWEST_PIXELS_FOR_STRIPS = 1 << 22,
};

typedef struct {
    StGpuStream *stream;
    StBatch *input;
    StFilter *filter;
    double *step_seconds;
    GError *error;
} Lane;

struct StSpread {
    const StChain *chain;
    double *step_seconds;
    StFilter *on_cpu;
    int lane_count;
    Lane lanes[LANES_PER_GPU * ST_MAX_GPUS];
    StWorkers *workers;
    int frames_per_lane;
    int strip_rows, halo; /* without the halos; 0 for whole frames */
    const StBatch *frames;
    StBatch *output;
};

static void plan_strips(StSpread *spread, int capacity) {
    StFormat format = spread->chain->from;
    int rows = (format.height - 1) / spread->lane_count + 1, halo = st_chain_reach(spread->chain);
    if (capacity < spread->lane_count && 2 * halo < rows && rows + 2 * halo < format.height &&
        (int64_t)format.width * format.height >= FEWEST_PIXELS_FOR_STRIPS)
        spread->strip_rows = rows, spread->halo = halo;
    spread->frames_per_lane = (capacity - 1) / spread->lane_count + 1;
}

static bool open_lane(const StSpread *spread, Lane *lane, int ordinal, GError **error) {
    StFormat format = spread->chain->from;
    format.height = spread->strip_rows ? spread->strip_rows + 2 * spread->halo : format.height;
    lane->step_seconds = spread->step_seconds ? g_new0(double, spread->chain->steps->len) : NULL;
    StFilterOptions options = {.capacity = spread->frames_per_lane,
                               .gpu = st_gpu_open(ordinal, error),
                               .rows = format.height,
                               .step_seconds = lane->step_seconds};
    return options.gpu && (lane->stream = st_gpu_stream_new(options.gpu, error)) &&
           (lane->input = st_batch_new(format, options.capacity, options.gpu, error)) &&
           (lane->filter = st_filter_new(spread->chain, &options, error));
}

static bool open_lanes(StSpread *spread, const StDeviceChoice *device, int capacity,
                       GError **error) {
    int gpus = device->gpu_count ? device->gpu_count : st_gpu_count(error);
    if (!gpus)
        return false;
    /* Lanes that share a card would count each other's time. */
    spread->lane_count = spread->step_seconds ? gpus : gpus * LANES_PER_GPU;
    plan_strips(spread, capacity);
    if (!spread->strip_rows)
        spread->lane_count = MIN(spread->lane_count, capacity);
    for (int i = 0; i < spread->lane_count; i++)
        if (!open_lane(spread, &spread->lanes[i],
                       device->gpu_count ? device->gpus[i % gpus] : i % gpus, error))
            return false;
    spread->workers = st_workers_new(spread->lane_count);
    spread->output = st_batch_new(spread->chain->to, capacity, NULL, error);
    return spread->output != NULL;
}

StSpread *st_spread_new(const StChain *chain, const StSettings *settings, int capacity,
                        double *step_seconds, GError **error) {
    g_autoptr(StSpread) spread = g_new(StSpread, 1);
    *spread = (StSpread){.chain = chain, .step_seconds = step_seconds};
    /* `auto` is the CPU, which filters faster than frames travel to a card and back. */
    StFilterOptions options = {
        .capacity = capacity, .threads = settings->threads, .step_seconds = step_seconds};
    bool opened = settings->device.kind == ST_DEVICE_CUDA
                      ? open_lanes(spread, &settings->device, capacity, error)
                      : (spread->on_cpu = st_filter_new(chain, &options, error)) != NULL;
    return opened ? g_steal_pointer(&spread) : NULL;
}

void st_spread_free(StSpread *spread) {
    if (!spread)
        return;
    for (Lane *lane = spread->lanes; lane < spread->lanes + spread->lane_count; lane++) {
        st_filter_free(lane->filter);
        st_gpu_stream_free(lane->stream);
        st_batch_free(lane->input);
        g_free(lane->step_seconds);
        g_clear_error(&lane->error);
    }
    st_filter_free(spread->on_cpu);
    st_workers_free(spread->workers);
    st_batch_free(spread->output);
    g_free(spread);
}

static const StBatch *filter_on_lane(Lane *lane, int count, int first_row) {
    lane->input->count = count;
    return st_gpu_stream_wait(lane->stream, &lane->error)
               ? st_filter_run_strips(lane->filter, lane->input, first_row, &lane->error)
               : NULL;
}

static void filter_frames(void *data, int index, G_GNUC_UNUSED int worker) {
    StSpread *spread = data;
    Lane *lane = &spread->lanes[index];
    int first = index * spread->frames_per_lane;
    int count = MIN(spread->frames_per_lane, spread->frames->count - first);
    if (count <= 0)
        return;
    st_gpu_copy(lane->stream, lane->input->pixels, st_batch_row(spread->frames, first, 0),
                count * lane->input->frame_stride);
    const StBatch *result = filter_on_lane(lane, count, 0);
    if (!result)
        return;
    st_gpu_copy(lane->stream, st_batch_row(spread->output, first, 0), result->pixels,
                count * result->frame_stride);
    st_gpu_stream_wait(lane->stream, &lane->error);
}

static bool wraps(const StChain *chain) {
    for (int i = 0; i < st_chain_length(chain); i++)
        if (st_chain_op(chain, i)->border == ST_BORDER_WRAP)
            return true;
    return false;
}

/* A strip is filtered as a frame of its own: its cut edges spoil only its halos. The outer strips
 * keep the frame's own edge or, under `wrap`, take their halo from the far side. */
static void filter_strips(void *data, int index, G_GNUC_UNUSED int worker) {
    StSpread *spread = data;
    Lane *lane = &spread->lanes[index];
    const StBatch *frames = spread->frames;
    int height = frames->format.height, rows = lane->input->format.height;
    int top = index * spread->strip_rows, kept = MIN(spread->strip_rows, height - top);
    int start = top - spread->halo;
    start = wraps(spread->chain) ? start : CLAMP(start, 0, height - rows);
    int first_row = (start + height) % height, unwrapped = MIN(rows, height - first_row);
    for (int frame = 0; frame < frames->count && kept > 0 && !lane->error; frame++) {
        st_gpu_copy(lane->stream, lane->input->pixels, st_batch_row(frames, frame, first_row),
                    unwrapped * frames->row_stride);
        st_gpu_copy(lane->stream, st_batch_row(lane->input, 0, unwrapped),
                    st_batch_row(frames, frame, 0), (rows - unwrapped) * frames->row_stride);
        const StBatch *result = filter_on_lane(lane, 1, first_row);
        if (!result)
            return;
        st_gpu_copy(lane->stream, st_batch_row(spread->output, frame, top),
                    st_batch_row(result, 0, top - start), kept * result->row_stride);
        st_gpu_stream_wait(lane->stream, &lane->error);
    }
}

StBatch *st_spread_run(StSpread *spread, StBatch *frames, GError **error) {
    if (spread->on_cpu)
        return st_filter_run(spread->on_cpu, frames, error);
    spread->frames = frames;
    st_workers_run(spread->workers, spread->lane_count,
                   spread->strip_rows ? filter_strips : filter_frames, spread);
    for (Lane *lane = spread->lanes; lane < spread->lanes + spread->lane_count; lane++) {
        if (lane->error) {
            g_propagate_error(error, g_steal_pointer(&lane->error));
            return NULL;
        }
        for (guint step = 0; lane->step_seconds && step < spread->chain->steps->len; step++) {
            spread->step_seconds[step] += lane->step_seconds[step] / spread->lane_count;
            lane->step_seconds[step] = 0;
        }
    }
    spread->output->count = frames->count;
    memcpy(spread->output->frames, frames->frames, frames->count * sizeof *frames->frames);
    return spread->output;
}
