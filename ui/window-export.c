/* The actions that export. */
#include "window-private.h"

#include "dialogs/chooser.h"

static void export_chosen(void *window, const StChoice *choice) {
    StWindow *self = window;
    StExport export = self->export;
    if (export.kind == ST_EXPORT_TRACKS)
        export.layout = choice->list_index;
    export.only_selected = choice->list_index == 1;
    st_session_export(self->session, &export, choice->paths[0]);
}

static void ask_for_name(StWindow *self, StExport export, StChooser chooser) {
    st_window_focus_picture(self);
    self->export = export;
    chooser.action = GTK_FILE_CHOOSER_ACTION_SAVE;
    st_choose(self, self->session, &chooser, export_chosen);
}

static void export_tracks(StWindow *self, GVariant *parameter) {
    const char *layouts[] = {_("A row per frame and region"),
                             _("Columns per region, for spreadsheets"),
                             "trackpy",
                             "napari",
                             "TrackMate",
                             NULL};
    ask_for_name(self, (StExport){.kind = ST_EXPORT_TRACKS},
                 (StChooser){.title = _("Export Tracks"),
                             .suffix = "-tracks",
                             .filter_name = "CSV",
                             .extensions = "csv",
                             .list_label = _("Layout"),
                             .list_items = layouts});
}

static void export_regions(StWindow *self, GVariant *parameter) {
    ask_for_name(self, (StExport){.kind = ST_EXPORT_REGIONS},
                 (StChooser){.title = _("Export Regions"),
                             .suffix = "-regions",
                             .filter_name = _("ImageJ ROIs and CSV"),
                             .extensions = "zip roi csv"});
}

static void export_figure(StWindow *self, GVariant *parameter) {
    const char *contents = g_variant_get_string(parameter, NULL);
    guint panels = g_str_equal(contents, "field")   ? 1u << ST_PLOT_FIELD
                   : g_str_equal(contents, "paths") ? 1u << st_plot_panel_get_path_kind(self->plots)
                                                    : st_shown_time_plots();
    g_autoptr(GArray) selection = st_session_selection(self->session);
    g_autofree char *suffix = g_strconcat("-", contents, NULL);
    const char *subsets[] = {_("All regions"), _("The selected regions"), NULL};
    ask_for_name(self,
                 (StExport){.kind = ST_EXPORT_FIGURE,
                            .panels = panels ? panels : 1u << ST_PLOT_DX | 1u << ST_PLOT_DY},
                 (StChooser){.title = _("Save Figure"),
                             .suffix = suffix,
                             .filter_name = "PDF, SVG, PNG",
                             .extensions = "pdf svg png",
                             .list_label = _("Show"),
                             .list_items = selection->len ? subsets : NULL});
}

static void export_movie(StWindow *self, StRenderMode mode, const char *suffix,
                         const char *extensions) {
    ask_for_name(self, (StExport){.kind = ST_EXPORT_MOVIE, .render_mode = mode},
                 (StChooser){.title = _("Export Movie"),
                             .suffix = suffix,
                             .filter_name = _("Videos and TIFF stacks"),
                             .extensions = extensions});
}

static void export_overlay(StWindow *self, GVariant *parameter) {
    export_movie(self, ST_RENDER_OVERLAY, "-overlay", "mp4 mkv avi mov tif");
}

static void export_stabilised(StWindow *self, GVariant *parameter) {
    export_movie(self, ST_RENDER_STABILISED, "-stabilised", "tif mp4 mkv avi mov");
}

static void export_following(StWindow *self, GVariant *parameter) {
    export_movie(self, ST_RENDER_FOLLOWING, "-crop", "tif mp4 mkv avi mov");
}

static void copy_command(StWindow *self, GVariant *parameter) {
    st_window_focus_picture(self);
    g_autoptr(StProject) project =
        st_state_to_project(self->session->state, (const char *const *)self->session->inputs);
    g_autofree char *name = st_session_name(self->session);
    g_autofree char *output = g_strconcat(name, "-tracks.csv", NULL);
    g_autofree char *command = st_project_command(project, output);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), command);
    st_session_say(self->session, "%s", _("Copied the command that gives these tracks"));
}

const StWindowAction st_export_actions[] = {
    {"export-tracks", export_tracks, ST_NEEDS_REGIONS, NULL},
    {"export-regions", export_regions, ST_NEEDS_REGIONS, NULL},
    {"export-figure", export_figure, ST_NEEDS_REGIONS, "s"},
    {"export-overlay", export_overlay, ST_NEEDS_REGIONS, NULL},
    {"export-stabilised", export_stabilised, ST_NEEDS_REGIONS, NULL},
    {"export-following", export_following, ST_NEEDS_ONE_REGION, NULL},
    {"copy-command", copy_command, ST_NEEDS_REGIONS, NULL},
    {0},
};
