/* The canvas' view: zoom, pan and the picture. */
#include "picture/canvas-private.h"

#include "model/review.h"
#include "model/viewing.h"

#include <math.h>

G_DEFINE_FINAL_TYPE(StCanvas, st_canvas, GTK_TYPE_WIDGET)

enum {
    MAX_ZOOM = 96,
    FIT_MARGIN_X = 56, /* clear of the tools */
    FIT_MARGIN_Y = 8,
};

static guint changed_signal;

StPoint st_canvas_to_screen(StCanvas *self, StPoint point) {
    return (StPoint){(point.x - self->centre.x) * self->zoom + self->middle.x,
                     (point.y - self->centre.y) * self->zoom + self->middle.y};
}

StPoint st_canvas_to_movie(StCanvas *self, StPoint screen) {
    return (StPoint){(screen.x - self->middle.x) / self->zoom + self->centre.x,
                     (screen.y - self->middle.y) / self->zoom + self->centre.y};
}

void st_canvas_changed(StCanvas *self) {
    gtk_widget_queue_draw(GTK_WIDGET(self));
    g_signal_emit(self, changed_signal, 0);
}

static double fitting_zoom(StCanvas *self) {
    StFormat format = self->session->movie->info->format;
    return fmin(2 * fmax(self->middle.x - FIT_MARGIN_X, 8) / format.width,
                2 * fmax(self->middle.y - FIT_MARGIN_Y, 8) / format.height);
}

void st_canvas_fit(StCanvas *self) {
    self->fitted = true;
    if (!self->session || !self->session->movie)
        return;
    StFormat format = self->session->movie->info->format;
    self->zoom = fmin(fitting_zoom(self), MAX_ZOOM);
    self->centre = (StPoint){(format.width - 1) / 2.0, (format.height - 1) / 2.0};
    st_canvas_changed(self);
}

void st_canvas_pan(StCanvas *self, double screen_x, double screen_y) {
    StFormat format = self->session->movie->info->format;
    self->centre.x = CLAMP(self->centre.x - screen_x / self->zoom, 0, format.width - 1);
    self->centre.y = CLAMP(self->centre.y - screen_y / self->zoom, 0, format.height - 1);
    self->fitted = false;
    st_canvas_changed(self);
}

void st_canvas_zoom_about(StCanvas *self, StPoint screen, double zoom) {
    StPoint pivot = st_canvas_to_movie(self, screen);
    self->zoom = fmin(fmax(zoom, fmin(fitting_zoom(self) / 2, 1)), MAX_ZOOM);
    StPoint moved = st_canvas_to_screen(self, pivot);
    st_canvas_pan(self, screen.x - moved.x, screen.y - moved.y);
}

double st_canvas_get_zoom(StCanvas *self) {
    return self->zoom;
}

void st_canvas_set_zoom(StCanvas *self, double zoom) {
    st_canvas_zoom_about(self, isnan(self->screen_pointer.x) ? self->middle : self->screen_pointer,
                         zoom);
}

bool st_canvas_get_pointer(StCanvas *self, int *x, int *y) {
    if (!self->session->picture || isnan(self->screen_pointer.x))
        return false;
    StPoint point = st_canvas_to_movie(self, self->screen_pointer);
    StFormat format = self->session->picture->batch->format;
    *x = (int)floor(point.x + 0.5);
    *y = (int)floor(point.y + 0.5);
    return *x >= 0 && *y >= 0 && *x < format.width && *y < format.height;
}

void st_canvas_set_tool(StCanvas *self, StTool tool) {
    self->tool = tool;
    st_canvas_abort(self);
}

const char *st_canvas_get_advice(StCanvas *self, bool *is_warning) {
    static const char *const hints[ST_TOOL_COUNT] = {
        N_("Drag on the picture to mark what to follow"),
        N_("Drag on the picture to draw an ellipse"),
        N_("Click the corners and then the first again, or drag around the object"),
        N_("Click inside an object to mark its outline"),
        N_("Drag over the area to fill with a grid, or click for the whole picture"),
        N_("Drag along something whose length you know"),
    };
    const StSession *session = self->session;
    *is_warning = true;
    if (self->draft)
        return st_quality_advice(self->draft_quality);
    if (session->picture && session->picture->batch->frames[0].damaged)
        return _("This frame is damaged, so nothing is tracked on it");
    *is_warning = false;
    if (self->tool > ST_TOOL_ELLIPSE || !st_session_count(session))
        return _(hints[self->tool]);
    return NULL;
}

