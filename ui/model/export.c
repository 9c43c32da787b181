#include "model/export.h"

#include "core/error.h"
#include "model/session-private.h"
#include "model/tracking.h"
#include "model/viewing.h"
#include "regions/files.h"

typedef struct {
    StExport export;
    char *path;

    /* Taken when the writing starts. */
    StMovie *movie;
    StState *state;
    StTracks *tracks;
    char **inputs, *project_path;
    GArray *selection;
    StRange range;
    int position;

    StActivity *activity;
    const GPtrArray *regions;
    const char *const *protected;
    StCsv *csv;
    int frames_written;
    StRenderSummary rendered;
} Writing;

static void report(int done, int total, void *data) {
    st_activity_report(((Writing *)data)->activity, (double)done / MAX(total, 1), NULL);
}

static bool write_rows(const StRowBlock *block, void *data, GError **error) {
    Writing *task = data;
    report(task->frames_written += block->frame_count, st_tracks_frame_count(task->tracks), task);
    return st_csv_sink(block, task->csv, error);
}

static bool write_tracks(Writing *task, GError **error) {
    StCsvOptions options = {.regions = task->regions,
                            .source = task->movie->info,
                            .settings = &task->state->settings,
                            .layout = task->export.layout,
                            .inputs = task->protected};
    g_autoptr(StCsv) csv = task->csv = st_csv_open(task->path, &options, error);
    return csv &&
           st_tracks_replay(task->tracks, write_rows, task, task->activity->cancellable, error) &&
           st_csv_finish(csv, error);
}

static bool write_figure(Writing *task, GError **error) {
    g_autoptr(GPtrArray) plots = g_ptr_array_new_with_free_func((GDestroyNotify)st_plot_free);
    for (StPlotKind kind = 0; kind <= ST_PLOT_FIELD; kind++) {
        if (!(task->export.panels & (1u << kind)))
            continue;
        StPlot *plot = st_plot_new_tracks(task->tracks, kind);
        st_plot_select(plot, (const int *)task->selection->data, (int)task->selection->len, true);
        if (kind <= ST_PLOT_SCORE)
            st_plot_set_range(plot, ST_AXIS_X, task->range);
        if (task->position >= 0)
            st_plot_set_position(plot, task->position);
        g_ptr_array_add(plots, plot);
    }
    return st_figure_save(task->path, (StPlot *const *)plots->pdata, (int)plots->len,
                          &(StFigureOptions){.inputs = task->protected}, error);
}

static bool write_movie(Writing *task, GError **error) {
    StRender render = {.mode = task->export.render_mode,
                       .source = task->movie->source,
                       .paths = (const char *const *)task->inputs,
                       .settings = &task->state->settings,
                       .tracks = task->tracks,
                       .regions = task->regions,
                       .track = task->selection->len ? g_array_index(task->selection, int, 0) : 0,
                       .trail = ST_DEFAULT_TRAIL,
                       .inputs = task->protected,
                       .progress = report,
                       .data = task,
                       .cancellable = task->activity->cancellable};
    return st_render(&render, task->path, &task->rendered, error);
}

static bool write_measure(Writing *task, GError **error) {
    const StExport *export = &task->export;
    g_autoptr(StMeasurement) measurement =
        st_measure(task->tracks, export->measure, &export->measure_options, error);
    if (!measurement)
        return false;
    if (export->kind == ST_EXPORT_MEASURE_VALUES)
        return st_measurement_write(measurement, task->path, task->protected, error);
    if (export->kind == ST_EXPORT_MEASURE_SUMMARY)
        return st_measurement_write_summary(measurement, task->path, task->protected, error);
    g_autoptr(StPlot) plot = st_measurement_plot(measurement);
    return st_figure_save(task->path, &plot, 1, &(StFigureOptions){.inputs = task->protected},
                          error);
}

