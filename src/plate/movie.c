/* One movie of a plate: its regions, its tracks, its measures. */
#include "plate/movie.h"

#include <stdlib.h>

typedef struct {
    StPlateMovie *movie;
    StProject *project;
    StSource *source;
    GPtrArray *inputs, *outputs; /* paths; NULL-terminated */
    const char *csv, *saved_project, *tile, *figure, *measures[ST_MEASURE_COUNT]; /* in `outputs` */
    bool own_project; /* the input is a project, or the saved one was edited */
    bool edited;
    StPlateFacts facts;
} Work;

static void clear_work(Work *work) {
    g_clear_pointer(&work->source, st_source_free);
    g_clear_pointer(&work->project, st_project_free);
    g_ptr_array_unref(work->inputs);
    g_ptr_array_unref(work->outputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, clear_work)

static const char *const *paths_of(const GPtrArray *list) {
    return (const char *const *)list->pdata;
}

static void add_paths(GPtrArray *list, const char *const *paths) {
    for (; *paths; paths++)
        g_ptr_array_add(list, g_strdup(*paths));
}

static void warn(const StPlateMovie *movie, char *const *warnings) {
    const StPlateOptions *options = movie->plate->options;
    for (; options->warn && warnings && *warnings; warnings++)
        options->warn(movie->input, *warnings, options->data);
}

static void advance(StPlateMovie *movie, int thousandths) {
    StPlate *plate = movie->plate;
    int step = thousandths - movie->done;
    movie->done = thousandths;
    int done = g_atomic_int_add(&plate->done, step) + step;
    if (plate->options->progress)
        plate->options->progress(done, plate->total, plate->options->data);
}

static void show_progress(const StRunProgress *progress, void *movie) {
    advance(movie, (int)(1000.0 * progress->frames_done / progress->frames_total));
}

static const char *plan_output(Work *work, const char *subfolder, const char *suffix) {
    char *path = st_plate_output(work->movie, subfolder, suffix);
    g_ptr_array_add(work->outputs, path);
    return path;
}

static void plan_outputs(Work *work) {
    const StPlateOptions *options = work->movie->plate->options;
    work->csv = plan_output(work, "", ".csv");
    work->saved_project = plan_output(work, ST_PLATE_PROJECT_FOLDER, ST_PROJECT_EXTENSION);
    work->tile = plan_output(work, ST_PLATE_STATE_FOLDER, ST_PLATE_TILE_EXTENSION);
    if (options->figure_format) {
        g_autofree char *suffix = g_strconcat(".", options->figure_format, NULL);
        work->figure = plan_output(work, ST_PLATE_FIGURE_FOLDER, suffix);
    }
    for (int kind = 0; kind < ST_MEASURE_COUNT; kind++)
        if (options->measures[kind])
            work->measures[kind] = plan_output(work, st_measure_name(kind), ".csv");
}

/* A copy of the saved project, which tells whether the user has since corrected it. */
static char *pristine_path(const Work *work) {
    return st_plate_output(work->movie, ST_PLATE_STATE_FOLDER, ST_PROJECT_EXTENSION);
}

static bool was_edited(const Work *work) {
    g_autofree char *path = pristine_path(work), *saved = NULL, *pristine = NULL;
    return g_file_get_contents(work->saved_project, &saved, NULL, NULL) &&
           !(g_file_get_contents(path, &pristine, NULL, NULL) && g_str_equal(saved, pristine));
}

static bool save_project(const Work *work, GError **error) {
    g_autofree char *path = pristine_path(work);
    return work->edited || (st_project_save(work->project, path, error) &&
                            st_project_save(work->project, work->saved_project, error));
}

static bool open_movie(Work *work, GError **error) {
    const StPlate *plate = work->movie->plate;
    const char *input[] = {work->movie->input, NULL};
    work->edited = was_edited(work);
    work->own_project = work->edited || st_project_is_file(input[0]);
    if (work->edited) {
        g_autofree char *text = g_strdup_printf(
            _("Using “%s”, which was edited. Delete it to start afresh."), work->saved_project);
        warn(work->movie, (char *[]){text, NULL});
    }
    if (work->own_project) {
        work->project = st_project_load(work->edited ? work->saved_project : input[0], error);
        if (!work->project ||
            !st_settings_set_all(&work->project->settings, plate->options->settings, error))
            return false;
        work->facts.regions_from = "own project";
    } else {
        work->project = st_project_copy(plate->shared);
        st_project_set_inputs(work->project, input);
    }
    work->source = st_source_open((const char *const *)work->project->inputs,
                                  &work->project->settings.source, error);
    if (!work->source)
        return false;
    g_auto(GStrv) project_files = st_project_files(work->project);
    add_paths(work->inputs, input);
    add_paths(work->inputs, st_source_files(work->source));
    add_paths(work->inputs, (const char *const *)project_files);
    add_paths(work->inputs, (const char *const *)work->movie->roi_files);
    return true;
}

static bool resolve(Work *work, const StRegionRequest *request, GError **error) {
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    g_ptr_array_set_size(work->project->regions, 0);
    bool resolved = st_region_request_resolve(request, work->source, &work->project->settings,
                                              work->project->regions, warnings, error);
    warn(work->movie, (char **)warnings->pdata);
    return resolved;
}

static bool read_roi_file(Work *work, GError **error) {
    char **files = work->movie->roi_files;
    if (files[1])
        return st_fail(error, ST_ERROR_INPUT,
                       _("Both “%s” and “%s” hold regions for this movie; keep one"), files[0],
                       files[1]);
    g_autoptr(StRegionRequest) request = st_region_request_new();
    return st_region_request_add(request, "rois", files[0], error) && resolve(work, request, error);
}

static bool take_project_regions(Work *work, GError **error) {
    const StPlate *plate = work->movie->plate;
    GPtrArray *regions = work->project->regions;
    g_autofree char *real = realpath(work->movie->input, NULL);
    work->facts.regions_from = "project";
    if (real && g_strcmp0(real, plate->marked) == 0)
        return true;
    /* Corrections belong to the movie that they were made on. */
    for (unsigned i = 0; i < regions->len; i++)
        g_array_set_size(((StRegion *)regions->pdata[i])->manual, 0);
    if (!plate->locator)
        return true;
    work->facts.regions_from = "located";
    return st_locator_find(plate->locator, work->source, plate->options->min_match,
                           work->project->settings.threads, regions, &work->facts.match, error);
}

static bool choose_regions(Work *work, GError **error) {
    const StRegionRequest *typed = work->movie->plate->options->regions;
    if (!work->own_project && work->movie->roi_files[0]) {
        work->facts.regions_from = "ROI file";
        return read_roi_file(work, error);
    }
    if (!work->edited && !st_region_request_is_empty(typed)) {
        work->facts.regions_from = "options";
        return resolve(work, typed, error);
    }
    if (!work->project->regions->len)
        return st_fail(error, ST_ERROR_INPUT,
                       _("No regions were given, and no ROI file lies beside the movie"));
    return work->own_project || take_project_regions(work, error);
}

static bool measure(Work *work, StTracks *tracks, GError **error) {
    StMeasureOptions options = work->movie->plate->options->measure_options;
    options.threads = work->project->settings.threads;
    g_autoptr(GStrvBuilder) rows = g_strv_builder_new();
    bool measured = false;
    for (int kind = 0; kind < ST_MEASURE_COUNT; kind++) {
        if (!work->measures[kind])
            continue;
        g_autoptr(StMeasurement) result = st_measure(tracks, kind, &options, error);
        if (!result ||
            !st_measurement_write(result, work->measures[kind], paths_of(work->inputs), error))
            return false;
        st_plate_summary_add(rows, &work->facts, st_measure_name(kind), result);
        measured = true;
    }
    if (!measured)
        st_plate_summary_add(rows, &work->facts, NULL, NULL);
    work->movie->summary = g_strv_builder_end(rows);
    return true;
}

static bool track(Work *work, GError **error) {
    StPlateMovie *movie = work->movie;
    StJob job = {.project = work->project,
                 .source = work->source,
                 .csv = work->csv,
                 .layout = movie->plate->options->layout,
                 .inputs = paths_of(work->inputs),
                 .progress = show_progress,
                 .data = movie};
    bool keep = work->figure;
    for (int kind = 0; kind < ST_MEASURE_COUNT; kind++)
        keep |= work->measures[kind] != NULL;
    g_autoptr(StTracks) tracks = NULL;
    work->facts.regions = (int)work->project->regions->len;
    if (!st_job_run(&job, &work->facts.run, keep ? &tracks : NULL, error) ||
        !save_project(work, error))
        return false;
    if (work->figure && !st_figure_save_tracks(work->figure, tracks,
                                               &(StFigureOptions){.inputs = job.inputs}, error))
        return false;
    return measure(work, tracks, error);
}

static bool process(Work *work, StDeviceChoice device, int threads, GError **error) {
    StPlateMovie *movie = work->movie;
    const StPlate *plate = movie->plate;
    plan_outputs(work);
    if (!open_movie(work, error))
        return false;
    work->project->settings.device = device;
    work->project->settings.threads = threads;
    if (!choose_regions(work, error)) {
        /* Where the boxes would have gone shows why. */
        movie->has_tile = st_plate_tile_write(work->tile, work->source, work->project, NULL);
        return false;
    }

    g_autofree char *fingerprint =
        st_plate_fingerprint(movie, work->project, paths_of(work->inputs), error);
    if (!fingerprint)
        return false;
    if (!plate->options->force &&
        st_plate_record_load(movie, fingerprint, paths_of(work->outputs))) {
        movie->state = ST_MOVIE_SKIPPED;
        movie->has_tile = true;
        return true;
    }

    add_paths(work->inputs, paths_of(plate->files));
    movie->has_tile = st_plate_tile_write(work->tile, work->source, work->project, error);
    if (!movie->has_tile || !track(work, error))
        return false;
    movie->state = ST_MOVIE_TRACKED;
    movie->message = st_job_describe(work->project, work->source, &work->facts.run);
    return st_plate_record_save(movie, fingerprint, paths_of(work->outputs), error);
}

void st_plate_movie_run(StPlateMovie *movie, StDeviceChoice device, int threads) {
    g_auto(Work) work = {.movie = movie,
                         .inputs = g_ptr_array_new_null_terminated(8, g_free, true),
                         .outputs = g_ptr_array_new_null_terminated(8, g_free, true),
                         .facts.match = NAN};
    g_autoptr(GError) error = NULL;
    if (!process(&work, device, threads, &error)) {
        movie->state = ST_MOVIE_FAILED;
        g_free(movie->message);
        movie->message = g_strdup(error->message);
    }
    g_auto(GStrv) warnings = work.source ? st_source_warnings(work.source) : NULL;
    warn(movie, warnings);
    advance(movie, 1000);
}