/* When zoomed in, the view follows the selected region from frame to frame. */
static void reveal_current(StCanvas *self) {
    const StEntry *entry = st_session_current(self->session);
    if (!entry || self->fitted || self->drag)
        return;
    StPlace place = st_session_place(self->session, entry, st_session_shown_frame(self->session));
    StPoint point = st_canvas_to_screen(self, place.centre);
    StRect box = entry->mark->region->box;
    if (fabs(point.x - self->middle.x) > self->middle.x + box.width * self->zoom / 2 ||
        fabs(point.y - self->middle.y) > self->middle.y + box.height * self->zoom / 2)
        st_canvas_pan(self, self->middle.x - point.x, self->middle.y - point.y);
}

static bool has_all_rows(const StSession *session) {
    int position = st_session_position(session, st_session_shown_frame(session));
    for (int i = 0; i < st_session_count(session); i++)
        if (st_session_entry(session, i)->scanned <= position)
            return false;
    return true;
}

static void session_changed(StCanvas *self, StChange change) {
    if (!self->session->movie)
        return;
    if (change == ST_CHANGED_ALL || (change & ST_CHANGED_MOVIE && self->fitted))
        st_canvas_fit(self);
    if (change & (ST_CHANGED_REGIONS | ST_CHANGED_TABLE) && self->drag >= ST_DRAG_MOVE)
        st_canvas_abort(self);
    if (change & (ST_CHANGED_SELECTION | ST_CHANGED_FRAME))
        reveal_current(self);
    if (change & ST_CHANGED_ACTIVITIES)
        st_canvas_judge_draft(self);
    StChange unseen = ST_CHANGED_ACTIVITIES | ST_CHANGED_FRAME | ST_CHANGED_RANGE;
    /* While tracking goes on past this frame, nothing on it changes. */
    if (self->drew_all_rows && has_all_rows(self->session))
        unseen |= ST_CHANGED_ROWS | ST_CHANGED_REVIEW;
    if (change & ~unseen)
        st_canvas_changed(self);
}

void st_canvas_bind(StCanvas *self, StSession *session) {
    self->session = g_object_ref(session);
    st_session_observe(session, session_changed, self);
    g_signal_connect_object(st_preferences(), "changed", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}

static void st_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    StCanvas *self = ST_CANVAS(widget);
    if (!self->session->picture)
        return;
    self->drew_all_rows = has_all_rows(self->session);
    int scale = gtk_widget_get_scale_factor(widget);
    StPoint corner = st_canvas_to_screen(self, (StPoint){-0.5, -0.5});
    cairo_surface_t *surface = st_surface_new(widget);
    st_picture_paint(self->session->picture, self->session->levels,
                     (StPoint){corner.x * scale, corner.y * scale}, self->zoom * scale, surface);
    cairo_t *cr = cairo_create(surface);
    st_canvas_draw_overlay(self, cr);
    cairo_destroy(cr);
    st_snapshot_surface(snapshot, widget, surface);
    cairo_surface_destroy(surface);
}

static void st_canvas_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
    StCanvas *self = ST_CANVAS(widget);
    self->middle = (StPoint){width / 2.0, height / 2.0};
    if (self->fitted)
        st_canvas_fit(self);
}

static void st_canvas_finalize(GObject *object) {
    StCanvas *self = ST_CANVAS(object);
    g_clear_object(&self->session);
    g_clear_pointer(&self->draft, st_region_free);
    g_array_unref(self->corners);
    G_OBJECT_CLASS(st_canvas_parent_class)->finalize(object);
}

static void st_canvas_class_init(StCanvasClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = st_canvas_finalize;
    widget_class->snapshot = st_canvas_snapshot;
    widget_class->size_allocate = st_canvas_size_allocate;
    gtk_widget_class_set_css_name(widget_class, "canvas");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    changed_signal = g_signal_new("changed", ST_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
    g_signal_new("menu", ST_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                 G_TYPE_INT, G_TYPE_INT);
}

static void st_canvas_init(StCanvas *self) {
    self->zoom = 1;
    self->fitted = true;
    self->screen_pointer = (StPoint){NAN, NAN};
    self->corners = g_array_new(false, false, sizeof(StPoint));
    self->last_width = self->last_height = 32;
    gtk_widget_set_focusable(GTK_WIDGET(self), true);
    st_canvas_add_pointer_controllers(self);
    st_canvas_add_key_controller(self);
}
