/* Lays a panel out, and draws its axes, legend and caption around the layer. */
#include "results/plot/panel.h"

#include <pango/pangocairo.h>

enum {
    PREPARATION_MICROSECONDS = 6000,
    MOST_LEGEND_ENTRIES = 10,
};

/* Room for one label along each axis, in heights of the font. */
static const double TICK_SPACING[] = {[ST_AXIS_X] = 5.5, [ST_AXIS_Y] = 2.2};

typedef struct {
    StPlot *plot;
    StCanvas canvas;
    PangoLayout *text;
    double em, width, height;
} Panel;

static StPoint text_size(const Panel *panel) {
    int width, height;
    pango_layout_get_size(panel->text, &width, &height);
    return (StPoint){(double)width / PANGO_SCALE, (double)height / PANGO_SCALE};
}

static StPoint set_text(const Panel *panel, const char *text, double most_width) {
    pango_layout_set_text(panel->text, text, -1);
    pango_layout_set_width(panel->text, (int)(fmax(most_width, panel->em) * PANGO_SCALE));
    return text_size(panel);
}

static StPoint set_tick_text(const Panel *panel, const StTick *tick) {
    return set_text(panel, tick->label, panel->width);
}

static void set_ink(const Panel *panel, double alpha) {
    st_set_colour(panel->canvas.cr, st_ink_colour(panel->canvas.style->dark), alpha);
}

static void show_text(const Panel *panel, double x, double y) {
    set_ink(panel, 1);
    cairo_move_to(panel->canvas.cr, x, y);
    pango_cairo_show_layout(panel->canvas.cr, panel->text);
    cairo_new_path(panel->canvas.cr);
}

static bool is_in_legend(const StSeries *series) {
    return series->name && !series->hidden && !series->faded;
}

static void draw_legend_key(const Panel *panel, const StSeries *series, StPoint start) {
    StPoint ends[] = {start, {start.x + 1.3 * panel->em, start.y}};
    st_canvas_set_stroke(&panel->canvas, series);
    if (series->stroke == ST_STROKE_DOTS) {
        st_canvas_dot(&panel->canvas, ends[1], 2 * panel->canvas.line_width);
        cairo_fill(panel->canvas.cr);
    } else {
        st_canvas_polyline(&panel->canvas, ends, 2);
    }
}

/* The caption and the legend flow in rows above the axes, where they hide no data. Returns their
 * height. */
static double flow_heading(const Panel *panel, double left, bool draw) {
    const StPlot *plot = panel->plot;
    double em = panel->em, row = 1.4 * em, x = left, y = 0.3 * em;
    if (plot->caption) {
        x += set_text(panel, plot->caption, panel->width - left).x + 2 * em;
        if (draw)
            show_text(panel, left, y);
    }
    int entries = 0;
    for (guint i = 0; panel->canvas.style->legend && i < plot->series->len; i++)
        entries += is_in_legend(st_plot_series(plot, i));
    for (guint i = 0; entries > 0 && entries <= MOST_LEGEND_ENTRIES && i < plot->series->len; i++) {
        const StSeries *series = st_plot_series(plot, i);
        if (!is_in_legend(series))
            continue;
        StPoint size = set_text(panel, series->name, 16 * em);
        if (x > left && x + 1.8 * em + size.x > panel->width) {
            x = left;
            y += row;
        }
        if (draw) {
            draw_legend_key(panel, series, (StPoint){x, y + size.y / 2});
            show_text(panel, x + 1.8 * em, y);
        }
        x += size.x + 3.2 * em;
    }
    return x > left ? y + row + 0.3 * em : 0.8 * em;
}

static GArray *ticks_of(const Panel *panel, StAxisId id) {
    double length = id == ST_AXIS_X ? panel->plot->area.width : panel->plot->area.height;
    double spacing = TICK_SPACING[panel->plot->equal_scales ? ST_AXIS_X : id] * panel->em;
    return st_axis_ticks(&panel->plot->axes[id], length / spacing);
}

static double fit_left_margin(const Panel *panel) {
    g_autoptr(GArray) ticks = ticks_of(panel, ST_AXIS_Y);
    double widest = 0;
    for (guint i = 0; i < ticks->len; i++)
        widest = fmax(widest, set_tick_text(panel, &g_array_index(ticks, StTick, i)).x);
    return widest + 2.7 * panel->em;
}

static void fit_axes(StPlot *plot) {
    StRange x = plot->least_x, y = ST_EMPTY_RANGE;
    plot->layer->fit_x(plot, &x);
    st_axis_fit(&plot->axes[ST_AXIS_X], x);
    plot->layer->fit_y(plot, &y);
    st_axis_fit(&plot->axes[ST_AXIS_Y], y);
}

static void equalise_scales(StPlot *plot, const StRange *fitted) {
    double lengths[] = {plot->area.width, plot->area.height}, per_pixel = 0;
    for (int i = 0; i < 2; i++)
        per_pixel = fmax(per_pixel, (fitted[i].high - fitted[i].low) / lengths[i]);
    for (int i = 0; i < 2; i++) {
        double middle = (fitted[i].low + fitted[i].high) / 2, reach = per_pixel * lengths[i] / 2;
        plot->axes[i].range = (StRange){middle - reach, middle + reach};
    }
}

