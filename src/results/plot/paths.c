/* Series in the plane: paths, and arrows. */
#include "results/plot/raster.h"

enum {
    STROKED_ON_SCREEN = 1500, /* samples */
    STROKED_IN_FILES = 100000,
    READ_ON_SCREEN = 60000,  /* samples; past this, only every so many are */
    INK_ON_SCREEN = 1000000, /* pixels */
    INK_IN_FILES = 200000000,
};

static void fit_x(const StPlot *plot, StRange *range) {
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (st_series_is_shown(series))
            st_range_include(range, series->path_x.low, series->path_x.high);
    }
}

static void fit_y(const StPlot *plot, StRange *range) {
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (st_series_is_shown(series))
            st_range_include(range, series->path_y.low, series->path_y.high);
    }
}

typedef struct {
    int count;
    float *x, *y;
} Samples;

static Samples read_samples(const StSeries *series, int stride) {
    int count = (series->summarised - 1) / stride + 1;
    float *both = g_new(float, 2 * (size_t)count);
    series->read(series, 0, count, stride, both, both + count);
    return (Samples){count, both, both + count};
}

static void clear_samples(Samples *samples) {
    g_free(samples->x);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, clear_samples)

static void stroke_path(const StCanvas *canvas, const StSeries *series) {
    g_auto(Samples) samples = read_samples(series, 1);
    g_autofree StPoint *points = g_new(StPoint, samples.count);
    StPoint start = {NAN, NAN};
    for (int i = samples.count - 1; i >= 0; i--) {
        points[i] = st_canvas_point(canvas, samples.x[i], samples.y[i]);
        start = isnan(points[i].x) ? start : points[i];
    }
    st_canvas_set_stroke(canvas, series);
    cairo_set_line_width(canvas->cr, 0.75 * canvas->line_width);
    st_canvas_polyline(canvas, points, samples.count);
    st_canvas_dot(canvas, start, 1.5 * canvas->line_width);
    cairo_fill(canvas->cr);
}

/* A path that would cover more than `ink` pixels is a tangle, and looks the same thinned out. */
static void paint_path(StRaster *raster, const StSeries *series, int stride, double ink,
                       bool dark) {
    g_auto(Samples) samples = read_samples(series, stride);
    float *x = samples.x, *y = samples.y;
    double length = 0;
    for (int i = 0; i < samples.count; i++) {
        x[i] = (float)st_axis_to_screen(&raster->x, x[i]);
        y[i] = (float)st_axis_to_screen(&raster->y, y[i]);
        if (i > 0 && x[i] >= 0 && x[i] < (float)raster->width && y[i] >= 0 &&
            y[i] < (float)raster->height && !isnan(x[i - 1] + y[i - 1]))
            length += MIN(fabsf(x[i] - x[i - 1]) + fabsf(y[i] - y[i - 1]), (float)raster->width);
    }
    int thinning = (int)fmin(length / ink, samples.count / 4.0) + 1, count = 0;
    for (int i = 0; i < samples.count; i += thinning, count++) {
        x[count] = x[i];
        y[count] = y[i];
    }
    st_raster_polyline(raster, x, y, count, st_series_colour(series, dark));
}

static void draw_group(const StPlot *plot, const StCanvas *canvas, bool faded) {
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    size_t samples = 0;
    for (guint i = 0; i < plot->series->len; i++) {
        StSeries *series = st_plot_series(plot, i);
        if (st_series_is_shown(series) && series->faded == faded) {
            g_ptr_array_add(group, series);
            samples += (size_t)series->summarised;
        }
    }
    bool interactive = canvas->style->interactive;
    StRaster raster;
    if (samples <= (interactive ? STROKED_ON_SCREEN : STROKED_IN_FILES)) {
        for (guint i = 0; i < group->len; i++)
            stroke_path(canvas, group->pdata[i]);
    } else if (st_raster_begin(&raster, canvas)) {
        int stride = interactive ? (int)(samples / READ_ON_SCREEN) + 1 : 1;
        double ink = (interactive ? INK_ON_SCREEN : INK_IN_FILES) / (double)group->len;
        for (guint i = group->len; i-- > 0;)
            paint_path(&raster, group->pdata[i], stride, ink, canvas->style->dark);
        st_raster_end(&raster, canvas, faded ? ST_FADED_ALPHA : 1);
    }
}

static void draw_paths(const StPlot *plot, const StCanvas *canvas) {
    draw_group(plot, canvas, true);
    draw_group(plot, canvas, false);
}

static void draw_arrow(const StCanvas *canvas, const StSeries *series) {
    cairo_t *cr = canvas->cr;
    g_auto(Samples) ends = read_samples(series, 1);
    StPoint tail = st_canvas_point(canvas, ends.x[0], ends.y[0]);
    StPoint tip = st_canvas_point(canvas, ends.x[1], ends.y[1]);
    double length = hypot(tip.x - tail.x, tip.y - tail.y), width = 0.8 * canvas->line_width;
    st_canvas_set_stroke(canvas, series);
    if (!(length > 2 * width)) {
        /* A region without a position is a ring, lest it seem to be at rest. */
        st_canvas_dot(canvas, tail, isnan(length) ? 1.6 * width : 0.8 * width);
        cairo_set_line_width(cr, 0.5 * width);
        (isnan(length) ? cairo_stroke : cairo_fill)(cr);
        return;
    }
    double head = fmin(5 * width, 0.6 * length), shaft = fmin(width / 2, head / 6);
    const StPoint outline[] = {{0, shaft}, {length - head, shaft}, {length - head, 0.4 * head}};
    cairo_save(cr);
    cairo_translate(cr, tail.x, tail.y);
    cairo_rotate(cr, atan2(tip.y - tail.y, tip.x - tail.x));
    for (int i = 0; i < 3; i++)
        cairo_line_to(cr, outline[i].x, outline[i].y);
    cairo_line_to(cr, length, 0);
    for (int i = 2; i >= 0; i--)
        cairo_line_to(cr, outline[i].x, -outline[i].y);
    cairo_fill(cr);
    cairo_restore(cr);
}

static void draw_arrows(const StPlot *plot, const StCanvas *canvas) {
    for (guint i = 0; i < plot->series->len; i++)
        if (st_series_is_shown(st_plot_series(plot, i)))
            draw_arrow(canvas, st_plot_series(plot, i));
}

static bool pick(const StPlot *plot, StPoint screen, StPlotHit *hit) {
    double nearest = INFINITY;
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (!st_series_is_shown(series))
            continue;
        int stride = (int)((size_t)series->summarised * plot->series->len / READ_ON_SCREEN) + 1;
        g_auto(Samples) samples = read_samples(series, MIN(stride, series->summarised));
        for (int j = 0; j < samples.count; j++) {
            StPoint data = {samples.x[j], samples.y[j]}, shown = st_plot_to_screen(plot, data);
            double across = shown.x - screen.x, down = shown.y - screen.y;
            if (across * across + down * down < nearest) {
                nearest = across * across + down * down;
                *hit = (StPlotHit){series->key, j * stride, data};
            }
        }
    }
    return isfinite(nearest);
}

static bool pick_arrow(const StPlot *plot, StPoint screen, StPlotHit *hit) {
    bool found = pick(plot, screen, hit);
    hit->position = plot->shown_position;
    return found;
}

const StLayer st_paths_layer = {fit_x, fit_y, draw_paths, pick};
const StLayer st_arrows_layer = {fit_x, fit_y, draw_arrows, pick_arrow};
