/* The plot is kept as an image, so that the playhead and the pointer's label move cheaply. Images
 * are drawn one at a time between the window's frames, which keep their pace among many tracks. */
#include "timeline/plot-view-private.h"

#include "model/review.h"
#include "model/viewing.h"
#include "results/units.h"
#include "timeline/timeline.h"

#include <math.h>

enum {
    MAX_DOTS = 24
};

G_DEFINE_FINAL_TYPE(StPlotView, st_plot_view, GTK_TYPE_WIDGET)

static GQueue waiting = G_QUEUE_INIT;
static guint drawing_source;

bool st_plot_view_has_time_axis(const StPlotView *self) {
    return self->session && self->kind <= ST_PLOT_SCORE;
}

/* Returns false if there is more to draw. */
static bool draw_plot(StPlotView *self) {
    GtkWidget *widget = GTK_WIDGET(self);
    bool timed = st_plot_view_has_time_axis(self);
    g_autofree char *font = pango_font_description_to_string(
        pango_context_get_font_description(gtk_widget_get_pango_context(widget)));
    StPlotStyle style = {.dark = st_is_dark(),
                         .transparent = true,
                         .legend = !self->session,
                         .hide_x_labels = self->hide_time_labels,
                         .font = font,
                         .left_margin = timed ? ST_TIME_MARGIN_LEFT : 0,
                         .right_margin = timed ? ST_TIME_MARGIN_RIGHT : 0,
                         .interactive = true};
    if (timed)
        st_plot_set_range(self->plot, ST_AXIS_X, self->session->range);
    cairo_surface_t *surface = st_surface_new(widget);
    cairo_t *cr = cairo_create(surface);
    bool complete = st_plot_draw(self->plot, cr, gtk_widget_get_width(widget),
                                 gtk_widget_get_height(widget), &style);
    cairo_destroy(cr);
    g_clear_pointer(&self->image, cairo_surface_destroy);
    self->image = surface;
    self->drawn = true;
    self->stale = false;
    gtk_widget_queue_draw(widget);
    return complete;
}

static gboolean draw_next(void *data) {
    StPlotView *view = g_queue_pop_head(&waiting);
    if (view && view->plot && gtk_widget_get_width(GTK_WIDGET(view)) && !draw_plot(view))
        g_queue_push_tail(&waiting, view);
    if (!waiting.length)
        drawing_source = 0;
    return drawing_source != 0;
}

void st_plot_view_redraw(StPlotView *self) {
    self->stale = true;
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || g_queue_find(&waiting, self))
        return;
    g_queue_push_tail(&waiting, self);
    if (!drawing_source)
        drawing_source = g_idle_add(draw_next, NULL);
}

bool st_plot_views_are_drawn(void) {
    return !waiting.length;
}

static bool is_inside(cairo_rectangle_t area, StPoint point) {
    return point.x >= area.x - 1 && point.x <= area.x + area.width + 1 && point.y >= area.y - 1 &&
           point.y <= area.y + area.height + 1;
}

static void draw_dot(StPlotView *self, GtkSnapshot *snapshot, StPoint data, GdkRGBA colour) {
    StPoint at = st_plot_to_screen(self->plot, data);
    if (!is_inside(st_plot_area(self->plot), at))
        return;
    st_snapshot_box(snapshot, st_theme_colour(GTK_WIDGET(self), "view_bg_color", 1),
                    GRAPHENE_RECT_INIT(at.x - 5, at.y - 5, 10, 10), 5);
    st_snapshot_box(snapshot, colour, GRAPHENE_RECT_INIT(at.x - 3.5, at.y - 3.5, 7, 7), 3.5f);
}

