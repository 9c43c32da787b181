#include "core/table.h"

#include "core/error.h"
#include "core/input.h"
#include "core/number.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum {
    READ_SIZE = 1 << 18,
    MAX_ROW_BYTES = 1 << 23,
    MAX_TITLE_LINES = 1000,
};

struct StTable {
    GInputStream *stream;
    char *name;
    char *buffer; /* unread text is at start..end, followed by a NUL */
    size_t start, end, capacity;
    bool at_end;
    gint64 lines_read, header_line, line; /* `line` is where the current row starts */

    char delimiter;
    char decimal_mark; /* 0 until a number has shown it */
    char **header;
    int column_count;

    char **cells;
    size_t cell_count, cell_capacity;
    struct csv_parser parser;
    GString *quoted_cells; /* what the parser has delivered, each cell ended by a NUL */
};

bool st_table_fail(const StTable *table, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *readable = g_utf8_make_valid(message, -1);
    return st_fail(error, ST_ERROR_INPUT, _("“%s”, line %lld: %s"), table->name,
                   (long long)table->line, readable);
}

static bool fail_too_long(const StTable *table, GError **error) {
    return st_table_fail(table, error, _("The row is over %d MiB long; is a quote left open?"),
                         MAX_ROW_BYTES >> 20);
}

static bool read_more(StTable *table, GError **error) {
    size_t kept = table->end - table->start, got;
    if (kept > MAX_ROW_BYTES)
        return fail_too_long(table, error);
    memmove(table->buffer, table->buffer + table->start, kept);
    if (kept + READ_SIZE >= table->capacity) {
        table->capacity = 2 * (kept + READ_SIZE);
        table->buffer = g_realloc(table->buffer, table->capacity);
    }
    g_autoptr(GError) cause = NULL;
    g_input_stream_read_all(table->stream, table->buffer + kept, READ_SIZE, &got, NULL, &cause);
    table->start = 0;
    table->end = kept + got;
    table->buffer[table->end] = '\0';
    table->at_end = got < READ_SIZE;
    if (cause)
        return st_fail(error, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), table->name,
                       cause->message);
    if (memchr(table->buffer + kept, '\0', got))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is not UTF-8 text. From a spreadsheet, save it as “CSV UTF-8”"),
                       table->name);
    return true;
}

/* The next line, without its end and valid until the next call; NULL after the last. */
static char *read_line(StTable *table, size_t *length, GError **error) {
    for (;;) {
        char *line = table->buffer + table->start;
        *length = strcspn(line, "\r\n");
        size_t stop = table->start + *length;
        /* One byte more must be in sight, to see the second half of a CR LF. */
        if (stop + 1 < table->end || (table->at_end && table->start < table->end)) {
            bool pair = line[*length] == '\r' && line[*length + 1] == '\n';
            table->start = MIN(stop + 1 + pair, table->end);
            table->lines_read++;
            line[*length] = '\0';
            return line;
        }
        if (table->at_end || !read_more(table, error))
            return NULL;
    }
}

static void reserve_cells(StTable *table, size_t count) {
    if (count <= table->cell_capacity)
        return;
    table->cell_capacity = count;
    table->cells = g_renew(char *, table->cells, count);
}

static bool is_padding(char c) {
    return c == ' ' || c == '\t';
}

/* Finds the cells' starts, and where one more would start. */
static void find_cells(StTable *table, char *text, size_t length, char delimiter) {
    reserve_cells(table, length + 2);
    char **cells = table->cells;
    size_t count = 1;
    cells[0] = text;
    for (size_t i = 0; i < length; i++) {
        cells[count] = text + i + 1;
        count += text[i] == delimiter;
    }
    cells[count] = text + length + 1;
    table->cell_count = count;
}

static void cut_cells(char **cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end = cells[i + 1] - 1;
        while (end > cells[i] && is_padding(end[-1]))
            end--;
        *end = '\0';
        while (is_padding(*cells[i]))
            cells[i]++;
    }
}

