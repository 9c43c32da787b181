/* Everything that the window writes besides projects. The library does the writing, so the files
 * are the command line's. */
#pragma once

#include "model/session.h"
#include "results/csv.h"
#include "results/measure.h"
#include "results/render.h"

typedef enum {
    ST_EXPORT_REGIONS,
    ST_EXPORT_TRACKS,
    ST_EXPORT_FIGURE,
    ST_EXPORT_MOVIE,
    ST_EXPORT_MEASURE_VALUES,
    ST_EXPORT_MEASURE_SUMMARY,
    ST_EXPORT_MEASURE_FIGURE,
} StExportKind;

typedef struct {
    StExportKind kind;
    StLayout layout;
    guint panels; /* of a figure: a bit for each StPlotKind */
    bool only_selected;
    StRenderMode render_mode;
    StMeasureKind measure;
    StMeasureOptions measure_options; /* of interned strings */
} StExport;

/* Tracks first, if the export needs rows that are missing. */
void st_session_export(StSession *self, const StExport *export, const char *path);
