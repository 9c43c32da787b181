#include "application.h"

#include "config.h"
#include "core/language.h"
#include "core/output.h"
#include "window.h"

#include <glib-unix.h>
#include <stdlib.h>
#include <unistd.h>

struct _StApplication {
    AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE(StApplication, st_application, ADW_TYPE_APPLICATION)

static const struct {
    const char *action, *keys[3];
} accelerators[] = {
    {"app.new-window", {"<Control>n"}},
    {"app.quit", {"<Control>q"}},
    {"window.close", {"<Control>w"}},
    {"win.open", {"<Control>o"}},
    {"win.open-folder", {"<Control><Shift>o"}},
    {"win.save", {"<Control>s"}},
    {"win.save-as", {"<Control><Shift>s"}},
    {"win.export-tracks", {"<Control>e"}},
    {"win.copy-command", {"<Control><Shift>c"}},
    {"win.import-regions", {"<Control>i"}},
    {"win.track", {"<Control>Return", "<Control>KP_Enter"}},
    {"win.stop", {"<Control>period"}},
    {"win.measure", {"<Control>m"}},
    {"win.find-alike", {"<Control>f"}},
    {"win.place", {"<Control>p"}},
    {"win.sidebar", {"F9"}},
    {"win.show-help-overlay", {"<Control>question"}},
};

static StWindow *add_window(GApplication *application) {
    bool is_first = !gtk_application_get_windows(GTK_APPLICATION(application));
    StWindow *window = st_window_new(GTK_APPLICATION(application));
    gtk_window_present(GTK_WINDOW(window));
    if (is_first)
        st_window_offer_recovery(window);
    return window;
}

static void st_application_activate(GApplication *application) {
    add_window(application);
}

static void st_application_open(GApplication *application, GFile **files, int count,
                                const char *hint) {
    g_autoptr(GListStore) list = g_list_store_new(G_TYPE_FILE);
    g_list_store_splice(list, 0, 0, (void **)files, count);
    GtkWindow *active = gtk_application_get_active_window(GTK_APPLICATION(application));
    StSession *session = ST_IS_WINDOW(active) ? st_window_get_session(ST_WINDOW(active)) : NULL;
    bool is_empty = session && !session->movie && !session->activities->len;
    StWindow *window = is_empty ? ST_WINDOW(active) : add_window(application);
    st_window_open_files(window, G_LIST_MODEL(list));
    gtk_window_present(GTK_WINDOW(window));
}

static void new_window(GSimpleAction *action, GVariant *parameter, void *application) {
    add_window(application);
}

static void quit(GSimpleAction *action, GVariant *parameter, void *application) {
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (GList *window = windows; window; window = window->next)
        gtk_window_close(window->data);
}

static void about(GSimpleAction *action, GVariant *parameter, void *application) {
    adw_show_about_window(gtk_application_get_active_window(application), "application-name",
                          "Spiraltrack", "application-icon", ST_APPLICATION_ID, "version",
                          ST_VERSION, "license-type", GTK_LICENSE_MIT_X11, "comments",
                          _("Follow beads, pillars and cells through microscopy videos"), NULL);
}

static void apply_style(void) {
    g_autofree char *style = g_settings_get_string(st_preferences(), "style");
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                       : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                     : ADW_COLOR_SCHEME_DEFAULT);
}

/* Half-written files go; the copy of unsaved work stays, to be offered next time. */
static gboolean interrupted(void *number) {
    st_output_discard_all();
    _exit(128 + GPOINTER_TO_INT(number));
}

static void st_application_startup(GApplication *application) {
    G_APPLICATION_CLASS(st_application_parent_class)->startup(application);
    g_unix_signal_add(SIGINT, interrupted, GINT_TO_POINTER(SIGINT));
    g_unix_signal_add(SIGTERM, interrupted, GINT_TO_POINTER(SIGTERM));
    signal(SIGXFSZ, SIG_IGN); /* a size limit then fails the write, like a full disk */
    gtk_window_set_default_icon_name(ST_APPLICATION_ID);
    static const GActionEntry actions[] = {
        {.name = "new-window", .activate = new_window},
        {.name = "quit", .activate = quit},
        {.name = "about", .activate = about},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    const char *keys[] = {"style",   "show-trails",   "show-names", "plot-dx",
                          "plot-dy", "plot-distance", "plot-score"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autoptr(GAction) action = g_settings_create_action(st_preferences(), keys[i]);
        g_action_map_add_action(G_ACTION_MAP(application), action);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(GTK_APPLICATION(application), accelerators[i].action,
                                              accelerators[i].keys);
    g_signal_connect(st_preferences(), "changed::style", G_CALLBACK(apply_style), NULL);
    apply_style();
}

static int st_application_handle_local_options(GApplication *application, GVariantDict *options) {
    if (!g_variant_dict_contains(options, "version"))
        return -1;
    g_print("spiraltrack-gui %s\n", ST_VERSION);
    return EXIT_SUCCESS;
}

static void st_application_class_init(StApplicationClass *class) {
    GApplicationClass *application_class = G_APPLICATION_CLASS(class);
    application_class->startup = st_application_startup;
    application_class->activate = st_application_activate;
    application_class->open = st_application_open;
    application_class->handle_local_options = st_application_handle_local_options;
}

static void st_application_init(StApplication *self) {
    GApplication *application = G_APPLICATION(self);
    g_application_set_option_context_parameter_string(application, "[FILE…]");
    g_autofree char *summary =
        g_strconcat("spiraltrack-gui movie.mp4\n\n",
                    _("Opens a movie, a folder or list of images, or a project."), NULL);
    g_application_set_option_context_summary(application, summary);
    g_application_add_main_option(application, "version", 0, 0, G_OPTION_ARG_NONE,
                                  _("Show the version"), NULL);
}

StApplication *st_application_new(void) {
    st_language_init();
    gtk_disable_setlocale();
    g_set_application_name("Spiraltrack");
    return g_object_new(ST_TYPE_APPLICATION, "application-id", ST_APPLICATION_ID, "flags",
                        G_APPLICATION_HANDLES_OPEN, NULL);
}
