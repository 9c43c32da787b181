#include "sidebar/inspector.h"

#include "model/edits.h"
#include "model/viewing.h"
#include "sidebar/thumbnails.h"

#include <math.h>

struct _StInspector {
    AdwBin parent_instance;
    StSession *session;
    GtkEditable *name;
    GtkImage *template, *match, *scores;
    GtkLabel *status, *numbers, *warning;

    StEntry *entry; /* the one whose name is shown */
    bool name_is_edited, stale;
};

G_DEFINE_FINAL_TYPE(StInspector, st_inspector, ADW_TYPE_BIN)

static void show_thumbnail(GtkImage *image, cairo_surface_t **surface) {
    g_autoptr(GdkTexture) texture = st_texture_from_surface(surface);
    gtk_image_set_from_paintable(image, GDK_PAINTABLE(texture));
}

static void show_thumbnails(void *owner, void *data) {
    StInspector *self = owner;
    StThumbnails *thumbnails = data;
    show_thumbnail(self->template, &thumbnails->template);
    show_thumbnail(self->match, &thumbnails->match);
    show_thumbnail(self->scores, &thumbnails->scores);
}

/* The canvas reports a frame that cannot be read. */
static void show_no_thumbnails(void *self, void *data, const GError *error) {
    show_thumbnails(self, data);
}

static void update_thumbnails(StInspector *self) {
    static const StActivityKind kind = {st_thumbnails_draw, show_thumbnails, show_no_thumbnails,
                                        st_thumbnails_free, false};
    if (!self->entry || !self->stale || st_session_running(self->session, &kind))
        return;
    self->stale = false;
    int side =
        gtk_image_get_pixel_size(self->template) * gtk_widget_get_scale_factor(GTK_WIDGET(self));
    st_session_start(self->session, &kind, self,
                     st_thumbnails_new(self->session, self->entry, side), NULL);
}

static void show_row(StInspector *self) {
    StPlace place =
        st_session_place(self->session, self->entry, st_session_shown_frame(self->session));
    StRow row = place.row;
    StRect box = self->entry->mark->region->box;
    g_autoptr(GString) status =
        g_string_new(place.tracked ? st_status_text(row.status) : _("Not tracked yet"));
    if (place.tracked && !isnan(row.score))
        g_string_append_printf(g_string_append(status, " · "), _("score %.3f"), row.score);
    gtk_label_set_label(self->status, status->str);
    st_set_css_class(GTK_WIDGET(self->status), "warning",
                     place.tracked && st_status_is_doubtful(row.status));

    g_autofree char *numbers = !place.tracked || place.at_home || !place.placed
                                   ? g_strdup_printf(_("%d × %d px, marked at %d, %d"), box.width,
                                                     box.height, box.x, box.y)
                               : isnan(row.sigma_x)
                                   ? g_strdup_printf("dx %.3f   dy %.3f px", row.dx, row.dy)
                                   : g_strdup_printf("dx %.3f ± %.3f   dy %.3f ± %.3f px", row.dx,
                                                     row.sigma_x, row.dy, row.sigma_y);
    gtk_label_set_label(self->numbers, numbers);
    const char *warning = st_entry_warning(self->entry);
    gtk_label_set_label(self->warning, warning ? warning : "");
    gtk_widget_set_visible(GTK_WIDGET(self->warning), warning != NULL);
}

static void apply_name(StInspector *self) {
    const StEntry *entry = self->entry;
    if (entry && self->name_is_edited && entry->index < st_session_count(self->session) &&
        st_session_entry(self->session, entry->index) == entry)
        st_session_rename(self->session, entry->index, gtk_editable_get_text(self->name));
    self->name_is_edited = false;
}

static void name_edited(StInspector *self) {
    self->name_is_edited = true;
}

static void name_entered(StInspector *self) {
    apply_name(self);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.focus-picture", NULL);
}

static void show_name(StInspector *self) {
    const char *name = self->entry->mark->region->name;
    g_autofree char *unnamed = g_strdup_printf(_("Region %d"), self->entry->index);
    gtk_editable_set_text(self->name, name ? name : "");
    gtk_entry_set_placeholder_text(GTK_ENTRY(self->name), unnamed);
    self->name_is_edited = false;
}

static void session_changed(StInspector *self, StChange change) {
    if (change & (ST_CHANGED_SELECTION | ST_CHANGED_REGIONS)) {
        apply_name(self);
        g_set_object(&self->entry, st_session_current(self->session));
        gtk_widget_set_visible(GTK_WIDGET(self), self->entry != NULL);
        if (self->entry)
            show_name(self);
    }
    if (self->entry && change & (ST_CHANGED_SELECTION | ST_CHANGED_ROWS | ST_CHANGED_PICTURE |
                                 ST_CHANGED_REVIEW)) {
        show_row(self);
        self->stale = true;
    }
    update_thumbnails(self);
}

void st_inspector_bind(StInspector *self, StSession *session) {
    self->session = session;
    st_session_observe(session, session_changed, self);
}

void st_inspector_start_renaming(StInspector *self) {
    gtk_widget_grab_focus(GTK_WIDGET(self->name));
}

static void st_inspector_dispose(GObject *object) {
    g_clear_object(&ST_INSPECTOR(object)->entry);
    G_OBJECT_CLASS(st_inspector_parent_class)->dispose(object);
}

static void st_inspector_class_init(StInspectorClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = st_inspector_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, ST_RESOURCES "/sidebar/inspector.ui");
    gtk_widget_class_bind_template_child(widget_class, StInspector, name);
    gtk_widget_class_bind_template_child(widget_class, StInspector, template);
    gtk_widget_class_bind_template_child(widget_class, StInspector, match);
    gtk_widget_class_bind_template_child(widget_class, StInspector, scores);
    gtk_widget_class_bind_template_child(widget_class, StInspector, status);
    gtk_widget_class_bind_template_child(widget_class, StInspector, numbers);
    gtk_widget_class_bind_template_child(widget_class, StInspector, warning);
    gtk_widget_class_bind_template_callback(widget_class, apply_name);
    gtk_widget_class_bind_template_callback(widget_class, name_edited);
    gtk_widget_class_bind_template_callback(widget_class, name_entered);
}

static void st_inspector_init(StInspector *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
