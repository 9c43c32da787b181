#include "source/writer.h"

#include "core/error.h"
#include "source/writing/sink.h"

#include <math.h>

enum {
    PAINTED_BATCH_BYTES = 2 << 20
};

bool st_writer_is_stack(const char *path) {
    return g_regex_match_simple("^-$|\\.tiff?$", path, G_REGEX_CASELESS, 0);
}

static bool open_sink(StWriter *writer, GError **error) {
    static const char *const pictures[] = {".png", ".jpg", ".jpeg", ".bmp", NULL};
    const char *dot = strrchr(writer->path, '.');
    g_autofree char *extension = g_ascii_strdown(dot && !strchr(dot, '/') ? dot : "", -1);
    bool stack = st_writer_is_stack(writer->path);
    bool picture = g_strv_contains(pictures, extension);
    if ((stack || picture) && (writer->options.codec || writer->options.crf))
        return st_fail(error, ST_ERROR_USAGE, _("“%s” is no video, so it takes no codec or CRF"),
                       writer->path);
    return stack     ? st_tiff_sink_open(writer, error)
           : picture ? st_picture_sink_open(writer, extension, error)
                     : st_video_sink_open(writer, extension, error);
}

StWriter *st_writer_open(const char *path, const StWriterOptions *options, GError **error) {
    g_autoptr(StWriter) writer = g_new0(StWriter, 1);
    writer->path = g_strdup(path);
    writer->options = *options;
    writer->options.channels = options->colour ? 3 : MAX(options->channels, 1);
    writer->options.codec = g_strdup(options->codec);
    writer->output = st_output_open(path, options->inputs, error);
    return writer->output && open_sink(writer, error) ? g_steal_pointer(&writer) : NULL;
}

static void find_range(StWriter *writer, const StBatch *planes, int at) {
    StWriterOptions *options = &writer->options;
    if (!writer->rescales || options->black != options->white)
        return;
    float low = INFINITY, high = -INFINITY;
    for (int plane = at; plane < at + options->channels; plane++)
        for (int y = 0; y < planes->format.height; y++)
            for (int x = 0; x < planes->format.width; x++) {
                float sample = st_batch_sample(planes, plane, x, y);
                low = isfinite(sample) ? MIN(low, sample) : low;
                high = isfinite(sample) ? MAX(high, sample) : high;
            }
    options->black = low <= high ? low : 0;
    options->white = low < high ? high : options->black + MAX(fabs(options->black), 255);
    writer->range_found = true;
}

static bool add_frames(StWriter *writer, const StBatch *planes, int at, int frames,
                       GError **error) {
    g_return_val_if_fail(frames <= writer->options.frames - writer->frames_added, false);
    if (frames == 0)
        return true;
    find_range(writer, planes, at);
    if (!writer->class->add(writer, planes, at, frames, error))
        return false;
    writer->frames_added += frames;
    return true;
}

static bool add_single_plane(StWriter *writer, const StBatch *planes, int at, GError **error) {
    int channels = writer->options.channels;
    if (!writer->partial)
        writer->partial = st_batch_new(planes->format, channels, NULL, error);
    StBatch *partial = writer->partial;
    if (!partial)
        return false;
    for (int y = 0; y < planes->format.height; y++)
        memcpy(st_batch_row(partial, partial->count, y), st_batch_row(planes, at, y),
               planes->format.width * st_sample_size(planes->format.type));
    partial->count = (partial->count + 1) % channels;
    return partial->count > 0 || add_frames(writer, partial, 0, 1, error);
}

bool st_writer_add(StWriter *writer, const StBatch *planes, GError **error) {
    int channels = writer->options.channels;
    for (int at = 0; at < planes->count;) {
        int frames =
            writer->partial && writer->partial->count ? 0 : (planes->count - at) / channels;
        if (frames ? !add_frames(writer, planes, at, frames, error)
                   : !add_single_plane(writer, planes, at, error))
            return false;
        at += MAX(frames * channels, 1);
    }
    return true;
}

/* Threads prepare runs of frames side by side, and take turns to append them. */
typedef struct {
    StWriter *writer;
    const StPainter *painter;
    int run_frames;
    bool encodes; /* the runs, as well as drawing them */
    GPtrArray *batches;
    int period_runs;   /* 0 where no run repeats */
    GPtrArray *period; /* the first of them, encoded */

    GMutex lock;
    GCond advanced;
    int turn, failed;
    GError *error;
} Painting;

