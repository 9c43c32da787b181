/* spiraltrack track */
#include "cli/cli.h"
#include "core/output.h"
#include "project/job.h"
#include "results/plot.h"

static char *csv_path, *layout_name, *figure_path, *project_path;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &csv_path,
     N_("Write the CSV to this file, not to standard output"), "OUT.csv"},
    {"layout", 0, 0, G_OPTION_ARG_FILENAME, &layout_name,
     N_("Arrange the CSV as usual, for spreadsheets, or for another program"),
     "tracks|wide|trackpy|napari|trackmate"},
    {"plot", 0, 0, G_OPTION_ARG_FILENAME, &figure_path,
     N_("Also draw displacement against time, as SVG, PDF or PNG"), "FIGURE"},
    {"save-project", 0, 0, G_OPTION_ARG_FILENAME, &project_path,
     N_("Also record the input, regions, settings and version in a project that repeats the run"),
     "FILE" ST_PROJECT_EXTENSION},
    {0},
};

static void show_progress(const StRunProgress *progress, void *call) {
    cli_progress(call, progress->frames_done, progress->frames_total);
}

static bool run(const CliCall *call, GError **error) {
    StJob job = {.csv = csv_path, .progress = show_progress, .data = (void *)call};
    if ((layout_name && !st_layout_parse(layout_name, &job.layout, error)) ||
        (figure_path && !st_figure_check_name(figure_path, error)))
        return false;
    g_autoptr(CliInput) input = cli_input_open(call, call->arguments, error);
    if (!input)
        return false;
    if (!input->project->regions->len)
        return st_fail(error, ST_ERROR_USAGE,
                       _("There is nothing to track. Mark regions with --roi X,Y,W,H, --rois FILE, "
                         "--grid SIZE or --auto N."));
    job.project = input->project;
    job.source = input->source;
    job.inputs = cli_input_files(input);

    StRunProgress summary;
    g_autoptr(StTracks) tracks = NULL;
    const char *outputs[] = {csv_path, figure_path, project_path};
    if (!st_output_check(outputs, G_N_ELEMENTS(outputs), job.inputs, error) ||
        !st_job_run(&job, &summary, figure_path ? &tracks : NULL, error))
        return false;
    cli_input_warn(input);
    if (project_path && !st_project_save(input->project, project_path, error))
        return false;
    StFigureOptions figure = {.inputs = job.inputs};
    if (figure_path && !st_figure_save_tracks(figure_path, tracks, &figure, error))
        return false;
    g_autofree char *line = st_job_describe(input->project, input->source, &summary);
    cli_note(call, "%s", line);
    return true;
}

const CliCommand cli_track_command = {
    .name = "track",
    .usage = "INPUT REGIONS [-o OUT.csv]",
    .example = "spiraltrack track movie.mp4 --roi 120,80,32,32 -o tracks.csv\n"
               "spiraltrack track beads.tif --auto 200 --drift all -o beads.csv --plot beads.pdf",
    .summary = N_("Follow regions through a movie and write their positions as CSV"),
    .details = N_("INPUT is a video, a TIFF stack, a folder or list of images, or a project. "
                  "REGIONS are any of --roi, --rois, --grid and --auto. Options replace a "
                  "project's own settings and regions. Frames and pixels count from 0; x runs "
                  "right and y down."),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_ALL,
    .takes_regions = true,
    .run = run,
};
