/* What the files of this folder share. */
#pragma once

#include "core/error.h"
#include "plate/locate.h"
#include "plate/plate.h"

typedef struct {
    const StPlateOptions *options;
    StProject *shared;  /* the project, if any, under the typed settings */
    StLocator *locator; /* NULL where no regions are to be located */
    char *marked;       /* the real path of the project's own movie, or NULL */
    GPtrArray *files;   /* inputs common to all movies; NULL-terminated */
    GPtrArray *movies;  /* of StPlateMovie */
    int done;           /* thousandths of a movie; atomic */
    int total;
} StPlate;

typedef struct {
    StPlate *plate;
    char *input;      /* as typed */
    char *path;       /* absolute */
    char *name;       /* of its outputs */
    char **roi_files; /* those beside it */

    StMovieState state;
    char *message;
    char **summary; /* the middle cells of its rows in the summary, or NULL */
    bool has_tile;
    int done; /* thousandths */
} StPlateMovie;

/* movie.c: sets the state, message and summary. */
void st_plate_movie_run(StPlateMovie *movie, StDeviceChoice device, int threads);

/* inputs.c: fills `movies`. One that is named twice is listed once. */
void st_plate_list_movies(StPlate *plate);

/* names.c */

#define ST_PLATE_SUMMARY "summary"
#define ST_PLATE_STATE_FOLDER ".batch"
#define ST_PLATE_PROJECT_FOLDER "projects"
#define ST_PLATE_FIGURE_FOLDER "figures"

void st_plate_name_movies(StPlate *plate);
/* A file's name without its folder and extension. */
char *st_plate_stem(const char *path);
/* In lower case, with its dot. */
char *st_plate_extension(const char *name);
/* FOLDER/SUBFOLDER/NAME + SUFFIX; `subfolder` may be empty. */
char *st_plate_output(const StPlateMovie *movie, const char *subfolder, const char *suffix);

/* sidecar.c */
void st_plate_find_roi_files(StPlate *plate);

/* record.c: what tells a later run that a movie is finished. */

/* For hidden files that are checked when read, and so need no sync, which is slow. */
bool st_plate_state_save(const char *path, const void *bytes, size_t size, GError **error);
/* Of everything that decides the outputs. `files` are the inputs. */
char *st_plate_fingerprint(const StPlateMovie *movie, const StProject *project,
                           const char *const *files, GError **error);
/* Restores the summary, if the fingerprint is the same and no output has been touched. */
bool st_plate_record_load(StPlateMovie *movie, const char *fingerprint, const char *const *outputs);
bool st_plate_record_save(const StPlateMovie *movie, const char *fingerprint,
                          const char *const *outputs, GError **error);

/* summary.c */

typedef struct {
    StRunProgress run;
    int regions;
    const char *regions_from;
    double match; /* NaN unless the regions were located */
} StPlateFacts;

/* Adds a row for each finding, or with no measurement one without any. */
void st_plate_summary_add(GStrvBuilder *rows, const StPlateFacts *facts, const char *measure,
                          const StMeasurement *measurement);
bool st_plate_summary_write(const StPlate *plate, const char *const *inputs, GError **error);

/* sheet.c */

#define ST_PLATE_TILE_EXTENSION ".tile"

/* The movie's picture for the contact sheet. */
bool st_plate_tile_write(const char *path, StSource *source, const StProject *project,
                         GError **error);
bool st_plate_sheets_write(const StPlate *plate, const char *const *inputs, GError **error);
