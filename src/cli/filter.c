/* spiraltrack filter */
#include "cli/cli.h"
#include "filter/export.h"
#include "filter/syntax.h"

#include <math.h>

static char *output;
static gboolean colour, grey, same_depth, timing;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The TIFF, PNG, JPEG or video to write"),
     "FILE"},
    {"colour", 0, 0, G_OPTION_ARG_NONE, &colour, N_("Keep colour, as --mask does by itself"), NULL},
    {"color", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &colour, N_("The same as --colour"),
     NULL},
    {"grey", 0, 0, G_OPTION_ARG_NONE, &grey, N_("Write grey frames even with --mask"), NULL},
    {"round", 0, 0, G_OPTION_ARG_NONE, &same_depth,
     N_("Round to the input's depth, where a TIFF would hold floats"), NULL},
    {"timing", 0, 0, G_OPTION_ARG_NONE, &timing, N_("Report each step's time"), NULL},
    {0},
};

static void show_progress(int done, int total, void *call) {
    cli_progress(call, done, total);
}

static void report_timing(const GArray *steps, const double *seconds, int frames) {
    cli_progress_wipe();
    for (guint i = 0; i < steps->len; i++)
        g_printerr(_("%-24s %10.3f ms in all, %9.3f ms a frame\n"),
                   g_array_index(steps, StStep, i).text, 1e3 * seconds[i],
                   1e3 * seconds[i] / frames);
}

static void report(const CliCall *call, const StExportSummary *summary) {
    g_autofree char *warning = summary->warning;
    if (warning)
        cli_warn("%s", warning);
    if (summary->damaged)
        cli_warn(_("Damaged frames, whose pixels mean nothing: %d"), summary->damaged);
    if (summary->clipped)
        cli_warn(
            _("Pixels below black or above white were clipped: %.0f in a frame. A TIFF without "
              "--round keeps them."),
            ceil((double)summary->clipped / summary->frames));
    cli_note(call, _("Frames written to %s: %d"), output, summary->frames);
}

static bool run(const CliCall *call, GError **error) {
    if (!output)
        return st_fail(error, ST_ERROR_USAGE, _("Name the file to write with -o"));
    g_autoptr(CliInput) input = cli_input_open(call, call->arguments, error);
    const StSettings *settings = input ? &input->project->settings : NULL;
    g_autoptr(GArray) steps = input ? st_chain_parse(settings->filter, error) : NULL;
    if (!steps)
        return false;
    bool one_channel = grey || settings->source.channel != ST_CHANNEL_DEFAULT;
    if (colour && one_channel)
        return st_fail(error, ST_ERROR_USAGE, _("--colour goes with neither --grey nor --channel"));
    g_autofree double *seconds = g_new0(double, steps->len + 1);
    StExport job = {
        .source = input->source,
        .paths = (const char *const *)input->project->inputs,
        .settings = settings,
        .output = output,
        .inputs = cli_input_files(input),
        .colour =
            st_source_info(input->source)->colour && !one_channel && (colour || settings->mask),
        .input_depth = same_depth,
        .step_seconds = timing ? seconds : NULL,
        .progress = show_progress,
        .data = (void *)call,
    };
    StExportSummary summary;
    if (!st_export(&job, &summary, error))
        return false;
    if (timing)
        report_timing(steps, seconds, summary.frames);
    report(call, &summary);
    return true;
}

const CliCommand cli_filter_command = {
    .name = "filter",
    .usage = "INPUT [--filter CHAIN] -o OUT.tif",
    .example = "spiraltrack filter movie.mp4 --filter median=3,bandpass=1:8 -o filtered.tif",
    .summary = N_("Write the frames as the tracker sees them"),
    .details = N_("A chain's steps are gauss=SIGMA, box=N, sharpen, bandpass=SMALL:LARGE, "
                  "kernel=FILE, median=N, erode=N or FILE, dilate=N or FILE, sobel, edges, "
                  "threshold or threshold=LEVEL, invert, scale=K, add=FILE, subtract=FILE and "
                  "background. N is the full width. Without a chain the frames are written as "
                  "read. Pixels that --mask excludes are painted black."),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_SOURCE | ST_SETTINGS_FRAMES | ST_SETTINGS_IMAGE | ST_SETTINGS_DEVICE,
    .run = run,
};