static bool append_run(const Painting *painting, const StBatch *batch, GPtrArray *encoded,
                       int frames, GError **error) {
    StWriter *writer = painting->writer;
    const StPainter *painter = painting->painter;
    if (painting->turn < painting->period_runs)
        g_ptr_array_add(painting->period, g_ptr_array_ref(encoded));
    if (painting->encodes && !encoded)
        encoded = painting->period->pdata[painting->turn % painting->period->len];

    if (g_cancellable_set_error_if_cancelled(painter->cancellable, error) ||
        !(encoded ? writer->class->append_run(writer, encoded, error)
                  : add_frames(writer, batch, 0, frames, error)))
        return false;
    writer->frames_added += encoded ? frames : 0;
    if (painter->progress)
        painter->progress(painter->data, writer->frames_added);
    return true;
}

static void paint_run(void *data, int run, int worker) {
    Painting *painting = data;
    StWriter *writer = painting->writer;
    const StPainter *painter = painting->painter;
    StBatch *batch = painting->batches->pdata[worker];
    int first = run * painting->run_frames;
    int frames = MIN(painting->run_frames, writer->options.frames - first);
    g_autoptr(GPtrArray) encoded = NULL;
    g_autoptr(GError) error = NULL;
    if (g_atomic_int_get(&painting->failed))
        return;
    bool repeat =
        painting->period_runs && run >= painting->period_runs && frames == painting->run_frames;
    if (painting->encodes && !repeat)
        encoded = writer->class->encode_run(writer, painter, first, frames, batch, &error);
    for (int i = 0; !painting->encodes && i < frames; i++)
        painter->draw(painter->data, first + i, batch, i * writer->options.channels);

    g_mutex_lock(&painting->lock);
    while (painting->turn != run && !painting->error)
        g_cond_wait(&painting->advanced, &painting->lock);
    if (!painting->error && (error || !append_run(painting, batch, encoded, frames, &error))) {
        painting->error = g_steal_pointer(&error);
        g_atomic_int_set(&painting->failed, true);
    }
    painting->turn++;
    g_cond_broadcast(&painting->advanced);
    g_mutex_unlock(&painting->lock);
}

bool st_writer_paint(StWriter *writer, const StPainter *painter, GError **error) {
    const StWriterOptions *options = &writer->options;
    size_t frame_size = st_row_stride(options->format) * options->format.height * options->channels;
    bool encodes = writer->run_frames && (!writer->rescales || options->black != options->white);
    int batch_frames = encodes ? 1 : (int)MAX(PAINTED_BATCH_BYTES / frame_size, 1);
    g_autoptr(StWorkers) workers = st_workers_new(options->threads);
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)st_batch_free);
    g_autoptr(GPtrArray) period = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Painting painting = {writer,
                         painter,
                         encodes ? writer->run_frames : batch_frames,
                         encodes,
                         .batches = batches,
                         .period = period};
    if (encodes && painter->period % writer->run_frames == 0 && painter->period < options->frames)
        painting.period_runs = painter->period / writer->run_frames;
    int runs = (options->frames - 1) / painting.run_frames + 1;
    while ((int)batches->len < MIN(st_workers_count(workers), runs)) {
        StBatch *batch =
            st_batch_new(options->format, batch_frames * options->channels, NULL, error);
        if (!batch)
            return false;
        g_ptr_array_add(batches, batch);
    }
    g_mutex_init(&painting.lock);
    g_cond_init(&painting.advanced);
    st_workers_run(workers, runs, paint_run, &painting);
    g_mutex_clear(&painting.lock);
    g_cond_clear(&painting.advanced);
    if (painting.error)
        g_propagate_error(error, painting.error);
    return !painting.failed;
}

char *st_writer_warning(const StWriter *writer) {
    if (!writer->range_found)
        return NULL;
    return g_strdup_printf(_("“%s” cannot hold these samples, so %g became black and %g white, the "
                             "first frame's extremes. A TIFF keeps them as they are"),
                           writer->path, writer->options.black, writer->options.white);
}

bool st_writer_finish(StWriter *writer, GError **error) {
    if (writer->frames_added != writer->options.frames)
        return st_fail(error, ST_ERROR_OUTPUT, _("Cannot write “%s”: only %d of %d frames came"),
                       writer->path, writer->frames_added, writer->options.frames);
    return writer->class->finish(writer, error);
}

void st_writer_free(StWriter *writer) {
    if (!writer)
        return;
    if (writer->state)
        writer->class->free(writer->state);
    st_output_free(writer->output);
    st_batch_free(writer->partial);
    g_free((char *)writer->options.codec);
    g_free(writer->path);
    g_free(writer);
}
