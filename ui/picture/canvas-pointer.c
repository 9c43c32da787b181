/* What the mouse and the touchpad do on the canvas. */
#include "picture/canvas-private.h"

#include "model/edits.h"
#include "model/finding.h"
#include "model/review.h"
#include "model/viewing.h"

#include <math.h>

/* In screen pixels. */
enum {
    REACH = 6,
    CLICK_SLACK = 4,
    MIN_SIDE_FOR_EDGE_HANDLES = 36,
    FREEHAND_CORNERS = 8,
};

StEntry *st_canvas_resizable(StCanvas *self) {
    StEntry *entry = st_session_current(self->session);
    return entry && st_session_home_frame(self->session, entry->mark->region) ==
                        st_session_shown_frame(self->session)
               ? entry
               : NULL;
}

StPoint st_canvas_handle_point(StCanvas *self, StRect box, StHandle handle) {
    if ((!handle.x && box.width * self->zoom < MIN_SIDE_FOR_EDGE_HANDLES) ||
        (!handle.y && box.height * self->zoom < MIN_SIDE_FOR_EDGE_HANDLES) ||
        (!handle.x && !handle.y))
        return (StPoint){NAN, NAN};
    return st_canvas_to_screen(self, (StPoint){box.x - 0.5 + box.width * (handle.x + 1) / 2.0,
                                               box.y - 0.5 + box.height * (handle.y + 1) / 2.0});
}

StPoint st_canvas_drag_shift(StCanvas *self, bool whole_pixels) {
    StPoint shift = {self->to.x - self->from.x, self->to.y - self->from.y};
    return whole_pixels ? (StPoint){round(shift.x), round(shift.y)} : shift;
}

static double screen_distance(StCanvas *self, StPoint a, StPoint b) {
    return hypot(a.x - b.x, a.y - b.y) * self->zoom;
}

static bool find_handle(StCanvas *self, StPoint screen, StHandle *handle) {
    const StEntry *entry = st_canvas_resizable(self);
    for (int i = 0; entry && i < 9; i++) {
        StRect box = entry->mark->region->box;
        /* A small box keeps its middle for moving. */
        double reach = fmin(REACH, MIN(box.width, box.height) * self->zoom / 3);
        *handle = (StHandle){i % 3 - 1, i / 3 - 1};
        StPoint point = st_canvas_handle_point(self, box, *handle);
        if (fabs(point.x - screen.x) <= reach && fabs(point.y - screen.y) <= reach)
            return true;
    }
    return false;
}

/* Of the boxes under the point: a selected one, or else the smallest. */
static StEntry *find_entry(StCanvas *self, StPoint point) {
    int frame = st_session_shown_frame(self->session);
    double margin = 2 / self->zoom, best_area = INFINITY;
    StEntry *best = NULL;
    for (int i = 0; i < st_session_count(self->session); i++) {
        StEntry *entry = st_session_entry(self->session, i);
        StPoint centre = st_session_place(self->session, entry, frame).centre;
        StRect box = entry->mark->region->box;
        double area = box.width * box.height / (entry->selected ? 2.0 : 1.0);
        if (fabs(point.x - centre.x) <= box.width / 2.0 + margin &&
            fabs(point.y - centre.y) <= box.height / 2.0 + margin && area <= best_area) {
            best = entry;
            best_area = area;
        }
    }
    return best;
}

static StPoint within_frame(StCanvas *self, StPoint point) {
    StFormat format = self->session->movie->info->format;
    return (StPoint){CLAMP(point.x, -0.5, format.width - 0.5),
                     CLAMP(point.y, -0.5, format.height - 0.5)};
}

/* Between two pixel edges, of which the first stays. */
static void span(double from, double to, int longest, int *start, int *length) {
    int first = (int)round(from + 0.5), last = (int)round(to + 0.5);
    *length = CLAMP(abs(last - first), ST_MIN_REGION_SIDE, longest);
    *start = last >= first ? first : first - *length;
}

static StRect dragged_box(StCanvas *self, int longest) {
    StPoint from = within_frame(self, self->from), to = within_frame(self, self->to);
    StRect box;
    span(from.x, to.x, longest, &box.x, &box.width);
    span(from.y, to.y, longest, &box.y, &box.height);
    return box;
}

static void stretch(int edge, double shift, int *start, int *length) {
    double low = *start - 0.5, high = low + *length;
    if (edge)
        span(edge < 0 ? high : low, (edge < 0 ? low : high) + shift, ST_MAX_REGION_SIDE, start,
             length);
}

static void update_draft(StCanvas *self) {
    const StEntry *entry = st_canvas_resizable(self);
    if (self->drag == ST_DRAG_RESIZE && entry) {
        StRegion *region = st_region_copy(entry->mark->region);
        StRect box = region->box;
        StPoint shift = st_canvas_drag_shift(self, true);
        stretch(self->handle.x, shift.x, &box.x, &box.width);
        stretch(self->handle.y, shift.y, &box.y, &box.height);
        st_region_set_box(region, box);
        st_canvas_set_draft(self, region);
    } else if (self->drag == ST_DRAG_DRAW && self->tool <= ST_TOOL_ELLIPSE) {
        StShape shape = self->tool == ST_TOOL_ELLIPSE ? ST_SHAPE_ELLIPSE : ST_SHAPE_RECTANGLE;
        st_canvas_set_draft(self, st_region_new(shape, dragged_box(self, ST_MAX_REGION_SIDE)));
    }
}

