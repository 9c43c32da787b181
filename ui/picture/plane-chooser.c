#include "picture/plane-chooser.h"

#include "model/edits.h"

struct _StPlaneChooser {
    GtkBox parent_instance;
    StSession *session;
    GtkDropDown *channel, *slice, *position;
    bool refreshing;
};

G_DEFINE_FINAL_TYPE(StPlaneChooser, st_plane_chooser, GTK_TYPE_BOX)

static bool lists_the_same(GListModel *old, GtkStringList *new) {
    guint count = g_list_model_get_n_items(G_LIST_MODEL(new));
    return old && g_list_model_get_n_items(old) == count &&
           g_strcmp0(gtk_string_list_get_string(GTK_STRING_LIST(old), 0),
                     gtk_string_list_get_string(new, 0)) == 0;
}

/* Lists `count` numbered items after the `named` ones, which are NULL-terminated. */
static void fill(GtkDropDown *chooser, const char *const *named, const char *format, int count) {
    g_autoptr(GtkStringList) items = gtk_string_list_new(named);
    for (int i = 0; i < count; i++)
        gtk_string_list_take(items, g_strdup_printf(format, i));
    /* A new model would take the keys from a list that is open. */
    if (!lists_the_same(gtk_drop_down_get_model(chooser), items))
        gtk_drop_down_set_model(chooser, G_LIST_MODEL(items));
    gtk_widget_set_visible(GTK_WIDGET(chooser), g_list_model_get_n_items(G_LIST_MODEL(items)) > 1);
}

static void session_changed(StPlaneChooser *self, StChange change) {
    if (!self->session->movie || !(change & (ST_CHANGED_MOVIE | ST_CHANGED_SETTINGS)))
        return;
    const StSourceInfo *info = self->session->movie->info;
    const StSourceOptions *options = &self->session->state->settings.source;
    self->refreshing = true;
    if (change & ST_CHANGED_MOVIE) {
        const char *colours[] = {_("Luminance"), _("Red"), _("Green"), _("Blue"), NULL};
        fill(self->channel, info->colour ? colours : NULL, _("Channel %d"),
             info->colour ? 0 : info->channels);
        fill(self->slice, (const char *[]){_("Maximum of Slices"), NULL}, _("Slice %d"),
             info->slices > 1 ? info->slices : 0);
        fill(self->position, NULL, _("Position %d"), info->positions);
        gtk_widget_set_visible(GTK_WIDGET(self),
                               info->channels > 1 || info->slices > 1 || info->positions > 1);
    }
    gtk_drop_down_set_selected(self->channel,
                               info->colour ? options->channel + 1 : MAX(options->channel, 0));
    gtk_drop_down_set_selected(self->slice,
                               options->slice == ST_SLICE_MAXIMUM ? 0 : MAX(options->slice, 0) + 1);
    gtk_drop_down_set_selected(self->position, options->position);
    self->refreshing = false;
}

static void chosen(StPlaneChooser *self, GParamSpec *property, GtkDropDown *chooser) {
    if (self->refreshing || !self->session || !self->session->movie)
        return;
    bool is_slice = chooser == self->slice, is_channel = chooser == self->channel;
    int number = (int)gtk_drop_down_get_selected(chooser) -
                 (is_slice || (is_channel && self->session->movie->info->colour));
    g_autofree char *value =
        number >= 0 ? g_strdup_printf("%d", number) : g_strdup(is_slice ? "max" : NULL);
    g_autoptr(GError) error = NULL;
    if (!st_session_set_setting(self->session,
                                is_slice     ? "slice"
                                : is_channel ? "channel"
                                             : "position",
                                value, NULL, &error))
        st_session_fail(self->session, error);
}

void st_plane_chooser_bind(StPlaneChooser *self, StSession *session) {
    self->session = session;
    st_session_observe(session, session_changed, self);
}

static void st_plane_chooser_class_init(StPlaneChooserClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/picture/plane-chooser.ui");
    gtk_widget_class_bind_template_child(widget_class, StPlaneChooser, channel);
    gtk_widget_class_bind_template_child(widget_class, StPlaneChooser, slice);
    gtk_widget_class_bind_template_child(widget_class, StPlaneChooser, position);
    gtk_widget_class_bind_template_callback(widget_class, chosen);
}

static void st_plane_chooser_init(StPlaneChooser *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
