/* spiraltrack filter */
#include "cli/cli.h"
#include "filter/feed.h"
#include "source/writer.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The TIFF, PNG, JPEG or video to write"),
     "FILE"},
    {0},
};

static bool run(const CliCall *call, GError **error) {
    if (!output)
        return st_fail(error, ST_ERROR_USAGE, _("Name the file to write with -o"));
    g_autoptr(CliInput) input = cli_input_open(call, call->arguments, error);
    if (!input)
        return false;
    const StSettings *settings = &input->project->settings;
    const StSourceInfo *movie = st_source_info(input->source);
    StFramePlan plan;
    if (!st_settings_plan(settings, movie->frames, &plan, error))
        return false;
    StReaderOptions reading = {plan.first, plan.last, plan.step, .threads = settings->threads};
    g_autoptr(StFeed) feed = st_feed_new(input->source, settings, &reading, error);
    if (!feed)
        return false;
    StWriterOptions writing = {.format = st_feed_format(feed),
                               .frames = plan.count,
                               .pixel_size_um = movie->pixel_size_um,
                               .interval_s = movie->interval_s * plan.step,
                               .inputs = cli_input_files(input)};
    g_autoptr(StWriter) writer = st_writer_open(output, &writing, error);
    if (!writer)
        return false;
    for (const StBatch *batch; (batch = st_feed_next(feed, error));)
        if (!st_writer_add(writer, batch, error))
            return false;
    return !*error && st_writer_finish(writer, error);
}

const CliCommand cli_filter_command = {
    .name = "filter",
    .usage = "INPUT -o OUT.tif",
    .example = "spiraltrack filter movie.mp4 -o frames.tif",
    .summary = N_("Write the frames as the tracker sees them"),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_SOURCE | ST_SETTINGS_FRAMES | ST_SETTINGS_DEVICE,
    .run = run,
};
