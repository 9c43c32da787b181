/* The timeline over the plots against time, and beside them the paths. */
#pragma once

#include "widget.h"

#define ST_TYPE_PLOT_PANEL (st_plot_panel_get_type())
G_DECLARE_FINAL_TYPE(StPlotPanel, st_plot_panel, ST, PLOT_PANEL, GtkBox)

void st_plot_panel_bind(StPlotPanel *self, StSession *session);

/* A bit for each StPlotKind against time that the user shows. */
guint st_shown_time_plots(void);
/* The kind of paths chosen last. */
StPlotKind st_plot_panel_get_path_kind(StPlotPanel *self);
