/* Plots, drawn by the same code on screen and into files. */
#pragma once

#include "results/tracks.h"

#include <cairo.h>

typedef struct {
    double red, green, blue;
} StColour;

/* The colour-blind-safe colour of a track. Over a movie, use the dark theme's. */
StColour st_track_colour(int id, bool dark);

/* One panel: two axes and the layers drawn between them. */
typedef struct StPlot StPlot;

typedef enum {
    ST_PLOT_DX, /* the first four are against st_tracks_times() */
    ST_PLOT_DY,
    ST_PLOT_DISTANCE, /* from the place in the reference frame */
    ST_PLOT_SCORE,
    ST_PLOT_PATHS,          /* x against y, y down, at equal scales */
    ST_PLOT_RELATIVE_PATHS, /* dx against dy */
    ST_PLOT_FIELD,          /* an arrow per region, at one frame */
} StPlotKind;

/* A plot that holds a reference to the table and shows it as it is at each drawing: growing rows,
 * new regions, drift and units included. Use it on the table's thread. */
StPlot *st_plot_new_tracks(StTracks *tracks, StPlotKind kind);
void st_plot_free(StPlot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StPlot, st_plot_free)

/* The tracks to stand out, with their sigma bands, while the others fade; with `only`, the others
 * are not shown. A count of 0 shows all alike. */
void st_plot_select(StPlot *plot, const int *tracks, int count, bool only);
/* The position that ST_PLOT_FIELD shows; by default, that of the largest motion. */
void st_plot_set_position(StPlot *plot, int position);

typedef enum {
    ST_AXIS_X,
    ST_AXIS_Y,
} StAxisId;

typedef struct {
    double low, high;
} StRange;

/* The visible range in the axis' units. NaN, the default, fits the data. */
void st_plot_set_range(StPlot *plot, StAxisId axis, StRange range);

typedef struct {
    bool dark;
    bool transparent;                 /* paint no background */
    bool legend;                      /* name the series, where there are few enough */
    bool hide_x_labels;               /* for a panel stacked over another with the same x axis */
    const char *font;                 /* a Pango description; NULL for the default */
    double left_margin, right_margin; /* to line panels up; 0 fits the labels */

    /* For the screen: put off what cannot be prepared in a few milliseconds, and draw crowds of
     * lines more coarsely. */
    bool interactive;
} StPlotStyle;

/* Draws into the rectangle from the origin. Returns false if an interactive drawing put work off:
 * draw again soon. */
bool st_plot_draw(StPlot *plot, cairo_t *cr, double width, double height, const StPlotStyle *style);

/* The rest describes the last drawing. */

cairo_rectangle_t st_plot_area(const StPlot *plot); /* inside the axes */
StRange st_plot_range(const StPlot *plot, StAxisId axis);
StPoint st_plot_to_screen(const StPlot *plot, StPoint data);
StPoint st_plot_to_data(const StPlot *plot, StPoint screen);
/* Such as "µm" or "s". */
const char *st_plot_unit(const StPlot *plot, StAxisId axis);

typedef struct {
    int track, position;
    StPoint data;
} StPlotHit;

/* The sample nearest to a point on the screen, if any is shown. */
bool st_plot_pick(const StPlot *plot, StPoint screen, StPlotHit *hit);

/* Figures: panels stacked in a file. */

typedef struct {
    double width_mm, height_mm; /* 0: what suits the panels */
    double dpi;                 /* for PNG and crowded layers; 0: 300 */
    bool dark;
    const char *const *inputs; /* files that must not be replaced; may be NULL */
} StFigureOptions;

/* Whether the name ends in .svg, .pdf or .png: to fail before a long run. */
bool st_figure_check_name(const char *path, GError **error);
bool st_figure_save(const char *path, StPlot *const *plots, int count,
                    const StFigureOptions *options, GError **error);
/* What `track --plot` writes: dx over dy, against time. */
bool st_figure_save_tracks(const char *path, StTracks *tracks, const StFigureOptions *options,
                           GError **error);
