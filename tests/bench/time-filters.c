/* Times chains on frames that are in the device's memory already, for filters.py. Prints each
 * chain's best time for one frame in microseconds, and the bytes of an output pixel.
 * In place of a chain, find=N searches for a square of N pixels that is cut from the picture. */
#include "filter/filter.h"
#include "filter/finder.h"

#include <stdio.h>

static int frames = 1, threads;
static double seconds = 0.05;
static gboolean on_gpu;
static StRect fragment = {.x = 123, .y = 211};

static const GOptionEntry entries[] = {
    {"frames", 0, 0, G_OPTION_ARG_INT, &frames, "Copies of the picture in a batch", "N"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads", "N"},
    {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long to repeat each chain", "S"},
    {"gpu", 0, 0, G_OPTION_ARG_NONE, &on_gpu, "Use the first GPU", NULL},
    G_OPTION_ENTRY_NULL,
};

static StBatch *load_copies(StSource *source, GError **error) {
    StGpu *gpu = on_gpu ? st_gpu_open(0, error) : NULL;
    g_autoptr(StGpuStream) stream = gpu ? st_gpu_stream_new(gpu, error) : NULL;
    g_autoptr(StBatch) picture = *error ? NULL : st_source_read(source, 0, error);
    g_autoptr(StBatch) batch = picture ? st_batch_new(picture->format, frames, gpu, error) : NULL;
    for (; batch && batch->count < frames; batch->count++)
        if (gpu)
            st_gpu_copy(stream, st_batch_row(batch, batch->count, 0), picture->pixels,
                        batch->frame_stride);
        else
            memcpy(st_batch_row(batch, batch->count, 0), picture->pixels, batch->frame_stride);
    return batch && (!gpu || st_gpu_stream_wait(stream, error)) ? g_steal_pointer(&batch) : NULL;
}

/* Finer than g_get_monotonic_time(). */
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool time_work(bool (*work)(void *, StBatch *, GError **), void *tool, StBatch *batch,
                      StSampleType output, GError **error) {
    double best = INFINITY, begun = now();
    for (int round = 0; round < 3 || now() - begun < seconds; round++) {
        double start = now();
        if (!work(tool, batch, error))
            return false;
        best = fmin(best, now() - start);
    }
    printf("%.3f %zu\n", best * G_USEC_PER_SEC / frames, st_sample_size(output));
    return true;
}

static bool filter_batch(void *filter, StBatch *batch, GError **error) {
    return st_filter_run(filter, batch, error) != NULL;
}

static bool time_chain(StSource *source, StBatch *batch, char *text, GError **error) {
    StSettings settings = {.filter = text, .border = ST_UNSET};
    g_autoptr(StChain) chain = st_chain_new(source, &settings, NULL, error);
    StFilterOptions options = {frames, batch->gpu, .threads = threads};
    g_autoptr(StFilter) filter = chain ? st_filter_new(chain, &options, error) : NULL;
    return filter && time_work(filter_batch, filter, batch, chain->to.type, error);
}

/* Finds the best match, which must be where the fragment was cut. */
static bool search_batch(void *finder, StBatch *batch, GError **error) {
    g_autoptr(GPtrArray) lists = st_finder_search(finder, batch, error);
    if (!lists)
        return false;
    for (int frame = 0; frame < batch->count; frame++) {
        const GArray *matches = lists->pdata[frame];
        g_assert_cmpint(g_array_index(matches, StMatch, 0).x, ==, fragment.x);
        g_assert_cmpint(g_array_index(matches, StMatch, 0).y, ==, fragment.y);
    }
    return true;
}

static bool time_search(StSource *source, StBatch *batch, const char *side, GError **error) {
    fragment.width = fragment.height = (int)g_ascii_strtoll(side, NULL, 10);
    StSearch search = {.count = 1,
                       .area = {0, 0, batch->format.width - fragment.width + 1,
                                batch->format.height - fragment.height + 1}};
    g_autoptr(StRegion) region = st_region_new(ST_SHAPE_RECTANGLE, fragment);
    g_autoptr(StBatch) picture = st_source_read(source, 0, error);
    g_autoptr(StFinder) finder =
        picture ? st_finder_new(picture, region, &search, batch->gpu, threads, error) : NULL;
    return finder && time_work(search_batch, finder, batch, batch->format.type, error);
}

static bool time_job(StSource *source, StBatch *batch, char *text, GError **error) {
    return g_str_has_prefix(text, "find=")
               ? time_search(source, batch, text + strlen("find="), error)
               : time_chain(source, batch, text, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("PICTURE CHAIN...");
    g_option_context_add_main_entries(context, entries, NULL);
    bool parsed = g_option_context_parse(context, &argc, &argv, &error) && argc > 2;
    g_autoptr(StSource) source =
        parsed ? st_source_open((const char *[]){argv[1], NULL}, &ST_SOURCE_OPTIONS_DEFAULT, &error)
               : NULL;
    g_autoptr(StBatch) batch = source ? load_copies(source, &error) : NULL;
    for (int i = 2; batch && i < argc && time_job(source, batch, argv[i], &error);)
        i++;
    if (error)
        g_printerr("%s\n", error->message);
    return !batch || error;
}
