#include "sidebar/setting-row.h"

#include "model/edits.h"

#include <math.h>

struct _StSettingRow {
    AdwActionRow parent_instance;
    StSession *session;
    GtkEntry *entry;
    GtkDropDown *chooser;
    char *setting, **values;
    bool refreshing, edited;
};

G_DEFINE_FINAL_TYPE(StSettingRow, st_setting_row, ADW_TYPE_ACTION_ROW)

enum {
    PROP_SETTING = 1,
    PROP_VALUES,
    PROP_CHOICES,
    PROP_PLACEHOLDER,
};

/* What holds while the entry is empty, for the settings that the movie decides. */
static char *describe_default(const StSettingRow *self) {
    const StSourceInfo *info = self->session->movie->info;
    if (g_str_equal(self->setting, "pixel-size"))
        return info->pixel_size_um > 0 ? g_strdup_printf("%.5g µm", info->pixel_size_um)
                                       : g_strdup(_("unknown"));
    if (g_str_equal(self->setting, "fps"))
        return info->interval_s > 0 ? g_strdup_printf("%.5g", 1 / info->interval_s)
                                    : g_strdup(_("unknown"));
    if (g_str_equal(self->setting, "interval"))
        return info->interval_s > 0 ? g_strdup_printf("%.5g s", info->interval_s)
                                    : g_strdup(_("unknown"));
    if (g_str_equal(self->setting, "frames"))
        return g_strdup_printf("0:%d", info->frames - 1);
    if (g_str_equal(self->setting, "reference"))
        return g_strdup_printf("%d", self->session->plan.first);
    return NULL;
}

/* A derived value has more digits than the entry has room for. */
static char *shorten(const char *value) {
    char *unit = NULL;
    double number = g_ascii_strtod(value, &unit);
    if (unit > value && (g_str_equal(unit, "um") || g_str_equal(unit, "s")))
        return g_strdup_printf("%.5g %s", number, *unit == 'u' ? "µm" : unit);
    return unit > value && !*unit && number != floor(number) ? g_strdup_printf("%.5g", number)
                                                             : g_strdup(value);
}

static void show_choice(StSettingRow *self, const char *value) {
    guint count = g_strv_length(self->values), index = 0;
    while (value && index < count && !g_str_equal(value, self->values[index]))
        index++;
    /* A value that is none of the words is shown by the list's last item. */
    guint items = g_list_model_get_n_items(gtk_drop_down_get_model(self->chooser));
    gtk_drop_down_set_selected(self->chooser, index < items ? index : 0);
}

static void refresh(StSettingRow *self) {
    g_autofree char *value = st_settings_get(&self->session->state->settings, self->setting);
    self->refreshing = true;
    if (self->values) {
        show_choice(self, value);
    } else if (!self->edited) {
        g_autofree char *fallback = describe_default(self);
        g_autofree char *text = shorten(value ? value : "");
        if (fallback)
            gtk_entry_set_placeholder_text(self->entry, fallback);
        if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(self->entry)))) {
            gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
            gtk_editable_set_position(GTK_EDITABLE(self->entry), -1);
        }
    }
    self->refreshing = false;
}

static const StSetting *find_setting(const StSettingRow *self) {
    const StSetting *setting = st_settings_table();
    while (!g_str_equal(setting->name, self->setting))
        setting++;
    return setting;
}

/* The library's own message speaks of the command line's option. */
static bool check_form(StSettingRow *self, const char *value, GError **error) {
    const StSetting *setting = find_setting(self);
    g_auto(StSettings) trial;
    st_settings_init(&trial);
    return !value || setting->parse(&trial, value) ||
           /* TRANSLATORS: what was typed, a setting's title, its explanation, and a valid value */
           st_fail(error, ST_ERROR_USAGE, _("“%s” is not a value for “%s”. %s. For example: %s"),
                   value, adw_preferences_row_get_title(ADW_PREFERENCES_ROW(self)),
                   _(setting->help), setting->example);
}

