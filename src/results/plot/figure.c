/* Panels stacked in an SVG, PDF or PNG file. */
#include "core/error.h"
#include "core/output.h"
#include "results/plot/panel.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

/* Panels are drawn in the screen's units. */
static const double UNITS_PER_INCH = 96, POINTS_PER_INCH = 72, MM_PER_INCH = 25.4;
static const double MOST_PIXELS = 1e8;

typedef enum {
    FORMAT_NONE,
    FORMAT_SVG,
    FORMAT_PDF,
    FORMAT_PNG,
} Format;

static Format format_of(const char *path) {
    g_autofree char *name = g_ascii_strdown(path, -1);
    return g_str_has_suffix(name, ".svg")   ? FORMAT_SVG
           : g_str_has_suffix(name, ".pdf") ? FORMAT_PDF
           : g_str_has_suffix(name, ".png") ? FORMAT_PNG
                                            : FORMAT_NONE;
}

bool st_figure_check_name(const char *path, GError **error) {
    return format_of(path) != FORMAT_NONE ||
           st_fail(error, ST_ERROR_USAGE,
                   _("Cannot write a figure named “%s”; end the name in .svg, .pdf or .png"), path);
}

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned int size) {
    g_string_append_len(bytes, (const char *)data, size);
    return CAIRO_STATUS_SUCCESS;
}

static bool shares_x_axis(const StPlot *upper, const StPlot *lower) {
    return !upper->equal_scales &&
           g_strcmp0(upper->axes[ST_AXIS_X].quantity, lower->axes[ST_AXIS_X].quantity) == 0;
}

/* Panels get equal areas, and line up on the left. */
static void draw_panels(cairo_t *cr, StPlot *const *plots, int count, StPoint size, bool dark,
                        double resolution) {
    g_autofree StPlotStyle *styles = g_new(StPlotStyle, count);
    g_autofree double *margins = g_new(double, count);
    double left = 0, free_height = size.y;
    for (int i = 0; i < count; i++) {
        styles[i] = (StPlotStyle){
            .dark = dark,
            .transparent = true,
            .legend = i == 0 || plots[i]->refresh != plots[0]->refresh || !plots[i]->refresh,
            .hide_x_labels = i + 1 < count && shares_x_axis(plots[i], plots[i + 1]),
        };
        st_panel_draw(plots[i], cr, size.x, size.y / count, &styles[i], 0);
        left = fmax(left, plots[i]->area.x);
        margins[i] = size.y / count - plots[i]->area.height;
        free_height -= margins[i];
    }
    st_set_colour(cr, st_paper_colour(dark), 1);
    cairo_paint(cr);
    for (int i = 0; i < count; i++) {
        double height = margins[i] + free_height / count;
        styles[i].left_margin = left;
        st_panel_draw(plots[i], cr, size.x, height, &styles[i], resolution);
        cairo_translate(cr, 0, height);
    }
}

static StPoint size_in_inches(StPlot *const *plots, int count, const StFigureOptions *options) {
    double width = options->width_mm > 0 ? options->width_mm : plots[0]->equal_scales ? 130 : 160;
    double height = 0.14 * width;
    for (int i = 0; i < count; i++)
        height += width * (plots[i]->equal_scales ? 0.72 : count == 1 ? 0.4 : 0.27);
    height = options->height_mm > 0 ? options->height_mm : height;
    return (StPoint){width / MM_PER_INCH, height / MM_PER_INCH};
}

static cairo_surface_t *new_surface(Format format, StPoint inches, double dpi, GString *bytes) {
    StPoint points = {inches.x * POINTS_PER_INCH, inches.y * POINTS_PER_INCH};
    if (format == FORMAT_PNG)
        return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(inches.x * dpi),
                                          (int)lround(inches.y * dpi));
    if (format == FORMAT_PDF)
        return cairo_pdf_surface_create_for_stream(collect, bytes, points.x, points.y);
    cairo_surface_t *svg = cairo_svg_surface_create_for_stream(collect, bytes, points.x, points.y);
    cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PT);
    return svg;
}

bool st_figure_save(const char *path, StPlot *const *plots, int count,
                    const StFigureOptions *options, GError **error) {
    if (!st_figure_check_name(path, error))
        return false;
    Format format = format_of(path);
    StPoint inches = size_in_inches(plots, count, options);
    double dpi = options->dpi > 0 ? options->dpi : 300;
    if (inches.x * inches.y * dpi * dpi > MOST_PIXELS)
        return st_fail(error, ST_ERROR_LIMIT,
                       _("The figure would have over 100 million pixels; make it smaller"));
    g_autoptr(StOutput) output = st_output_open(path, options->inputs, error);
    if (!output)
        return false;

    g_autoptr(GString) bytes = g_string_new(NULL);
    cairo_surface_t *surface = new_surface(format, inches, dpi, bytes);
    cairo_t *cr = cairo_create(surface);
    double scale = (format == FORMAT_PNG ? dpi : POINTS_PER_INCH) / UNITS_PER_INCH;
    cairo_scale(cr, scale, scale);
    draw_panels(cr, plots, count, (StPoint){inches.x * UNITS_PER_INCH, inches.y * UNITS_PER_INCH},
                options->dark, dpi / UNITS_PER_INCH);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && format == FORMAT_PNG)
        status = cairo_surface_write_to_png_stream(surface, collect, bytes);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return st_fail(error, ST_ERROR_OUTPUT, _("Cannot draw “%s”: %s"), path,
                       cairo_status_to_string(status));
    return st_output_write(output, bytes->str, bytes->len, error) &&
           st_output_commit(output, error);
}

bool st_figure_save_tracks(const char *path, StTracks *tracks, const StFigureOptions *options,
                           GError **error) {
    g_autoptr(StPlot) across = st_plot_new_tracks(tracks, ST_PLOT_DX);
    g_autoptr(StPlot) down = st_plot_new_tracks(tracks, ST_PLOT_DY);
    return st_figure_save(path, (StPlot *[]){across, down}, 2, options, error);
}