static void take_cell(void *text, size_t length, void *data) {
    StTable *table = data;
    if (length)
        g_string_append_len(table->quoted_cells, text, (gssize)length);
    g_string_append_c(table->quoted_cells, '\0');
}

static void end_row(int G_GNUC_UNUSED terminator, void *data) {
    StTable *table = data;
    find_cells(table, table->quoted_cells->str, table->quoted_cells->len - 1, '\0');
}

/* Gives a line to libcsv; returns whether that completed a row. */
static bool parse_quoted(StTable *table, const char *line, size_t length) {
    table->cell_count = 0;
    csv_parse(&table->parser, line, length, take_cell, end_row, table);
    csv_parse(&table->parser, "\n", 1, take_cell, end_row, table);
    return table->cell_count > 0;
}

static void restart_parser(StTable *table) {
    csv_fini(&table->parser, NULL, NULL, NULL);
    csv_set_delim(&table->parser, table->delimiter);
    g_string_truncate(table->quoted_cells, 0);
}

/* Rows without quotes, which is nearly all of a large file, need only be cut. */
static bool read_row(StTable *table, GError **error) {
    size_t length;
    table->line = table->lines_read + 1;
    char *line = read_line(table, &length, error);
    if (!line)
        return false;
    if (!memchr(line, '"', length)) {
        find_cells(table, line, length, table->delimiter);
        cut_cells(table->cells, table->cell_count);
        return true;
    }
    restart_parser(table);
    for (size_t total = length; !parse_quoted(table, line, length); total += length + 1) {
        if (total > MAX_ROW_BYTES)
            return fail_too_long(table, error);
        g_autoptr(GError) cause = NULL;
        line = read_line(table, &length, &cause);
        if (cause)
            g_propagate_error(error, g_steal_pointer(&cause));
        else if (!line)
            st_table_fail(table, error, _("A quote is not closed"));
        if (!line)
            return false;
    }
    return true;
}

/* Right below the header, a row may say that the numbers are pixels. */
static bool is_units_row(const StTable *table) {
    bool units = table->line == table->header_line + 1;
    for (size_t i = 0; units && i < table->cell_count; i++)
        units = g_regex_match_simple("^[[(]?(px|pixels?|-|)[])]?$", table->cells[i],
                                     G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return units;
}

bool st_table_next(StTable *table, GError **error) {
    while (read_row(table, error)) {
        while (table->cell_count && !*table->cells[table->cell_count - 1])
            table->cell_count--;
        if (table->cell_count > (size_t)table->column_count)
            return st_table_fail(table, error, _("The row has %zu cells, but the header has %d"),
                                 table->cell_count, table->column_count);
        bool comment = table->cell_count == 1 && *table->cells[0] == '#';
        if (table->cell_count && !comment && !is_units_row(table))
            return true;
    }
    return false;
}

/* "Track ID", "# x" and "Width (px)" become "track_id", "x" and "width". */
static char *normalise_name(const char *cell) {
    static const char *const pixels[] = {"_px", "_pixel", "_pixels"};
    g_autofree char *valid = g_utf8_make_valid(cell, -1);
    GString *name = g_string_new(NULL);
    bool gap = false;
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        if (g_unichar_isalnum(letter))
            g_string_append_unichar(g_string_append(name, gap && name->len ? "_" : ""),
                                    g_unichar_tolower(letter));
        gap = !g_unichar_isalnum(letter);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pixels); i++)
        if (g_str_has_suffix(name->str, pixels[i]))
            g_string_truncate(name, name->len - strlen(pixels[i]));
    return g_string_free(name, false);
}

int st_table_column(const StTable *table, const char *names) {
    g_auto(GStrv) choices = g_strsplit(names, "|", -1);
    for (char **choice = choices; *choice; choice++)
        for (int column = 0; column < table->column_count; column++)
            if (g_str_equal(table->header[column], *choice))
                return column;
    return -1;
}