/* Where the regions are on their paths now. */
static void draw_places(StPlotView *self, GtkSnapshot *snapshot) {
    const StSession *session = self->session;
    StPoint scale = st_length_scale(st_tracks_units(session->tracks));
    int position = st_session_position(session, session->frame);
    for (int i = 0, dots = 0; i < st_session_count(session) && dots < MAX_DOTS; i++) {
        StTrackView view = st_tracks_view(session->tracks, i);
        if (position >= st_view_length(&view) ||
            (st_session_count(session) > MAX_DOTS && !st_session_entry(session, i)->selected))
            continue;
        StShift shift = st_view_displacement(&view, position);
        StPoint home = self->kind == ST_PLOT_PATHS ? st_tracks_label(session->tracks, i)->centre
                                                   : (StPoint){0, 0};
        draw_dot(self, snapshot,
                 (StPoint){(home.x + shift.x) * scale.x, (home.y + shift.y) * scale.y},
                 st_rgba(st_track_colour(i, st_is_dark())));
        dots++;
    }
}

static void draw_playhead(StPlotView *self, GtkSnapshot *snapshot) {
    cairo_rectangle_t area = st_plot_area(self->plot);
    double x = st_plot_to_screen(self->plot,
                                 (StPoint){st_session_time(self->session, self->session->frame), 0})
                   .x;
    if (is_inside(area, (StPoint){x, area.y}))
        st_snapshot_box(snapshot, st_theme_colour(GTK_WIDGET(self), "accent_color", 0.7f),
                        GRAPHENE_RECT_INIT(round(x) - 1, area.y, 2, area.height), 0);
}

static char *describe_hit(StPlotView *self, const StPlotHit *hit) {
    const char *x_unit = st_plot_unit(self->plot, ST_AXIS_X),
               *y_unit = st_plot_unit(self->plot, ST_AXIS_Y);
    GString *text = g_string_new(NULL);
    const StSession *session = self->session;
    if (session && hit->track >= 0 && hit->track < st_session_count(session)) {
        g_autofree char *title = st_entry_title(st_session_entry(session, hit->track));
        g_string_printf(text, _("%s, frame %d"), title,
                        st_session_frame_at(session, hit->position));
        g_string_append(text, ":  ");
    }
    if (!st_plot_view_has_time_axis(self))
        g_string_append_printf(text, "%.4g %s,  ", hit->data.x, x_unit ? x_unit : "");
    g_string_append_printf(text, "%.4g %s", hit->data.y, y_unit ? y_unit : "");
    return g_string_free(text, false);
}

static void draw_hover(StPlotView *self, GtkSnapshot *snapshot) {
    StPlotHit hit;
    if (self->dragged || self->stale || !is_inside(st_plot_area(self->plot), self->pointer) ||
        !st_plot_pick(self->plot, self->pointer, &hit))
        return;
    GtkWidget *widget = GTK_WIDGET(self);
    draw_dot(self, snapshot, hit.data, st_theme_colour(widget, "view_fg_color", 1));
    g_autofree char *text = describe_hit(self, &hit);
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    pango_layout_set_width(layout, (gtk_widget_get_width(widget) - 16) * PANGO_SCALE);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    double x = fmax(fmin(self->pointer.x + 18, gtk_widget_get_width(widget) - width - 8), 6);
    double y = self->pointer.y > height + 20 ? self->pointer.y - height - 14 : self->pointer.y + 18;
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(round(x), round(y)));
    st_snapshot_box(snapshot, (GdkRGBA){0, 0, 0, 0.8f},
                    GRAPHENE_RECT_INIT(-6, -3, width + 12, height + 6), 6);
    gtk_snapshot_append_layout(snapshot, layout, &(GdkRGBA){1, 1, 1, 1});
}

static void st_plot_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    StPlotView *self = ST_PLOT_VIEW(widget);
    if (self->image)
        st_snapshot_surface(snapshot, widget, self->image);
    if (!self->drawn)
        return;
    if (st_plot_view_has_time_axis(self))
        draw_playhead(self, snapshot);
    else if (self->session && self->kind != ST_PLOT_FIELD)
        draw_places(self, snapshot);
    draw_hover(self, snapshot);
}

