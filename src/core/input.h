/* Reads the small files that users hand over, with errors that name them. */
#pragma once

#include <gio/gio.h>

/* `path` is always a local file, or "-" for standard input. */
GInputStream *st_input_open(const char *path, GError **error);

/* The whole file. One over `limit` bytes is refused, unread where its size is known. */
GBytes *st_input_read(const char *path, size_t limit, GError **error);