/* Takes the line as the header; returns how many of the required columns it has. */
static int try_header(StTable *table, const char *line, char delimiter, const char *const *required,
                      const char **missing) {
    table->delimiter = delimiter;
    restart_parser(table);
    table->column_count = parse_quoted(table, line, strlen(line)) ? (int)table->cell_count : 0;
    g_strfreev(table->header);
    table->header = g_new0(char *, table->column_count + 1);
    for (int column = 0; column < table->column_count; column++)
        table->header[column] = normalise_name(table->cells[column]);
    int found = 0;
    for (*missing = NULL; *required; required++)
        if (st_table_column(table, *required) >= 0)
            found++;
        else if (!*missing)
            *missing = *required;
    return found;
}

static bool check_unique(const StTable *table, const char *const *required, GError **error) {
    for (; *required; required++) {
        int column = st_table_column(table, *required);
        if (g_strv_contains((const char *const *)table->header + column + 1, table->header[column]))
            return st_table_fail(table, error, _("Two columns are called “%s”"),
                                 table->header[column]);
    }
    return true;
}

static bool fail_without_header(StTable *table, const char *const *required, const char *missing,
                                GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (; *required; required++)
        g_string_append_printf(names, "%s%.*s", names->len ? "," : "", (int)strcspn(*required, "|"),
                               *required);
    if (missing)
        return st_table_fail(table, error, _("The header has no column “%.*s”; it needs %s"),
                             (int)strcspn(missing, "|"), missing, names->str);
    return st_fail(error, ST_ERROR_INPUT, _("“%s” has no header row with the columns %s"),
                   table->name, names->str);
}

static bool find_header(StTable *table, const char *const *required, GError **error) {
    g_autoptr(GError) cause = NULL;
    const char *line, *missing, *nearest_missing = NULL;
    int most = 0;
    size_t length;
    table->line = 1;
    for (size_t total = 0; table->lines_read < MAX_TITLE_LINES && total < READ_SIZE &&
                           (line = read_line(table, &length, &cause)) && length < READ_SIZE;
         total += length)
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            int found = try_header(table, line, *delimiter, required, &missing);
            if (found > most) {
                most = found;
                nearest_missing = missing;
                table->line = table->header_line = table->lines_read;
            }
            if (!missing)
                return check_unique(table, required, error);
        }
    if (!cause)
        return fail_without_header(table, required, nearest_missing, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

StTable *st_table_new(GInputStream *stream, const char *name, const char *const *required,
                      GError **error) {
    g_autoptr(StTable) table = g_new0(StTable, 1);
    table->stream = g_object_ref(stream);
    table->name = g_strdup(name);
    table->buffer = g_strdup("");
    table->quoted_cells = g_string_new(NULL);
    csv_init(&table->parser, 0);
    csv_set_blk_size(&table->parser, READ_SIZE);
    if (!read_more(table, error))
        return NULL;
    if (strncmp(table->buffer, "\uFEFF", 3) == 0)
        table->start = 3;
    return find_header(table, required, error) ? g_steal_pointer(&table) : NULL;
}

StTable *st_table_open(const char *path, const char *const *required, GError **error) {
    g_autoptr(GInputStream) stream = st_input_open(path, error);
    return stream ? st_table_new(stream, path, required, error) : NULL;
}

void st_table_free(StTable *table) {
    if (!table)
        return;
    g_object_unref(table->stream);
    csv_free(&table->parser);
    g_string_free(table->quoted_cells, true);
    g_strfreev(table->header);
    g_free(table->cells);
    g_free(table->buffer);
    g_free(table->name);
    g_free(table);
}

const char *st_table_text(const StTable *table, int column) {
    return (size_t)column < table->cell_count ? table->cells[column] : "";
}

/* Spreadsheets skip leading spaces. Looking past apostrophes too keeps the guard reversible. */
static bool looks_like_formula(const char *text) {
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r\n", *text);
}

char *st_table_dup_label(const StTable *table, int column) {
    const char *text = st_table_text(table, column);
    return g_utf8_make_valid(text + (*text == '\'' && looks_like_formula(text)), -1);
}

void st_table_append_label(GString *row, const char *label) {
    g_autofree char *valid = g_utf8_make_valid(label ? label : "", -1);
    bool quoted = strpbrk(valid, ",;\t\"\r\n") || *valid == ' ' || g_str_has_suffix(valid, " ");
    g_string_append(row, quoted ? "\"" : "");
    g_string_append(row, looks_like_formula(valid) ? "'" : "");
    for (const char *c = valid; *c; c++)
        g_string_append_c(*c == '"' ? g_string_append_c(row, '"') : row, *c);
    g_string_append(row, quoted ? "\"" : "");
}

/* Up to 15 digits around `mark`. Both terms of the division are exact, so it rounds as strtod(). */
static bool parse_plain(const char *text, char mark, double *value) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = *text == '-';
    const char *start = text + negative, *c = start;
    guint64 digits = 0;
    for (; (unsigned)(*c - '0') < 10; c++)
        digits = digits * 10 + (*c - '0');
    ptrdiff_t whole = c - start, decimals = 0;
    if (*c && *c == mark)
        for (c++; (unsigned)(*c - '0') < 10; c++, decimals++)
            digits = digits * 10 + (*c - '0');
    if (*c || !whole || whole + decimals > 15)
        return false;
    *value = (double)(gint64)digits / powers[decimals] * (1 - 2 * negative);
    return true;
}