void st_plot_view_set_plot(StPlotView *self, StPlot *plot) {
    g_clear_pointer(&self->plot, st_plot_free);
    self->plot = plot;
    self->drawn = self->y_is_set = false;
    st_plot_view_redraw(self);
}

static void session_changed(StPlotView *self, StChange change) {
    const StSession *session = self->session;
    if (!session->movie)
        return;
    if (change & (ST_CHANGED_TABLE | ST_CHANGED_MOVIE))
        st_plot_view_set_plot(self, st_plot_new_tracks(session->tracks, self->kind));
    StChange redrawn =
        ST_CHANGED_TABLE | ST_CHANGED_MOVIE | ST_CHANGED_SELECTION | ST_CHANGED_REGIONS;
    if (change & redrawn) {
        g_autoptr(GArray) selection = st_session_selection(session);
        st_plot_select(self->plot, (const int *)selection->data, (int)selection->len, false);
    }
    redrawn |= ST_CHANGED_ROWS | (st_plot_view_has_time_axis(self) ? ST_CHANGED_RANGE : 0);
    if (self->kind == ST_PLOT_FIELD) {
        st_plot_set_position(self->plot, st_session_position(session, session->frame));
        redrawn |= ST_CHANGED_FRAME;
    }
    if (change & redrawn)
        st_plot_view_redraw(self);
    else if (change & ST_CHANGED_FRAME)
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

void st_plot_view_bind(StPlotView *self, StSession *session, StPlotKind kind) {
    self->session = session;
    self->kind = kind;
    st_session_observe(session, session_changed, self);
}

void st_plot_view_set_kind(StPlotView *self, StPlotKind kind) {
    self->kind = kind;
    session_changed(self, ST_CHANGED_TABLE);
}

void st_plot_view_hide_time_labels(StPlotView *self, bool hide) {
    self->hide_time_labels = hide;
    st_plot_view_redraw(self);
}

static void st_plot_view_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
    StPlotView *self = ST_PLOT_VIEW(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (!self->image || cairo_image_surface_get_width(self->image) != width * scale ||
        cairo_image_surface_get_height(self->image) != height * scale)
        st_plot_view_redraw(self);
}

static void st_plot_view_map(GtkWidget *widget) {
    GTK_WIDGET_CLASS(st_plot_view_parent_class)->map(widget);
    st_plot_view_redraw(ST_PLOT_VIEW(widget));
}

static void st_plot_view_unmap(GtkWidget *widget) {
    StPlotView *self = ST_PLOT_VIEW(widget);
    g_queue_remove(&waiting, self);
    g_clear_pointer(&self->image, cairo_surface_destroy);
    self->drawn = false;
    GTK_WIDGET_CLASS(st_plot_view_parent_class)->unmap(widget);
}

static void st_plot_view_dispose(GObject *object) {
    StPlotView *self = ST_PLOT_VIEW(object);
    g_clear_pointer(&self->plot, st_plot_free);
    G_OBJECT_CLASS(st_plot_view_parent_class)->dispose(object);
}

static void st_plot_view_class_init(StPlotViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = st_plot_view_dispose;
    widget_class->snapshot = st_plot_view_snapshot;
    widget_class->map = st_plot_view_map;
    widget_class->unmap = st_plot_view_unmap;
    widget_class->size_allocate = st_plot_view_size_allocate;
    gtk_widget_class_set_css_name(widget_class, "plot");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void st_plot_view_init(StPlotView *self) {
    self->pointer = (StPoint){NAN, NAN};
    gtk_widget_set_focusable(GTK_WIDGET(self), true);
    st_plot_view_add_controllers(self);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(st_plot_view_redraw), self, G_CONNECT_SWAPPED);
    g_signal_connect(self, "notify::scale-factor", G_CALLBACK(st_plot_view_redraw), NULL);
}
