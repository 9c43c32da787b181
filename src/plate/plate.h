/* Many movies under one set of options: the job of `spiraltrack batch`. docs/batch.md describes
 * the folder that it fills. */
#pragma once

#include "project/job.h"
#include "project/request.h"
#include "results/measure.h"

typedef enum {
    ST_MOVIE_WAITING,
    ST_MOVIE_TRACKED,
    ST_MOVIE_SKIPPED, /* an earlier run finished it */
    ST_MOVIE_FAILED,
} StMovieState;

/* The callbacks are optional, and come from several threads at once. */
typedef struct {
    const char *const *inputs; /* NULL-terminated; each is a movie or a project */
    const char *folder;

    const char *project;            /* whose regions and settings all movies take, or NULL */
    const char *const *settings;    /* name, value, ... NULL: set on top of any project's */
    const StRegionRequest *regions; /* in place of any project's, unless empty */
    bool fixed_regions;             /* keep the project's boxes where they are */
    double min_match;

    StLayout layout;
    const char *figure_format; /* "svg", "pdf", "png" or NULL */
    bool measures[ST_MEASURE_COUNT];
    StMeasureOptions measure_options;

    bool force;      /* also redo what is finished */
    int part, parts; /* with `parts`: only that share of the movies, from 0, and no summary */

    void (*progress)(gint64 done, gint64 total, void *data);
    void (*warn)(const char *input, const char *text, void *data);
    /* `text` is the run's summary or why it failed, and NULL for a skipped movie. */
    void (*report)(const char *input, StMovieState state, const char *text, void *data);
    void *data;
} StPlateOptions;

/* Goes on past a bad movie, and fails only for what concerns them all. */
bool st_plate_run(const StPlateOptions *options, GError **error);
