#include "made-up-tracks.h"
#include "results/cell.h"
#include "results/csv.h"

#include <glib/gstdio.h>

enum {
    REGIONS = 37,
    FRAMES = 300,
};

typedef struct {
    GPtrArray *regions;
    StFrameInfo frames[FRAMES];
    StRow rows[FRAMES * REGIONS];
    StWarp warps[FRAMES * REGIONS];
    StSourceInfo source;
    StSettings settings;
    char *path;
} Run;

static void set_up(Run *run, G_GNUC_UNUSED const void *data) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    run->regions = make_regions(REGIONS);
    ((StRegion *)run->regions->pdata[1])->name = g_strdup("=1+\"2\",3");
    for (int i = 0; i < FRAMES; i++)
        run->frames[i] = (StFrameInfo){.index = i, .time_s = i * 0.125, .repeated = i % 7 == 3};
    for (int i = 0; i < FRAMES * REGIONS; i++) {
        float sigma = (float)pow(10, g_rand_double_range(random, -8, 4));
        run->rows[i] = (StRow){(float)(30 * gaussian(random)),
                               (float)gaussian(random),
                               (float)g_rand_double_range(random, -1, 1),
                               sigma,
                               sigma / 3,
                               ST_STATUS_OK};
        if (i % 11 == 5)
            run->rows[i] = empty_row(g_rand_int_range(random, ST_STATUS_LOST, ST_STATUS_PENDING));
        run->warps[i] = (StWarp){1, (float)gaussian(random) / 9, (float)gaussian(random) / 9, 1.1f};
    }
    run->source =
        (StSourceInfo){.pixel_size_um = 0.16, .pixel_height_um = 0.2, .time_source = ST_TIME_USER};
    st_settings_init(&run->settings);
    run->settings.drift = g_strdup("2-20");
    run->settings.track.motion = ST_MOTION_AFFINE;
    g_close(g_file_open_tmp(NULL, &run->path, NULL), NULL);
}

static void tear_down(Run *run, G_GNUC_UNUSED const void *data) {
    g_unlink(run->path);
    g_free(run->path);
    st_settings_clear(&run->settings);
    g_ptr_array_unref(run->regions);
}

static void deliver(const Run *run, int block_frames, StRowSink sink, void *data) {
    for (int first = 0; first < FRAMES; first += block_frames) {
        StRowBlock block = {MIN(block_frames, FRAMES - first), REGIONS, &run->frames[first],
                            &run->rows[first * REGIONS], &run->warps[first * REGIONS]};
        g_assert_true(sink(&block, data, NULL));
    }
}

/* From the table, or else from the run's own rows. */
static char *write_csv(const Run *run, StLayout layout, int block_frames, const StTracks *tracks) {
    StCsvOptions options = {run->regions, &run->source, &run->settings, layout, NULL};
    g_autoptr(StCsv) csv = st_csv_open(run->path, &options, NULL);
    if (tracks)
        g_assert_true(st_tracks_replay(tracks, st_csv_sink, csv, NULL, NULL));
    else
        deliver(run, block_frames, st_csv_sink, csv);
    char *text = NULL;
    g_assert_true(st_csv_finish(csv, NULL) && g_file_get_contents(run->path, &text, NULL, NULL));
    return text;
}

static StTracks *fill_table(const Run *run) {
    StTracks *tracks = make_table(run->regions, FRAMES);
    st_tracks_override_units(tracks, 0, 0.125);
    g_autoptr(StTracksFeed) feed = st_tracks_feed_new(tracks, NULL, REGIONS);
    deliver(run, 16, st_tracks_feed_sink, feed);
    return tracks;
}

