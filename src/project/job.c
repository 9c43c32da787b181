#include "project/job.h"

#include "core/error.h"

typedef struct {
    const StJob *job;
    StCsv *csv;
    StTracksFeed *feed; /* may be NULL */
} Sinks;

static bool take_rows(const StRowBlock *block, void *data, GError **error) {
    const Sinks *sinks = data;
    return st_csv_sink(block, sinks->csv, error) &&
           (!sinks->feed || st_tracks_feed_sink(block, sinks->feed, error));
}

static void report_progress(const StRunProgress *progress, void *data) {
    const StJob *job = ((const Sinks *)data)->job;
    if (job->progress)
        job->progress(progress, job->data);
}

static StTracks *new_table(const StJob *job, const StFramePlan *plan) {
    const GPtrArray *regions = job->project->regions;
    StTracks *table = st_tracks_new(job->source, plan);
    for (unsigned i = 0; i < regions->len; i++)
        st_tracks_insert(table, (int)i, regions->pdata[i]);
    return table;
}

bool st_job_run(const StJob *job, StRunProgress *summary, StTracks **tracks, GError **error) {
    const StSettings *settings = &job->project->settings;
    const GPtrArray *regions = job->project->regions;
    const StSourceInfo *movie = st_source_info(job->source);
    StFramePlan plan;
    if (!st_settings_plan(settings, movie->frames, &plan, error))
        return false;
    StCsvOptions options = {.regions = regions,
                            .source = movie,
                            .settings = settings,
                            .layout = job->layout,
                            .inputs = job->inputs};
    g_autoptr(StCsv) csv = st_csv_open(job->csv, &options, error);
    if (!csv)
        return false;

    g_autoptr(StTracks) table = tracks ? new_table(job, &plan) : NULL;
    g_autoptr(StTracksFeed) feed =
        table ? st_tracks_feed_new(table, NULL, (int)regions->len) : NULL;
    StRun run = {.source = job->source,
                 .regions = regions,
                 .settings = settings,
                 .sink = take_rows,
                 .progress = report_progress,
                 .data = &(Sinks){job, csv, feed}};
    if (!st_run(&run, summary, error) || !st_csv_finish(csv, error))
        return false;
    if (!tracks)
        return true;
    if (!st_tracks_set_drift(table, settings->drift, error))
        return false;
    *tracks = g_steal_pointer(&table);
    return true;
}

double st_ok_percent(size_t ok_rows, size_t rows) {
    size_t tenths = rows ? 1000 * ok_rows / rows : 0;
    return (double)tenths / 10;
}

G_GNUC_PRINTF(2, 3) static void add_clause(GString *line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_string_append(line, "; ");
    g_string_append_vprintf(line, format, values);
    va_end(values);
}

static void describe_units(GString *line, const StSourceInfo *movie, const StSourceOptions *user) {
    double interval = movie->interval_s;
    if (movie->time_source == ST_TIME_NONE)
        add_clause(line, "%s", _("no time base"));
    else if (!isfinite(interval))
        add_clause(line, _("time source: %s"), st_time_source_name(movie->time_source));
    else if (movie->time_source == ST_TIME_PLAYBACK)
        add_clause(line, _("time from the playback rate, %.5g frames/s"), 1 / interval);
    else if (movie->time_source == ST_TIME_ACQUISITION)
        add_clause(line, _("time from the acquisition metadata, %.5g s a frame"), interval);
    else
        add_clause(line, _("time set by the user, %.5g s a frame"), interval);

    if (!isfinite(movie->pixel_size_um))
        add_clause(line, "%s", _("no pixel size"));
    else if (user->pixel_size_um > 0)
        add_clause(line, _("pixel size %.5g µm, set by the user"), movie->pixel_size_um);
    else
        add_clause(line, _("pixel size %.5g µm, from the metadata"), movie->pixel_size_um);
}

static void describe_choices(GString *line, const StSourceInfo *movie,
                             const StSourceOptions *user) {
    if (movie->colour && user->channel == ST_CHANNEL_DEFAULT)
        add_clause(line, "%s", _("luminance of the colour channels"));
    else if (movie->channels > 1)
        add_clause(line, _("channel %d of 0–%d"), MAX(user->channel, 0), movie->channels - 1);
    if (movie->slices > 1 && user->slice == ST_SLICE_MAXIMUM)
        add_clause(line, _("maximum of slices 0–%d"), movie->slices - 1);
    else if (movie->slices > 1)
        add_clause(line, _("slice %d of 0–%d"), MAX(user->slice, 0), movie->slices - 1);
    if (movie->positions > 1)
        add_clause(line, _("position %d of 0–%d"), user->position, movie->positions - 1);
}

char *st_job_describe(const StProject *project, const StSource *source,
                      const StRunProgress *summary) {
    int frames = summary->frames_done, regions = (int)project->regions->len;
    GString *line = g_string_new(NULL);
    g_string_append_printf(line, g_dngettext(GETTEXT_PACKAGE, "%d frame", "%d frames", frames),
                           frames);
    g_string_append(line, ", ");
    g_string_append_printf(line, g_dngettext(GETTEXT_PACKAGE, "%d region", "%d regions", regions),
                           regions);
    g_string_append(line, ", ");
    double rate = frames / MAX(summary->seconds, 1e-6);
    /* TRANSLATORS: “ok” is a word of the CSV and stays; the last is a device, such as “CPU” */
    g_string_append_printf(line, _("%.1f%% ok, %.*f frames/s on %s"),
                           st_ok_percent(summary->ok_rows, summary->rows), rate < 10, rate,
                           summary->device);
    StFramePlan plan;
    if (st_settings_plan(&project->settings, st_source_info(source)->frames, &plan, NULL) &&
        summary->reference_frame > plan.reference_first)
        add_clause(line, _("frame %d is the reference, as those before it are damaged"),
                   summary->reference_frame);
    describe_units(line, st_source_info(source), &project->settings.source);
    describe_choices(line, st_source_info(source), &project->settings.source);
    return g_string_free(line, false);
}
