/* Times the CSV writer, drift, redraws and measures on made-up tracks, in processor time.
 *
 * Usage: time-results REGIONS FRAMES [OUT.csv]. With a name, only writes the tracks there. */
#include "../unit/made-up-tracks.h"
#include "core/number.h"
#include "results/csv.h"
#include "results/measure.h"

#include <stdio.h>
#include <time.h>

static double now(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Beats, a slow wander and noise; each region is lost for one frame in fifty. */
static StTracks *make_tracks(const GPtrArray *regions, int frames) {
    int count = (int)regions->len;
    StTracks *tracks = make_table(regions, frames);
    st_tracks_override_units(tracks, 0, 0.01);
    g_autoptr(StTracksFeed) feed = st_tracks_feed_new(tracks, NULL, count);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree StRow *rows = g_new(StRow, count);
    g_autofree StPoint *wander = g_new0(StPoint, count);
    for (int frame = 0; frame < frames; frame++) {
        double beat = pow(sin(frame / 40.0), 8);
        for (int i = 0; i < count; i++) {
            guint32 bits = g_rand_int(random);
            wander[i].x += ((bits & 255) - 127.5) * 1e-4;
            wander[i].y += ((bits >> 8 & 255) - 127.5) * 1e-4;
            double noise = ((bits >> 16 & 255) - 127.5) * 2e-4;
            rows[i] = (frame + 97 * i) % 5000 >= 4900
                          ? empty_row(ST_STATUS_LOST)
                          : ok_row(wander[i].x + beat + noise, wander[i].y - noise);
        }
        st_tracks_feed_sink(&(StRowBlock){1, count, &(StFrameInfo){.index = frame}, rows, NULL},
                            feed, NULL);
    }
    return tracks;
}

typedef struct {
    StCsv *csv;
    double seconds;
} Timed;

static bool timed_sink(const StRowBlock *block, void *data, GError **error) {
    Timed *timed = data;
    double start = now();
    bool written = st_csv_sink(block, timed->csv, error);
    timed->seconds += now() - start;
    return written;
}

static double write_csv(const StTracks *tracks, const GPtrArray *regions, const char *path,
                        const char *drift, double pixel_size) {
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    settings.threads = 1;
    settings.drift = g_strdup(drift);
    StSourceInfo source = {.pixel_size_um = pixel_size, .time_source = ST_TIME_USER};
    g_autoptr(StCsv) csv = st_csv_open(
        path, &(StCsvOptions){.regions = regions, .source = &source, .settings = &settings}, NULL);
    Timed timed = {csv, 0};
    if (!csv || !st_tracks_replay(tracks, timed_sink, &timed, NULL, NULL) ||
        !st_csv_finish(csv, NULL))
        g_error("Cannot write %s", path);
    return timed.seconds;
}

static void time_redraws(StTracks *tracks, StPlotKind kind, const char *name) {
    enum {
        WIDTH = 1200,
        HEIGHT = 300,
        REPEATS = 4
    };
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    g_autoptr(StPlot) plot = st_plot_new_tracks(tracks, kind);
    StPlotStyle style = {.interactive = true};
    while (!st_plot_draw(plot, cr, WIDTH, HEIGHT, &style))
        continue;
    StRange whole = st_plot_range(plot, ST_AXIS_X);
    printf("Redraw of %s, ms, zooming in by threes:", name);
    for (int zoom = 1; zoom < (kind <= ST_PLOT_SCORE ? 10000 : 2); zoom *= 3) {
        double slowest = 0;
        st_plot_set_range(plot, ST_AXIS_X,
                          (StRange){whole.low, whole.low + (whole.high - whole.low) / zoom});
        for (int selected = 0; selected < 2; selected++) {
            st_plot_select(plot, (int[]){0}, selected, false);
            double start = now();
            for (int i = 0; i < REPEATS; i++)
                st_plot_draw(plot, cr, WIDTH, HEIGHT, &style);
            slowest = fmax(slowest, (now() - start) / REPEATS);
        }
        printf(" %.1f", slowest * 1e3);
    }
    printf("\n");
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

int main(int argc, char **argv) {
    int count, frames;
    if (argc < 3 || !st_parse_int(argv[1], 2, ST_MAX_REGIONS, &count) ||
        !st_parse_int(argv[2], 100, G_MAXINT, &frames)) {
        fputs("Usage: time-results REGIONS FRAMES [OUT.csv]\n", stderr);
        return 2;
    }
    g_autoptr(GPtrArray) regions = make_regions(count);
    g_autoptr(StTracks) tracks = make_tracks(regions, frames);
    double per_row = 1e9 / count / frames;
    printf("CSV: %.1f ns a row\n",
           per_row * write_csv(tracks, regions, argv[3] ? argv[3] : "/dev/null", NULL, NAN));
    if (argv[3])
        return 0;
    printf("CSV with µm: %.1f ns a row\n",
           per_row * write_csv(tracks, regions, "/dev/null", NULL, 0.16));
    printf("CSV with drift: %.1f ns a row\n",
           per_row * write_csv(tracks, regions, "/dev/null", "all", NAN));
    time_redraws(tracks, ST_PLOT_DX, "dx");
    time_redraws(tracks, ST_PLOT_PATHS, "paths");
    time_redraws(tracks, ST_PLOT_RELATIVE_PATHS, "relative paths");
    time_redraws(tracks, ST_PLOT_FIELD, "the field");
    for (StMeasureKind kind = 0; kind < ST_MEASURE_COUNT; kind++) {
        StMeasureOptions options = {.pairs = kind == ST_MEASURE_DISTANCE ? "0:1" : NULL,
                                    .states = "a=0,b=60,c=90"};
        double start = now();
        g_autoptr(StMeasurement) measurement = st_measure(tracks, kind, &options, NULL);
        if (!measurement)
            g_error("Cannot measure %s", st_measure_name(kind));
        printf("Measure %s: %.1f ns a row\n", st_measure_name(kind), per_row * (now() - start));
    }
    return 0;
}
