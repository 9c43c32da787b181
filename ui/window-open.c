/* Opening movies and projects. The document in view stays until the new one has been read. */
#include "window-private.h"

#include "dialogs/chooser.h"
#include "model/finding.h"

#include <string.h>

#define MOVIE_EXTENSIONS "tif tiff btf mp4 mov avi mkv webm m4v mpg wmv cine png jpg jpeg bmp"

static void start_opening(StWindow *self, StOpening *opening);

void st_window_drop_opening(StWindow *self) {
    g_clear_pointer(&self->opening, st_opening_free);
}

static void hold_opening(StWindow *self, StOpening *opening) {
    st_window_drop_opening(self);
    self->opening = opening;
}

static void open_paths(StWindow *self, const char *const *paths) {
    StOpening *opening = g_new0(StOpening, 1);
    opening->paths = g_strdupv((char **)paths);
    start_opening(self, opening);
}

static void offer_folder(StWindow *self) {
    AdwToast *toast = st_toast_new(_("This file is a single image"));
    adw_toast_set_button_label(toast, _("Open Its Whole _Folder"));
    adw_toast_set_action_name(toast, "win.open-own-folder");
    adw_toast_set_timeout(toast, 0);
    st_window_show_toast(self, toast);
}

static void show_opened(StWindow *self) {
    StOpening *opening = self->opening;
    if (!opening || !opening->state)
        return;
    if (self->toast)
        adw_toast_dismiss(self->toast);
    st_session_load(self->session, (const char *const *)opening->project->inputs, opening->movie,
                    opening->state, opening->project_path, !opening->is_altered);
    if (opening->leftover)
        st_recovery_adopt(self->recovery, g_steal_pointer(&opening->leftover));
    if (opening->movie->info->frames == 1 &&
        !g_file_test(self->session->inputs[0], G_FILE_TEST_IS_DIR))
        offer_folder(self);
    st_window_drop_opening(self);
}

static void movie_located(void *window, const StChoice *choice) {
    StWindow *self = window;
    if (!self->opening)
        return;
    st_project_set_inputs(self->opening->project, choice->paths);
    self->opening->is_altered = true;
    start_opening(self, g_steal_pointer(&self->opening));
}

static void locate_answered(StWindow *self, const char *response) {
    bool is_folder = g_str_equal(response, "folder");
    StChooser chooser = {.title = _("Locate the Movie"),
                         .multiple = !is_folder,
                         .action = is_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                             : GTK_FILE_CHOOSER_ACTION_OPEN};
    if (is_folder || g_str_equal(response, "file"))
        st_choose(self, self->session, &chooser, movie_located);
    else
        st_window_drop_opening(self);
}

