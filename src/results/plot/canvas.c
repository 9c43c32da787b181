/* Colours and strokes. */
#include "results/plot/layer.h"

static StColour from_hex(guint32 hex) {
    return (StColour){(hex >> 16) / 255.0, (hex >> 8 & 255) / 255.0, (hex & 255) / 255.0};
}

/* Okabe and Ito's hues, each darkened or lightened where it would fade into the background. */
StColour st_track_colour(int id, bool dark) {
    static const guint32 palette[ST_PALETTE_SIZE][2] = {
        {0x0072b2, 0x56b4e9}, {0xd55e00, 0xff8540}, {0x009e73, 0x1fc79a}, {0xcc79a7, 0xe495c2},
        {0xe69f00, 0xf0e442}, {0x56b4e9, 0x7f8cff}, {0x6b6200, 0xc99700}, {0x777777, 0xd0d0d0},
    };
    return from_hex(palette[(guint)id % G_N_ELEMENTS(palette)][dark]);
}

StColour st_ink_colour(bool dark) {
    return from_hex(dark ? 0xe6e6e6 : 0x1a1a1a);
}

StColour st_paper_colour(bool dark) {
    return from_hex(dark ? 0x1e1e1e : 0xffffff);
}

StColour st_series_colour(const StSeries *series, bool dark) {
    return series->colour == ST_INK ? st_ink_colour(dark) : st_track_colour(series->paint, dark);
}

void st_set_colour(cairo_t *cr, StColour colour, double alpha) {
    cairo_set_source_rgba(cr, colour.red, colour.green, colour.blue, alpha);
}

void st_canvas_set_stroke(const StCanvas *canvas, const StSeries *series) {
    double width = canvas->line_width, dashes[] = {3 * width, 3 * width};
    st_set_colour(canvas->cr, st_series_colour(series, canvas->style->dark),
                  series->faded ? ST_FADED_ALPHA : 1);
    cairo_set_line_width(canvas->cr, width);
    cairo_set_line_cap(canvas->cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(canvas->cr, CAIRO_LINE_JOIN_BEVEL);
    cairo_set_dash(canvas->cr, dashes, series->stroke == ST_STROKE_DASHED ? 2 : 0, 0);
}

void st_canvas_dot(const StCanvas *canvas, StPoint screen, double radius) {
    if (isnan(screen.x + screen.y))
        return;
    cairo_new_sub_path(canvas->cr);
    cairo_arc(canvas->cr, screen.x, screen.y, radius, 0, 2 * G_PI);
}

void st_canvas_polyline(const StCanvas *canvas, const StPoint *points, int count) {
    /* Cairo slows down more than linearly on a path that keeps crossing itself. */
    enum {
        POINTS_PER_STROKE = 512
    };
    cairo_t *cr = canvas->cr;
    bool joined = false;
    for (int i = 0; i < count; i++) {
        if (isnan(points[i].x + points[i].y)) {
            joined = false;
            continue;
        }
        if (!joined)
            cairo_move_to(cr, points[i].x, points[i].y);
        if (joined || i + 1 == count || isnan(points[i + 1].x + points[i + 1].y))
            cairo_line_to(cr, points[i].x, points[i].y);
        if (joined && i % POINTS_PER_STROKE == 0) {
            cairo_stroke(cr);
            cairo_move_to(cr, points[i].x, points[i].y);
        }
        joined = true;
    }
    cairo_stroke(cr);
}
