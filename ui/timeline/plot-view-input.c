/* Zooming, panning and clicking in a plot. Ranges are worked out on the screen, which also suits
 * logarithmic and flipped axes. */
#include "timeline/plot-view-private.h"

#include "model/viewing.h"

#include <math.h>

enum {
    CLICK_SLACK = 4,
    PAN_STEP = 40,
};

typedef struct {
    bool x, y;
} Axes;

/* Magnifies about `pivot`, then shifts, both on the screen. */
static void transform(StPlotView *self, Axes axes, StPoint pivot, double factor, StPoint shift) {
    cairo_rectangle_t area = st_plot_area(self->plot);
    StPoint corners[2] = {{area.x, area.y}, {area.x + area.width, area.y + area.height}};
    for (int i = 0; i < 2; i++)
        corners[i] = st_plot_to_data(
            self->plot, (StPoint){pivot.x + (corners[i].x - pivot.x) / factor - shift.x,
                                  pivot.y + (corners[i].y - pivot.y) / factor - shift.y});
    StRange x = {corners[0].x, corners[1].x};
    StRange y = {fmin(corners[0].y, corners[1].y), fmax(corners[0].y, corners[1].y)};
    if (axes.x && st_plot_view_has_time_axis(self)) {
        StRange range = self->session->range;
        double per_pixel = (range.high - range.low) / area.width;
        st_session_set_range(self->session, (StRange){range.low - shift.x * per_pixel,
                                                      range.high - shift.x * per_pixel});
        st_session_zoom_range(self->session, range.low + (pivot.x - area.x) * per_pixel, factor);
    } else if (axes.x) {
        st_plot_set_range(self->plot, ST_AXIS_X, x);
    }
    if (axes.y) {
        st_plot_set_range(self->plot, ST_AXIS_Y, y);
        self->y_is_set = true;
    }
    st_plot_view_redraw(self);
}

static void reset(StPlotView *self) {
    st_plot_set_range(self->plot, ST_AXIS_X, (StRange){NAN, NAN});
    st_plot_set_range(self->plot, ST_AXIS_Y, (StRange){NAN, NAN});
    self->y_is_set = false;
    if (st_plot_view_has_time_axis(self))
        st_session_reset_range(self->session);
    st_plot_view_redraw(self);
}

/* Against time, the values fit themselves unless Shift is held. */
static Axes zoomed_axes(StPlotView *self, GdkModifierType modifiers) {
    bool shifted = modifiers & GDK_SHIFT_MASK;
    return (Axes){!shifted, shifted || !st_plot_view_has_time_axis(self)};
}

static gboolean scrolled(StPlotView *self, double x, double y,
                         GtkEventControllerScroll *controller) {
    if (self->drawn && !isnan(self->pointer.x))
        transform(self, zoomed_axes(self, st_modifiers(controller)), self->pointer,
                  pow(1.25, -st_scroll_steps(controller, y)), (StPoint){0, 0});
    return true;
}

static void drag_began(StPlotView *self) {
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->dragged_by = (StPoint){0, 0};
}

static void drag_updated(StPlotView *self, double x, double y) {
    self->dragged |= hypot(x, y) > CLICK_SLACK;
    if (!self->dragged || !self->drawn || self->stale)
        return;
    transform(self, (Axes){true, self->y_is_set || !st_plot_view_has_time_axis(self)},
              (StPoint){0, 0}, 1, (StPoint){x - self->dragged_by.x, y - self->dragged_by.y});
    self->dragged_by = (StPoint){x, y};
}

static void drag_ended(StPlotView *self) {
    StSession *session = self->session;
    bool clicked = !self->dragged && self->drawn && session && !isnan(self->pointer.x);
    self->dragged = false;
    if (!clicked)
        return;
    st_session_play(session, false);
    StPlotHit hit;
    bool picked = !self->stale && st_plot_pick(self->plot, self->pointer, &hit) && hit.track >= 0 &&
                  hit.track < st_session_count(session);
    if (picked)
        st_session_select(session, hit.track);
    if (st_plot_view_has_time_axis(self)) {
        /* In a gap the nearest sample is far from the frame that was meant. */
        picked = picked && fabs(st_plot_to_screen(self->plot, hit.data).x - self->pointer.x) <=
                               2 * CLICK_SLACK;
        st_session_set_frame(session, st_session_nearest_frame(
                                          session, st_plot_to_data(self->plot, self->pointer).x));
    }
    if (picked)
        st_session_set_frame(session, st_session_frame_at(session, hit.position));
}

static void pressed(StPlotView *self, int presses) {
    if (presses == 2 && self->drawn)
        reset(self);
}

static void moved(StPlotView *self, double x, double y) {
    self->pointer = (StPoint){x, y};
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void left(StPlotView *self) {
    moved(self, NAN, NAN);
}

static gboolean key_pressed(StPlotView *self, guint key, guint code, GdkModifierType modifiers) {
    if (!self->drawn || modifiers & GDK_CONTROL_MASK)
        return false;
    bool timed = st_plot_view_has_time_axis(self);
    cairo_rectangle_t area = st_plot_area(self->plot);
    StPoint pivot = {area.x + area.width / 2, area.y + area.height / 2};
    if (timed)
        pivot.x =
            st_plot_to_screen(self->plot,
                              (StPoint){st_session_time(self->session, self->session->frame), 0})
                .x;
    int zoom = (key == GDK_KEY_plus || key == GDK_KEY_equal) - (key == GDK_KEY_minus);
    int x = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
        y = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    if (key == GDK_KEY_0)
        reset(self);
    else if (x && timed)
        st_session_step(self->session, x);
    else if (zoom || (!timed && (x || y)))
        transform(self, zoomed_axes(self, 0), pivot, pow(2, zoom),
                  (StPoint){-x * PAN_STEP, -y * PAN_STEP});
    else
        return false;
    return true;
}

void st_plot_view_add_controllers(StPlotView *self) {
    GtkGesture *drag = st_add_controller(self, gtk_gesture_drag_new());
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(drag_began), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(drag_updated), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(drag_ended), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_gesture_click_new()), "pressed",
                             G_CALLBACK(pressed), self);
    GtkEventController *motion = st_add_controller(self, gtk_event_controller_motion_new());
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(moved), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(moved), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(left), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_event_controller_scroll_new(
                                                         GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
                             "scroll", G_CALLBACK(scrolled), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_event_controller_key_new()), "key-pressed",
                             G_CALLBACK(key_pressed), self);
}
