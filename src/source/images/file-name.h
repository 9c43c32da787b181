/* The names of image files, and their natural order: 2 before 10, in any letter case. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What follows the last slash. */
const char *st_base_name(const char *path);

/* By the extension: a number for each format, the most faithful first, or -1. */
int st_image_kind(const char *path);
/* Whether it is a TIFF, PNG, JPEG or BMP file's name, and is not hidden. */
bool st_is_image_name(const char *path);

/* The path in lower case and without its extensions, each number led by its length, so that
 * strcmp() gives the natural order. */
char *st_sort_key(const char *path);
void st_sort_naturally(GPtrArray *paths);

/* How much the number grows at which two names first differ; 0 if they differ in something else. */
int64_t st_number_step(const char *before, const char *after);
