#include "window-private.h"

#include "model/tracking.h"

G_DEFINE_FINAL_TYPE(StWindow, st_window, ADW_TYPE_APPLICATION_WINDOW)

static const double picture_share = 0.62;

void st_window_focus_picture(StWindow *self) {
    gtk_widget_grab_focus(GTK_WIDGET(st_stage_get_canvas(self->stage)));
}

static void forget_toast(StWindow *self, AdwToast *toast) {
    if (self->toast == toast)
        g_clear_weak_pointer(&self->toast);
}

/* A new remark replaces the last, which would otherwise keep it waiting. */
void st_window_show_toast(StWindow *self, AdwToast *toast) {
    if (self->toast)
        adw_toast_dismiss(self->toast);
    g_set_weak_pointer(&self->toast, toast);
    g_signal_connect_object(toast, "dismissed", G_CALLBACK(forget_toast), self, G_CONNECT_SWAPPED);
    adw_toast_overlay_add_toast(self->toasts, toast);
}

static void show_message(StWindow *self, const char *text) {
    st_window_show_toast(self, st_toast_new(text));
}

static void show_problem(StWindow *self, const char *text) {
    self->close_when_written = false;
    gtk_label_set_label(self->banner_text, text);
    gtk_widget_set_visible(GTK_WIDGET(self->banner), true);
    g_clear_pointer(&self->problem_state, st_state_unref);
    self->problem_state = self->session->state ? st_state_ref(self->session->state) : NULL;
}

static void hide_problem(StWindow *self) {
    gtk_widget_set_visible(GTK_WIDGET(self->banner), false);
}

static void show_title(StWindow *self) {
    const StSession *session = self->session;
    const StSourceInfo *info = session->movie->info;
    g_autofree char *name = st_session_name(session);
    g_autofree char *title = g_strconcat(st_session_is_modified(session) ? "• " : "", name, NULL);
    g_autofree char *frames = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%d frame", "%d frames", info->frames), info->frames);
    g_autofree char *subtitle = g_strdup_printf(_("%d × %d · %d-bit · %s"), info->format.width,
                                                info->format.height, info->bit_depth, frames);
    gtk_window_set_title(GTK_WINDOW(self), title);
    adw_window_title_set_title(self->title, title);
    adw_window_title_set_subtitle(self->title, subtitle);
}

static void show_page(StWindow *self) {
    const StSession *session = self->session;
    bool has_movie = session->movie;
    gtk_stack_set_visible_child_name(self->pages, has_movie                  ? "work"
                                                  : session->activities->len ? "opening"
                                                                             : "welcome");
    gtk_widget_set_visible(self->edit_buttons, has_movie);
    gtk_widget_set_visible(self->result_buttons, has_movie);
    gtk_widget_set_visible(self->sidebar_button, has_movie);
    if (self->shows_plots != st_session_has_rows(session)) {
        self->shows_plots = !self->shows_plots;
        int height = gtk_widget_get_height(GTK_WIDGET(self->pages));
        gtk_paned_set_resize_end_child(self->paned, self->shows_plots);
        gtk_paned_set_position(self->paned,
                               self->shows_plots && height ? (int)(height * picture_share) : -1);
    }
}

/* The suggested button is the next step: first tracking, then exporting. */
static void show_next_step(StWindow *self) {
    bool tracked = st_session_is_tracked(self->session);
    st_set_css_class(self->track_button, "suggested-action", !tracked);
    st_set_css_class(self->export_button, "suggested-action", tracked);
}

static void session_changed(StWindow *self, StChange change) {
    show_page(self);
    show_next_step(self);
    st_window_update_actions(self, change);
    if (self->session->movie && change & (ST_CHANGED_DOCUMENT | ST_CHANGED_MOVIE))
        show_title(self);
    if (self->session->state != self->problem_state)
        hide_problem(self);
    if (change == ST_CHANGED_ALL)
        st_window_focus_picture(self);
    if (self->close_when_written && !st_session_is_writing(self->session)) {
        self->close_when_written = false;
        gtk_window_close(GTK_WINDOW(self));
    }
}

static gboolean dropped(StWindow *self, const GValue *value) {
    g_autoptr(GListStore) files = g_list_store_new(G_TYPE_FILE);
    g_autoptr(GSList) list = gdk_file_list_get_files(g_value_get_boxed(value));
    for (GSList *item = list; item; item = item->next)
        g_list_store_append(files, item->data);
    st_window_open_files(self, G_LIST_MODEL(files));
    return true;
}

static void close_now(StWindow *self) {
    GtkWindow *window = GTK_WINDOW(self);
    int width, height;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set_int(st_preferences(), "window-width", width);
    g_settings_set_int(st_preferences(), "window-height", height);
    g_settings_set_boolean(st_preferences(), "window-maximized", gtk_window_is_maximized(window));
    st_recovery_end(self->recovery);
    st_session_close(self->session);
    if (self->measure_window)
        gtk_window_destroy(GTK_WINDOW(g_steal_pointer(&self->measure_window)));
    gtk_window_destroy(window);
}

