#include "picture/activity-bar.h"

/* What ends sooner would only flash by. */
enum {
    QUIET_MICROSECONDS = 250000
};

struct _StActivityBar {
    AdwBin parent_instance;
    StSession *session;
    GtkLabel *title, *detail;
    GtkProgressBar *progress;
};

G_DEFINE_FINAL_TYPE(StActivityBar, st_activity_bar, ADW_TYPE_BIN)

static void session_changed(StActivityBar *self, StChange change) {
    if (!(change & ST_CHANGED_ACTIVITIES))
        return;
    StActivity *shown = NULL;
    for (guint i = 0; !shown && i < self->session->activities->len; i++) {
        StActivity *activity = self->session->activities->pdata[i];
        if (activity->title && !g_cancellable_is_cancelled(activity->cancellable) &&
            g_get_monotonic_time() - activity->started_at > QUIET_MICROSECONDS)
            shown = activity;
    }
    gtk_widget_set_visible(GTK_WIDGET(self), shown != NULL);
    if (!shown)
        return;
    g_autofree char *detail = NULL;
    double fraction = st_activity_progress(shown, &detail);
    gtk_label_set_label(self->title, shown->title);
    gtk_label_set_label(self->detail, detail ? detail : "");
    gtk_widget_set_visible(GTK_WIDGET(self->detail), detail != NULL);
    if (fraction < 0)
        gtk_progress_bar_pulse(self->progress);
    else
        gtk_progress_bar_set_fraction(self->progress, fraction);
}

void st_activity_bar_bind(StActivityBar *self, StSession *session) {
    self->session = session;
    st_session_observe(session, session_changed, self);
}

static void st_activity_bar_class_init(StActivityBarClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/picture/activity-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, StActivityBar, title);
    gtk_widget_class_bind_template_child(widget_class, StActivityBar, detail);
    gtk_widget_class_bind_template_child(widget_class, StActivityBar, progress);
}

static void st_activity_bar_init(StActivityBar *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
