/* The command line's region options, kept in the order given until the movie is open. */
#pragma once

#include "project/settings.h"
#include "regions/region.h"

typedef struct {
    const char *name, *placeholder;
    const char *help; /* pass it through _() */
    const char *example;
} StRegionOption;

/* --roi, --ellipse, --polygon, --rois, --grid and --auto add regions. --name, --start, --manual and
 * --area apply to the one of those before them; --size holds for all. Returns NULL past the end. */
const StRegionOption *st_region_option(int index);

typedef struct StRegionRequest StRegionRequest;

StRegionRequest *st_region_request_new(void);
void st_region_request_free(StRegionRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StRegionRequest, st_region_request_free)

/* `name` is the long option without its dashes. A bad value fails here, with ST_ERROR_USAGE. */
bool st_region_request_add(StRegionRequest *request, const char *name, const char *value,
                           GError **error);

bool st_region_request_is_empty(const StRegionRequest *request);

/* The files that --rois names, NULL-terminated: what an output must not replace. */
const char *const *st_region_request_files(const StRegionRequest *request);

/* Appends the regions for one movie, or on failure none. `warnings` may be NULL, or receives
 * strings for g_free(). A request may be resolved many times, and from several threads at once. */
bool st_region_request_resolve(const StRegionRequest *request, StSource *source,
                               const StSettings *settings, GPtrArray *regions, GPtrArray *warnings,
                               GError **error);
