#include "source/reading/worker.h"

#include "core/error.h"
#include "source/video/nvdec.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    MAX_HARDWARE_FAILURES_IN_A_ROW = 8,
    SOFTWARE_NICENESS = 10,
    MIN_HARDWARE_WORK_US = 250000, /* that must be left for another decoder to pay */
    HARDWARE_CLOSING_US = 20000,   /* for each decoder, one after another */
};

typedef struct {
    StReading *reading;
    void *cursor;
    StGpuStream *stream;
    uint8_t *staging; /* pinned, for one chunk */
    StNvdec *nvdec;
    int hardware_failures, damaged_frames;
} Worker;

static void worker_clear(Worker *worker) {
    st_nvdec_free(worker->nvdec);
    st_gpu_stream_free(worker->stream);
    st_gpu_free_pinned(worker->reading->gpu, worker->staging);
    if (worker->cursor)
        worker->reading->plan.backend->class->cursor_free(worker->cursor);
}

static bool prepare_software(Worker *worker, const StBatch *batch, GError **error) {
    StReading *reading = worker->reading;
    StBackend *backend = st_source_backend(reading->source);
    if (worker->cursor)
        return true;
    if (reading->gpu) {
        size_t size = reading->plan.chunk * batch->frame_stride + ST_ROW_ALIGNMENT;
        worker->stream = st_gpu_stream_new(reading->gpu, error);
        worker->staging = worker->stream ? st_gpu_alloc_pinned(reading->gpu, size, error) : NULL;
        if (!worker->staging)
            return false;
    }
    worker->cursor = backend->class->cursor_new(
        backend, worker->nvdec ? 1 : reading->plan.cursor_threads, error);
    return worker->cursor != NULL;
}

/* The piece lies within one batch, and is at most a chunk long. */
static bool read_piece(Worker *worker, StStretch piece, GError **error) {
    StReading *reading = worker->reading;
    const StReadPlan *plan = &reading->plan;
    StBatch *batch = st_ring_place(reading->ring, piece.first, error);
    if (!batch || !prepare_software(worker, batch, error))
        return false;
    int place = piece.first % plan->batch_frames;
    uint8_t *destination = st_batch_row(batch, place, 0);
    uint8_t *pixels = reading->gpu ? worker->staging : destination;
    for (int done = 0; done < piece.count; done++) {
        int i = plan->step > 0 ? done : piece.count - 1 - done;
        if (!st_source_fill(reading->source, worker->cursor, st_plan_frame(plan, piece.first + i),
                            pixels + i * batch->frame_stride, &batch->frames[place + i], error))
            return false;
        worker->damaged_frames += batch->frames[place + i].damaged;
    }
    if (reading->gpu) {
        st_gpu_copy(worker->stream, destination, pixels, piece.count * batch->frame_stride);
        if (!st_gpu_stream_wait(worker->stream, error))
            return false;
    }
    st_ring_publish(reading->ring, piece);
    return true;
}

/* Cuts off the piece with the stretch's earliest frames, as decoders only go forwards. */
static StStretch cut_piece(const StReadPlan *plan, StStretch *rest, int most) {
    int last = rest->first + rest->count - 1;
    int in_batch = plan->step > 0 ? plan->batch_frames - rest->first % plan->batch_frames
                                  : last % plan->batch_frames + 1;
    int count = MIN(MIN(rest->count, most), in_batch);
    StStretch piece = {plan->step > 0 ? rest->first : last + 1 - count, count};
    rest->first += plan->step > 0 ? count : 0;
    rest->count -= count;
    return piece;
}

static bool read_in_software(Worker *worker, StStretch stretch, GError **error) {
    const StReadPlan *plan = &worker->reading->plan;
    while (stretch.count > 0)
        if (!read_piece(worker, cut_piece(plan, &stretch, plan->chunk), error))
            return false;
    return true;
}

/* Software alone judges damage, so that results do not depend on which decoder took a run. */
static bool fall_back(Worker *worker, StStretch stretch, GError **error) {
    worker->damaged_frames = 0;
    if (!read_in_software(worker, stretch, error))
        return false;
    if (st_nvdec_found_damage(worker->nvdec) && !worker->damaged_frames)
        st_backend_warn(st_source_backend(worker->reading->source),
                        _("The GPU's decoder suspects damage in frames %d to %d, though FFmpeg "
                          "finds none: check them by eye"),
                        st_plan_frame(&worker->reading->plan, stretch.first),
                        st_plan_frame(&worker->reading->plan, stretch.first + stretch.count - 1));
    if (++worker->hardware_failures == MAX_HARDWARE_FAILURES_IN_A_ROW)
        g_clear_pointer(&worker->nvdec, st_nvdec_free);
    return true;
}

