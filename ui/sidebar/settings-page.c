#include "sidebar/settings-page.h"

#include "model/viewing.h"
#include "sidebar/setting-row.h"

struct _StSettingsPage {
    AdwBin parent_instance;
    StSession *session;
    AdwPreferencesGroup *units;
};

G_DEFINE_FINAL_TYPE(StSettingsPage, st_settings_page, ADW_TYPE_BIN)

static void session_changed(StSettingsPage *self, StChange change) {
    if (self->session->movie && change & ST_CHANGED_MOVIE) {
        g_autofree char *text =
            g_markup_escape_text(st_time_source_text(self->session->movie->info->time_source), -1);
        adw_preferences_group_set_description(self->units, text);
    }
}

void st_settings_page_bind(StSettingsPage *self, StSession *session) {
    self->session = session;
    st_setting_rows_bind(GTK_WIDGET(self), session);
    st_session_observe(session, session_changed, self);
}

static void st_settings_page_class_init(StSettingsPageClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(ST_TYPE_SETTING_ROW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/sidebar/settings-page.ui");
    gtk_widget_class_bind_template_child(widget_class, StSettingsPage, units);
}

static void st_settings_page_init(StSettingsPage *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
