/* Series against a rising x. Few samples are stroked; many are reduced to the span that they cover
 * in each column of pixels. */
#include "results/plot/raster.h"

enum {
    STROKED_ON_SCREEN = 2500, /* samples */
    STROKED_IN_FILES = 100000,
    READ_ON_SCREEN = 1200000, /* samples; past this, summaries stand in */
    MOST_BANDS = 8,
};

typedef struct {
    int first, end;
} Visible;

/* With one more sample on each side, so that lines run off the edge. */
static Visible visible_samples(const StSeries *series, StRange x) {
    int first = st_series_locate(series, x.low), end = st_series_locate(series, x.high);
    return (Visible){MAX(first - 1, 0), MIN(end + 1, series->summarised)};
}

static void fit_x(const StPlot *plot, StRange *range) {
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (!series->hidden && series->count > 0)
            st_range_include(range, series->x[0], series->x[series->count - 1]);
    }
}

static void fit_band(const StSeries *series, Visible visible, StRange *range) {
    for (int i = visible.first; i < visible.end; i++) {
        float y, sigma = series->detail(series, i).sigma;
        series->read(series, i, 1, 1, NULL, &y);
        st_range_include(range, y - sigma, y + sigma);
    }
}

static void fit_y(const StPlot *plot, StRange *range) {
    int banded = 0;
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (!st_series_is_shown(series))
            continue;
        Visible visible = visible_samples(series, plot->axes[ST_AXIS_X].range);
        StSpan span = st_series_span(series, visible.first, visible.end);
        st_range_include(range, span.low, span.high);
        if (series->detail && !series->faded && banded++ < MOST_BANDS &&
            visible.end - visible.first <= STROKED_ON_SCREEN)
            fit_band(series, visible, range);
    }
}

static void fill_band(const StCanvas *canvas, const StSeries *series, int first, int count,
                      const float *y) {
    g_autofree float *sigma = g_new(float, count);
    for (int i = 0; i < count; i++)
        sigma[i] = series->detail(series, first + i).sigma;
    for (int start = 0, end = 0; start < count; start = ++end) {
        while (end < count && !isnan(y[end] + sigma[end]))
            end++;
        cairo_new_sub_path(canvas->cr);
        for (int i = start; i < 2 * end - start; i++) {
            int j = i < end ? i : 2 * end - 1 - i;
            StPoint point = st_canvas_point(canvas, series->x[first + j],
                                            i < end ? y[j] + sigma[j] : y[j] - sigma[j]);
            cairo_line_to(canvas->cr, point.x, point.y);
        }
    }
    st_set_colour(canvas->cr, st_series_colour(series, canvas->style->dark), 0.25);
    cairo_fill(canvas->cr);
}

static void ring_guesses(const StCanvas *canvas, const StSeries *series, Visible visible) {
    for (int i = visible.first; i < visible.end; i++)
        st_canvas_dot(canvas,
                      st_canvas_point(canvas, series->x[i], series->detail(series, i).guess),
                      1.4 * canvas->line_width);
    cairo_set_line_width(canvas->cr, 0.5 * canvas->line_width);
    cairo_stroke(canvas->cr);
}

static void stroke_series(const StCanvas *canvas, const StSeries *series, bool detailed) {
    Visible visible = visible_samples(series, canvas->x->range);
    int count = visible.end - visible.first;
    g_autofree float *y = g_new(float, count);
    g_autofree StPoint *points = g_new(StPoint, count);
    series->read(series, visible.first, count, 1, NULL, y);
    for (int i = 0; i < count; i++)
        points[i] = st_canvas_point(canvas, series->x[visible.first + i], y[i]);

    detailed = detailed && series->detail;
    if (detailed && count <= 2 * canvas->area.width * canvas->resolution)
        fill_band(canvas, series, visible.first, count, y);
    st_canvas_set_stroke(canvas, series);
    if (series->stroke == ST_STROKE_DOTS) {
        for (int i = 0; i < count; i++) {
            st_canvas_dot(canvas, points[i], 2 * canvas->line_width);
            cairo_fill(canvas->cr);
        }
    } else {
        st_canvas_polyline(canvas, points, count);
    }
    if (detailed)
        ring_guesses(canvas, series, visible);
}

/* Where the edges of the raster's columns fall among the samples. Series mostly share this. */
typedef struct {
    const double *x;
    int count, width;
    int *after;       /* per edge: the first sample at or after it */
    float *fractions; /* per edge: how far it is from the sample before to that one, or NaN */
    StSpan *spans;
    GArray *samples; /* of float */
} Columns;

static void place_columns(Columns *columns, const StRaster *raster, const StSeries *series) {
    if (columns->x == series->x && columns->count == series->summarised)
        return;
    columns->x = series->x;
    columns->count = series->summarised;
    for (int edge = 0; edge <= columns->width; edge++) {
        double x = st_axis_to_data(&raster->x, edge);
        int after = columns->after[edge] = st_series_locate(series, x);
        columns->fractions[edge] =
            after > 0 && after < columns->count
                ? (float)((x - series->x[after - 1]) / (series->x[after] - series->x[after - 1]))
                : NAN;
    }
}

