/* A panel's state, and the mapping of its last drawing. */
#include "results/plot/layer.h"

StPlot *st_plot_new(const StLayer *layer) {
    StPlot *plot = g_new0(StPlot, 1);
    plot->layer = layer;
    plot->series = g_array_new(FALSE, TRUE, sizeof(StSeries));
    g_array_set_clear_func(plot->series, (GDestroyNotify)st_series_forget);
    plot->selection = g_array_new(FALSE, FALSE, sizeof(int));
    plot->allocations = g_ptr_array_new_with_free_func(g_free);
    plot->position = -1;
    plot->least_x = ST_EMPTY_RANGE;
    for (int i = 0; i < 2; i++)
        plot->axes[i] = (StAxis){.wanted = {NAN, NAN}, .range = {0, 1}, .scale = 1};
    return plot;
}

void st_plot_free(StPlot *plot) {
    if (!plot)
        return;
    g_array_unref(plot->series);
    g_array_unref(plot->selection);
    if (plot->free_data)
        plot->free_data(plot->data);
    g_ptr_array_unref(plot->allocations);
    g_free(plot->caption);
    g_free(plot);
}

void *st_plot_allocate(StPlot *plot, size_t count, size_t size) {
    void *memory = g_malloc0_n(MAX(count, 1), size);
    g_ptr_array_add(plot->allocations, memory);
    return memory;
}

void st_plot_select(StPlot *plot, const int *tracks, int count, bool only) {
    g_array_append_vals(g_array_set_size(plot->selection, 0), tracks, (guint)count);
    plot->only_selection = only;
}

void st_plot_set_position(StPlot *plot, int position) {
    plot->position = position;
}

void st_plot_set_range(StPlot *plot, StAxisId axis, StRange range) {
    plot->axes[axis].wanted = range;
}

cairo_rectangle_t st_plot_area(const StPlot *plot) {
    return plot->area;
}

StRange st_plot_range(const StPlot *plot, StAxisId axis) {
    return plot->axes[axis].range;
}

StPoint st_plot_to_screen(const StPlot *plot, StPoint data) {
    return (StPoint){st_axis_to_screen(&plot->axes[ST_AXIS_X], data.x),
                     st_axis_to_screen(&plot->axes[ST_AXIS_Y], data.y)};
}

StPoint st_plot_to_data(const StPlot *plot, StPoint screen) {
    return (StPoint){st_axis_to_data(&plot->axes[ST_AXIS_X], screen.x),
                     st_axis_to_data(&plot->axes[ST_AXIS_Y], screen.y)};
}

const char *st_plot_unit(const StPlot *plot, StAxisId axis) {
    return plot->axes[axis].unit ? plot->axes[axis].unit : "";
}

bool st_plot_pick(const StPlot *plot, StPoint screen, StPlotHit *hit) {
    return (!plot->is_stale || !plot->is_stale(plot)) && plot->layer->pick(plot, screen, hit);
}
