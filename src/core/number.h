/* Numbers as people type them and as files keep them, the same in every locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each parser takes the whole text, allows spaces around it, and leaves `value` alone on failure.
 */

bool st_parse_int(const char *text, int minimum, int maximum, int *value);

/* A finite number with a decimal point. */
bool st_parse_double(const char *text, double *value);

/* Up to `capacity` numbers parted by any of `separators`. Returns how many, or -1. */
int st_parse_doubles(const char *text, const char *separators, double *values, int capacity);
int st_parse_ints(const char *text, const char *separators, int *values, int capacity);

typedef struct {
    const char *names; /* in lower case, joined by spaces */
    double multiplier, divisor;
} StUnit;

/* Each list ends with a unit without names; its first is assumed where none is typed. */
extern const StUnit st_length_units[]; /* to µm */
extern const StUnit st_time_units[];   /* to seconds */
extern const StUnit st_rate_units[];   /* to hertz */

/* A positive number or fraction with an optional unit, such as "160 nm" or "100/285um". */
bool st_parse_quantity(const char *text, const StUnit *units, double *value);

/* The shortest text that reads back as `value`. */
char *st_format_double(double value);
void st_append_double(GString *text, double value);

/* Rising order, for qsort() and g_array_sort(). */
int st_compare_doubles(const void *a, const void *b);
