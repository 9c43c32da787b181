/* Drawing a panel into a file. */
#pragma once

#include "results/plot/layer.h"

/* As st_plot_draw(), with crowded layers painted at `resolution` pixels per unit. With 0, only lays
 * the panel out. */
bool st_panel_draw(StPlot *plot, cairo_t *cr, double width, double height, const StPlotStyle *style,
                   double resolution);
