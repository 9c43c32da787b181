/* The actions that add and edit regions. */
#include "window-private.h"

#include "core/number.h"
#include "dialogs/chooser.h"
#include "dialogs/prompt.h"
#include "filter/alike.h"
#include "model/edits.h"
#include "model/finding.h"
#include "model/viewing.h"
#include "regions/grid.h"

#include <math.h>

static void undo(StWindow *self, GVariant *parameter) {
    st_session_move_in_history(self->session, -1);
}

static void redo(StWindow *self, GVariant *parameter) {
    st_session_move_in_history(self->session, 1);
}

static void select_all(StWindow *self, GVariant *parameter) {
    gtk_selection_model_select_all(GTK_SELECTION_MODEL(self->session));
}

static void delete_selection(StWindow *self, GVariant *parameter) {
    st_session_delete_selection(self->session);
}

static void add_region(StWindow *self, GVariant *parameter) {
    st_canvas_add_region(st_stage_get_canvas(self->stage));
}

static void rename_region(StWindow *self, GVariant *parameter) {
    adw_flap_set_reveal_flap(self->flap, true);
    gtk_stack_set_visible_child(self->sidebar, GTK_WIDGET(self->regions_page));
    st_regions_page_start_renaming(self->regions_page);
}

static void remove_correction(StWindow *self, GVariant *parameter) {
    st_session_remove_corrections(self->session, false);
}

static void remove_corrections(StWindow *self, GVariant *parameter) {
    st_session_remove_corrections(self->session, true);
}

static void use_references(StWindow *self, GVariant *parameter) {
    g_autoptr(GArray) selection = st_session_selection(self->session);
    if (selection->len)
        st_session_set_references(self->session, true);
    else
        st_session_say(self->session, "%s", _("First select the regions that should stay still"));
}

static void measure_from_here(StWindow *self, GVariant *parameter) {
    g_autofree char *frame = g_strdup_printf("%d", st_session_shown_frame(self->session));
    g_autoptr(GError) error = NULL;
    if (!st_session_set_setting(self->session, "reference", frame, NULL, &error))
        st_session_fail(self->session, error);
}

/* An empty answer leaves `value` as it is, if that is allowed. */
static bool read_number(const char *text, int minimum, int maximum, bool optional, int *value,
                        GError **error) {
    return (optional && !*text) || st_parse_int(text, minimum, maximum, value) ||
           st_fail(error, ST_ERROR_USAGE, _("“%s” is not a whole number from %d to %d"), text,
                   minimum, maximum);
}

static bool put_tool_away(StWindow *self) {
    gtk_widget_activate_action(GTK_WIDGET(self), "win.tool", "s", "rectangle");
    return true;
}

static bool accept_placement(void *window, const char *const *values, GVariant *context,
                             GError **error) {
    int count = 0, size = 0;
    if (!read_number(values[0], 1, ST_MAX_REGIONS, false, &count, error) ||
        !read_number(values[1], ST_MIN_REGION_SIDE, ST_MAX_REGION_SIDE, true, &size, error))
        return false;
    st_session_place_regions(ST_WINDOW(window)->session, count, size);
    return true;
}

static void place(StWindow *self, GVariant *parameter) {
    st_prompt(self,
              &(StQuestion){
                  .title = _("Place Automatically"),
                  .explanation = _("Puts regions on whatever in this frame can be followed best."),
                  .button = _("_Place"),
                  .fields = {{_("At most"), "50", NULL}, {_("Size in pixels"), "", _("automatic")}},
                  .accept = accept_placement});
}

static bool accept_likeness(void *window, const char *const *values, GVariant *context,
                            GError **error) {
    StSession *session = ST_WINDOW(window)->session;
    int percent = 0;
    if (!read_number(values[0], 1, 100, false, &percent, error))
        return false;
    if (st_session_current(session))
        st_session_find_alike(session, st_session_current(session), percent / 100.0);
    return true;
}

static void find_alike(StWindow *self, GVariant *parameter) {
    g_autofree char *usual = g_strdup_printf("%.0f", 100 * ST_ALIKE_DEFAULT_SCORE);
    st_prompt(
        self,
        &(StQuestion){
            .title = _("Find All Like This"),
            .explanation =
                _("Puts a region on every copy of the selected one. A lower likeness finds more."),
            .button = _("_Find"),
            .fields = {{_("Least likeness, %"), usual, NULL}},
            .accept = accept_likeness});
}