static void ask_for_movie(StWindow *self) {
    g_autofree char *name = g_filename_display_name(self->opening->missing);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Movie Not Found"), NULL));
    adw_message_dialog_format_body(
        dialog,
        _("The project’s movie is no longer at “%s”. If it has moved, show where it is now."),
        name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "folder", _("Locate F_older…"),
                                     "file", _("_Locate File…"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "file", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "file");
    g_signal_connect_object(dialog, "response", G_CALLBACK(locate_answered), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void stacks_answered(StWindow *self, const char *response) {
    if (g_str_equal(response, "slices"))
        st_window_settle_unsaved(self, show_opened);
    else
        st_window_drop_opening(self);
    if (g_str_equal(response, "file"))
        gtk_widget_activate_action(GTK_WIDGET(self), "win.open", NULL);
}

static void ask_about_stacks(StWindow *self) {
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(self), _("A Folder of Stacks"),
        _("If each file holds the slices of one time point, they open as one movie. If each is a "
          "movie, choose one, or several to join.")));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "file", _("Choose _Files…"),
                                     "slices", _("Open as _Time Points"), NULL);
    g_signal_connect_object(dialog, "response", G_CALLBACK(stacks_answered), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void opened(void *window, void *opening) {
    StWindow *self = window;
    hold_opening(self, st_opening_take(opening));
    if (self->opening->assumes_slices)
        ask_about_stacks(self);
    else
        st_window_settle_unsaved(self, show_opened);
}

static void opening_failed(void *window, void *opening, const GError *error) {
    StWindow *self = window;
    if (((StOpening *)opening)->missing) {
        hold_opening(self, st_opening_take(opening));
        ask_for_movie(self);
    } else {
        st_session_fail(self->session, error);
    }
}

static void start_opening(StWindow *self, StOpening *opening) {
    static const StActivityKind kind = {st_opening_run, opened, opening_failed, st_opening_free,
                                        false};
    st_session_cancel(self->session, &kind);
    st_opening_page_begin(self->opening_page, self->session,
                          opening->paths ? opening->paths[0] : NULL);
    st_session_start(self->session, &kind, self, opening, _("Opening…"));
}

static bool holds_regions(const char *path) {
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
    return g_strv_contains((const char *[]){".roi", ".zip", ".csv", NULL}, extension);
}

void st_window_open_files(StWindow *self, GListModel *files) {
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) paths = st_local_paths(files, &error);
    if (!paths)
        st_session_fail(self->session, error);
    else if (paths[0] && self->session->movie && holds_regions(paths[0]))
        for (char **path = paths; *path; path++)
            st_session_import_regions(self->session, *path);
    else if (paths[0])
        open_paths(self, (const char *const *)paths);
}

static void files_chosen(void *self, const StChoice *choice) {
    open_paths(self, choice->paths);
}

static void open_file(StWindow *self, GVariant *parameter) {
    g_autofree char *extensions = g_strconcat(MOVIE_EXTENSIONS " ", &ST_PROJECT_EXTENSION[1], NULL);
    StChooser chooser = {.title = _("Open a Movie or Project"),
                         .multiple = true,
                         .filter_name = _("Movies, images and projects"),
                         .extensions = extensions};
    st_choose(self, self->session, &chooser, files_chosen);
}

static void open_folder(StWindow *self, GVariant *parameter) {
    StChooser chooser = {.title = _("Open a Folder of Images"),
                         .action = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER};
    st_choose(self, self->session, &chooser, files_chosen);
}

static void open_own_folder(StWindow *self, GVariant *parameter) {
    g_autofree char *folder = g_path_get_dirname(self->session->inputs[0]);
    open_paths(self, (const char *[]){folder, NULL});
}

static void open_sample(StWindow *self, GVariant *parameter) {
    open_paths(self, NULL);
}

static void recovery_answered(AdwMessageDialog *dialog, const char *response, StWindow *self) {
    StLeftover *leftover = g_object_steal_data(G_OBJECT(dialog), "leftover");
    if (!leftover)
        return;
    if (g_str_equal(response, "recover")) {
        bool is_empty = !self->session->movie && !self->session->activities->len;
        StWindow *window =
            is_empty ? self : st_window_new(gtk_window_get_application(GTK_WINDOW(self)));
        StOpening *opening = g_new0(StOpening, 1);
        opening->leftover = leftover;
        start_opening(window, opening);
        gtk_window_present(GTK_WINDOW(window));
    } else {
        if (g_str_equal(response, "discard"))
            st_leftover_delete(leftover);
        st_leftover_free(leftover);
    }
    if (g_str_equal(response, "recover") || g_str_equal(response, "discard"))
        st_window_offer_recovery(self);
}

void st_window_offer_recovery(StWindow *self) {
    StLeftover *leftover = st_leftover_find();
    if (!leftover)
        return;
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(self), _("Recover Unsaved Work?"), NULL));
    adw_message_dialog_format_body(
        dialog, _("Spiraltrack ended before the work on “%s” was saved."), leftover->name);
    adw_message_dialog_add_responses(dialog, "later", _("_Later"), "discard", _("_Discard"),
                                     "recover", _("_Recover"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "recover", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "recover");
    g_object_set_data_full(G_OBJECT(dialog), "leftover", leftover,
                           (GDestroyNotify)st_leftover_free);
    g_signal_connect_object(dialog, "response", G_CALLBACK(recovery_answered), self, 0);
    gtk_window_present(GTK_WINDOW(dialog));
}

const StWindowAction st_open_actions[] = {
    {"open", open_file, ST_NEEDS_NOTHING, NULL},
    {"open-folder", open_folder, ST_NEEDS_NOTHING, NULL},
    {"open-own-folder", open_own_folder, ST_NEEDS_MOVIE, NULL},
    {"open-sample", open_sample, ST_NEEDS_NOTHING, NULL},
    {0},
};