/* Nothing is published before NVDEC has vouched for the whole stretch. */
static bool read_in_hardware(Worker *worker, StStretch stretch, GError **error) {
    StReading *reading = worker->reading;
    const StReadPlan *plan = &reading->plan;
    g_autofree uint8_t **destinations = g_new(uint8_t *, stretch.count);
    for (int i = 0; i < stretch.count; i++) {
        int item = stretch.first + i, frame = st_plan_frame(plan, item);
        StBatch *batch = st_ring_place(reading->ring, item, error);
        if (!batch)
            return false;
        int place = item % plan->batch_frames;
        batch->frames[place] =
            (StFrameInfo){.index = frame, .time_s = st_source_time(reading->source, frame)};
        destinations[plan->step > 0 ? i : stretch.count - 1 - i] = st_batch_row(batch, place, 0);
    }
    int earliest = st_plan_frame(plan, stretch.first + (plan->step > 0 ? 0 : stretch.count - 1));
    if (!st_nvdec_read(worker->nvdec, earliest, abs(plan->step), stretch.count, destinations))
        return fall_back(worker, stretch, error);
    worker->hardware_failures = 0;
    g_atomic_int_add(&reading->hardware_frames, stretch.count);
    while (stretch.count > 0)
        st_ring_publish(reading->ring, cut_piece(plan, &stretch, G_MAXINT));
    return true;
}

/* At the pace so far. */
static double unclaimed_us(StReading *reading) {
    int left = st_ring_unclaimed(reading->ring), claimed = reading->plan.items - left;
    return (double)(g_get_monotonic_time() - reading->started_us) * left / MAX(claimed, 1);
}

/* Closing a decoder is slow, so they leave one by one while software finishes the movie. */
static bool retires(StReading *reading) {
    int working = g_atomic_int_get(&reading->hardware_decoders);
    return reading->plan.software > 0 && unclaimed_us(reading) < working * HARDWARE_CLOSING_US &&
           g_atomic_int_compare_and_exchange(&reading->hardware_decoders, working, working - 1);
}

static void work(Worker *worker) {
    StReading *reading = worker->reading;
    GError *error = NULL;
    StStretch stretch;
    g_cancellable_push_current(st_ring_stopped(reading->ring));
    while (!error && !(worker->nvdec && retires(reading)) &&
           st_ring_claim(reading->ring, worker->nvdec || reading->plan.step < 0, &stretch))
        if (!(worker->nvdec ? read_in_hardware : read_in_software)(worker, stretch, &error))
            st_ring_fail(reading->ring, stretch.first, error);
    g_cancellable_pop_current(st_ring_stopped(reading->ring));
    worker_clear(worker);
}

void *st_read_in_software(void *data) {
    StReading *reading = data;
    /* NVDEC's threads need little time, but need it at once. On Linux this affects one thread. */
    if (reading->plan.hardware > 0)
        setpriority(PRIO_PROCESS, gettid(),
                    getpriority(PRIO_PROCESS, gettid()) + SOFTWARE_NICENESS);
    work(&(Worker){.reading = reading});
    return NULL;
}

static bool another_decoder_pays(StReading *reading) {
    bool settled = g_get_monotonic_time() - reading->started_us > MIN_HARDWARE_WORK_US &&
                   reading->plan.software > 0;
    int closing_us = g_atomic_int_get(&reading->hardware_decoders) * HARDWARE_CLOSING_US;
    return unclaimed_us(reading) > (settled ? MIN_HARDWARE_WORK_US + closing_us : 0);
}

void *st_read_in_hardware(void *data) {
    StReading *reading = data;
    Worker worker = {.reading = reading};
    g_mutex_lock(&reading->hardware_lock);
    if (!reading->hardware_refused && another_decoder_pays(reading)) {
        bool first = g_atomic_int_add(&reading->hardware_decoders, 1) == 0;
        worker.nvdec = st_nvdec_new(reading->source, reading->gpu, reading->frames_module, first);
        g_debug("Starting an NVDEC decoder ended after %d ms",
                (int)((g_get_monotonic_time() - reading->started_us) / 1000));
    }
    reading->hardware_refused = !worker.nvdec;
    g_mutex_unlock(&reading->hardware_lock);
    if (worker.nvdec || reading->plan.software == 0)
        work(&worker);
    return NULL;
}
