/* spiraltrack outline */
#include "filter/outline.h"
#include "cli/cli.h"
#include "core/number.h"
#include "core/output.h"
#include "filter/bezier.h"
#include "filter/preview.h"

#include <math.h>

static char *svg_path, *level, *tolerance, *min_area;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &svg_path,
     N_("Write the SVG to this file, not to standard output"), "OUT.svg"},
    {"level", 0, 0, G_OPTION_ARG_FILENAME, &level,
     N_("The grey level to trace; by default the one that best parts dark from bright"), "LEVEL"},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance,
     N_("How far the curves may be from the contours: 0.05 to 100 pixels (0.75)"), "PIXELS"},
    {"min-area", 0, 0, G_OPTION_ARG_FILENAME, &min_area,
     N_("Leave out the contours around fewer pixels than this (4)"), "PIXELS"},
    {0},
};

static bool read_number(const char *name, char *text, double least, double most, double *value,
                        GError **error) {
    return !text ||
           (st_parse_double(g_strdelimit(text, ",", '.'), value) && *value >= least &&
            *value <= most) ||
           st_fail(error, ST_ERROR_USAGE, _("--%s is a number from %g to %g, not “%s”"), name,
                   least, most, text);
}

static bool run(const CliCall *call, GError **error) {
    StOutlineOptions wishes = {.level = NAN, .tolerance = 0.75, .min_area = 4};
    if (!read_number("level", level, -FLT_MAX, FLT_MAX, &wishes.level, error) ||
        !read_number("tolerance", tolerance, ST_FINEST_TOLERANCE, 100, &wishes.tolerance, error) ||
        !read_number("min-area", min_area, 0, ST_MAX_FRAME_PIXELS, &wishes.min_area, error))
        return false;
    if (svg_path && !g_regex_match_simple("\\.svg$|^-$|^/dev/", svg_path, G_REGEX_CASELESS, 0))
        return st_fail(error, ST_ERROR_USAGE, _("Outlines are SVG, so “%s” should end in .svg"),
                       svg_path);
    g_autoptr(CliInput) input = cli_input_open(call, call->arguments, error);
    if (!input)
        return false;
    const StSettings *settings = &input->project->settings;
    StFramePlan plan;
    if (!st_settings_plan(settings, st_source_info(input->source)->frames, &plan, error))
        return false;
    g_autoptr(StOutput) output = st_output_open(svg_path, cli_input_files(input), error);
    g_autoptr(StPreview) preview = output ? st_preview_new(input->source, settings, error) : NULL;
    g_autoptr(StBatch) picture = preview ? st_preview_read(preview, plan.first, error) : NULL;
    if (!picture)
        return false;
    if (picture->frames[0].damaged)
        return st_fail(error, ST_ERROR_INPUT, _("Frame %d is damaged"), plan.first);

    wishes.threads = settings->threads;
    StOutlineSummary summary;
    g_autoptr(GString) svg = st_outline(picture, &wishes, &summary);
    if (!st_output_write(output, svg->str, svg->len, error) || !st_output_commit(output, error))
        return false;
    cli_note(call, _("Frame %d at level %g. Contours: %d. Curves: %d, within %g px."), plan.first,
             summary.level, summary.contours, summary.curves, wishes.tolerance);
    return true;
}

const CliCommand cli_outline_command = {
    .name = "outline",
    .usage = "INPUT -o OUT.svg",
    .example = "spiraltrack outline cells.tif --filter gauss=2 -o cells.svg",
    .summary = N_("Trace contours as smooth curves"),
    .details = N_("Traces the lines between dark and bright in the first of the --frames, and fits "
                  "a few cubic Bézier curves to each. Pixel centres are whole numbers in the SVG."),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_SOURCE | ST_SETTINGS_FRAMES | ST_SETTINGS_IMAGE | ST_SETTINGS_DEVICE,
    .run = run,
};
