/* Finds the regions that were marked on one movie in another. docs/batch.md gives the rules. */
#pragma once

#include "project/project.h"

#define ST_DEFAULT_MIN_MATCH 0.7

typedef struct StLocator StLocator;

/* Keeps the project's regions and their look in `marked`, the project's own movie. */
StLocator *st_locator_new(const StProject *project, StSource *marked, GError **error);
void st_locator_free(StLocator *locator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StLocator, st_locator_free)

/* Moves the boxes of `regions`, a copy of the project's, to where they lie in `movie`, and gives
 * the lowest score among them. Fails where a score is under `min_match` or the place is in doubt;
 * the boxes are then the best guesses. May be called from several threads at once. */
bool st_locator_find(const StLocator *locator, StSource *movie, double min_match, int threads,
                     GPtrArray *regions, double *match, GError **error);
