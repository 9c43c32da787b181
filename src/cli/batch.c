/* spiraltrack batch */
#include "cli/tracks.h"
#include "core/number.h"
#include "plate/locate.h"
#include "plate/plate.h"

#include <malloc.h>

static char *folder, *project, *min_match, *layout, *figure_format, *part;
static char **measure_lists;
static gboolean fixed_regions, force;
static StMeasureOptions measuring;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, N_("The folder for the results"), "FOLDER"},
    {"project", 0, 0, G_OPTION_ARG_FILENAME, &project,
     N_("Take regions and settings from this project, and find the regions afresh in each movie"),
     "FILE"},
    {"min-match", 0, 0, G_OPTION_ARG_FILENAME, &min_match,
     N_("Fail a movie in which a project's region scores less than this (0.7)"), "SCORE"},
    {"fixed-regions", 0, 0, G_OPTION_ARG_NONE, &fixed_regions,
     N_("Keep the project's regions at the same pixels in every movie"), NULL},
    {"layout", 0, 0, G_OPTION_ARG_FILENAME, &layout,
     N_("Arrange the CSV as usual, for spreadsheets, or for another program"),
     "tracks|wide|trackpy|napari|trackmate"},
    {"plot", 0, 0, G_OPTION_ARG_FILENAME, &figure_format,
     N_("Also draw each movie's displacement against time"), "svg|pdf|png"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, N_("Also redo the movies that are finished"), NULL},
    {"part", 0, 0, G_OPTION_ARG_FILENAME, &part,
     N_("For a cluster: do only share I of N, counted from 0, and write no summary"), "I/N"},
    {"measure", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &measure_lists,
     N_("Add these measures, joined by commas, to the summary"),
     "velocity|distance|beats|msd|spectrum|states"},
    CLI_MEASURE_OPTIONS(measuring),
    {0},
};

typedef struct {
    const CliCall *call;
    int counts[ST_MOVIE_FAILED + 1]; /* atomic */
} Tally;

static void show_progress(gint64 done, gint64 total, void *tally) {
    cli_progress(((Tally *)tally)->call, done, total);
}

static void warn(const char *input, const char *text, G_GNUC_UNUSED void *tally) {
    cli_warn("%s: %s", input, text);
}

static void report(const char *input, StMovieState state, const char *text, void *data) {
    Tally *tally = data;
    g_atomic_int_inc(&tally->counts[state]);
    if (state == ST_MOVIE_FAILED)
        warn(input, text, tally);
    else
        cli_note(tally->call, "%s: %s", input, text ? text : _("skipped, as it is already done"));
}

static bool choose_measures(StPlateOptions *plate, GError **error) {
    for (char **list = measure_lists; list && *list; list++) {
        g_auto(GStrv) names = g_strsplit(*list, ",", 0);
        for (char **name = names; *name; name++) {
            StMeasureKind kind;
            if (!st_measure_parse(g_strstrip(*name), &kind, error))
                return false;
            plate->measures[kind] = true;
        }
    }
    return true;
}

static bool read_options(StPlateOptions *plate, GError **error) {
    if (!folder || !*folder)
        return st_fail(error, ST_ERROR_USAGE, _("Name the folder for the results with -o"));
    if (min_match &&
        !(st_parse_double(min_match, &plate->min_match) && fabs(plate->min_match) <= 1))
        return cli_refuse_value("--min-match", min_match, "0.5", error);
    if (figure_format &&
        !g_strv_contains((const char *[]){"svg", "pdf", "png", NULL}, figure_format))
        return cli_refuse_value("--plot", figure_format, "pdf", error);
    int share[2] = {0};
    if (part && !(st_parse_ints(part, "/", share, 2) == 2 && share[0] >= 0 && share[0] < share[1]))
        return cli_refuse_value("--part", part, "0/8", error);
    plate->part = share[0];
    plate->parts = share[1];
    return (!layout || st_layout_parse(layout, &plate->layout, error)) &&
           choose_measures(plate, error);
}

/* Each movie needs the buffers that the last one freed, and fresh pages are slow to touch. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

static bool run(const CliCall *call, GError **error) {
    Tally tally = {.call = call};
    StPlateOptions plate = {.inputs = call->arguments,
                            .folder = folder,
                            .project = project,
                            .settings = (const char *const *)call->settings->pdata,
                            .regions = call->regions,
                            .fixed_regions = fixed_regions,
                            .min_match = ST_DEFAULT_MIN_MATCH,
                            .figure_format = figure_format,
                            .measure_options = measuring,
                            .force = force,
                            .progress = show_progress,
                            .warn = warn,
                            .report = report,
                            .data = &tally};
    keep_freed_memory();
    if (!read_options(&plate, error) || !st_plate_run(&plate, error))
        return false;
    int failed = tally.counts[ST_MOVIE_FAILED];
    g_autofree char *line = g_strdup_printf(
        _("Movies tracked: %d; skipped: %d; failed: %d. The results are in “%s”."),
        tally.counts[ST_MOVIE_TRACKED], tally.counts[ST_MOVIE_SKIPPED], failed, folder);
    if (failed)
        return st_fail(error, ST_ERROR_INPUT, "%s", line);
    cli_note(call, "%s", line);
    return true;
}

const CliCommand cli_batch_command = {
    .name = "batch",
    .usage = "INPUT... -o FOLDER",
    .example = "spiraltrack batch plate/*.tif --project A1.spiraltrack --measure beats -o results\n"
               "spiraltrack batch */movie.mp4 --auto 100 --drift all --measure msd -o results",
    .summary = N_("Track many movies with one project or one set of options"),
    .details =
        N_("Writes NAME.csv for each INPUT, summary.csv and contact-sheet.png. A ROI file "
           "beside a movie, such as NAME.roi, NAME.zip or NAME.rois.csv, takes precedence "
           "over other regions. A bad movie is named and passed over, and the exit status "
           "is then 1. A second run skips what is finished with the same input and settings."),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_ALL,
    .takes_regions = true,
    .run = run,
};
