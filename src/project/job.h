/* A project run from its movie to a CSV, and the line that reports it. */
#pragma once

#include "project/project.h"
#include "results/csv.h"
#include "results/tracks.h"

typedef struct {
    const StProject *project;
    StSource *source;
    const char *csv; /* NULL for standard output */
    StLayout layout;
    const char *const *inputs; /* files that must not be replaced; may be NULL */
    void (*progress)(const StRunProgress *progress, void *data); /* optional; as in StRun */
    void *data;
} StJob;

/* An unwritable CSV fails before tracking starts. Rows are streamed, and also kept in a new table
 * for plots and measures unless `tracks` is NULL. */
bool st_job_run(const StJob *job, StRunProgress *summary, StTracks **tracks, GError **error);

/* One translated line: frames, regions, share of rows ok, speed and device, then the source of
 * time, the calibration, and the channel, slice and position where there was a choice. */
char *st_job_describe(const StProject *project, const StSource *source,
                      const StRunProgress *summary);

/* In per cent, rounded down to a tenth so that 100 means every row. */
double st_ok_percent(size_t ok_rows, size_t rows);
