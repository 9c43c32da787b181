/* spiraltrack find */
#include "filter/find.h"
#include "cli/cli.h"
#include "core/number.h"
#include "core/output.h"
#include "filter/chain.h"

#include <math.h>

enum {
    USUAL_COUNT = 10
};

static char *csv_path, *metric, *count, *min_score;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &csv_path,
     N_("Write the CSV to this file, not to standard output"), "OUT.csv"},
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric,
     N_("Compare grey levels, or edges whatever their light and contrast"), "ncc|contour"},
    {"count", 0, 0, G_OPTION_ARG_FILENAME, &count,
     N_("List at most N matches in a frame (10, or all with --min-score)"), "N"},
    {"min-score", 0, 0, G_OPTION_ARG_FILENAME, &min_score,
     N_("List only the matches that reach this score, from 0 to 1"), "SCORE"},
    {0},
};

typedef struct {
    const CliCall *call;
    StOutput *output;
    GString *text;
    StFormat fragment;
    int done, total, damaged;
} Listing;

static bool list_matches(const StFrameInfo *frame, const GArray *matches, void *data,
                         GError **error) {
    Listing *listing = data;
    for (guint i = 0; i < matches->len; i++) {
        const StMatch *match = &g_array_index(matches, StMatch, i);
        char x[G_ASCII_DTOSTR_BUF_SIZE], y[sizeof x], score[sizeof x];
        g_string_append_printf(
            listing->text, "%d,%s,%s,%s\n", frame->index,
            g_ascii_formatd(x, sizeof x, "%.1f", match->x + (listing->fragment.width - 1) / 2.0),
            g_ascii_formatd(y, sizeof y, "%.1f", match->y + (listing->fragment.height - 1) / 2.0),
            g_ascii_formatd(score, sizeof score, "%.6f", match->score));
    }
    listing->damaged += frame->damaged;
    cli_progress(listing->call, ++listing->done, listing->total);
    bool written = st_output_write(listing->output, listing->text->str, listing->text->len, error);
    g_string_truncate(listing->text, 0);
    return written;
}

static bool read_options(StFind *job, GError **error) {
    job->by_contour = metric && !g_ascii_strcasecmp(metric, "contour");
    if (metric && !job->by_contour && g_ascii_strcasecmp(metric, "ncc") != 0)
        return st_fail(error, ST_ERROR_USAGE, _("--metric is ncc or contour, not “%s”"), metric);
    job->count = min_score ? 0 : USUAL_COUNT;
    if (count && !st_parse_int(count, 1, ST_MAX_REGIONS, &job->count))
        return st_fail(error, ST_ERROR_USAGE, _("--count is a whole number from 1 to %d, not “%s”"),
                       ST_MAX_REGIONS, count);
    if (min_score && !(st_parse_double(g_strdelimit(min_score, ",", '.'), &job->min_score) &&
                       fabs(job->min_score) <= 1))
        return st_fail(error, ST_ERROR_USAGE, _("--min-score is a number from 0 to 1, not “%s”"),
                       min_score);
    return true;
}

static bool run(const CliCall *call, GError **error) {
    StFind job = {.report = list_matches};
    if (!read_options(&job, error))
        return false;
    g_autoptr(CliInput) input = cli_input_open(call, call->arguments + 1, error);
    if (!input)
        return false;
    job.movie = input->source;
    job.settings = &input->project->settings;
    g_autoptr(StSource) fragment = job.fragment =
        st_companion_open(call->arguments[0], job.settings, error);
    StFramePlan plan;
    if (!fragment ||
        !st_settings_plan(job.settings, st_source_info(job.movie)->frames, &plan, error))
        return false;
    cli_input_protect(input, call->arguments[0]);
    g_autoptr(StOutput) output = st_output_open(csv_path, cli_input_files(input), error);
    g_autoptr(GString) text = g_string_new("frame,x,y,score\n");
    Listing listing = {call, output, text, st_source_info(fragment)->format, .total = plan.count};
    job.data = &listing;
    if (!output || !st_find(&job, error) || !st_output_commit(output, error))
        return false;
    if (listing.damaged)
        cli_warn(_("Damaged frames, which were not searched: %d"), listing.damaged);
    return true;
}

const CliCommand cli_find_command = {
    .name = "find",
    .usage = "FRAGMENT INPUT",
    .example = "spiraltrack find bead.png movie.tif --frames 0 --min-score 0.8",
    .summary = N_("List where a small image occurs"),
    .details = N_("Tries every position in each frame, and lists the centres of the best matches, "
                  "best first, as frame,x,y,score. A match whose centre lies within a better one "
                  "is left out. --filter applies to the fragment too."),
    .min_arguments = 2,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_SOURCE | ST_SETTINGS_FRAMES | ST_SETTINGS_IMAGE | ST_SETTINGS_DEVICE,
    .run = run,
};