static void add_corner(StCanvas *self, StPoint point, bool may_close) {
    GArray *corners = self->corners;
    point = within_frame(self, (StPoint){round(point.x * 10) / 10, round(point.y * 10) / 10});
    bool repeats =
        corners->len &&
        screen_distance(self, point, g_array_index(corners, StPoint, corners->len - 1)) <= REACH;
    bool returns =
        corners->len && screen_distance(self, point, g_array_index(corners, StPoint, 0)) <= REACH;
    if (may_close && corners->len >= 3 && (repeats || returns))
        st_canvas_finish_polygon(self);
    else if (!repeats)
        g_array_append_val(corners, point);
}

static StDrag press(StCanvas *self, StPoint screen, GdkModifierType modifiers) {
    if (self->tool > ST_TOOL_ELLIPSE)
        return ST_DRAG_DRAW;
    if (find_handle(self, screen, &self->handle))
        return ST_DRAG_RESIZE;
    if (modifiers & (GDK_SHIFT_MASK | GDK_CONTROL_MASK))
        return ST_DRAG_SELECT;
    const StEntry *entry = find_entry(self, self->from);
    if (entry && !entry->selected)
        st_session_select(self->session, entry->index);
    return entry ? ST_DRAG_MOVE : ST_DRAG_DRAW;
}