static bool accept_grid(void *window, const char *const *values, GVariant *context,
                        GError **error) {
    StSession *session = ST_WINDOW(window)->session;
    StRect area;
    g_variant_get(context, "(iiii)", &area.x, &area.y, &area.width, &area.height);
    int size = 0, step = 0;
    g_autoptr(GPtrArray) regions = st_region_list_new();
    if (!read_number(values[0], ST_MIN_REGION_SIDE, ST_MAX_REGION_SIDE, false, &size, error) ||
        !read_number(values[1], 1, ST_MAX_FRAME_SIDE, true, &step, error) ||
        !st_regions_grid(area, size, step ? step : size, regions, error))
        return false;
    st_session_add_regions(session, regions, st_session_shown_frame(session));
    return put_tool_away(window);
}

static void grid(StWindow *self, GVariant *area) {
    int width, height;
    g_variant_get(area, "(iiii)", NULL, NULL, &width, &height);
    g_autofree char *explanation =
        g_strdup_printf(_("Fills %d × %d pixels with square regions."), width, height);
    st_prompt(self, &(StQuestion){.title = _("Add a Grid"),
                                  .explanation = explanation,
                                  .button = _("_Add"),
                                  .fields = {{_("Size in pixels"), "32", NULL},
                                             {_("Spacing in pixels"), "", _("as the size")}},
                                  .accept = accept_grid,
                                  .context = area});
}

static void grid_everywhere(StWindow *self, GVariant *parameter) {
    StFormat format = self->session->movie->info->format;
    gtk_widget_activate_action(GTK_WIDGET(self), "win.grid", "(iiii)", 0, 0, format.width,
                               format.height);
}

/* In widths of a pixel, which need not be square. */
static double line_length(const StSession *session, GVariant *line) {
    const StSourceInfo *info = session->movie->info;
    double x, y, aspect = info->pixel_height_um / info->pixel_size_um;
    g_variant_get(line, "(dd)", &x, &y);
    return hypot(x, aspect > 0 ? y * aspect : y);
}

static bool accept_length(void *window, const char *const *values, GVariant *line, GError **error) {
    StSession *session = ST_WINDOW(window)->session;
    double micrometres;
    if (!st_parse_quantity(values[0], st_length_units, &micrometres))
        return st_fail(error, ST_ERROR_USAGE, _("“%s” is not a length such as 10 µm or 1.5 mm"),
                       values[0]);
    g_autofree char *size = g_strdup_printf("%.6g", micrometres / line_length(session, line));
    if (!st_session_set_setting(session, "pixel-size", size, NULL, error))
        return false;
    st_session_say(session, _("A pixel is now %s µm wide"), size);
    return put_tool_away(window);
}

static void calibrate(StWindow *self, GVariant *line) {
    g_autofree char *explanation =
        g_strdup_printf(_("The line is %.1f pixels long."), line_length(self->session, line));
    st_prompt(self, &(StQuestion){.title = _("Calibrate"),
                                  .explanation = explanation,
                                  .button = _("_Set"),
                                  .fields = {{_("Real length"), "", "10 µm"}},
                                  .accept = accept_length,
                                  .context = line});
}

static void regions_chosen(void *window, const StChoice *choice) {
    for (const char *const *path = choice->paths; *path; path++)
        st_session_import_regions(ST_WINDOW(window)->session, *path);
}

static void import_regions(StWindow *self, GVariant *parameter) {
    StChooser chooser = {.title = _("Import Regions"),
                         .filter_name = _("ImageJ ROIs and CSV"),
                         .extensions = "zip roi csv tsv txt"};
    st_choose(self, self->session, &chooser, regions_chosen);
}

const StWindowAction st_region_actions[] = {
    {"undo", undo, ST_NEEDS_UNDO, NULL},
    {"redo", redo, ST_NEEDS_REDO, NULL},
    {"select-all", select_all, ST_NEEDS_REGIONS, NULL},
    {"delete", delete_selection, ST_NEEDS_SELECTION, NULL},
    {"add-region", add_region, ST_NEEDS_MOVIE, NULL},
    {"rename", rename_region, ST_NEEDS_ONE_REGION, NULL},
    {"remove-correction", remove_correction, ST_NEEDS_CORRECTION_HERE, NULL},
    {"remove-corrections", remove_corrections, ST_NEEDS_CORRECTIONS, NULL},
    {"use-references", use_references, ST_NEEDS_MOVIE, NULL},
    {"measure-from-here", measure_from_here, ST_NEEDS_MOVIE, NULL},
    {"place", place, ST_NEEDS_MOVIE, NULL},
    {"find-alike", find_alike, ST_NEEDS_ONE_REGION, NULL},
    {"grid", grid, ST_NEEDS_MOVIE, "(iiii)"},
    {"grid-everywhere", grid_everywhere, ST_NEEDS_MOVIE, NULL},
    {"calibrate", calibrate, ST_NEEDS_MOVIE, "(dd)"},
    {"import-regions", import_regions, ST_NEEDS_MOVIE, NULL},
    {0},
};
