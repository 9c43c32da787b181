/* Times one job for each line of standard input, so that all share one start of the GPU's driver.
 *
 *   track|read MOVIE REGIONS.csv OUT.csv [SETTING VALUE]...
 *
 * `track` goes from the file to the CSV. `read` only brings the same frames to the same device.
 * Each answer is a line of JSON. */
#include "project/job.h"
#include "regions/files.h"
#include "source/reader.h"
#include "track/device.h"

#include <stdio.h>

static bool read_frames(const StJob *job, GError **error) {
    const StSettings *settings = &job->project->settings;
    const StSourceInfo *movie = st_source_info(job->source);
    StFramePlan plan;
    StDevices devices;
    if (!st_settings_plan(settings, movie->frames, &plan, error) ||
        !st_devices_choose(settings, movie, job->project->regions, plan.count, &devices, error))
        return false;
    bool backward = plan.reference_first == plan.last;
    StReaderOptions range = {backward ? plan.last : plan.first, backward ? plan.first : plan.last,
                             backward ? -plan.step : plan.step, settings->threads,
                             .gpu = devices.gpus[0]};
    g_autoptr(StReader) reader = st_reader_new(job->source, &range, error);
    while (reader && st_reader_next(reader, error))
        continue;
    return !*error;
}

static bool run(const char *const *words, StRunProgress *summary, GError **error) {
    g_autoptr(StProject) project = st_project_new();
    if (!st_settings_set_all(&project->settings, words + 4, error) ||
        !st_regions_read(words[2], &(StRegionFileOptions){0}, project->regions, error))
        return false;
    g_autoptr(StSource) source =
        st_source_open((const char *[]){words[1], NULL}, &project->settings.source, error);
    StJob job = {.project = project, .source = source, .csv = words[3]};
    return source && (g_str_equal(words[0], "read") ? read_frames(&job, error)
                                                    : st_job_run(&job, summary, NULL, error));
}

int main(void) {
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        g_autoptr(GError) error = NULL;
        g_auto(GStrv) words = NULL;
        int count = 0;
        StRunProgress summary = {0};
        gint64 began_us = g_get_monotonic_time();
        if (!g_shell_parse_argv(line, &count, &words, &error) || count < 4 || count % 2 ||
            !run((const char *const *)words, &summary, &error)) {
            fprintf(stderr, "%s\n", error ? error->message : "Too few words");
            return 1;
        }
        printf("{\"seconds\": %.6f, \"engine_seconds\": %.6f, \"ok\": %.5f}\n",
               (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC, summary.engine_seconds,
               (double)summary.ok_rows / (double)MAX(summary.rows, 1));
        fflush(stdout);
    }
    return 0;
}
