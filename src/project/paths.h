/* The paths in a project, between memory and file. */
#pragma once

#include "project/project.h"

/* Both rewrite the movie's, the mask's and the filters' paths. */
void st_project_paths_relative_to(StProject *project, const char *folder);
void st_project_paths_resolve_from(StProject *project, const char *folder);
