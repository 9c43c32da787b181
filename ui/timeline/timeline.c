#include "timeline/timeline.h"

#include "model/review.h"
#include "model/viewing.h"

#include <math.h>

enum {
    BAR_HEIGHT = 10,
    MAX_MARKED_REGIONS = 64, /* whose own frames and corrections are marked */
};

struct _StTimeline {
    GtkWidget parent_instance;
    StSession *session;
    double pointer_x;
};

G_DEFINE_FINAL_TYPE(StTimeline, st_timeline, GTK_TYPE_WIDGET)

static int axis_width(StTimeline *self) {
    return MAX(gtk_widget_get_width(GTK_WIDGET(self)) - ST_TIME_MARGIN_LEFT - ST_TIME_MARGIN_RIGHT,
               1);
}

static double time_at(StTimeline *self, double x) {
    StRange range = self->session->range;
    return range.low + (x - ST_TIME_MARGIN_LEFT) / axis_width(self) * (range.high - range.low);
}

static double frame_x(StTimeline *self, int frame) {
    StRange range = self->session->range;
    return ST_TIME_MARGIN_LEFT + (st_session_time(self->session, frame) - range.low) /
                                     (range.high - range.low) * axis_width(self);
}

static int position_at(StTimeline *self, double x) {
    return st_session_position(self->session,
                               st_session_nearest_frame(self->session, time_at(self, x)));
}

/* How tall the mark is for some positions: in full for the selected region, and otherwise by the
 * share of regions in trouble. */
static double trouble_share(StTimeline *self, const StEntry *current, int first, int last) {
    const StSession *session = self->session;
    StTrackView view = current ? st_tracks_view(session->tracks, current->index) : (StTrackView){0};
    int most = 0;
    for (int position = first; position <= last; position++) {
        int count = st_tracks_trouble(session->tracks, position);
        if (count && current && position < view.filled &&
            st_status_is_doubtful(view.records[position].status))
            return 1;
        most = MAX(most, count);
    }
    return most ? 0.3 + 0.7 * most / MAX(st_session_count(session), 1) * (current ? 0.4 : 1) : 0;
}

static void draw_troubles(StTimeline *self, GtkSnapshot *snapshot, float bottom) {
    GdkRGBA colour = st_theme_colour(GTK_WIDGET(self), "orange_3", 1);
    const StEntry *current = st_session_current(self->session);
    int end = ST_TIME_MARGIN_LEFT + axis_width(self), start = 0, previous_height = 0;
    for (int x = ST_TIME_MARGIN_LEFT; x <= end; x++) {
        int height =
            x == end
                ? 0
                : (int)round(BAR_HEIGHT * trouble_share(self, current, position_at(self, x - 0.5),
                                                        position_at(self, x + 1.5)));
        if (height == previous_height)
            continue;
        if (previous_height)
            st_snapshot_box(
                snapshot, colour,
                GRAPHENE_RECT_INIT(start, bottom - previous_height, x - start, previous_height), 0);
        start = x;
        previous_height = height;
    }
}

static void draw_tick(StTimeline *self, GtkSnapshot *snapshot, int frame, GdkRGBA colour,
                      graphene_rect_t shape, float radius) {
    double x = round(frame_x(self, frame));
    shape.origin.x = (float)x - shape.size.width / 2;
    if (x >= ST_TIME_MARGIN_LEFT && x <= ST_TIME_MARGIN_LEFT + axis_width(self))
        st_snapshot_box(snapshot, colour, shape, radius);
}

static void draw_marks(StTimeline *self, GtkSnapshot *snapshot, float top) {
    const StSession *session = self->session;
    graphene_rect_t dot = GRAPHENE_RECT_INIT(0, top - 8, 6, 6);
    for (int i = 0, marked = 0; i < st_session_count(session) && marked < MAX_MARKED_REGIONS; i++) {
        const GArray *manual = st_session_entry(session, i)->mark->region->manual;
        marked += manual->len > 0;
        for (guint k = 0; k < manual->len; k++)
            draw_tick(self, snapshot, g_array_index(manual, StManualPosition, k).frame,
                      st_rgba(st_track_colour(i, st_is_dark())), dot, 3);
    }
    if (st_session_count(session))
        draw_tick(self, snapshot, session->plan.reference_first,
                  st_theme_colour(GTK_WIDGET(self), "window_fg_color", 0.7f),
                  GRAPHENE_RECT_INIT(0, top - 4, 2, BAR_HEIGHT + 8), 0);
}

