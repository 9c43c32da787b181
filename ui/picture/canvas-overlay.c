/* What the canvas draws over the picture. */
#include "picture/canvas-private.h"

#include "model/review.h"
#include "model/viewing.h"

#include <math.h>

enum {
    CROWD = 40,      /* with more boxes in view, they are drawn plainly */
    ROOMY_SIDE = 80, /* screen pixels */
    TRAIL_FRAMES = 60,
    TRAIL_SEGMENTS = 3000, /* of all trails together */
};

static const StColour white = {1, 1, 1}, amber = {0.97, 0.83, 0.18};

typedef struct {
    const StEntry *entry;
    StPlace place;
} Box;

static void set_colour(cairo_t *cr, StColour colour, double alpha) {
    cairo_set_source_rgba(cr, colour.red, colour.green, colour.blue, alpha);
}

static StColour entry_colour(const StEntry *entry) {
    return st_track_colour(entry->index, st_is_dark());
}

static bool is_light(StColour colour) {
    return 0.3 * colour.red + 0.6 * colour.green + 0.1 * colour.blue > 0.52;
}

/* Colours are the theme's, as in the plots, so some are as light or as dark as the picture. */
static bool blends_in(StCanvas *self, StColour colour) {
    StLevels levels = self->session->levels;
    return is_light(colour) ==
           (self->session->picture->mean > levels.black + 0.55f * (levels.white - levels.black));
}

/* A rim keeps a line visible: black, or on a dark picture a paler shade of a dark line. */
static void stroke_rim(StCanvas *self, cairo_t *cr, StColour colour, double width) {
    if (!is_light(colour) && blends_in(self, colour))
        cairo_set_source_rgba(cr, (colour.red + 1) / 2, (colour.green + 1) / 2,
                              (colour.blue + 1) / 2, 0.8);
    else
        cairo_set_source_rgba(cr, 0, 0, 0, 0.5);
    cairo_set_line_width(cr, width + 2);
    cairo_stroke_preserve(cr);
}

static void stroke_rimmed(StCanvas *self, cairo_t *cr, StColour colour, double width, bool dashed) {
    cairo_set_dash(cr, (double[]){5, 4}, dashed ? 2 : 0, 0);
    stroke_rim(self, cr, colour, width);
    set_colour(cr, colour, 1);
    cairo_set_line_width(cr, width);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
}

static void line_to(StCanvas *self, cairo_t *cr, StPoint point) {
    StPoint screen = st_canvas_to_screen(self, point);
    cairo_line_to(cr, screen.x, screen.y);
}

/* On whole screen pixels, which is both sharp and quick. */
static void trace_box(StCanvas *self, cairo_t *cr, StPoint centre, double width, double height,
                      double line_width) {
    StPoint corner =
        st_canvas_to_screen(self, (StPoint){centre.x - width / 2, centre.y - height / 2});
    double half = fmod(line_width, 2) / 2;
    cairo_rectangle(cr, round(corner.x - half) + half, round(corner.y - half) + half,
                    round(width * self->zoom), round(height * self->zoom));
}

static void trace_region(StCanvas *self, cairo_t *cr, const StRegion *region, StPoint centre,
                         StWarp warp, double line_width) {
    if (region->shape == ST_SHAPE_RECTANGLE && warp.xx == 1 && warp.xy == 0 && warp.yy == 1) {
        trace_box(self, cr, centre, region->box.width, region->box.height, line_width);
        return;
    }
    StPoint home = st_region_centre(region);
    g_autoptr(GPtrArray) rings = st_region_outline(region);
    bool small = MAX(region->box.width, region->box.height) * self->zoom < 60;
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        cairo_new_sub_path(cr);
        for (guint i = 0; i < ring->len; i += region->shape == ST_SHAPE_ELLIPSE && small ? 4 : 1) {
            double x = g_array_index(ring, StPoint, i).x - home.x;
            double y = g_array_index(ring, StPoint, i).y - home.y;
            line_to(self, cr,
                    (StPoint){centre.x + warp.xx * x + warp.xy * y,
                              centre.y + warp.yx * x + warp.yy * y});
        }
        cairo_close_path(cr);
    }
}

