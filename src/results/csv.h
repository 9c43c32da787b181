/* Writes rows as CSV while they are being tracked. docs/results.md describes the columns. */
#pragma once

#include "track/run.h"

typedef enum {
    ST_LAYOUT_TRACKS, /* a row per frame and region */
    ST_LAYOUT_WIDE,   /* a row per frame, with columns for each region */
    ST_LAYOUT_TRACKPY,
    ST_LAYOUT_NAPARI,
    ST_LAYOUT_TRACKMATE,
} StLayout;

/* "tracks", "wide", "trackpy", "napari" or "trackmate". */
bool st_layout_parse(const char *name, StLayout *layout, GError **error);

/* Nothing here is needed after st_csv_open() has returned. */
typedef struct {
    const GPtrArray *regions;   /* of StRegion */
    const StSourceInfo *source; /* for the pixel size and the source of time */
    const StSettings *settings; /* for motion, drift and threads */
    StLayout layout;
    const char *const *inputs; /* files that must not be replaced; may be NULL */
} StCsvOptions;

typedef struct StCsv StCsv;

/* `path` of NULL or "-" is standard output. Fails at once if the path cannot be written or the
 * drift setting names no region. */
StCsv *st_csv_open(const char *path, const StCsvOptions *options, GError **error);

/* An StRowSink whose data is the StCsv. The bytes do not depend on how frames are cut into
 * blocks. */
bool st_csv_sink(const StRowBlock *block, void *csv, GError **error);

/* Only now does a file appear. */
bool st_csv_finish(StCsv *csv, GError **error);

void st_csv_free(StCsv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StCsv, st_csv_free)
