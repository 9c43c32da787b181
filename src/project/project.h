/* Everything that repeats a run, and the JSON file that keeps it. */
#pragma once

#include "project/settings.h"
#include "regions/region.h"

#define ST_PROJECT_EXTENSION ".spiraltrack"
#define ST_PROJECT_FORMAT "spiraltrack-project"

enum {
    ST_PROJECT_VERSION = 1,
    ST_MAX_PROJECT_BYTES = 1 << 27,
};

/* In memory, paths are absolute or relative to the working directory. In the file, they are
 * relative to the file. */
typedef struct {
    char **inputs;      /* for st_source_open(); never NULL, and freed with g_strfreev() */
    GPtrArray *regions; /* of StRegion */
    StSettings settings;
} StProject;

StProject *st_project_new(void);
StProject *st_project_copy(const StProject *project);
void st_project_free(StProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StProject, st_project_free)

void st_project_set_inputs(StProject *project, const char *const *inputs);

/* The movie, the mask and the filters' files, NULL-terminated. Free with g_strfreev(). */
char **st_project_files(const StProject *project);

/* Whether `path` is a project, by its extension or its first bytes. */
bool st_project_is_file(const char *path);

/* The movie need not exist: a caller may ask where it went. */
StProject *st_project_load(const char *path, GError **error);
/* Writes the file whole or not at all, and never over the movie. */
bool st_project_save(const StProject *project, const char *path, GError **error);

/* The text of a project file that lies in `folder`. */
char *st_project_to_json(const StProject *project, const char *folder, GError **error);
StProject *st_project_from_json(const char *json, size_t size, const char *folder, GError **error);

/* The shell command that gives the same tracks. `output` may be NULL. */
char *st_project_command(const StProject *project, const char *output);
