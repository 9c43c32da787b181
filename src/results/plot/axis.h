/* One axis of a plot: its range, its ticks, and the mapping between data and screen. */
#pragma once

#include "results/plot.h"

typedef struct {
    const char *quantity, *unit; /* static or interned; the unit may be NULL */
    bool logarithmic;
    bool reversed; /* rises downwards */
    bool whole;    /* ticks on whole numbers only */
    bool tight;    /* ends at the data, without a margin */
    StRange wanted;

    StRange range;
    double offset, scale;
} StAxis;

#define ST_EMPTY_RANGE ((StRange){INFINITY, -INFINITY})

/* Ignores NaN. */
static inline void st_range_include(StRange *range, double low, double high) {
    range->low = low < range->low ? low : range->low;
    range->high = high > range->high ? high : range->high;
}

/* Sets the range: the wanted one, or else one around `data`. */
void st_axis_fit(StAxis *axis, StRange data);
/* Maps the range's low end to `start` and its high end to `end`, unless reversed. */
void st_axis_place(StAxis *axis, double start, double end);

static inline double st_axis_to_screen(const StAxis *axis, double value) {
    return axis->offset + axis->scale * (axis->logarithmic ? log10(value) : value);
}

double st_axis_to_data(const StAxis *axis, double screen);

typedef struct {
    double value;
    char label[40]; /* empty for a minor tick */
} StTick;

/* Round values within the range, as StTick, of which about `room` have labels. */
GArray *st_axis_ticks(const StAxis *axis, double room);

/* The smallest of 1, 2 and 5 times a power of ten that is at least `value`. */
double st_round_step(double value);