static void span_samples(Columns *columns, const StSeries *series) {
    const int *after = columns->after;
    int first = MAX(after[0] - 1, 0), end = MIN(after[columns->width] + 1, columns->count);
    float *y = (float *)g_array_set_size(columns->samples, (guint)(end - first))->data;
    series->read(series, first, end - first, 1, NULL, y);
    float entering = NAN;
    for (int edge = 0; edge <= columns->width; edge++) {
        int next = after[edge] - first;
        float fraction = columns->fractions[edge];
        float leaving = isnan(fraction) ? NAN : y[next - 1] + fraction * (y[next] - y[next - 1]);
        float low = INFINITY, high = -INFINITY;
        for (int i = edge > 0 ? after[edge - 1] - first : next; i < next; i++) {
            low = MIN(y[i], low);
            high = MAX(y[i], high);
        }
        low = MIN(entering, low);
        low = MIN(leaving, low);
        high = MAX(entering, high);
        high = MAX(leaving, high);
        if (edge > 0)
            columns->spans[edge - 1] = low <= high ? (StSpan){low, high} : (StSpan){NAN, NAN};
        entering = leaving;
    }
}

static void span_summaries(Columns *columns, const StSeries *series, int level) {
    const StSpan *bins = (const StSpan *)series->levels[level]->data;
    const int *after = columns->after;
    StSpan before = {NAN, NAN};
    for (int x = 0; x < columns->width; x++) {
        StSpan span = {NAN, NAN};
        if (after[x] < columns->count && after[x + 1] > 0) {
            int first = after[x] >> level, last = MAX((after[x + 1] >> level) - 1, first);
            if (after[x + 1] == columns->count)
                last = (columns->count - 1) >> level;
            span = st_span_join(bins[first], bins[last]);
            for (int i = first + 1; i < last; i++)
                span = st_span_join(span, bins[i]);
        }
        /* Reach to the column before, so that the line is unbroken. */
        columns->spans[x] = (StSpan){MIN(before.high, span.low), MAX(before.low, span.high)};
        before = span;
    }
}

static bool is_in_group(const StSeries *series, bool faded) {
    return st_series_is_shown(series) && series->faded == faded;
}

static bool is_plain_line(const StSeries *series) {
    return series->stroke == ST_STROKE_SOLID;
}

static void paint_group(const StPlot *plot, const StCanvas *canvas, bool faded, bool summarily) {
    StRaster raster;
    if (!st_raster_begin(&raster, canvas))
        return;
    g_autofree int *after = g_new0(int, raster.width + 1);
    g_autofree float *fractions = g_new0(float, raster.width + 1);
    g_autofree StSpan *spans = g_new(StSpan, raster.width);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(float));
    Columns columns = {NULL, 0, raster.width, after, fractions, spans, samples};
    for (guint i = plot->series->len; i-- > 0;) {
        const StSeries *series = st_plot_series(plot, i);
        if (!is_in_group(series, faded) || !is_plain_line(series))
            continue;
        place_columns(&columns, &raster, series);
        int per_column = (after[raster.width] - after[0]) / raster.width;
        if (summarily && per_column >= 2 && !raster.x.logarithmic)
            span_summaries(&columns, series, MAX(g_bit_nth_msf(per_column, -1), ST_FIRST_LEVEL));
        else
            span_samples(&columns, series);
        st_raster_spans(&raster, spans, st_series_colour(series, canvas->style->dark));
    }
    st_raster_end(&raster, canvas, faded ? ST_FADED_ALPHA : 1);
}

static void draw_group(const StPlot *plot, const StCanvas *canvas, bool faded) {
    size_t samples = 0, lines = 0;
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (is_in_group(series, faded) && is_plain_line(series)) {
            Visible visible = visible_samples(series, canvas->x->range);
            samples += (size_t)(visible.end - visible.first);
            lines++;
        }
    }
    bool interactive = canvas->style->interactive;
    bool crowded = samples > (interactive ? STROKED_ON_SCREEN : STROKED_IN_FILES) ||
                   (interactive && lines > 4 * MOST_BANDS);
    if (crowded)
        paint_group(plot, canvas, faded, interactive && samples > READ_ON_SCREEN);
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (is_in_group(series, faded) && !(crowded && is_plain_line(series)))
            stroke_series(canvas, series, !faded && lines <= MOST_BANDS);
    }
}

static void draw(const StPlot *plot, const StCanvas *canvas) {
    draw_group(plot, canvas, true);
    draw_group(plot, canvas, false);
}

static bool pick(const StPlot *plot, StPoint screen, StPlotHit *hit) {
    double x = st_plot_to_data(plot, screen).x, nearest = INFINITY;
    for (guint i = 0; i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (!st_series_is_shown(series))
            continue;
        int index = MIN(st_series_locate(series, x), series->summarised - 1);
        index -= index > 0 && x - series->x[index - 1] < series->x[index] - x;
        float y;
        series->read(series, index, 1, 1, NULL, &y);
        if (isnan(y) && series->detail)
            y = series->detail(series, index).guess;
        StPoint data = {series->x[index], y}, shown = st_plot_to_screen(plot, data);
        double distance = hypot(shown.x - screen.x, shown.y - screen.y);
        if (distance <= nearest) {
            nearest = distance;
            *hit = (StPlotHit){series->key, index, data};
        }
    }
    return isfinite(nearest);
}

const StLayer st_lines_layer = {fit_x, fit_y, draw, pick};