/* A value that is refused gives way to the one in force, so the row never shows what is not so. */
static void apply(StSettingRow *self, const char *value) {
    g_autoptr(GError) error = NULL;
    self->edited = false;
    if (!check_form(self, value, &error) ||
        !st_session_set_setting(self->session, self->setting, value, NULL, &error))
        st_session_fail(self->session, error);
    refresh(self);
}

static void text_changed(StSettingRow *self) {
    self->edited |= !self->refreshing;
}

static void text_entered(StSettingRow *self) {
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry))));
    if (self->edited && self->session && !self->session->closed)
        apply(self, *text ? text : NULL);
}

static void chosen(StSettingRow *self) {
    if (self->refreshing || !self->session || !self->session->movie)
        return;
    guint index = gtk_drop_down_get_selected(self->chooser);
    if (index < g_strv_length(self->values)) {
        apply(self, index ? self->values[index] : NULL);
    } else {
        gtk_widget_activate_action(GTK_WIDGET(self), "win.use-references", NULL);
        refresh(self);
    }
}

static void session_changed(StSettingRow *self, StChange change) {
    if (self->session->movie && change & (ST_CHANGED_SETTINGS | ST_CHANGED_MOVIE))
        refresh(self);
}

static void bind_row(StSettingRow *self, StSession *session) {
    self->session = session;
    GtkWidget *control = self->values ? GTK_WIDGET(self->chooser) : GTK_WIDGET(self->entry);
    gtk_widget_set_visible(control, true);
    adw_action_row_set_activatable_widget(ADW_ACTION_ROW(self), control);
    if (!self->values)
        gtk_widget_set_tooltip_text(GTK_WIDGET(self), _(find_setting(self)->help));
    st_session_observe(session, session_changed, self);
    session_changed(self, ST_CHANGED_ALL);
}

void st_setting_rows_bind(GtkWidget *container, StSession *session) {
    for (GtkWidget *child = gtk_widget_get_first_child(container); child;
         child = gtk_widget_get_next_sibling(child))
        if (ST_IS_SETTING_ROW(child))
            bind_row(ST_SETTING_ROW(child), session);
        else
            st_setting_rows_bind(child, session);
}

static void st_setting_row_set_property(GObject *object, guint id, const GValue *value,
                                        GParamSpec *property) {
    StSettingRow *self = ST_SETTING_ROW(object);
    if (id == PROP_SETTING)
        self->setting = g_value_dup_string(value);
    else if (id == PROP_VALUES)
        self->values = g_strsplit(g_value_get_string(value), " ", 0);
    else if (id == PROP_CHOICES)
        gtk_drop_down_set_model(self->chooser, g_value_get_object(value));
    else
        gtk_entry_set_placeholder_text(self->entry, g_value_get_string(value));
}

static void st_setting_row_finalize(GObject *object) {
    g_free(ST_SETTING_ROW(object)->setting);
    g_strfreev(ST_SETTING_ROW(object)->values);
    G_OBJECT_CLASS(st_setting_row_parent_class)->finalize(object);
}

static void st_setting_row_class_init(StSettingRowClass *class) {
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    object_class->set_property = st_setting_row_set_property;
    object_class->finalize = st_setting_row_finalize;
    g_object_class_install_property(
        object_class, PROP_SETTING,
        g_param_spec_string("setting", NULL, NULL, NULL, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object_class, PROP_VALUES,
        g_param_spec_string("values", NULL, NULL, NULL, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object_class, PROP_CHOICES,
        g_param_spec_object("choices", NULL, NULL, G_TYPE_LIST_MODEL, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object_class, PROP_PLACEHOLDER,
        g_param_spec_string("placeholder", NULL, NULL, NULL, G_PARAM_WRITABLE));
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/sidebar/setting-row.ui");
    gtk_widget_class_bind_template_child(widget_class, StSettingRow, entry);
    gtk_widget_class_bind_template_child(widget_class, StSettingRow, chooser);
    gtk_widget_class_bind_template_callback(widget_class, text_changed);
    gtk_widget_class_bind_template_callback(widget_class, text_entered);
    gtk_widget_class_bind_template_callback(widget_class, chosen);
}

static void st_setting_row_init(StSettingRow *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
