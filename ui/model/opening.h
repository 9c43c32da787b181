/* A document on its way from the disk into a session. */
#pragma once

#include "model/recovery.h"

typedef struct {
    char **paths;         /* what the user chose; NULL for the sample */
    StLeftover *leftover; /* or what a crash left */

    StProject *project;
    char *project_path;
    bool is_altered;     /* from what the project file says */
    const char *missing; /* the project's movie, if opening failed for want of it */
    bool assumes_slices; /* a folder's stacks were taken for time points: ask the user */
    StMovie *movie;
    StState *state;
} StOpening;

/* The work of an activity whose data is the StOpening. After a failure for want of the movie, the
 * project's inputs may be changed and this run again. */
bool st_opening_run(StActivity *activity, void *opening, GError **error);
/* Moves the contents into a new opening. */
StOpening *st_opening_take(StOpening *opening);
void st_opening_free(void *opening);
