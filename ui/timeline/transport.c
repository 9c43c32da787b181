#include "timeline/transport.h"

#include "core/number.h"
#include "model/tracking.h"
#include "model/viewing.h"

#include <math.h>

struct _StTransport {
    GtkBox parent_instance;
    StSession *session;
    GtkButton *play;
    GtkEditable *frame;
    GtkLabel *time;
    GtkWidget *plot_buttons, *trouble;
};

G_DEFINE_FINAL_TYPE(StTransport, st_transport, GTK_TYPE_BOX)

static void show_time(StTransport *self) {
    const StSession *session = self->session;
    const StSourceInfo *info = session->movie->info;
    g_autoptr(GString) text = g_string_new(NULL);
    /* TRANSLATORS: follows the number of the frame in view; %d is the last frame's */
    g_string_printf(text, _("of %d"), session->plan.last);
    if (st_tracks_units(session->tracks)->timed) {
        int digits =
            info->interval_s > 0 ? (int)CLAMP(1 - floor(log10(info->interval_s)), 0, 9) : 3;
        g_string_append_printf(text, "  ·  %.*f s", digits,
                               st_session_time(session, session->frame));
    }
    if (info->time_source == ST_TIME_PLAYBACK)
        g_string_append_printf(text, " (%s)", _("playback time"));
    gtk_label_set_label(self->time, text->str);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->time), st_time_source_text(info->time_source));
}

static bool has_trouble(const StSession *session) {
    for (int i = 0; i < st_session_count(session); i++)
        if (st_session_entry(session, i)->troubles->len)
            return true;
    return false;
}

static void session_changed(StTransport *self, StChange change) {
    const StSession *session = self->session;
    if (!session->movie)
        return;
    gtk_widget_set_visible(self->plot_buttons, st_session_has_rows(session));
    if (change & (ST_CHANGED_REVIEW | ST_CHANGED_REGIONS))
        gtk_widget_set_visible(self->trouble, has_trouble(session));
    if (!(change & (ST_CHANGED_FRAME | ST_CHANGED_TABLE | ST_CHANGED_MOVIE)))
        return;
    g_autofree char *number = g_strdup_printf("%d", session->frame);
    gtk_editable_set_text(self->frame, number);
    const char *icon = st_session_is_playing(session) ? "media-playback-pause-symbolic"
                                                      : "media-playback-start-symbolic";
    if (g_strcmp0(icon, gtk_button_get_icon_name(self->play)) != 0)
        gtk_button_set_icon_name(self->play, icon);
    show_time(self);
}

static void frame_entered(StTransport *self) {
    int frame = self->session->frame;
    st_parse_int(gtk_editable_get_text(self->frame), 0, G_MAXINT, &frame);
    st_session_play(self->session, false);
    st_session_set_frame(self->session, frame);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.focus-picture", NULL);
}

static void speed_chosen(StTransport *self, GParamSpec *property, GtkDropDown *chooser) {
    if (self->session)
        st_session_set_speed(self->session, pow(4, (int)gtk_drop_down_get_selected(chooser) - 1));
}

void st_transport_bind(StTransport *self, StSession *session) {
    self->session = session;
    st_session_observe(session, session_changed, self);
}

static void st_transport_class_init(StTransportClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/timeline/transport.ui");
    gtk_widget_class_bind_template_child(widget_class, StTransport, play);
    gtk_widget_class_bind_template_child(widget_class, StTransport, frame);
    gtk_widget_class_bind_template_child(widget_class, StTransport, time);
    gtk_widget_class_bind_template_child(widget_class, StTransport, plot_buttons);
    gtk_widget_class_bind_template_child(widget_class, StTransport, trouble);
    gtk_widget_class_bind_template_callback(widget_class, frame_entered);
    gtk_widget_class_bind_template_callback(widget_class, speed_chosen);
}

static void st_transport_init(StTransport *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