/* To the right of `screen`, and above or below it. */
static void draw_tag(StCanvas *self, cairo_t *cr, const char *text, StPoint screen, bool below,
                     StColour colour) {
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
    pango_layout_set_width(layout, 160 * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_single_paragraph_mode(layout, true);
    PangoRectangle size;
    pango_layout_get_pixel_extents(layout, NULL, &size);
    double x = round(screen.x), y = fmax(round(screen.y) - (below ? 0 : size.height), 0);
    set_colour(cr, colour, 0.92);
    cairo_rectangle(cr, x, y, size.width + 8, size.height);
    cairo_fill(cr);
    double ink = !is_light(colour);
    cairo_set_source_rgb(cr, ink, ink, ink);
    cairo_move_to(cr, x + 4 - size.x, y);
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

static void draw_trail(StCanvas *self, cairo_t *cr, const Box *box, int segments, bool crowded) {
    const StSession *session = self->session;
    StTrackView view = st_tracks_view(session->tracks, box->entry->index);
    int last = st_session_position(session, st_session_shown_frame(session));
    int stride = (TRAIL_FRAMES + segments - 1) / segments;
    StPoint home = st_region_centre(box->entry->mark->region);
    for (int i = last; i < view.filled && i >= MAX(last - TRAIL_FRAMES, 0); i -= stride) {
        const StRecord *record = &view.records[i];
        if (st_status_has_position(record->status))
            line_to(self, cr, (StPoint){home.x + record->dx, home.y + record->dy});
        else
            cairo_new_sub_path(cr);
    }
    StColour colour = entry_colour(box->entry);
    if (!crowded && blends_in(self, colour))
        stroke_rim(self, cr, colour, 0.5);
    set_colour(cr, colour, 1);
    cairo_set_line_width(cr, crowded ? 1 : 1.5);
    cairo_stroke(cr);
}

static void draw_warning(cairo_t *cr, StPoint screen) {
    double x = round(screen.x), y = round(screen.y);
    cairo_move_to(cr, x, y - 6);
    cairo_line_to(cr, x + 6, y + 5);
    cairo_line_to(cr, x - 6, y + 5);
    set_colour(cr, amber, 1);
    cairo_fill(cr);
    cairo_rectangle(cr, x - 1, y - 2, 2, 3);
    cairo_rectangle(cr, x - 1, y + 2, 2, 2);
    cairo_set_source_rgb(cr, 0, 0, 0);
    cairo_fill(cr);
}

/* Marks go inside a box that has room, where they cannot be taken for a neighbour's. */
static bool is_roomy(StCanvas *self, StRect box) {
    return MIN(box.width, box.height) * self->zoom >= ROOMY_SIDE;
}

static void draw_name(StCanvas *self, cairo_t *cr, const Box *box) {
    const StEntry *entry = box->entry;
    StRect size = entry->mark->region->box;
    StPoint corner = st_canvas_to_screen(self, (StPoint){box->place.centre.x - size.width / 2.0,
                                                         box->place.centre.y - size.height / 2.0});
    if (corner.y + size.height * self->zoom < 0)
        return;
    g_autofree char *name = st_label_text(st_tracks_label(self->session->tracks, entry->index));
    StStatus status = box->place.row.status;
    bool remarkable = box->place.tracked && status != ST_STATUS_OK;
    g_autofree char *text =
        g_strjoin(" · ", name, remarkable ? st_status_text(status) : NULL, NULL);
    draw_tag(self, cr, text, (StPoint){corner.x - 1, corner.y - 1}, is_roomy(self, size),
             entry_colour(entry));
}

static void draw_box(StCanvas *self, cairo_t *cr, const Box *box, bool plain) {
    const StEntry *entry = box->entry;
    const StRegion *region = entry->mark->region;
    StColour colour = entry_colour(entry);
    bool doubtful =
        !box->place.placed || (box->place.tracked && st_status_is_doubtful(box->place.row.status));
    double side = region->box.width * self->zoom;
    bool rimmed = side >= 8 && !doubtful && blends_in(self, colour);
    double width = plain && side < (rimmed ? 24 : 8) ? 1 : 2;
    if (entry->selected) {
        /* Outside the box, whose own line would otherwise hide a small object. */
        trace_box(self, cr, box->place.centre, region->box.width + 6 / self->zoom,
                  region->box.height + 6 / self->zoom, 2);
        stroke_rimmed(self, cr, white, 2, false);
    }
    trace_region(self, cr, region, box->place.centre, box->place.warp, width);
    if (plain) {
        if (rimmed)
            stroke_rim(self, cr, colour, width);
        set_colour(cr, colour, doubtful ? 0.4 : 1);
        cairo_set_line_width(cr, width);
        cairo_stroke(cr);
    } else {
        stroke_rimmed(self, cr, colour, width, doubtful);
    }
    StPoint centre = st_canvas_to_screen(self, box->place.centre);
    StPoint half = {region->box.width * self->zoom / 2, region->box.height * self->zoom / 2};
    bool inside = plain || is_roomy(self, region->box);
    if (plain ? st_entry_is_poor(entry) && half.x > 12 : st_entry_warning(entry) != NULL)
        draw_warning(
            cr, (StPoint){centre.x + half.x + (inside ? -9 : 13), centre.y + fmax(half.y - 8, 3)});
}

static void draw_search_range(StCanvas *self, cairo_t *cr, StPoint centre, StRect box) {
    int radius = self->session->state->settings.track.radius;
    trace_box(self, cr, (StPoint){centre.x - 0.5, centre.y - 0.5}, box.width + 2 * radius - 1,
              box.height + 2 * radius - 1, 1);
    cairo_set_line_width(cr, 1);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.45);
    cairo_stroke_preserve(cr);
    cairo_set_dash(cr, (double[]){3}, 1, 0);
    set_colour(cr, white, 0.8);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
}

static void draw_handles(StCanvas *self, cairo_t *cr, StRect box) {
    double size = MIN(box.width, box.height) * self->zoom < 24 ? 2 : 3;
    for (int i = 0; i < 9; i++) {
        StPoint point = st_canvas_handle_point(self, box, (StHandle){i % 3 - 1, i / 3 - 1});
        if (isnan(point.x))
            continue;
        cairo_rectangle(cr, round(point.x) - size - 0.5, round(point.y) - size - 0.5, 2 * size + 1,
                        2 * size + 1);
        set_colour(cr, white, 1);
        cairo_fill_preserve(cr);
        cairo_set_source_rgba(cr, 0, 0, 0, 0.7);
        cairo_set_line_width(cr, 1);
        cairo_stroke(cr);
    }
}

static GArray *find_visible_boxes(StCanvas *self) {
    const StSession *session = self->session;
    GArray *boxes = g_array_new(false, false, sizeof(Box));
    for (int i = 0; i < st_session_count(session); i++) {
        Box box = {.entry = st_session_entry(session, i)};
        box.place = st_session_place(session, box.entry, st_session_shown_frame(session));
        if (box.entry->selected && self->drag == ST_DRAG_RESIZE && self->draft)
            continue;
        if (box.entry->selected && self->drag == ST_DRAG_MOVE) {
            StPoint shift = st_canvas_drag_shift(self, box.place.at_home);
            box.place.centre =
                (StPoint){box.place.centre.x + shift.x, box.place.centre.y + shift.y};
        }
        StRect size = box.entry->mark->region->box;
        if (fabs(box.place.centre.x - self->centre.x) < self->middle.x / self->zoom + size.width &&
            fabs(box.place.centre.y - self->centre.y) < self->middle.y / self->zoom + size.height)
            g_array_append_val(boxes, box);
    }
    return boxes;
}

static void draw_regions(StCanvas *self, cairo_t *cr) {
    g_autoptr(GArray) boxes = find_visible_boxes(self);
    bool crowded = boxes->len > CROWD;
    bool names = g_settings_get_boolean(st_preferences(), "show-names") && !crowded;
    int segments = g_settings_get_boolean(st_preferences(), "show-trails")
                       ? TRAIL_SEGMENTS / MAX((int)boxes->len, 1)
                       : 0;
    const StEntry *current = st_session_current(self->session);
    const Box *chosen = NULL;
    cairo_set_antialias(cr, boxes->len > 4 * CROWD ? CAIRO_ANTIALIAS_NONE : CAIRO_ANTIALIAS_FAST);
    for (guint i = 0; i < boxes->len; i++) {
        const Box *box = &g_array_index(boxes, Box, i);
        if (box->entry == current) {
            chosen = box;
            continue;
        }
        if (segments)
            draw_trail(self, cr, box, segments, crowded);
        draw_box(self, cr, box, crowded);
    }
    cairo_set_antialias(cr, CAIRO_ANTIALIAS_DEFAULT);
    for (guint i = 0; names && i < boxes->len; i++)
        if (&g_array_index(boxes, Box, i) != chosen)
            draw_name(self, cr, &g_array_index(boxes, Box, i));
    if (!chosen)
        return;
    draw_search_range(self, cr, chosen->place.centre, chosen->entry->mark->region->box);
    if (segments)
        draw_trail(self, cr, chosen, TRAIL_FRAMES, false);
    draw_box(self, cr, chosen, false);
    draw_name(self, cr, chosen);
    if (chosen->place.at_home && !(self->drag == ST_DRAG_MOVE && self->dragged))
        draw_handles(self, cr, chosen->entry->mark->region->box);
}

static void draw_draft(StCanvas *self, cairo_t *cr) {
    StRect box = self->draft->box;
    StColour colour = self->draft_quality == ST_QUALITY_GOOD ? white : amber;
    draw_search_range(self, cr, st_region_centre(self->draft), box);
    trace_region(self, cr, self->draft, st_region_centre(self->draft), (StWarp){1, 0, 0, 1}, 2);
    stroke_rimmed(self, cr, colour, 2, false);
    g_autofree char *size = g_strdup_printf("%d × %d", box.width, box.height);
    StPoint corner = st_canvas_to_screen(self, (StPoint){box.x - 0.5, box.y - 0.5});
    draw_tag(self, cr, size, (StPoint){corner.x - 1, corner.y - 1}, false, colour);
}

static void draw_gesture(StCanvas *self, cairo_t *cr) {
    StPoint from = self->from, to = self->to;
    bool drawing = self->drag == ST_DRAG_DRAW && self->dragged;
    if (self->draft) {
        draw_draft(self, cr);
    } else if (self->corners->len) {
        StPoint first = st_canvas_to_screen(self, g_array_index(self->corners, StPoint, 0));
        cairo_arc(cr, first.x, first.y, 4, 0, 2 * G_PI);
        cairo_new_sub_path(cr);
        for (guint i = 0; i < self->corners->len; i++)
            line_to(self, cr, g_array_index(self->corners, StPoint, i));
        if (!isnan(self->screen_pointer.x))
            cairo_line_to(cr, self->screen_pointer.x, self->screen_pointer.y);
        stroke_rimmed(self, cr, white, 1.5, false);
    } else if (drawing && self->tool == ST_TOOL_RULER) {
        line_to(self, cr, from);
        line_to(self, cr, to);
        stroke_rimmed(self, cr, white, 2, false);
        g_autofree char *length = g_strdup_printf("%.1f px", hypot(to.x - from.x, to.y - from.y));
        StPoint end = st_canvas_to_screen(self, to);
        draw_tag(self, cr, length, (StPoint){end.x + 8, end.y - 8}, false, white);
    } else if ((drawing && self->tool == ST_TOOL_GRID) || self->drag == ST_DRAG_SELECT) {
        trace_box(self, cr, (StPoint){(from.x + to.x) / 2, (from.y + to.y) / 2},
                  fabs(to.x - from.x), fabs(to.y - from.y), 1);
        stroke_rimmed(self, cr, white, 1, true);
    }
}

/* In the lower left corner of what is visible of the picture. */
static void draw_scale_bar(StCanvas *self, cairo_t *cr) {
    const StSourceInfo *info = self->session->movie->info;
    bool calibrated = info->pixel_size_um > 0;
    double per_screen_pixel = (calibrated ? info->pixel_size_um : 1) / self->zoom;
    double longest = 100 * per_screen_pixel, length = pow(10, floor(log10(longest)));
    length *= longest >= 5 * length ? 5 : longest >= 2 * length ? 2 : 1;
    g_autofree char *text = !calibrated      ? g_strdup_printf("%g px", length)
                            : length >= 1000 ? g_strdup_printf("%g mm", length / 1000)
                            : length < 1     ? g_strdup_printf("%g nm", length * 1000)
                                             : g_strdup_printf("%g µm", length);
    StPoint corner = st_canvas_to_screen(self, (StPoint){-0.5, info->format.height - 0.5});
    double x = round(fmax(corner.x, 0)) + 12, y = round(fmin(corner.y, 2 * self->middle.y)) - 12;
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    double bar = round(length / per_screen_pixel);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.55);
    cairo_rectangle(cr, x - 6, y - height - 7, fmax(bar, width) + 12, height + 13);
    cairo_fill(cr);
    set_colour(cr, white, 1);
    cairo_rectangle(cr, x, y - 3, bar, 3);
    cairo_fill(cr);
    cairo_move_to(cr, x, y - height - 4);
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

void st_canvas_draw_overlay(StCanvas *self, cairo_t *cr) {
    cairo_set_miter_limit(cr, 2);
    draw_regions(self, cr);
    draw_scale_bar(self, cr);
    draw_gesture(self, cr);
}
