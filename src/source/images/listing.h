/* Which of the files given are images. */
#pragma once

#include <glib.h>

/* The paths in one folder, or among several files (NULL-terminated), unsorted. Fails if none. */
GPtrArray *st_list_images(const char *const *given, GError **error);