static bool is_missing(const char *text) {
    static const char *const words[] = {"", "nan", "na", "n/a", "#n/a"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

/* Such as 1,234: a thousand and more, or one and a bit. */
static bool could_group_thousands(const char *text, const char *mark) {
    text += *text == '-' || *text == '+';
    return *text != '0' && mark > text && mark - text <= 3 && strlen(mark + 1) == 3 &&
           strspn(mark + 1, "0123456789") == 3;
}

static bool parse_unusual(StTable *table, int column, double *value, GError **error) {
    const char *cell = st_table_text(table, column);
    *value = NAN;
    if (is_missing(cell))
        return true;
    g_autoptr(GString) text = g_string_new(cell);
    g_string_replace(text, "−", "-", 1);
    /* Spaces that do not break, which group thousands. */
    g_string_replace(text, "\u00A0", "", 0);
    g_string_replace(text, "\u202F", "", 0);
    char *mark = strpbrk(g_strstrip(text->str), ".,");
    char expected = table->decimal_mark ? table->decimal_mark : table->delimiter == ';' ? ',' : '.';
    if (mark && !could_group_thousands(text->str, mark))
        table->decimal_mark = *mark;
    else if (mark && *mark != expected)
        return st_table_fail(table, error,
                             _("“%.40s” in column “%s” could hold thousands or decimals; write it "
                               "without a thousands separator, or with a fourth decimal"),
                             cell, table->header[column]);
    if (mark)
        *mark = '.';
    return st_parse_double(text->str, value) ||
           st_table_fail(table, error, _("“%.40s” in column “%s” is not a number"), cell,
                         table->header[column]);
}

bool st_table_number(StTable *table, int column, double *value, GError **error) {
    const char *text = st_table_text(table, column);
    if (!*text) {
        *value = NAN;
        return true;
    }
    return parse_plain(text, table->decimal_mark, value) ||
           parse_unusual(table, column, value, error);
}

bool st_table_int(StTable *table, int column, int *value, GError **error) {
    double number;
    if (!st_table_number(table, column, &number, error))
        return false;
    if (!(fabs(number) <= G_MAXINT) || number != (int)number)
        return st_table_fail(table, error, _("Column “%s” needs a whole number, not “%.40s”"),
                             column >= 0 ? table->header[column] : "",
                             st_table_text(table, column));
    *value = (int)number;
    return true;
}
