/* Sets a plate up, and shares its movies among the cores and cards. */
#include "core/output.h"
#include "core/parallel.h"
#include "plate/movie.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* Each movie under way has its own buffers; further cores go to threads within a movie. */
    MAX_AT_ONCE = 16,
    /* While one movie waits for the disk to take its files, another has the core. */
    MOVIES_PER_CORE = 2,
    /* While one movie is opened and written, another keeps the card busy. */
    MOVIES_PER_CARD = 4,
};

static void free_movie(StPlateMovie *movie) {
    g_free(movie->input);
    g_free(movie->path);
    g_free(movie->name);
    g_strfreev(movie->roi_files);
    g_free(movie->message);
    g_strfreev(movie->summary);
    g_free(movie);
}

static void clear_plate(StPlate *plate) {
    g_clear_pointer(&plate->locator, st_locator_free);
    g_clear_pointer(&plate->shared, st_project_free);
    g_free(plate->marked);
    g_ptr_array_unref(plate->files);
    g_ptr_array_unref(plate->movies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StPlate, clear_plate)

static bool make_locator(StPlate *plate, GError **error) {
    const StProject *project = plate->shared;
    g_autoptr(StSource) marked =
        st_source_open((const char *const *)project->inputs, &project->settings.source, error);
    plate->locator = marked ? st_locator_new(project, marked, error) : NULL;
    if (!plate->locator)
        g_prefix_error(error, "%s ",
                       _("The project's own movie is needed to find its regions in others, unless "
                         "--fixed-regions is given."));
    return plate->locator != NULL;
}

static bool load_shared(StPlate *plate, GError **error) {
    const StPlateOptions *options = plate->options;
    for (const char *const *file = st_region_request_files(options->regions); *file; file++)
        g_ptr_array_add(plate->files, g_strdup(*file));
    plate->shared = options->project ? st_project_load(options->project, error) : st_project_new();
    if (!plate->shared)
        return false;
    if (options->project) {
        char **inputs = plate->shared->inputs;
        g_ptr_array_add(plate->files, g_strdup(options->project));
        plate->marked = inputs[0] ? realpath(inputs[0], NULL) : NULL;
        /* Before the typed settings: the regions were drawn on the project's own frames. */
        if (plate->shared->regions->len && !options->fixed_regions &&
            st_region_request_is_empty(options->regions) && !make_locator(plate, error))
            return false;
    }
    return st_settings_set_all(&plate->shared->settings, options->settings, error);
}

static bool make_folder(const StPlate *plate, const char *subfolder, GError **error) {
    g_autofree char *path = g_build_filename(plate->options->folder, subfolder, NULL);
    return g_mkdir_with_parents(path, 0777) == 0 || st_output_fail(path, errno, error);
}

static bool make_folders(const StPlate *plate, GError **error) {
    const StPlateOptions *options = plate->options;
    g_autofree char *summary = g_build_filename(options->folder, ST_PLATE_SUMMARY ".csv", NULL);
    if (!make_folder(plate, "", error) ||
        !st_output_check((const char *[]){summary}, 1, (const char *const *)plate->files->pdata,
                         error))
        return false;
    for (int kind = 0; kind < ST_MEASURE_COUNT; kind++)
        if (options->measures[kind] && !make_folder(plate, st_measure_name(kind), error))
            return false;
    return make_folder(plate, ST_PLATE_STATE_FOLDER, error) &&
           make_folder(plate, ST_PLATE_PROJECT_FOLDER, error) &&
           (!options->figure_format || make_folder(plate, ST_PLATE_FIGURE_FOLDER, error));
}

typedef struct {
    GPtrArray *queue; /* of StPlateMovie */
    StDeviceChoice device;
    int threads, at_once;
} Schedule;

/* A card that was asked for and is not usable fails the plate, not each movie in turn. */
static bool open_cards(StDeviceChoice *device, GError **error) {
    if (device->kind != ST_DEVICE_CUDA)
        return true;
    if (!device->gpu_count) {
        int count = st_gpu_count(error);
        for (; device->gpu_count < MIN(count, ST_MAX_GPUS); device->gpu_count++)
            device->gpus[device->gpu_count] = device->gpu_count;
    }
    for (int i = 0; i < device->gpu_count; i++)
        if (!st_gpu_open(device->gpus[i], error))
            return false;
    return device->gpu_count > 0;
}

static void run_movie(void *data, int index, int worker) {
    const Schedule *schedule = data;
    StPlateMovie *movie = schedule->queue->pdata[index];
    int left = (int)schedule->queue->len - index;
    StDeviceChoice device = schedule->device;
    if (device.gpu_count > 1 && schedule->at_once >= device.gpu_count)
        device = (StDeviceChoice){
            .kind = device.kind, .gpu_count = 1, .gpus = {device.gpus[worker % device.gpu_count]}};
    device.further_runs = ((int)schedule->queue->len - 1) / schedule->at_once;
    device.turn = worker;
    /* The last movies take over the cores that the others leave. */
    int sharing = MIN(left, schedule->at_once);
    st_plate_movie_run(movie, device, (schedule->threads + sharing - 1) / sharing);
    const StPlateOptions *options = movie->plate->options;
    if (options->report)
        options->report(movie->input, movie->state, movie->message, options->data);
}

static bool run_movies(StPlate *plate, GError **error) {
    const StPlateOptions *options = plate->options;
    const StSettings *settings = &plate->shared->settings;
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (int i = options->part; i < (int)plate->movies->len; i += MAX(options->parts, 1))
        g_ptr_array_add(queue, plate->movies->pdata[i]);
    plate->total = 1000 * (int)queue->len;

    Schedule schedule = {queue, settings->device,
                         settings->threads ? settings->threads : (int)g_get_num_processors(), 0};
    if (!open_cards(&schedule.device, error))
        return false;
    int wanted =
        schedule.device.gpu_count ? MOVIES_PER_CARD * schedule.device.gpu_count : MAX_AT_ONCE;
    int allowed = settings->threads ? settings->threads : MOVIES_PER_CORE * schedule.threads;
    schedule.at_once = MAX(1, MIN(MIN(wanted, allowed), (int)queue->len));
    g_autoptr(StWorkers) workers = st_workers_new(schedule.at_once);
    st_workers_run(workers, (int)queue->len, run_movie, &schedule);
    return true;
}

bool st_plate_run(const StPlateOptions *options, GError **error) {
    g_auto(StPlate) plate = {.options = options,
                             .files = g_ptr_array_new_null_terminated(8, g_free, true),
                             .movies = g_ptr_array_new_with_free_func((GDestroyNotify)free_movie)};
    for (int kind = 0; kind < ST_MEASURE_COUNT; kind++)
        if (options->measures[kind] && !st_measure_check(kind, &options->measure_options, error))
            return false;
    if (!load_shared(&plate, error))
        return false;
    st_plate_list_movies(&plate);
    st_plate_name_movies(&plate);
    st_plate_find_roi_files(&plate);
    if (!make_folders(&plate, error) || !run_movies(&plate, error))
        return false;
    if (options->parts)
        return true;

    for (unsigned i = 0; i < plate.movies->len; i++) {
        const StPlateMovie *movie = plate.movies->pdata[i];
        g_ptr_array_add(plate.files, g_strdup(movie->input));
        for (char **file = movie->roi_files; *file; file++)
            g_ptr_array_add(plate.files, g_strdup(*file));
    }
    const char *const *inputs = (const char *const *)plate.files->pdata;
    return st_plate_summary_write(&plate, inputs, error) &&
           st_plate_sheets_write(&plate, inputs, error);
}
