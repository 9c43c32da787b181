#include "filter/matrix.h"

#include "core/error.h"
#include "core/input.h"
#include "core/number.h"
#include "filter/operation.h"

enum {
    MAX_FILE_BYTES = 1 << 20,
    POINTS = 1, /* decimal marks that a file uses */
    COMMAS = 2,
};

static char *read_text(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = st_input_read(path, MAX_FILE_BYTES, error);
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size && memchr(text, 0, size)) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("“%s” should be a UTF-8 text file with a square of numbers"), path);
        return NULL;
    }
    return bytes ? g_utf8_make_valid(size ? text : "", (gssize)size) : NULL;
}

/* Also a fraction, such as 1/9. */
static bool parse_cell(const char *cell, float *value) {
    double parts[2] = {0, 1};
    if (st_parse_doubles(cell, "/", parts, 2) < 1)
        return false;
    *value = (float)(parts[0] / parts[1]);
    return isfinite(*value);
}

/* A comma between digits is a decimal one only where something else parts the numbers. */
static char **split_line(const char *line, unsigned *marks) {
    g_autofree char *bare =
        g_strstrip(g_strdelimit(g_strndup(line, strcspn(line, "#")), "[]\"", ' '));
    bool decimal_commas =
        strpbrk(bare, "; \t") && !g_regex_match_simple(",\\s|\\s,|,$", bare, 0, 0);
    if (!g_unichar_isalpha(g_utf8_get_char(bare)))
        *marks |=
            (decimal_commas && strchr(bare, ',') ? COMMAS : 0) | (strchr(bare, '.') ? POINTS : 0);
    g_strdelimit(bare, ",", decimal_commas ? '.' : ' ');
    g_strstrip(g_strdelimit(bare, ";", ' '));
    return *bare ? g_regex_split_simple("\\s+", bare, 0, 0) : g_new0(char *, 1);
}

static bool read_rows(const char *path, char **lines, GArray *numbers, int *width, GError **error) {
    unsigned marks = 0;
    for (int line = 0; lines[line]; line++) {
        g_auto(GStrv) cells = split_line(lines[line], &marks);
        if (marks == (POINTS | COMMAS))
            return st_fail(error, ST_ERROR_INPUT,
                           _("“%s”, line %d: the numbers have both points and commas. Use one "
                             "decimal mark, and nothing between thousands."),
                           path, line + 1);
        int count = (int)g_strv_length(cells);
        float value = 0;
        bool title = count && !numbers->len && g_unichar_isalpha(g_utf8_get_char(cells[0])) &&
                     g_ascii_strcasecmp(cells[0], "nan") != 0;
        if (!count || title)
            continue;
        for (int i = 0; i < count; i++) {
            if (!parse_cell(cells[i], &value))
                return st_fail(error, ST_ERROR_INPUT, _("“%s”, line %d: “%s” is not a number"),
                               path, line + 1, cells[i]);
            g_array_append_val(numbers, value);
        }
        if (*width && count != *width)
            return st_fail(error, ST_ERROR_INPUT,
                           _("“%s”, line %d: this row has %d numbers, but the first has %d"), path,
                           line + 1, count, *width);
        *width = count;
    }
    return true;
}

float *st_matrix_read(const char *path, int *width, GError **error) {
    g_autofree char *text = read_text(path, error);
    if (!text)
        return NULL;
    const char *start = g_str_has_prefix(text, "\uFEFF") ? g_utf8_next_char(text) : text;
    g_autoptr(GString) plain = g_string_new(start);
    g_string_replace(plain, "\u2212", "-", 0);
    g_auto(GStrv) lines = g_regex_split_simple("\\R", plain->str, 0, 0);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(float));
    *width = 0;
    if (!read_rows(path, lines, numbers, width, error))
        return NULL;
    if (!*width || (int)numbers->len / *width != *width)
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("“%s” should hold a square of numbers, but has %d rows of %d"), path,
                    *width ? (int)numbers->len / *width : 0, *width);
    else if (*width > ST_MAX_WINDOW_WIDTH)
        g_set_error(error, ST_ERROR, ST_ERROR_LIMIT, _("“%s” is %d numbers wide; the limit is %d"),
                    path, *width, ST_MAX_WINDOW_WIDTH);
    else
        return g_array_steal(numbers, NULL);
    return NULL;
}
