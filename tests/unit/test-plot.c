#include "made-up-tracks.h"
#include "results/plot.h"

enum {
    WIDTH = 700,
    HEIGHT = 300,
};

static const StPlotStyle STYLE = {.interactive = true};

/* Region i rests at dx = i. The last has a spike a quarter through, and is lost in the third. */
static void feed_frames(StTracksFeed *feed, int regions, int first, int end, int frames) {
    g_autofree StRow *rows = g_new(StRow, regions);
    for (int frame = first; frame < end; frame++) {
        for (int i = 0; i < regions - 1; i++)
            rows[i] = ok_row(i % 3, 0);
        rows[regions - 1] = 4 * frame / frames == 2 ? empty_row(ST_STATUS_LOST)
                                                    : ok_row(frame == frames / 4 ? 9.3 : 5.3, 0);
        StRowBlock block = {1, regions, &(StFrameInfo){.index = frame}, rows, NULL};
        g_assert_true(st_tracks_feed_sink(&block, feed, NULL));
    }
}

static cairo_surface_t *draw(StPlot *plot) {
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    while (!st_plot_draw(plot, cr, WIDTH, HEIGHT, &STYLE))
        continue;
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
    cairo_surface_flush(image);
    return image;
}

/* Axes and the grid are grey, and the first colours are not. */
static bool is_coloured_near(cairo_surface_t *image, const StPlot *plot, double x, double y) {
    StPoint at = st_plot_to_screen(plot, (StPoint){x, y});
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(image);
    for (int i = 0; i < 25; i++) {
        uint32_t pixel = pixels[((int)at.y + i / 5 - 2) * WIDTH + (int)at.x + i % 5 - 2];
        if (abs((int)(pixel >> 16 & 255) - (int)(pixel & 255)) > 30)
            return true;
    }
    return false;
}

/* Sizes that are stroked, painted from samples, and painted from summaries. */
static void test_spikes_and_gaps_show_at_every_size(void) {
    static const int sizes[][2] = {{2, 100}, {2, 20000}, {66, 20000}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        int count = sizes[i][0], frames = sizes[i][1], spike = frames / 4;
        g_autoptr(GPtrArray) regions = make_regions(count);
        g_autoptr(StTracks) tracks = make_table(regions, frames);
        g_autoptr(StTracksFeed) feed = st_tracks_feed_new(tracks, NULL, count);
        g_autoptr(StPlot) plot = st_plot_new_tracks(tracks, ST_PLOT_DX);
        for (int part = 0; part < 7; part++) {
            cairo_surface_destroy(draw(plot));
            feed_frames(feed, count, part * frames / 7, (part + 1) * frames / 7, frames);
        }
        cairo_surface_t *image = draw(plot);
        g_assert_cmpfloat(st_plot_range(plot, ST_AXIS_X).high, ==, frames - 1);
        g_assert_true(is_coloured_near(image, plot, spike, 9.3));
        g_assert_true(is_coloured_near(image, plot, 0.9 * frames, 5.3));
        g_assert_false(is_coloured_near(image, plot, 0.4 * frames, 9.3));
        g_assert_false(is_coloured_near(image, plot, 0.6 * frames, 5.3));
        cairo_surface_destroy(image);

        st_plot_set_range(plot, ST_AXIS_X, (StRange){spike - 10, spike + 10});
        cairo_surface_destroy(draw(plot));
        StPoint screen = st_plot_to_screen(plot, (StPoint){spike + 0.3, 8});
        g_assert_cmpfloat_with_epsilon(st_plot_to_data(plot, screen).y, 8, 1e-9);
        StPlotHit hit;
        g_assert_true(st_plot_pick(plot, screen, &hit));
        g_assert_true(hit.track == count - 1 && hit.position == spike);
        st_tracks_remove(tracks, count - 1);
        g_assert_false(st_plot_pick(plot, screen, &hit));
        cairo_surface_destroy(draw(plot));
        g_assert_cmpfloat(st_plot_range(plot, ST_AXIS_Y).high, <, 3);
    }
}

static void test_paths_have_y_down_and_equal_scales(void) {
    g_autoptr(GPtrArray) regions = make_regions(2);
    g_autoptr(StTracks) tracks = make_table(regions, 40);
    g_autoptr(StTracksFeed) feed = st_tracks_feed_new(tracks, NULL, 2);
    feed_frames(feed, 2, 0, 40, 40);
    g_autoptr(StPlot) plot = st_plot_new_tracks(tracks, ST_PLOT_PATHS);
    cairo_surface_t *image = draw(plot);
    StPoint centre = st_region_centre(regions->pdata[1]);
    g_assert_true(is_coloured_near(image, plot, centre.x + 8, centre.y));
    StPoint from = st_plot_to_screen(plot, (StPoint){0, 0}),
            to = st_plot_to_screen(plot, (StPoint){1, 1});
    g_assert_cmpfloat(to.y, >, from.y);
    g_assert_cmpfloat_with_epsilon(to.y - from.y, to.x - from.x, 1e-9);
    cairo_surface_destroy(image);
}

static void test_every_kind_draws_without_rows(void) {
    for (int count = 0; count < 2; count++)
        for (StPlotKind kind = ST_PLOT_DX; kind <= ST_PLOT_FIELD; kind++) {
            g_autoptr(GPtrArray) regions = make_regions(count);
            g_autoptr(StTracks) tracks = make_table(regions, 1);
            g_autoptr(StPlot) plot = st_plot_new_tracks(tracks, kind);
            cairo_surface_destroy(draw(plot));
            StRange range = st_plot_range(plot, ST_AXIS_Y);
            g_assert_cmpfloat(range.low, <, range.high);
        }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plot/spikes-and-gaps", test_spikes_and_gaps_show_at_every_size);
    g_test_add_func("/plot/paths", test_paths_have_y_down_and_equal_scales);
    g_test_add_func("/plot/empty", test_every_kind_draws_without_rows);
    return g_test_run();
}
