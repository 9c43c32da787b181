/* Times tracking without reading or writing.
 *
 *   bench-engine batches|pushed MOVIE REGIONS.csv [SETTING VALUE]...
 *
 * `batches` times the engine on frames that are already on its device; `pushed` times the public
 * tracker, a frame at a time from host memory. Prints microseconds per frame and the share of rows
 * that are ok. */
#include "regions/files.h"
#include "source/reader.h"
#include "track/device.h"

#include <stdio.h>

typedef struct {
    StSource *source;
    GPtrArray *regions;
    StDevices devices;
    StSettings settings;
    gint64 spent_us;
    size_t frames, ok_rows;
} Bench;

static void count_rows(Bench *bench, const StRow *rows, size_t frames, gint64 began_us) {
    bench->spent_us += g_get_monotonic_time() - began_us;
    bench->frames += frames;
    for (size_t i = 0; i < frames * bench->regions->len; i++)
        bench->ok_rows += rows[i].status == ST_STATUS_OK;
}

static bool time_batches(Bench *bench, GError **error) {
    const StSourceInfo *movie = st_source_info(bench->source);
    StReaderOptions range = {0, movie->frames - 1, 1, .gpu = bench->devices.gpus[0]};
    g_autoptr(StBatch) seed = st_source_read(bench->source, 0, error);
    g_autoptr(StReader) reader = seed ? st_reader_new(bench->source, &range, error) : NULL;
    if (!reader)
        return false;
    StEngineOptions options = {.regions = (const StRegion *const *)bench->regions->pdata,
                               .region_count = (int)bench->regions->len,
                               .pass = {.step = 1},
                               .track = bench->settings.track,
                               .devices = bench->devices,
                               .seed = seed,
                               .format = movie->format,
                               .batch_frames = st_reader_batch_frames(reader)};
    g_autoptr(StEngine) engine = st_engine_new(&options, error);
    g_autofree StRow *rows = g_new(StRow, (size_t)options.batch_frames * bench->regions->len);
    g_autofree StWarp *warps = g_new(StWarp, (size_t)options.batch_frames * bench->regions->len);
    for (StBatch *batch; engine && (batch = st_reader_next(reader, error));) {
        gint64 began_us = g_get_monotonic_time();
        if (!st_engine_track(engine, batch, rows, warps, error))
            return false;
        count_rows(bench, rows, (size_t)batch->count, began_us);
    }
    return !*error;
}

static bool time_pushed(Bench *bench, GError **error) {
    const StSourceInfo *movie = st_source_info(bench->source);
    g_autofree StRect *boxes = g_new(StRect, bench->regions->len);
    g_autofree StRow *rows = g_new(StRow, bench->regions->len);
    for (unsigned i = 0; i < bench->regions->len; i++)
        boxes[i] = ((const StRegion *)bench->regions->pdata[i])->box;
    StTrackerOptions options = {movie->format, (int)bench->regions->len, boxes,
                                .device =
                                    bench->devices.gpu_count ? ST_TRACKER_CUDA : ST_TRACKER_CPU};
    StTracker *tracker = st_tracker_new(&options, error);
    for (int index = 0; index < movie->frames && !*error; index++) {
        g_autoptr(StBatch) frame = st_source_read(bench->source, index, error);
        gint64 began_us = g_get_monotonic_time();
        /* The first frame also sets the tracker up. */
        if (frame && st_tracker_push(tracker, frame->pixels, frame->row_stride, rows, error) &&
            index)
            count_rows(bench, rows, 1, began_us);
    }
    st_tracker_free(tracker);
    return !*error;
}

static bool run(Bench *bench, char **words, GError **error) {
    for (char **word = words + 3; word[0] && word[1]; word += 2)
        if (!st_settings_set(&bench->settings, word[0], word[1], error))
            return false;
    bench->source =
        st_source_open((const char *[]){words[1], NULL}, &bench->settings.source, error);
    return bench->source &&
           st_regions_read(words[2], &(StRegionFileOptions){0}, bench->regions, error) &&
           st_devices_choose(&bench->settings, st_source_info(bench->source), bench->regions, 1,
                             &bench->devices, error) &&
           (g_str_equal(words[0], "pushed") ? time_pushed(bench, error)
                                            : time_batches(bench, error));
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    Bench bench = {.regions = st_region_list_new()};
    st_settings_init(&bench.settings);
    if (argc < 4 || !run(&bench, argv + 1, &error)) {
        fprintf(stderr, "%s\n", error ? error->message : "Too few arguments");
        return 1;
    }
    printf("%.3f %.5f\n", (double)bench.spent_us / (double)bench.frames,
           (double)bench.ok_rows / (double)(bench.frames * bench.regions->len));
    return 0;
}
