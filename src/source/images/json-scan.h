/* Picks a few values out of JSON without building it. Micro-Manager stores tens of kilobytes with
 * every plane, which json-glib would take minutes to read for a long movie. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Part of a text; empty where something is absent. */
typedef struct {
    const char *start, *end;
} StSpan;

/* The value of the first member of that name, at any depth, that starts with one of `starts`. */
StSpan st_json_find(StSpan json, const char *name, const char *starts);

/* Takes the next member off the front of an object. The name comes without its quotes. */
bool st_json_next_member(StSpan *object, StSpan *name, StSpan *value);

/* A number, also in quotes; otherwise NaN. */
double st_json_number(StSpan value);
double st_json_find_number(StSpan json, const char *name);

bool st_span_is(StSpan span, const char *text);
