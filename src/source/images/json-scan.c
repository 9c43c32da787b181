#include "source/images/json-scan.h"

#include "source/images/calibration.h"

static const char *skip_any(const char *at, const char *end, const char *characters) {
    while (at < end && *at && strchr(characters, *at))
        at++;
    return at;
}

static const char *skip_string(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && at + 1 < end;
    }
    return end;
}

static StSpan value_at(const char *start, const char *end) {
    const char *at = start;
    for (int depth = 0; at < end;) {
        if (*at == '"') {
            at = skip_string(at, end);
            continue;
        }
        bool closes = *at == '}' || *at == ']';
        if (depth == 0 && (closes || *at == ','))
            break;
        depth += (*at == '{' || *at == '[') - closes;
        at++;
    }
    return (StSpan){start, at};
}

/* The value after the colon at `at`, if there is one. */
static StSpan value_after_colon(const char *at, const char *end) {
    at = skip_any(at, end, " \t\r\n");
    if (at == end || *at != ':')
        return (StSpan){end, end};
    return value_at(skip_any(at + 1, end, " \t\r\n"), end);
}

StSpan st_json_find(StSpan json, const char *name, const char *starts) {
    g_autofree char *quoted = g_strconcat("\"", name, "\"", NULL);
    size_t length = strlen(quoted);
    for (const char *at = json.start; (at = memmem(at, json.end - at, quoted, length));) {
        at += length;
        StSpan value = value_after_colon(at, json.end);
        if (value.start == value.end)
            continue;
        if (*value.start && strchr(starts, *value.start))
            return value;
        at = value.end;
    }
    return (StSpan){json.end, json.end};
}

bool st_json_next_member(StSpan *object, StSpan *name, StSpan *value) {
    const char *at = skip_any(object->start, object->end, "{, \t\r\n");
    if (at == object->end || *at != '"')
        return false;
    const char *name_end = skip_string(at, object->end);
    *value = value_after_colon(name_end, object->end);
    *name = (StSpan){at + 1, name_end - 1};
    object->start = value->end;
    return value->start < value->end;
}

double st_json_number(StSpan value) {
    char text[64] = "";
    value.start = skip_any(value.start, value.end, "\"");
    memcpy(text, value.start, MIN((size_t)(value.end - value.start), sizeof text - 1));
    return st_leading_number(text);
}

double st_json_find_number(StSpan json, const char *name) {
    return st_json_number(st_json_find(json, name, "\"-0123456789"));
}

bool st_span_is(StSpan span, const char *text) {
    size_t length = strlen(text);
    return (size_t)(span.end - span.start) == length &&
           g_ascii_strncasecmp(span.start, text, length) == 0;
}
