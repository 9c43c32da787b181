/* Writes a movie's filtered frames to a file. */
#pragma once

#include "project/settings.h"

typedef struct {
    StSource *source;
    const char *const *paths; /* what the source was opened from */
    const StSettings *settings;
    const char *output;
    const char *const *inputs; /* files that must not be replaced */
    bool colour;               /* the source must have it */
    bool input_depth;          /* round to the input's type, as all but TIFF does anyway */
    double *step_seconds;      /* as in StFilterOptions */
    void (*progress)(int done, int total, void *data); /* optional */
    void *data;
} StExport;

typedef struct {
    int frames, damaged;
    int64_t clipped; /* pixels that the output's type could not hold */
    char *warning;   /* the writer's, for g_free(), or NULL */
} StExportSummary;

/* Masked pixels are painted black after the chain. */
bool st_export(const StExport *job, StExportSummary *summary, GError **error);