static void lay_out(Panel *panel) {
    StPlot *plot = panel->plot;
    const StPlotStyle *style = panel->canvas.style;
    double right = style->right_margin > 0 ? style->right_margin : 1.5 * panel->em;
    double bottom = (style->hide_x_labels ? 0.7 : 3.5) * panel->em;
    double left = style->left_margin > 0 ? style->left_margin : 5 * panel->em;
    fit_axes(plot);
    StRange fitted[] = {plot->axes[ST_AXIS_X].range, plot->axes[ST_AXIS_Y].range};
    /* The labels depend on the area, and the area on the labels. */
    for (int pass = style->left_margin > 0; pass < 2; pass++) {
        double top = round(flow_heading(panel, left, false));
        plot->area = (cairo_rectangle_t){round(left), top,
                                         fmax(round(panel->width - right) - round(left), 1),
                                         fmax(round(panel->height - bottom) - top, 1)};
        if (plot->equal_scales)
            equalise_scales(plot, fitted);
        if (pass == 0)
            left = fit_left_margin(panel);
    }
    cairo_rectangle_t area = panel->canvas.area = plot->area;
    st_axis_place(&plot->axes[ST_AXIS_X], area.x, area.x + area.width);
    st_axis_place(&plot->axes[ST_AXIS_Y], area.y + area.height, area.y);
}

/* A thin line from (x, y), on whole pixels so that it is sharp. */
static void rule(const Panel *panel, double x, double y, double across, double down, double alpha) {
    double width = panel->canvas.style->interactive ? 1 : 0.06 * panel->em;
    x = panel->canvas.style->interactive ? floor(x) : x - width / 2;
    y = panel->canvas.style->interactive ? floor(y) : y - width / 2;
    set_ink(panel, alpha);
    cairo_rectangle(panel->canvas.cr, x, y, across + width, down + width);
    cairo_fill(panel->canvas.cr);
}

static StPoint set_title(const Panel *panel, const StAxis *axis, double most_width) {
    g_autofree char *title = axis->unit ? g_strdup_printf("%s (%s)", axis->quantity, axis->unit)
                                        : g_strdup(axis->quantity ? axis->quantity : "");
    return set_text(panel, title, most_width);
}

static void draw_x_axis(const Panel *panel) {
    cairo_rectangle_t area = panel->plot->area;
    double base = area.y + area.height, em = panel->em, free_from = 0;
    bool labelled = !panel->canvas.style->hide_x_labels;
    g_autoptr(GArray) ticks = ticks_of(panel, ST_AXIS_X);
    for (guint i = 0; i < ticks->len; i++) {
        const StTick *tick = &g_array_index(ticks, StTick, i);
        double x = st_axis_to_screen(panel->canvas.x, tick->value);
        rule(panel, x, base, 0, (*tick->label ? 0.3 : 0.15) * em, 0.8);
        if (!*tick->label)
            continue;
        rule(panel, x, area.y, 0, area.height, 0.08);
        StPoint size = set_tick_text(panel, tick);
        if (labelled && x - size.x / 2 >= free_from && x + size.x / 2 <= panel->width) {
            show_text(panel, x - size.x / 2, base + 1.75 * em - size.y);
            free_from = x + size.x / 2 + em / 2;
        }
    }
    rule(panel, area.x, base, area.width, 0, 0.8);
    StPoint size = set_title(panel, panel->canvas.x, area.width);
    if (labelled)
        show_text(panel, area.x + (area.width - size.x) / 2, base + 2 * em);
}

static void draw_y_axis(const Panel *panel) {
    cairo_rectangle_t area = panel->plot->area;
    cairo_t *cr = panel->canvas.cr;
    double em = panel->em;
    g_autoptr(GArray) ticks = ticks_of(panel, ST_AXIS_Y);
    for (guint i = 0; i < ticks->len; i++) {
        const StTick *tick = &g_array_index(ticks, StTick, i);
        double y = st_axis_to_screen(panel->canvas.y, tick->value);
        double length = round((*tick->label ? 0.3 : 0.15) * em);
        rule(panel, area.x - length, y, length, 0, 0.8);
        if (!*tick->label)
            continue;
        rule(panel, area.x, y, area.width, 0, 0.08);
        StPoint size = set_tick_text(panel, tick);
        show_text(panel, area.x - 0.6 * em - size.x, y - size.y / 2);
    }
    rule(panel, area.x, area.y, 0, area.height, 0.8);
    /* In a low panel the title shrinks a little before it is cut. */
    StPoint size = set_title(panel, panel->canvas.y, 1.3 * panel->height);
    double shrink = fmin(0.96 * panel->height / fmax(size.x, 1), 1);
    size.x *= shrink;
    cairo_save(cr);
    cairo_translate(cr, round(0.3 * em), round(fmax(area.y + (area.height + size.x) / 2, size.x)));
    cairo_rotate(cr, -G_PI / 2);
    cairo_scale(cr, shrink, shrink);
    show_text(panel, 0, 0);
    cairo_restore(cr);
}

