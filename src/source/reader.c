#include "source/reader.h"

#include "core/error.h"
#include "source/reading/repeats.h"
#include "source/reading/worker.h"

struct StReader {
    StReading reading;
    StRepeats *repeats;
    GPtrArray *threads;
    GCancellable *cancellable;
    gulong cancel_handler;
};

static void stop_ring(G_GNUC_UNUSED GCancellable *cancellable, void *ring) {
    st_ring_stop(ring);
}

static bool check_range(const StSource *source, const StReaderOptions *options, GError **error) {
    if (!st_source_check_frame(source, options->first, error) ||
        !st_source_check_frame(source, options->last, error))
        return false;
    return (int64_t)(options->last - options->first) * options->step >= 0 ||
           st_fail(error, ST_ERROR_USAGE, _("Steps of %d do not lead from frame %d to frame %d"),
                   options->step, options->first, options->last);
}

static bool start_threads(StReader *reader, GError **error) {
    const StReadPlan *plan = &reader->reading.plan;
    reader->reading.started_us = g_get_monotonic_time();
    for (int i = 0; i < plan->software + plan->hardware; i++) {
        GThreadFunc read = i < plan->software ? st_read_in_software : st_read_in_hardware;
        GThread *thread = g_thread_try_new("reader", read, &reader->reading, i ? NULL : error);
        if (!thread)
            break;
        g_ptr_array_add(reader->threads, thread);
    }
    return reader->threads->len > 0;
}

StReader *st_reader_new(StSource *source, const StReaderOptions *given, GError **error) {
    StReaderOptions options = *given;
    options.step = options.step ? options.step : 1;
    if (!check_range(source, &options, error))
        return NULL;

    g_autoptr(StReader) reader = g_new0(StReader, 1);
    StReading *reading = &reader->reading;
    reading->source = source;
    reading->gpu = options.gpu;
    reading->plan = st_read_plan(st_source_backend(source), &options);
    reading->ring = st_ring_new(&reading->plan, options.gpu);
    g_mutex_init(&reading->hardware_lock);
    reader->threads = g_ptr_array_new();
    if (options.cancellable) {
        reader->cancellable = g_object_ref(options.cancellable);
        reader->cancel_handler =
            g_cancellable_connect(options.cancellable, G_CALLBACK(stop_ring), reading->ring, NULL);
    }
    if (options.gpu && !(reading->frames_module = st_gpu_module_load(options.gpu, "frames", error)))
        return NULL;
    /* A GPU that is short of memory should say so now, while the caller can still do without it. */
    for (int i = 0; options.gpu && i < 2 && i * reading->plan.batch_frames < reading->plan.items;
         i++)
        if (!st_ring_place(reading->ring, i * reading->plan.batch_frames, error))
            return NULL;
    reader->repeats = st_repeats_new(st_source_info(source)->format, reading->plan.batch_frames,
                                     options.gpu, reading->frames_module, error);
    return reader->repeats && start_threads(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void st_reader_free(StReader *reader) {
    if (!reader)
        return;
    g_cancellable_disconnect(reader->cancellable, reader->cancel_handler);
    g_clear_object(&reader->cancellable);
    st_ring_stop(reader->reading.ring);
    for (unsigned i = 0; i < reader->threads->len; i++)
        g_thread_join(reader->threads->pdata[i]);
    g_ptr_array_unref(reader->threads);
    st_repeats_free(reader->repeats);
    st_ring_free(reader->reading.ring);
    st_gpu_module_free(reader->reading.frames_module);
    g_mutex_clear(&reader->reading.hardware_lock);
    g_free(reader);
}

int st_reader_batch_frames(const StReader *reader) {
    return reader->reading.plan.batch_frames;
}

int st_reader_hardware_frames(const StReader *reader) {
    return g_atomic_int_get(&reader->reading.hardware_frames);
}

StBatch *st_reader_next(StReader *reader, GError **error) {
    StBatch *batch = st_ring_next(reader->reading.ring, error);
    return batch && st_repeats_mark(reader->repeats, batch, error) ? batch : NULL;
}
