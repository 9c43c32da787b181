#pragma once

#include "timeline/plot-view.h"

struct _StPlotView {
    GtkWidget parent_instance;
    StSession *session; /* NULL for a plot that stands alone */
    StPlotKind kind;
    StPlot *plot;
    bool hide_time_labels;

    cairo_surface_t *image;
    bool stale; /* the image shows the plot as it was */
    bool drawn; /* so the plot knows its axes */

    StPoint pointer; /* NaN while it is elsewhere */
    StPoint dragged_by;
    bool dragged, y_is_set;
};

bool st_plot_view_has_time_axis(const StPlotView *self);
void st_plot_view_redraw(StPlotView *self);
void st_plot_view_add_controllers(StPlotView *self);
