/* Reads a movie through the reader alone, for its tests and its benchmark. With --list it prints
 * each frame's index, time, damaged and repeated flags, and the MD5 of its pixels. A line of JSON
 * with the timings comes last. */
#include "source/reader.h"

#include <stdio.h>

static StSourceOptions source_options = {.channel = ST_CHANNEL_DEFAULT, .slice = ST_SLICE_DEFAULT};
static StReaderOptions reader_options = {.last = -1, .step = 1};
static gboolean on_gpu, list;
static int budget_kb;

static const GOptionEntry entries[] = {
    {"first", 0, 0, G_OPTION_ARG_INT, &reader_options.first, "Negative counts from the end", "N"},
    {"last", 0, 0, G_OPTION_ARG_INT, &reader_options.last, "Negative counts from the end", "N"},
    {"step", 0, 0, G_OPTION_ARG_INT, &reader_options.step, "Negative runs backwards", "N"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &reader_options.threads, "Threads", "N"},
    {"batch", 0, 0, G_OPTION_ARG_INT, &reader_options.batch_frames, "Frames in a batch", "N"},
    {"budget", 0, 0, G_OPTION_ARG_INT, &budget_kb, "Memory for frames", "KB"},
    {"channel", 0, 0, G_OPTION_ARG_INT, &source_options.channel, "Channel", "N"},
    {"gpu", 0, 0, G_OPTION_ARG_NONE, &on_gpu, "Deliver to the first GPU", NULL},
    {"list", 0, 0, G_OPTION_ARG_NONE, &list, "Describe every frame", NULL},
    G_OPTION_ENTRY_NULL,
};

static void list_frames(const StBatch *batch) {
    for (int i = 0; i < batch->count; i++) {
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
        for (int y = 0; y < batch->format.height; y++)
            g_checksum_update(sum, st_batch_row(batch, i, y),
                              batch->format.width << batch->format.type);
        const StFrameInfo *frame = &batch->frames[i];
        printf("%d %.9f %d %d %s\n", frame->index, frame->time_s, frame->damaged, frame->repeated,
               g_checksum_get_string(sum));
    }
}

static bool list_gpu_frames(const StBatch *batch, GError **error) {
    g_autoptr(StBatch) copy = st_batch_new(batch->format, batch->count, NULL, error);
    g_autoptr(StGpuStream) stream = copy ? st_gpu_stream_new(batch->gpu, error) : NULL;
    if (!stream)
        return false;
    copy->count = batch->count;
    memcpy(copy->frames, batch->frames, batch->count * sizeof *batch->frames);
    st_gpu_copy(stream, copy->pixels, batch->pixels, batch->count * batch->frame_stride);
    if (!st_gpu_stream_wait(stream, error))
        return false;
    list_frames(copy);
    return true;
}

static double lap(gint64 *since) {
    gint64 before = *since;
    *since = g_get_monotonic_time();
    return (double)(*since - before) / G_USEC_PER_SEC;
}

static bool read_movie(const char *const *paths, GError **error) {
    gint64 clock = g_get_monotonic_time();
    g_autoptr(StSource) source = st_source_open(paths, &source_options, error);
    double open_s = lap(&clock);
    if (!source || (on_gpu && !(reader_options.gpu = st_gpu_open(0, error))))
        return false;
    double gpu_start_s = lap(&clock);
    reader_options.first += reader_options.first < 0 ? st_source_info(source)->frames : 0;
    reader_options.last += reader_options.last < 0 ? st_source_info(source)->frames : 0;
    reader_options.budget_bytes = (size_t)budget_kb << 10;
    g_autoptr(StReader) reader = st_reader_new(source, &reader_options, error);
    if (!reader)
        return false;

    int frames = 0;
    for (const StBatch *batch; !*error && (batch = st_reader_next(reader, error));
         frames += batch->count)
        if (list && batch->gpu)
            list_gpu_frames(batch, error);
        else if (list)
            list_frames(batch);
    double read_s = lap(&clock);
    int hardware_frames = st_reader_hardware_frames(reader);
    g_clear_pointer(&reader, st_reader_free);
    printf("{\"frames\": %d, \"nvdec_frames\": %d, \"open_s\": %.4f, \"gpu_start_s\": %.4f, "
           "\"read_s\": %.4f, \"close_s\": %.4f}\n",
           frames, hardware_frames, open_s, gpu_start_s, read_s, lap(&clock));
    g_auto(GStrv) warnings = st_source_warnings(source);
    for (char **warning = warnings; *warning; warning++)
        fprintf(stderr, "%s\n", *warning);
    return !*error;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("MOVIE");
    g_option_context_add_main_entries(context, entries, NULL);
    if (g_option_context_parse(context, &argc, &argv, &error) &&
        read_movie((const char *const *)argv + 1, &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 1;
}