static void drag_began(StCanvas *self, double x, double y, GtkGestureSingle *gesture) {
    if (!self->session->picture)
        return;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->from = self->to = st_canvas_to_movie(self, (StPoint){x, y});
    self->dragged = false;
    if (gtk_gesture_single_get_current_button(gesture) != GDK_BUTTON_PRIMARY) {
        self->drag = ST_DRAG_PAN;
        return;
    }
    st_session_play(self->session, false);
    self->drag = press(self, (StPoint){x, y}, st_modifiers(gesture));
    self->freehand = !self->corners->len;
    if (self->tool == ST_TOOL_POLYGON)
        add_corner(self, self->from, true);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void drag_updated(StCanvas *self, double offset_x, double offset_y,
                         GtkGestureDrag *gesture) {
    self->dragged |= self->drag && hypot(offset_x, offset_y) > CLICK_SLACK;
    if (!self->drag || !self->dragged)
        return;
    StPoint screen;
    gtk_gesture_drag_get_start_point(gesture, &screen.x, &screen.y);
    screen = (StPoint){screen.x + offset_x, screen.y + offset_y};
    self->to = st_canvas_to_movie(self, screen);
    if (self->drag == ST_DRAG_PAN) {
        StPoint grabbed = st_canvas_to_screen(self, self->from);
        st_canvas_pan(self, screen.x - grabbed.x, screen.y - grabbed.y);
    } else if (self->tool == ST_TOOL_POLYGON) {
        add_corner(self, self->to, false);
    }
    update_draft(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void select_dragged(StCanvas *self) {
    StSession *session = self->session;
    g_autoptr(GtkBitset) mask = gtk_bitset_new_empty();
    g_autoptr(GtkBitset) selected = gtk_bitset_new_empty();
    const StEntry *clicked = self->dragged ? NULL : find_entry(self, self->from);
    for (int i = 0; i < st_session_count(session); i++) {
        const StEntry *entry = st_session_entry(session, i);
        StPoint centre = st_session_place(session, entry, st_session_shown_frame(session)).centre;
        bool enclosed = (centre.x - self->from.x) * (centre.x - self->to.x) < 0 &&
                        (centre.y - self->from.y) * (centre.y - self->to.y) < 0;
        if (enclosed || (clicked && clicked->index == i))
            gtk_bitset_add(mask, i);
        if (enclosed || !entry->selected)
            gtk_bitset_add(selected, i);
    }
    gtk_selection_model_set_selection(GTK_SELECTION_MODEL(session), selected, mask);
}

static void finish_drawing(StCanvas *self) {
    StSession *session = self->session;
    StFormat format = session->movie->info->format;
    if (self->tool == ST_TOOL_POLYGON) {
        if (self->freehand && self->corners->len >= FREEHAND_CORNERS)
            st_canvas_finish_polygon(self);
    } else if (self->tool == ST_TOOL_OUTLINE) {
        st_session_outline_object(session, self->from);
    } else if (self->tool == ST_TOOL_GRID) {
        StRect area = self->dragged ? dragged_box(self, ST_MAX_FRAME_SIDE)
                                    : (StRect){0, 0, format.width, format.height};
        gtk_widget_activate_action(GTK_WIDGET(self), "win.grid", "(iiii)", area.x, area.y,
                                   area.width, area.height);
    } else if (self->tool == ST_TOOL_RULER) {
        if (self->dragged)
            gtk_widget_activate_action(GTK_WIDGET(self), "win.calibrate", "(dd)",
                                       self->to.x - self->from.x, self->to.y - self->from.y);
    } else if (self->draft) {
        StRect whole = {0, 0, format.width, format.height};
        StRect inside = st_rect_intersect(self->draft->box, whole);
        self->last_width = self->draft->box.width;
        self->last_height = self->draft->box.height;
        if (inside.width &&
            screen_distance(self, within_frame(self, self->from), within_frame(self, self->to)) > 0)
            st_session_add_region(session, self->draft, st_session_shown_frame(session));
    } else {
        st_session_select(session, -1);
    }
}

static void open_menu(StCanvas *self) {
    const StEntry *entry = find_entry(self, self->from);
    if (entry && !entry->selected)
        st_session_select(self->session, entry->index);
    StPoint screen = st_canvas_to_screen(self, self->from);
    g_signal_emit_by_name(self, "menu", (int)screen.x, (int)screen.y);
}

static void drag_ended(StCanvas *self, double offset_x, double offset_y,
                       GtkGestureSingle *gesture) {
    StDrag drag = self->drag;
    if (!drag)
        return;
    const StEntry *resizable = st_canvas_resizable(self);
    const StEntry *clicked = find_entry(self, self->from);
    self->drag = ST_DRAG_NONE;
    if (drag == ST_DRAG_DRAW)
        finish_drawing(self);
    else if (drag == ST_DRAG_SELECT)
        select_dragged(self);
    else if (drag == ST_DRAG_MOVE && self->dragged)
        st_session_move_selection(self->session, st_canvas_drag_shift(self, false), NULL);
    else if (drag == ST_DRAG_MOVE && clicked)
        st_session_select(self->session, clicked->index);
    else if (drag == ST_DRAG_RESIZE && self->draft && resizable)
        st_session_resize(self->session, resizable->index, self->draft->box, NULL);
    else if (!self->dragged &&
             gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
        open_menu(self);
    self->dragged = false;
    st_canvas_set_draft(self, NULL);
}

static void clicked(StCanvas *self, int presses, double x, double y) {
    int column, row;
    StPoint point = st_canvas_to_movie(self, (StPoint){x, y});
    if (presses == 2 && self->tool <= ST_TOOL_ELLIPSE &&
        st_canvas_get_pointer(self, &column, &row) && !self->dragged && !find_entry(self, point)) {
        st_canvas_abort(self);
        st_canvas_add_at(self, point);
    }
}

static const char *choose_cursor(StCanvas *self) {
    StHandle handle;
    if (self->tool > ST_TOOL_ELLIPSE)
        return "crosshair";
    if (find_handle(self, self->screen_pointer, &handle))
        return !handle.x              ? "ns-resize"
               : !handle.y            ? "ew-resize"
               : handle.x == handle.y ? "nwse-resize"
                                      : "nesw-resize";
    return find_entry(self, st_canvas_to_movie(self, self->screen_pointer)) ? "move" : "crosshair";
}

static void moved(StCanvas *self, double x, double y) {
    self->screen_pointer = (StPoint){x, y};
    if (!self->session->picture)
        return;
    if (!self->drag)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), choose_cursor(self));
    if (self->corners->len)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    g_signal_emit_by_name(self, "changed");
}

static void left(StCanvas *self) {
    self->screen_pointer = (StPoint){NAN, NAN};
    g_signal_emit_by_name(self, "changed");
}

/* A wheel zooms. Two fingers pan, and zoom with Ctrl. */
static gboolean scrolled(StCanvas *self, double x, double y, GtkEventControllerScroll *controller) {
    if (!self->session->picture)
        return false;
    if (gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL ||
        st_modifiers(controller) & GDK_CONTROL_MASK)
        st_canvas_set_zoom(self, self->zoom * pow(1.25, -st_scroll_steps(controller, y)));
    else
        st_canvas_pan(self, -x, -y);
    return true;
}

static void pinch_began(StCanvas *self) {
    st_canvas_abort(self);
    self->pinch_zoom = self->zoom;
}

static void pinched(StCanvas *self, double scale) {
    if (self->session->picture)
        st_canvas_set_zoom(self, self->pinch_zoom * scale);
}

void st_canvas_add_pointer_controllers(StCanvas *self) {
    GtkGestureSingle *drag = st_add_controller(self, gtk_gesture_drag_new());
    gtk_gesture_single_set_button(drag, 0);
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(drag_began), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(drag_updated), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(drag_ended), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_gesture_click_new()), "released",
                             G_CALLBACK(clicked), self);

    GtkEventController *motion = st_add_controller(self, gtk_event_controller_motion_new());
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(moved), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(moved), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(left), self);

    GtkEventController *scroll = st_add_controller(
        self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES));
    g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(scrolled), self);
    GtkGesture *pinch = st_add_controller(self, gtk_gesture_zoom_new());
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(pinch_began), self);
    g_signal_connect_swapped(pinch, "scale-changed", G_CALLBACK(pinched), self);
}
