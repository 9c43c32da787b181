/* One of the library's plots, to zoom, hover over and click. */
#pragma once

#include "widget.h"

#define ST_TYPE_PLOT_VIEW (st_plot_view_get_type())
G_DECLARE_FINAL_TYPE(StPlotView, st_plot_view, ST, PLOT_VIEW, GtkWidget)

/* Shows the session's tracks, and follows its selection, frame and time axis. */
void st_plot_view_bind(StPlotView *self, StSession *session, StPlotKind kind);
void st_plot_view_set_kind(StPlotView *self, StPlotKind kind);
/* For a view that lies over another with the same time axis. */
void st_plot_view_hide_time_labels(StPlotView *self, bool hide);

/* Shows a plot that stands alone, and takes it. NULL shows nothing. */
void st_plot_view_set_plot(StPlotView *self, StPlot *plot);

/* Whether every view on the screen is up to date. */
bool st_plot_views_are_drawn(void);
