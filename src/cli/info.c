/* spiraltrack info */
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON, with null for what is unknown"),
     NULL},
    {0},
};

static bool run(const CliCall *call, GError **error) {
    g_autoptr(CliInput) input = cli_input_open(call, call->arguments, error);
    if (!input)
        return false;
    const StSourceInfo *movie = st_source_info(input->source);
    const struct {
        const char *name;
        double value;
    } facts[] = {
        {"width", movie->format.width},
        {"height", movie->format.height},
        {"frames", movie->frames},
        {"bit_depth", movie->bit_depth},
        {"channels", movie->channels},
        {"slices", movie->slices},
        {"positions", movie->positions},
        {"pixel_size_um", movie->pixel_size_um},
        {"pixel_height_um", movie->pixel_height_um},
        {"interval_s", movie->interval_s},
    };
    const char *unknown = as_json ? "null" : _("unknown");
    fputs(as_json ? "{\n" : "", stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, "%.12g", facts[i].value);
        printf(as_json ? "  \"%s\": %s,\n" : "%-16s %s\n", facts[i].name,
               isfinite(facts[i].value) ? digits : unknown);
    }
    const char *time = st_time_source_name(movie->time_source);
    if (as_json)
        printf(time ? "  \"time_source\": \"%s\"\n}\n" : "  \"time_source\": %s\n}\n",
               time ? time : unknown);
    else
        printf("%-16s %s\n", "time_source", time ? time : unknown);
    return true;
}

const CliCommand cli_info_command = {
    .name = "info",
    .usage = "INPUT [--json]",
    .example = "spiraltrack info movie.tif",
    .summary = N_("Show a movie's size, length, depth and calibration"),
    .details = N_("The time source is “acquisition” for times that the microscope recorded, "
                  "“playback” for a video's rate, which may not be the camera's, and “user” for "
                  "--fps or --interval."),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_SOURCE,
    .run = run,
};