static void test_cells_equal_printf(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    char text[ST_CELL_BYTES + 1], expected[64];
    for (int units = -20000; units <= 200000000; units += units < 20000 ? 1 : units / 100) {
        *st_put_ten_thousandths(text, units) = '\0';
        g_assert_cmpstr(text, ==, g_ascii_formatd(expected, sizeof expected, "%.4f", units / 1e4));
    }
    for (int i = 0; i < 20000; i++) {
        double value = gaussian(random) * pow(10, g_rand_double_range(random, -12, 20));
        *st_put_number(text, value) = '\0';
        g_assert_cmpfloat_with_epsilon(g_ascii_strtod(text, NULL) / value, 1, 5.1e-7);
        *st_put_fixed(text, value, 6) = '\0';
        g_ascii_formatd(expected, sizeof expected, "%.6f", value);
        if (fabs(value) > 1e-6 && fabs(value) < 1e6)
            g_assert_cmpstr(text, ==, expected);
    }
    g_assert_true(st_put_number(text, NAN) == text && st_put_seconds(text, INFINITY) == text);
}

static void test_known_rows(Run *run, G_GNUC_UNUSED const void *data) {
    g_clear_pointer(&run->settings.drift, g_free);
    run->rows[0] = (StRow){-0.00004f, -1.25f, 1, 0, 0.00012f, ST_STATUS_OK};
    run->rows[1] = empty_row(ST_STATUS_OUTSIDE);
    /* Stretched by 2 along x, then turned so that x points down. */
    run->warps[0] = (StWarp){.xx = 0, .xy = -1, .yx = 2, .yy = 0};
    g_autofree char *text = write_csv(run, ST_LAYOUT_TRACKS, FRAMES, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 4);
    g_assert_cmpstr(lines[0], ==,
                    "track_id,frame,time_s,x,y,dx,dy,score,sigma_x,sigma_y,status,repeated,name,"
                    "dx_um,dy_um,angle_deg,scale,scale_x,scale_y,shear,time_source");
    g_assert_cmpstr(lines[1], ==,
                    "0,0,0,15.5000,13.7500,0.0000,-1.2500,1.0000,0.000001,0.000120,ok,0,,0.000000,"
                    "-0.250000,90.0000,1.414214,2.000000,1.000000,0.000000,user");
    g_assert_cmpstr(lines[2], ==, "1,0,0,,,,,,,,outside,0,\"'=1+\"\"2\"\",3\",,,,,,,,user");
}

static void test_bytes_do_not_depend_on_the_route(Run *run, G_GNUC_UNUSED const void *data) {
    g_autoptr(StTracks) tracks = fill_table(run);
    for (StLayout layout = ST_LAYOUT_TRACKS; layout <= ST_LAYOUT_TRACKMATE; layout++) {
        run->settings.threads = 1;
        g_autofree char *by_frame = write_csv(run, layout, 1, NULL);
        run->settings.threads = 5;
        g_autofree char *at_once = write_csv(run, layout, FRAMES, NULL);
        g_autofree char *replayed = write_csv(run, layout, 0, tracks);
        g_assert_true(g_str_equal(by_frame, at_once));
        g_assert_true(g_str_equal(by_frame, replayed));
    }
}

static void assert_near(double a, double b) {
    g_assert_true(isnan(a) ? isnan(b) : fabs(a - b) < 6e-5);
}

