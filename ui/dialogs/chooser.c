#include "dialogs/chooser.h"

#include <string.h>

typedef struct {
    void *owner;
    StSession *session;
    void (*chosen)(void *owner, const StChoice *choice);
    char *extension; /* for a name without one */
    bool has_list;
} Request;

/* The dialog has asked only about replacing the name as it was typed. */
static char *complete_name(const Request *request, const char *path, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    if (!request->extension || strchr(name, '.'))
        return g_strdup(path);
    g_autofree char *complete = g_strconcat(path, ".", request->extension, NULL);
    if (!g_file_test(complete, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&complete);
    g_autofree char *shown = g_filename_display_basename(complete);
    g_set_error(
        error, ST_ERROR, ST_ERROR_OUTPUT,
        _("“%s” exists already, and was left as it is. To replace it, type its whole name."),
        shown);
    return NULL;
}

static void deliver(const Request *request, GtkFileChooser *dialog) {
    g_autoptr(GListModel) files = gtk_file_chooser_get_files(dialog);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) paths = st_local_paths(files, &error);
    if (paths && paths[0]) {
        g_autofree char *typed = paths[0];
        paths[0] = complete_name(request, typed, &error);
    }
    if (error) {
        st_session_fail(request->session, error);
    } else if (paths && paths[0]) {
        const char *item = request->has_list ? gtk_file_chooser_get_choice(dialog, "list") : NULL;
        request->chosen(request->owner,
                        &(StChoice){(const char *const *)paths,
                                    item ? (int)g_ascii_strtoll(item, NULL, 10) : 0});
    }
}

static void responded(GtkFileChooserNative *dialog, int response, Request *request) {
    if (response == GTK_RESPONSE_ACCEPT && !request->session->closed)
        deliver(request, GTK_FILE_CHOOSER(dialog));
    g_object_unref(request->owner);
    g_object_unref(request->session);
    g_free(request->extension);
    g_free(request);
    g_object_unref(dialog);
}

static void add_filters(GtkFileChooser *dialog, const char *name, char **extensions) {
    g_autoptr(GtkFileFilter) known = gtk_file_filter_new();
    gtk_file_filter_set_name(known, name);
    for (; *extensions; extensions++)
        gtk_file_filter_add_suffix(known, *extensions);
    gtk_file_chooser_add_filter(dialog, known);
    g_autoptr(GtkFileFilter) all = gtk_file_filter_new();
    gtk_file_filter_set_name(all, _("All files"));
    gtk_file_filter_add_pattern(all, "*");
    gtk_file_chooser_add_filter(dialog, all);
}

static void add_list(GtkFileChooser *dialog, const char *label, const char *const *items) {
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_null_terminated(1, g_free, true);
    while (items[numbers->len])
        g_ptr_array_add(numbers, g_strdup_printf("%u", numbers->len));
    gtk_file_chooser_add_choice(dialog, "list", label, (const char **)numbers->pdata,
                                (const char **)items);
    gtk_file_chooser_set_choice(dialog, "list", "0");
}

static void start_beside_document(GtkFileChooser *dialog, const StSession *session) {
    g_autoptr(GFile) document =
        g_file_new_for_path(session->path ? session->path : session->inputs[0]);
    g_autoptr(GFile) cache = g_file_new_for_path(g_get_user_cache_dir());
    /* The sample lies in the cache, where nobody would look for their results. */
    g_autoptr(GFile) folder = g_file_has_prefix(document, cache)
                                  ? g_file_new_for_path(g_get_home_dir())
                                  : g_file_get_parent(document);
    if (folder)
        gtk_file_chooser_set_current_folder(dialog, folder, NULL);
}

void st_choose(void *owner, StSession *session, const StChooser *chooser,
               void (*chosen)(void *owner, const StChoice *choice)) {
    GtkFileChooserNative *native = gtk_file_chooser_native_new(
        chooser->title, GTK_WINDOW(gtk_widget_get_root(owner)), chooser->action, NULL, NULL);
    GtkFileChooser *dialog = GTK_FILE_CHOOSER(native);
    g_auto(GStrv) extensions = g_strsplit(chooser->extensions ? chooser->extensions : "", " ", 0);
    Request request = {g_object_ref(owner), g_object_ref(session), chosen, NULL,
                       chooser->list_items != NULL};
    if (chooser->multiple)
        gtk_file_chooser_set_select_multiple(dialog, true);
    if (chooser->filter_name)
        add_filters(dialog, chooser->filter_name, extensions);
    if (chooser->list_items)
        add_list(dialog, chooser->list_label, chooser->list_items);
    if (session->movie)
        start_beside_document(dialog, session);
    if (chooser->action == GTK_FILE_CHOOSER_ACTION_SAVE) {
        g_autofree char *document = st_session_name(session);
        g_autofree char *name =
            g_strdup_printf("%s%s.%s", document, chooser->suffix, extensions[0]);
        gtk_file_chooser_set_current_name(dialog, name);
        request.extension = g_strdup(extensions[0]);
    }
    g_signal_connect(native, "response", G_CALLBACK(responded),
                     g_memdup2(&request, sizeof request));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(native), true);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(native));
}

char **st_local_paths(GListModel *files, GError **error) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (guint i = 0; i < g_list_model_get_n_items(files); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(files, i);
        if (!g_file_peek_path(file)) {
            g_autofree char *name = g_file_get_parse_name(file);
            g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("“%s” is not a file on this computer"),
                        name);
            return NULL;
        }
        g_strv_builder_add(paths, g_file_peek_path(file));
    }
    return g_strv_builder_end(paths);
}
