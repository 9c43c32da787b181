#include "core/number.h"

#include <math.h>
#include <string.h>

const StUnit st_length_units[] = {
    {"um µm μm micron microns micrometer micrometers micrometre micrometres", 1, 1},
    {"nm nanometer nanometers nanometre nanometres", 1, 1e3},
    {"mm millimeter millimeters millimetre millimetres", 1e3, 1},
    {"cm", 1e4, 1},
    {"m", 1e6, 1},
    {"å", 1, 1e4},
    {0},
};

const StUnit st_time_units[] = {
    {"s sec secs second seconds", 1, 1},
    {"ms msec millisecond milliseconds", 1, 1e3},
    {"us µs μs usec microsecond microseconds", 1, 1e6},
    {"ns", 1, 1e9},
    {"min mins minute minutes", 60, 1},
    {"h hr hrs hour hours", 3600, 1},
    {"d day days", 86400, 1},
    {0},
};

const StUnit st_rate_units[] = {{"hz fps /s frames/s", 1, 1}, {"khz", 1e3, 1}, {0}};

static const char *skip_spaces(const char *text) {
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

/* Returns the end of the number, or NULL. Hexadecimal, "inf" and "nan" are not numbers here. */
static const char *scan_double(const char *text, double *value) {
    char *end;
    text = skip_spaces(text);
    *value = g_ascii_strtod(text, &end);
    for (const char *c = text; c < end; c++)
        if (g_ascii_tolower(*c) == 'x')
            return NULL;
    return end > text && isfinite(*value) ? end : NULL;
}

static bool is_int(double value, int minimum, int maximum) {
    return value >= minimum && value <= maximum && value == rint(value);
}

int st_parse_doubles(const char *text, const char *separators, double *values, int capacity) {
    for (int count = 0; count < capacity;) {
        const char *end = scan_double(text, &values[count++]);
        if (!end)
            break;
        text = skip_spaces(end);
        if (!*text)
            return count;
        if (strchr(separators, *text))
            text++;
        else if (text == end || !strchr(separators, ' '))
            break;
    }
    return -1;
}

int st_parse_ints(const char *text, const char *separators, int *values, int capacity) {
    g_autofree double *numbers = g_new(double, capacity);
    int count = st_parse_doubles(text, separators, numbers, capacity);
    for (int i = 0; i < count; i++)
        if (!is_int(numbers[i], -G_MAXINT, G_MAXINT))
            return -1;
    for (int i = 0; i < count; i++)
        values[i] = (int)numbers[i];
    return count;
}

bool st_parse_double(const char *text, double *value) {
    double number;
    if (st_parse_doubles(text, "", &number, 1) != 1)
        return false;
    *value = number;
    return true;
}

bool st_parse_int(const char *text, int minimum, int maximum, int *value) {
    double number;
    if (!st_parse_double(text, &number) || !is_int(number, minimum, maximum))
        return false;
    *value = (int)number;
    return true;
}

static const StUnit *find_unit(const StUnit *units, const char *name) {
    if (!*name)
        return units;
    for (; units->names; units++) {
        g_auto(GStrv) names = g_strsplit(units->names, " ", -1);
        if (g_strv_contains((const char *const *)names, name))
            return units;
    }
    return NULL;
}

bool st_parse_quantity(const char *text, const StUnit *units, double *value) {
    /* A comma is a decimal mark, unless it could as well group thousands. */
    if (!g_utf8_validate(text, -1, NULL) ||
        g_regex_match_simple("(^|[^0-9])[1-9][0-9]{0,2},[0-9]{3}($|[^0-9])", text, 0, 0))
        return false;
    g_autofree char *plain = g_strstrip(g_strdelimit(g_utf8_strdown(text, -1), ",", '.'));
    static const char *const per[] = {"/px", "/pixel", "/frame"};
    for (size_t i = 0; i < G_N_ELEMENTS(per); i++)
        if (g_str_has_suffix(plain, per[i]))
            plain[strlen(plain) - strlen(per[i])] = '\0';

    double number, divisor = 1;
    const char *rest = scan_double(plain, &number);
    if (!rest)
        return false;
    rest = skip_spaces(rest);
    if (*rest == '/' && !find_unit(units, rest))
        rest = scan_double(rest + 1, &divisor);
    const StUnit *unit = rest ? find_unit(units, skip_spaces(rest)) : NULL;
    if (!unit || number <= 0 || divisor <= 0)
        return false;
    number = number * unit->multiplier / (divisor * unit->divisor);
    if (number < 1e-15 || number > 1e15)
        return false;
    *value = number;
    return true;
}

void st_append_double(GString *text, double value) {
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], value), NULL) ==
            value)
            break;
    g_string_append(text, digits);
}

char *st_format_double(double value) {
    GString *text = g_string_new(NULL);
    st_append_double(text, value);
    return g_string_free(text, false);
}

int st_compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}