static void test_loading_gives_the_table_back(Run *run, G_GNUC_UNUSED const void *data) {
    g_autoptr(StTracks) tracks = fill_table(run);
    g_assert_true(st_tracks_set_drift(tracks, run->settings.drift, NULL) &&
                  st_tracks_correct(tracks, 0));
    g_free(write_csv(run, ST_LAYOUT_TRACKS, 64, NULL));
    g_autoptr(StTracks) loaded = st_tracks_load(run->path, NULL);
    g_assert_cmpfloat_with_epsilon(st_tracks_units(loaded)->pixel_size_um, 0.16, 1e-8);
    g_assert_cmpfloat_with_epsilon(st_tracks_units(loaded)->pixel_height_um, 0.2, 1e-7);
    g_assert_cmpint(st_tracks_units(loaded)->time_source, ==, ST_TIME_USER);
    for (int i = 0; i < REGIONS; i++) {
        StTrackView kept = st_tracks_view(tracks, i), read = st_tracks_view(loaded, i);
        g_assert_cmpstr(st_tracks_label(loaded, i)->name, ==, st_tracks_label(tracks, i)->name);
        assert_near(st_tracks_label(loaded, i)->centre.x, st_tracks_label(tracks, i)->centre.x);
        g_assert_true(read.is_reference == (i >= 2 && i <= 20));
        for (int j = 0; j < FRAMES; j++) {
            assert_near(kept.records[j].dx, read.records[j].dx);
            assert_near(kept.shifts[j].y, read.shifts[j].y);
            g_assert_cmpint(kept.records[j].score, ==, read.records[j].score);
            g_assert_cmpint(kept.records[j].sigma_x, ==, read.records[j].sigma_x);
            g_assert_cmpint(kept.records[j].status, ==, read.records[j].status);
            g_assert_cmpint(st_tracks_trouble(tracks, j), ==, st_tracks_trouble(loaded, j));
            g_assert_true(st_tracks_is_repeated(loaded, j) == (j % 7 == 3));
        }
    }
}

typedef struct {
    const Run *run;
    StTracksFeed *feed;
} Filler;

static void *fill_in_background(void *data) {
    Filler *filler = data;
    deliver(filler->run, 1, st_tracks_feed_sink, filler->feed);
    st_tracks_feed_free(filler->feed);
    return NULL;
}

static void test_editing_while_rows_arrive(Run *run, G_GNUC_UNUSED const void *data) {
    g_autoptr(StTracks) tracks = make_table(run->regions, FRAMES);
    Filler filler = {run, st_tracks_feed_new(tracks, NULL, REGIONS)};
    GThread *thread = g_thread_new("filler", fill_in_background, &filler);
    while (st_tracks_filled(tracks) < 10)
        g_thread_yield();
    g_autoptr(StTracks) snapshot = st_tracks_snapshot(tracks);
    int snapped = st_tracks_filled(snapshot);
    st_tracks_remove(tracks, 0);
    g_autoptr(StTracksFeed) again = st_tracks_feed_new(tracks, (int[]){4}, 1);
    StRow corrected = ok_row(7, 8);
    g_assert_true(
        st_tracks_feed_sink(&(StRowBlock){1, 1, run->frames, &corrected, NULL}, again, NULL));
    g_thread_join(thread);

    g_assert_cmpint(st_tracks_view(tracks, 4).filled, ==, 1);
    g_assert_cmpfloat(st_tracks_row(tracks, 4, 0).dx, ==, 7);
    g_assert_cmpfloat(st_tracks_row(tracks, 0, FRAMES - 1).dx, ==,
                      run->rows[(FRAMES - 1) * REGIONS + 1].dx);
    g_assert_cmpint(st_tracks_filled(snapshot), ==, snapped);
    g_assert_cmpfloat(st_tracks_row(snapshot, 0, 0).dx, ==, run->rows[0].dx);
    for (int position = 0; position < FRAMES; position++) {
        int trouble = 0;
        for (int i = 0; i < REGIONS - 1; i++)
            trouble += st_status_is_trouble(st_tracks_row(tracks, i, position).status);
        g_assert_cmpint(st_tracks_trouble(tracks, position), ==, trouble);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/results/cells", test_cells_equal_printf);
    g_test_add("/results/known-rows", Run, NULL, set_up, test_known_rows, tear_down);
    g_test_add("/results/routes", Run, NULL, set_up, test_bytes_do_not_depend_on_the_route,
               tear_down);
    g_test_add("/results/loading", Run, NULL, set_up, test_loading_gives_the_table_back, tear_down);
    g_test_add("/results/editing", Run, NULL, set_up, test_editing_while_rows_arrive, tear_down);
    return g_test_run();
}