static void apply_selection(StPlot *plot) {
    g_autoptr(GHashTable) selected = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plot->selection->len; i++)
        g_hash_table_add(selected, GINT_TO_POINTER(g_array_index(plot->selection, int, i)));
    for (guint i = 0; i < plot->series->len; i++) {
        StSeries *series = st_plot_series(plot, i);
        bool other = plot->selection->len > 0 &&
                     !g_hash_table_contains(selected, GINT_TO_POINTER(series->key));
        series->hidden = other && plot->only_selection;
        series->faded = other || series->is_backdrop;
    }
}

/* Colours follow track ids, as the boxes' do. In a figure, few series get one each even so. */
static void deal_colours(StPlot *plot, bool keep_ids) {
    int ids[ST_PALETTE_SIZE + 1], count = 0;
    bool clash = false;
    for (guint i = 0; i < plot->series->len; i++) {
        StSeries *series = st_plot_series(plot, i);
        if (count > ST_PALETTE_SIZE || series->hidden || series->colour == ST_INK)
            continue;
        for (series->paint = 0; series->paint < count && ids[series->paint] != series->colour;
             series->paint++)
            clash |= (ids[series->paint] - series->colour) % ST_PALETTE_SIZE == 0;
        if (series->paint == count)
            ids[count++] = series->colour;
    }
    for (guint i = 0; (keep_ids || !clash || count > ST_PALETTE_SIZE) && i < plot->series->len; i++)
        st_plot_series(plot, i)->paint = st_plot_series(plot, i)->colour;
}

static bool prepare(StPlot *plot, gint64 deadline) {
    bool complete = !plot->refresh || plot->refresh(plot, deadline);
    apply_selection(plot);
    deal_colours(plot, deadline != 0);
    /* Summaries get time of their own, or a slow refresh would keep the plot empty. */
    deadline = deadline ? MAX(deadline, g_get_monotonic_time() + PREPARATION_MICROSECONDS / 3) : 0;
    for (int faded = 0; faded < 2; faded++)
        for (guint i = 0; i < plot->series->len; i++) {
            StSeries *series = st_plot_series(plot, i);
            if (!series->hidden && series->faded == faded)
                complete &= st_series_summarise(series, deadline);
        }
    return complete;
}

static void paint(const Panel *panel) {
    const StPlot *plot = panel->plot;
    const StPlotStyle *style = panel->canvas.style;
    cairo_t *cr = panel->canvas.cr;
    cairo_rectangle(cr, 0, 0, panel->width, panel->height);
    cairo_clip(cr);
    if (!style->transparent) {
        st_set_colour(cr, st_paper_colour(style->dark), 1);
        cairo_paint(cr);
    }
    flow_heading(panel, plot->area.x, true);
    draw_x_axis(panel);
    draw_y_axis(panel);
    cairo_rectangle(cr, plot->area.x, plot->area.y, plot->area.width, plot->area.height);
    cairo_clip(cr);
    plot->layer->draw(plot, &panel->canvas);
}

static double device_resolution(cairo_t *cr) {
    double x = 1, y = 0;
    cairo_user_to_device_distance(cr, &x, &y);
    double x_scale, y_scale;
    cairo_surface_get_device_scale(cairo_get_target(cr), &x_scale, &y_scale);
    return hypot(x, y) * x_scale;
}

bool st_plot_draw(StPlot *plot, cairo_t *cr, double width, double height,
                  const StPlotStyle *style) {
    return st_panel_draw(plot, cr, width, height, style, device_resolution(cr));
}

bool st_panel_draw(StPlot *plot, cairo_t *cr, double width, double height, const StPlotStyle *style,
                   double resolution) {
    bool complete =
        prepare(plot, style->interactive ? g_get_monotonic_time() + PREPARATION_MICROSECONDS : 0);
    g_autoptr(PangoFontDescription) font =
        pango_font_description_from_string(style->font ? style->font : "Sans 8.5");
    double size = (double)pango_font_description_get_size(font) / PANGO_SCALE;
    double em = size <= 0                                           ? 12
                : pango_font_description_get_size_is_absolute(font) ? size
                                                                    : size / 0.75;
    pango_font_description_set_absolute_size(font, em * PANGO_SCALE);

    cairo_save(cr);
    g_autoptr(PangoLayout) text = pango_cairo_create_layout(cr);
    pango_context_set_round_glyph_positions(pango_layout_get_context(text), style->interactive);
    pango_layout_set_font_description(text, font);
    pango_layout_set_ellipsize(text, PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_single_paragraph_mode(text, TRUE);
    Panel panel = {plot,
                   {.cr = cr,
                    .style = style,
                    .line_width = 0.115 * em,
                    .resolution = resolution,
                    .x = &plot->axes[ST_AXIS_X],
                    .y = &plot->axes[ST_AXIS_Y]},
                   text,
                   em,
                   width,
                   height};
    lay_out(&panel);
    if (resolution > 0)
        paint(&panel);
    cairo_restore(cr);
    return complete;
}