static bool write_file(StActivity *activity, void *data, GError **error) {
    Writing *task = data;
    g_autoptr(StProject) project =
        st_state_to_project(task->state, (const char *const *)task->inputs);
    g_auto(GStrv) project_files = st_project_files(project);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)project_files);
    g_strv_builder_addv(builder, (const char **)st_source_files(task->movie->source));
    if (task->project_path)
        g_strv_builder_add(builder, task->project_path);
    g_auto(GStrv) protected = g_strv_builder_end(builder);
    task->protected = (const char *const *)protected;
    task->regions = project->regions;
    task->activity = activity;
    st_activity_give_way();
    switch (task->export.kind) {
    case ST_EXPORT_REGIONS:
        return st_regions_write(task->path, task->regions, task->protected, error);
    case ST_EXPORT_TRACKS:
        return write_tracks(task, error);
    case ST_EXPORT_FIGURE:
        return write_figure(task, error);
    case ST_EXPORT_MOVIE:
        return write_movie(task, error);
    default:
        return write_measure(task, error);
    }
}

static void written(void *self, void *data) {
    const Writing *task = data;
    g_autofree char *name = g_filename_display_basename(task->path);
    st_session_say(self, _("Exported “%s”"), name);
    g_autoptr(GString) warning = g_string_new(task->rendered.warning);
    if (task->rendered.guessed_frames)
        g_string_append_printf(
            g_string_append(warning, warning->len ? "\n" : ""),
            _("Frames without an ok position, placed between their neighbours: %d"),
            task->rendered.guessed_frames);
    if (warning->len)
        st_session_warn(self, warning->str);
}

static void free_writing(void *data) {
    Writing *task = data;
    g_free(task->path);
    g_clear_pointer(&task->movie, st_movie_unref);
    g_clear_pointer(&task->state, st_state_unref);
    g_clear_pointer(&task->tracks, st_tracks_unref);
    g_clear_pointer(&task->selection, g_array_unref);
    g_strfreev(task->inputs);
    g_free(task->project_path);
    g_free(task->rendered.warning);
    g_free(task);
}

static void start_writing(StSession *self, Writing *task) {
    static const StActivityKind kind = {write_file, written, NULL, free_writing, true};
    int frame = st_session_shown_frame(self);
    task->movie = st_movie_ref(self->movie);
    task->state = st_state_ref(self->state);
    task->tracks = st_tracks_snapshot(self->tracks);
    task->inputs = g_strdupv(self->inputs);
    task->project_path = g_strdup(self->path);
    task->selection = st_session_selection(self);
    /* A region is selected from being drawn, which is no wish to leave the others out. */
    if (task->export.kind == ST_EXPORT_FIGURE && !task->export.only_selected)
        g_array_set_size(task->selection, 0);
    task->range = self->range;
    task->position = frame == self->plan.reference_first ? -1 : st_session_position(self, frame);
    g_autofree char *name = g_filename_display_basename(task->path);
    g_autofree char *title = g_strdup_printf(_("Writing “%s”"), name);
    st_session_start(self, &kind, self, task, title);
}

void st_session_drop_exports(StSession *self) {
    if (self->exports.length)
        st_session_say(self, "%s", _("Nothing was exported, because tracking did not finish"));
    g_queue_clear_full(&self->exports, free_writing);
}

void st_session_update_exports(StSession *self) {
    if (st_session_is_tracked(self)) {
        while (self->exports.length)
            start_writing(self, g_queue_pop_head(&self->exports));
    } else if (!self->following || !st_session_count(self)) {
        st_session_drop_exports(self);
    }
}

void st_session_export(StSession *self, const StExport *export, const char *path) {
    Writing *task = g_new(Writing, 1);
    *task = (Writing){.export = *export, .path = g_strdup(path)};
    if (export->kind == ST_EXPORT_REGIONS) {
        start_writing(self, task);
        return;
    }
    g_queue_push_tail(&self->exports, task);
    st_session_track(self);
}