static gboolean st_window_close_request(GtkWindow *window) {
    StWindow *self = ST_WINDOW(window);
    st_window_focus_picture(self);
    if (st_session_is_writing(self->session)) {
        self->close_when_written = true;
        show_message(self, _("The window will close when its files are written"));
    } else {
        st_window_settle_unsaved(self, close_now);
    }
    return GDK_EVENT_STOP;
}

StSession *st_window_get_session(StWindow *self) {
    return self->session;
}

static void st_window_dispose(GObject *object) {
    StWindow *self = ST_WINDOW(object);
    st_session_close(self->session);
    st_window_drop_opening(self);
    g_clear_weak_pointer(&self->toast);
    G_OBJECT_CLASS(st_window_parent_class)->dispose(object);
}

static void st_window_finalize(GObject *object) {
    StWindow *self = ST_WINDOW(object);
    g_clear_pointer(&self->problem_state, st_state_unref);
    g_object_unref(self->recovery);
    g_object_unref(self->session);
    G_OBJECT_CLASS(st_window_parent_class)->finalize(object);
}

static void st_window_class_init(StWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = st_window_dispose;
    G_OBJECT_CLASS(class)->finalize = st_window_finalize;
    GTK_WINDOW_CLASS(class)->close_request = st_window_close_request;
    g_type_ensure(ST_TYPE_FILTER_EDITOR);
    g_type_ensure(ST_TYPE_OPENING_PAGE);
    g_type_ensure(ST_TYPE_PLOT_PANEL);
    g_type_ensure(ST_TYPE_REGIONS_PAGE);
    g_type_ensure(ST_TYPE_SETTINGS_PAGE);
    g_type_ensure(ST_TYPE_STAGE);
    g_type_ensure(ST_TYPE_TRANSPORT);
    gtk_widget_class_set_template_from_resource(widget_class, ST_RESOURCES "/window.ui");
    gtk_widget_class_bind_template_child(widget_class, StWindow, title);
    gtk_widget_class_bind_template_child(widget_class, StWindow, edit_buttons);
    gtk_widget_class_bind_template_child(widget_class, StWindow, result_buttons);
    gtk_widget_class_bind_template_child(widget_class, StWindow, sidebar_button);
    gtk_widget_class_bind_template_child(widget_class, StWindow, track_button);
    gtk_widget_class_bind_template_child(widget_class, StWindow, export_button);
    gtk_widget_class_bind_template_child(widget_class, StWindow, banner);
    gtk_widget_class_bind_template_child(widget_class, StWindow, banner_text);
    gtk_widget_class_bind_template_child(widget_class, StWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, StWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, StWindow, sidebar);
    gtk_widget_class_bind_template_child(widget_class, StWindow, flap);
    gtk_widget_class_bind_template_child(widget_class, StWindow, paned);
    gtk_widget_class_bind_template_child(widget_class, StWindow, opening_page);
    gtk_widget_class_bind_template_child(widget_class, StWindow, stage);
    gtk_widget_class_bind_template_child(widget_class, StWindow, transport);
    gtk_widget_class_bind_template_child(widget_class, StWindow, plots);
    gtk_widget_class_bind_template_child(widget_class, StWindow, regions_page);
    gtk_widget_class_bind_template_child(widget_class, StWindow, filter_editor);
    gtk_widget_class_bind_template_child(widget_class, StWindow, settings_page);
    gtk_widget_class_bind_template_callback(widget_class, hide_problem);
}

static void st_window_init(StWindow *self) {
    StSession *session = self->session = st_session_new();
    self->recovery = st_recovery_new(session);
    gtk_widget_init_template(GTK_WIDGET(self));
    st_stage_bind(self->stage, session);
    st_transport_bind(self->transport, session);
    st_plot_panel_bind(self->plots, session);
    st_regions_page_bind(self->regions_page, session);
    st_filter_editor_bind(self->filter_editor, session);
    st_settings_page_bind(self->settings_page, session);
    st_keep_narrow(adw_flap_get_flap(self->flap));
    st_label_inner_buttons(GTK_WIDGET(self));
    st_window_add_actions(self);
    st_session_observe(session, session_changed, self);
    g_signal_connect_object(session, "message", G_CALLBACK(show_message), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "problem", G_CALLBACK(show_problem), self, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(
        st_add_controller(self, gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY)), "drop",
        G_CALLBACK(dropped), self);
    session_changed(self, ST_CHANGED_DOCUMENT);
}

StWindow *st_window_new(GtkApplication *application) {
    GSettings *preferences = st_preferences();
    return g_object_new(ST_TYPE_WINDOW, "application", application, "default-width",
                        g_settings_get_int(preferences, "window-width"), "default-height",
                        g_settings_get_int(preferences, "window-height"), "maximized",
                        g_settings_get_boolean(preferences, "window-maximized"), NULL);
}
