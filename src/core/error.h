/* The library's errors. Messages are whole, translated sentences that name the file or value. */
#pragma once

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#define ST_ERROR (st_error_quark())

typedef enum {
    ST_ERROR_USAGE,  /* an option or argument makes no sense: exit status 2 */
    ST_ERROR_INPUT,  /* a file is missing, damaged or of the wrong kind */
    ST_ERROR_OUTPUT, /* a result cannot be written */
    ST_ERROR_LIMIT,  /* past a documented limit, or out of memory */
    ST_ERROR_DEVICE, /* the GPU is absent or failed */
} StError;

GQuark st_error_quark(void);

/* Sets `error` and returns false, for `return st_fail(...)`. */
#define st_fail(error, code, ...) (g_set_error(error, ST_ERROR, code, __VA_ARGS__), false)
