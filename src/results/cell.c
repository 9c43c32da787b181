#include "results/cell.h"

#include "core/table.h"

#include <stdbool.h>

uint32_t st_digit_groups[10000];

/* Takes some ten microseconds, and spares every printer a check. */
__attribute__((constructor)) static void fill_digit_groups(void) {
    for (uint32_t i = 0; i < G_N_ELEMENTS(st_digit_groups); i++)
        st_digit_groups[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
}

static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
G_STATIC_ASSERT(G_N_ELEMENTS(powers) == ST_MAX_DECIMALS + 1);

char *st_put_large_count(char *out, uint64_t count) {
    uint64_t groups[5];
    int length = 0;
    for (; count >= 10000; count /= 10000)
        groups[length++] = count % 10000;
    out = st_put_leading_group(out, count);
    while (length > 0)
        out = st_put_group(out, groups[--length]);
    return out;
}

static char *put_scientific(char *out, double value) {
    return isfinite(value) ? out + strlen(g_ascii_formatd(out, ST_CELL_BYTES, "%.7g", value)) : out;
}

char *st_put_fixed(char *out, double value, int decimals) {
    if (!(fabs(value) < 1e15))
        return put_scientific(out, value);
    int64_t whole = (int64_t)fabs(value), one = (int64_t)powers[decimals];
    int64_t fraction = st_round((fabs(value) - (double)whole) * powers[decimals]);
    if (fraction == one) {
        whole++;
        fraction = 0;
    }
    *out = '-';
    out = st_put_count(out + (value < 0 && (whole | fraction)), (uint64_t)whole);
    if (decimals == 0)
        return out;
    uint64_t digits = (uint64_t)fraction * (uint64_t)powers[ST_MAX_DECIMALS - decimals];
    *out = '.';
    st_put_group(out + 1, digits / 100000000);
    if (decimals > 4)
        st_put_group(out + 5, digits / 10000 % 10000);
    if (decimals > 8)
        st_put_group(out + 9, digits % 10000);
    return out + 1 + decimals;
}

static char *put_trimmed(char *out, double value, int decimals) {
    if (!(fabs(value) < 1e15) || decimals == 0)
        return st_put_fixed(out, value, decimals);
    out = st_put_fixed(out, value, decimals);
    while (out[-1] == '0')
        out--;
    return out - (out[-1] == '.');
}

char *st_put_number(char *out, double value) {
    double size = fabs(value);
    if (size < 1e-6 && size > 0)
        return put_scientific(out, value);
    int decimals = 0;
    for (int i = 0; i < ST_MAX_DECIMALS; i++)
        decimals += size * powers[i] < 1e6;
    return put_trimmed(out, value, decimals);
}

char *st_put_seconds(char *out, double seconds) {
    return put_trimmed(out, seconds, 9);
}

char *st_cell_quote(const char *text) {
    GString *cell = g_string_new(NULL);
    st_table_append_label(cell, text ? text : "");
    return g_string_free(cell, FALSE);
}
