/* Prints the cells of a CSV, the same in every locale and many times faster than printf().
 *
 * Each st_put_*() writes at `out` and returns the end of its text. It may scribble past that end,
 * but stays within ST_CELL_BYTES. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    ST_CELL_BYTES = 32,
    ST_MAX_DECIMALS = 12,
};

/* The four digits of each number below 10000, the first in the lowest byte. */
extern uint32_t st_digit_groups[10000];

static inline void st_store_digits(char *out, uint32_t digits) {
    uint32_t text = GUINT32_TO_LE(digits | 0x30303030);
    memcpy(out, &text, sizeof text);
}

static inline char *st_put_group(char *out, uint64_t below_10000) {
    st_store_digits(out, st_digit_groups[below_10000]);
    return out + 4;
}

static inline char *st_put_leading_group(char *out, uint64_t below_10000) {
    uint32_t digits = st_digit_groups[below_10000];
    int zeros = __builtin_ctz(digits | 1U << 24) / 8;
    st_store_digits(out, digits >> 8 * zeros);
    return out + 4 - zeros;
}

char *st_put_large_count(char *out, uint64_t count);

static inline char *st_put_count(char *out, uint64_t count) {
    return G_LIKELY(count < 10000) ? st_put_leading_group(out, count)
                                   : st_put_large_count(out, count);
}

static inline int64_t st_round(double value) {
    return (int64_t)(value + copysign(0.5, value));
}

/* A whole number of ten-thousandths, with its four decimals. */
static inline char *st_put_ten_thousandths(char *out, int64_t units) {
    *out = '-';
    uint64_t size = (uint64_t)(units < 0 ? -units : units);
    out = st_put_count(out + (units < 0), size / 10000);
    *out = '.';
    return st_put_group(out + 1, size % 10000);
}

/* The same for 0 to 9.9999. */
static inline char *st_put_few_ten_thousandths(char *out, uint32_t units) {
    out[0] = (char)('0' + units / 10000);
    out[1] = '.';
    return st_put_group(out + 2, units % 10000);
}

/* These leave the cell empty for NaN and infinity. */

/* Up to ST_MAX_DECIMALS decimals. */
char *st_put_fixed(char *out, double value, int decimals);
/* Seven significant digits, without trailing zeros. */
char *st_put_number(char *out, double value);
/* To the nanosecond, without trailing zeros. */
char *st_put_seconds(char *out, double seconds);

/* A user's text as a cell: quoted where needed, and never a spreadsheet's formula. */
char *st_cell_quote(const char *text);
