/* spiraltrack measure */
#include "cli/tracks.h"
#include "core/output.h"

static char *values_path, *summary_path, *figure_path;
static StMeasureOptions measuring;
static CliUnits units;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &values_path,
     N_("Write the values per frame, beat, lag or frequency to this file"), "OUT.csv"},
    CLI_TEXT_OPTION("summary", summary_path,
                    N_("Write the rates, means and coefficients to this file, or to - for standard "
                       "output"),
                    "SUMMARY.csv"),
    CLI_TEXT_OPTION("plot", figure_path, N_("Also draw the measure, as SVG, PDF or PNG"), "FIGURE"),
    CLI_MEASURE_OPTIONS(measuring),
    CLI_UNIT_OPTIONS(units),
    {0},
};

/* Those of the first few subjects, or only of all together where there is such a thing. */
static void show_findings(const CliCall *call, const GArray *findings) {
    enum {
        MOST_LINES = 24
    };
    const StFinding *found = (const StFinding *)findings->data;
    guint shown = 0;
    for (; shown < findings->len; shown++) {
        const StFinding *finding = &found[shown];
        bool new_subject = shown > 0 && !g_str_equal(finding->subject, finding[-1].subject);
        if (new_subject && (shown >= MOST_LINES / 2 || g_str_equal(found->subject, "all")))
            break;
        g_autofree char *line = st_finding_describe(finding);
        cli_note(call, "  %s: %s", finding->subject, line);
    }
    if (shown < findings->len && !summary_path)
        cli_note(call, "%s", _("Use --summary to get these for every region."));
}

static bool run(const CliCall *call, GError **error) {
    StMeasureKind kind;
    const char *const inputs[] = {call->arguments[1], NULL};
    const char *outputs[] = {values_path, summary_path, figure_path};
    if (!st_measure_parse(call->arguments[0], &kind, error) ||
        !st_measure_check(kind, &measuring, error) ||
        (figure_path && !st_figure_check_name(figure_path, error)) ||
        !st_output_check(outputs, G_N_ELEMENTS(outputs), inputs, error))
        return false;
    g_autoptr(StTracks) tracks =
        cli_tracks_load(call, inputs[0], &units, &measuring.threads, error);
    g_autoptr(StMeasurement) measurement =
        tracks ? st_measure(tracks, kind, &measuring, error) : NULL;
    if (!measurement ||
        ((values_path || !summary_path) &&
         !st_measurement_write(measurement, values_path, inputs, error)) ||
        (summary_path && !st_measurement_write_summary(measurement, summary_path, inputs, error)))
        return false;
    g_autoptr(StPlot) plot = figure_path ? st_measurement_plot(measurement) : NULL;
    if (plot && !st_figure_save(figure_path, &plot, 1, &(StFigureOptions){.inputs = inputs}, error))
        return false;
    cli_note(call, "%s", st_measurement_basis(measurement));
    show_findings(call, st_measurement_findings(measurement));
    return true;
}

const CliCommand cli_measure_command = {
    .name = "measure",
    .usage = "MEASURE TRACKS.csv [-o OUT.csv]",
    .example = "spiraltrack measure beats tracks.csv --pairs 0:1 -o beats.csv --plot beats.pdf\n"
               "spiraltrack measure msd beads.csv --drift all --summary diffusion.csv",
    .summary = N_("Derive velocity, distance, beats, diffusion, spectra or states from tracks"),
    .details =
        N_("MEASURE is velocity, distance, beats, msd, spectrum or states. Only ok and "
           "manual rows count, and repeated frames are skipped. Drift-corrected columns are "
           "used where the CSV has them. Without -o and --summary, the values go to standard "
           "output."),
    .min_arguments = 2,
    .max_arguments = 2,
    .options = options,
    .settings = ST_SETTINGS_DRIFT | ST_SETTINGS_THREADS,
    .run = run,
};
