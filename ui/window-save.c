/* Saving the project, and asking about unsaved work. */
#include "window-private.h"

#include "core/output.h"
#include "dialogs/chooser.h"

typedef struct {
    StState *state;
    StMovie *movie;
    char **inputs, *path;
    void (*proceed)(StWindow *self);
} Saving;

static bool write_project(StActivity *activity, void *data, GError **error) {
    Saving *task = data;
    g_autoptr(StProject) project =
        st_state_to_project(task->state, (const char *const *)task->inputs);
    return st_output_check((const char *const *)&task->path, 1,
                           st_source_files(task->movie->source), error) &&
           st_project_save(project, task->path, error);
}

static void saved(void *window, void *data) {
    StWindow *self = window;
    Saving *task = data;
    if (!g_strv_equal((const char *const *)task->inputs,
                      (const char *const *)self->session->inputs))
        return;
    st_session_mark_saved(self->session, task->state, task->path);
    if (task->proceed)
        st_window_settle_unsaved(self, task->proceed);
}

static void free_saving(void *data) {
    Saving *task = data;
    st_state_unref(task->state);
    st_movie_unref(task->movie);
    g_strfreev(task->inputs);
    g_free(task->path);
    g_free(task);
}

static void save_to(StWindow *self, const char *path) {
    static const StActivityKind kind = {write_project, saved, NULL, free_saving, true};
    StSession *session = self->session;
    /* The window goes on showing the work as unsaved, should it have changed meanwhile. */
    if (st_session_running(session, &kind))
        return;
    Saving task = {st_state_ref(session->state), st_movie_ref(session->movie),
                   g_strdupv(session->inputs), g_strdup(path), self->after_saving};
    st_session_start(session, &kind, self, g_memdup2(&task, sizeof task), NULL);
}

static void name_chosen(void *self, const StChoice *choice) {
    save_to(self, choice->paths[0]);
}

static void save_project(StWindow *self, bool ask) {
    st_window_focus_picture(self);
    StChooser chooser = {.title = _("Save Project"),
                         .action = GTK_FILE_CHOOSER_ACTION_SAVE,
                         .suffix = "",
                         .filter_name = _("Spiraltrack projects"),
                         .extensions = &ST_PROJECT_EXTENSION[1]};
    if (ask || !self->session->path)
        st_choose(self, self->session, &chooser, name_chosen);
    else
        save_to(self, self->session->path);
}

static void save(StWindow *self, GVariant *parameter) {
    self->after_saving = NULL;
    save_project(self, false);
}

static void save_as(StWindow *self, GVariant *parameter) {
    self->after_saving = NULL;
    save_project(self, true);
}

static void answered(StWindow *self, const char *response, GtkWindow *dialog) {
    self->is_asking = false;
    /* The dialog outlives the event that closes it, and so perhaps its parent. */
    gtk_window_set_transient_for(dialog, NULL);
    if (g_str_equal(response, "save"))
        save_project(self, false);
    else if (g_str_equal(response, "discard"))
        self->after_saving(self);
}

void st_window_settle_unsaved(StWindow *self, void (*proceed)(StWindow *self)) {
    if (!st_session_is_modified(self->session)) {
        proceed(self);
        return;
    }
    self->after_saving = proceed;
    if (self->is_asking)
        return;
    self->is_asking = true;
    g_autofree char *name = st_session_name(self->session);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Save Changes?"), NULL));
    adw_message_dialog_format_body(
        dialog,
        _("The regions and settings of “%s” will be lost unless you save them as a project."),
        name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "discard", _("_Discard"),
                                     "save", _("_Save"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
    g_signal_connect_object(dialog, "response", G_CALLBACK(answered), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

const StWindowAction st_save_actions[] = {
    {"save", save, ST_NEEDS_MOVIE, NULL},
    {"save-as", save_as, ST_NEEDS_MOVIE, NULL},
    {0},
};
