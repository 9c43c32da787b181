/* What plots are built from: axes, series, and a layer that draws the series. */
#pragma once

#include "results/plot/series.h"

/* A drawing in progress, clipped to the area between the axes. */
typedef struct {
    cairo_t *cr;
    const StPlotStyle *style;
    cairo_rectangle_t area;
    double line_width;
    double resolution; /* device pixels per unit */
    const StAxis *x, *y;
} StCanvas;

typedef struct {
    /* Widen the range by what the series show; `fit_y` comes once the x range is known. */
    void (*fit_x)(const StPlot *plot, StRange *range);
    void (*fit_y)(const StPlot *plot, StRange *range);
    void (*draw)(const StPlot *plot, const StCanvas *canvas);
    bool (*pick)(const StPlot *plot, StPoint screen, StPlotHit *hit);
} StLayer;

extern const StLayer st_lines_layer;  /* series with a rising x */
extern const StLayer st_paths_layer;  /* series that wander in the plane */
extern const StLayer st_arrows_layer; /* paths of two samples: tail and head */

struct StPlot {
    StAxis axes[2];
    StRange least_x; /* shown even where no series reaches */
    bool equal_scales;
    char *caption; /* above the panel, or NULL */
    const StLayer *layer;
    GArray *series; /* of StSeries, back to front */

    /* Optional: brings the fields above up to date before each drawing. Returns false if `deadline`
     * (0 for none) came first. */
    bool (*refresh)(StPlot *plot, gint64 deadline);
    /* Optional: whether the series' samples have gone since then. */
    bool (*is_stale)(const StPlot *plot);
    void *data;
    GDestroyNotify free_data;
    GPtrArray *allocations;

    GArray *selection; /* of int: keys of series */
    bool only_selection;
    int position; /* as set, or -1 */
    int shown_position;
    cairo_rectangle_t area;
};

StPlot *st_plot_new(const StLayer *layer);
/* Zeroed memory that lasts as long as the plot. */
void *st_plot_allocate(StPlot *plot, size_t count, size_t size);
/* Labels the x axis as the table's time. */
void st_plot_label_time(StPlot *plot, const StUnits *units);

static inline StSeries *st_plot_series(const StPlot *plot, guint index) {
    return &g_array_index(plot->series, StSeries, index);
}

static inline bool st_series_is_shown(const StSeries *series) {
    return !series->hidden && series->summarised > 0;
}

static const double ST_FADED_ALPHA = 0.22;

StColour st_ink_colour(bool dark);
StColour st_paper_colour(bool dark);
StColour st_series_colour(const StSeries *series, bool dark);
void st_set_colour(cairo_t *cr, StColour colour, double alpha);
/* Sets the series' colour, width and dashes. */
void st_canvas_set_stroke(const StCanvas *canvas, const StSeries *series);
void st_canvas_dot(const StCanvas *canvas, StPoint screen, double radius);

/* Keeps far points within what cairo's fixed-point coordinates can hold. */
static inline StPoint st_canvas_point(const StCanvas *canvas, double x, double y) {
    x = st_axis_to_screen(canvas->x, x);
    y = st_axis_to_screen(canvas->y, y);
    return (StPoint){CLAMP(x, -1e5, 1e5), CLAMP(y, -1e5, 1e5)};
}

/* Strokes screen points in the current style. NaN breaks the line; a lone point is a dot. */
void st_canvas_polyline(const StCanvas *canvas, const StPoint *points, int count);
