/* Streams the rows of a CSV file as spreadsheets save it: commas, semicolons or tabs, decimal
 * commas, a byte-order mark, any line ends, any column order or case, empty rows, and a title above
 * the header. Memory does not grow with the file. Errors name the file and the line. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct StTable StTable;

/* Reads up to the header: the first row that has all of the NULL-terminated `required` columns. A
 * column may list other names after bars, as in "width|w". `path` of "-" is standard input. */
StTable *st_table_open(const char *path, const char *const *required, GError **error);
/* The same from a stream, which messages call `name`. */
StTable *st_table_new(GInputStream *stream, const char *name, const char *const *required,
                      GError **error);
void st_table_free(StTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StTable, st_table_free)

/* The index of the column with one of these names, or -1. */
int st_table_column(const StTable *table, const char *names);

/* Moves to the next row that is not empty. Returns false at the end, and with `error` set on
 * failure. */
bool st_table_next(StTable *table, GError **error);

/* A cell of the current row, valid until the next; "" for column -1 and where the row is short. */
const char *st_table_text(const StTable *table, int column);
/* A cell that holds a user's text: valid UTF-8, without the apostrophe that guards a formula. */
char *st_table_dup_label(const StTable *table, int column);

/* NaN for an empty cell, "NaN" and column -1. */
bool st_table_number(StTable *table, int column, double *value, GError **error);
/* An empty cell is an error. */
bool st_table_int(StTable *table, int column, int *value, GError **error);

/* Sets an ST_ERROR_INPUT that starts with the file and the current line, and returns false. */
bool st_table_fail(const StTable *table, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Appends a user's text, which may be NULL, as one cell that no spreadsheet takes for a formula. */
void st_table_append_label(GString *row, const char *label);