static void st_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    StTimeline *self = ST_TIMELINE(widget);
    const StSession *session = self->session;
    if (!session->movie)
        return;
    float top = roundf((float)(gtk_widget_get_height(widget) - BAR_HEIGHT) / 2);
    graphene_rect_t bar =
        GRAPHENE_RECT_INIT(ST_TIME_MARGIN_LEFT, top, axis_width(self), BAR_HEIGHT);
    GskRoundedRect outline;
    gtk_snapshot_push_rounded_clip(snapshot, gsk_rounded_rect_init_from_rect(&outline, &bar, 3));
    st_snapshot_box(snapshot, st_theme_colour(widget, "window_fg_color", 0.15f), bar, 0);
    int filled = st_session_count(session) ? st_tracks_filled(session->tracks) : 0;
    if (filled) {
        double end = frame_x(self, st_session_frame_at(session, filled)) - ST_TIME_MARGIN_LEFT;
        bar.size.width = (float)CLAMP(end, 0, bar.size.width);
        st_snapshot_box(snapshot, st_theme_colour(widget, "accent_bg_color", 0.4f), bar, 0);
    }
    draw_troubles(self, snapshot, top + BAR_HEIGHT);
    gtk_snapshot_pop(snapshot);
    draw_marks(self, snapshot, top);
    draw_tick(self, snapshot, session->frame, st_theme_colour(widget, "accent_color", 1),
              GRAPHENE_RECT_INIT(0, top - 6, 6, BAR_HEIGHT + 12), 3);
}

static void scrub(GtkGestureDrag *gesture, double x, double y, StTimeline *self) {
    if (!gtk_gesture_get_point(GTK_GESTURE(gesture),
                               gtk_gesture_single_get_current_sequence(GTK_GESTURE_SINGLE(gesture)),
                               &x, &y))
        return;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    st_session_play(self->session, false);
    x = CLAMP(x, ST_TIME_MARGIN_LEFT, ST_TIME_MARGIN_LEFT + axis_width(self));
    int frame = st_session_nearest_frame(self->session, time_at(self, x));
    double time = st_session_time(self->session, frame);
    /* A frame just past the visible range would make the axis jump under the pointer. */
    int inwards = (time < self->session->range.low) - (time > self->session->range.high);
    st_session_set_frame(self->session, frame + inwards * self->session->plan.step);
}

static void moved(StTimeline *self, double x) {
    self->pointer_x = x;
}

static gboolean scrolled(StTimeline *self, double x, double y,
                         GtkEventControllerScroll *controller) {
    st_session_zoom_range(self->session, time_at(self, self->pointer_x),
                          pow(1.25, -st_scroll_steps(controller, y)));
    return true;
}

static gboolean key_pressed(StTimeline *self, guint key, guint code, GdkModifierType modifiers) {
    int direction = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    if (direction)
        st_session_step(self->session, direction * (modifiers & GDK_SHIFT_MASK ? 10 : 1));
    return direction != 0;
}

static gboolean st_timeline_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                          GtkTooltip *tooltip) {
    StTimeline *self = ST_TIMELINE(widget);
    if (keyboard || !self->session->movie)
        return false;
    int position = position_at(self, x), count = st_tracks_trouble(self->session->tracks, position);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, _("Frame %d"), st_session_frame_at(self->session, position));
    if (count)
        g_string_append_printf(
            g_string_append_c(text, '\n'),
            g_dngettext(GETTEXT_PACKAGE, "%d region in trouble", "%d regions in trouble", count),
            count);
    gtk_tooltip_set_text(tooltip, text->str);
    return true;
}

static void session_changed(StTimeline *self, StChange change) {
    const StSession *session = self->session;
    if (session->movie && change & (ST_CHANGED_FRAME | ST_CHANGED_TABLE))
        gtk_accessible_update_property(
            GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_VALUE_MIN, (double)session->plan.first,
            GTK_ACCESSIBLE_PROPERTY_VALUE_MAX, (double)session->plan.last,
            GTK_ACCESSIBLE_PROPERTY_VALUE_NOW, (double)session->frame, -1);
    if (change & ~(ST_CHANGED_ACTIVITIES | ST_CHANGED_PICTURE))
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

void st_timeline_bind(StTimeline *self, StSession *session) {
    self->session = session;
    st_session_observe(session, session_changed, self);
}

static void st_timeline_class_init(StTimelineClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = st_timeline_snapshot;
    widget_class->query_tooltip = st_timeline_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_SLIDER);
}

static void st_timeline_init(StTimeline *self) {
    gtk_widget_set_focusable(GTK_WIDGET(self), true);
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), true);
    GtkGesture *drag = st_add_controller(self, gtk_gesture_drag_new());
    g_signal_connect(drag, "drag-begin", G_CALLBACK(scrub), self);
    g_signal_connect(drag, "drag-update", G_CALLBACK(scrub), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_event_controller_motion_new()), "motion",
                             G_CALLBACK(moved), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_event_controller_scroll_new(
                                                         GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
                             "scroll", G_CALLBACK(scrolled), self);
    g_signal_connect_swapped(st_add_controller(self, gtk_event_controller_key_new()), "key-pressed",
                             G_CALLBACK(key_pressed), self);
}
