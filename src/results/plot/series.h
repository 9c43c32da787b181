/* Samples to plot, read on demand, with cached summaries of their extremes. */
#pragma once

#include "results/plot/axis.h"

typedef struct StSeries StSeries;

typedef enum {
    ST_STROKE_SOLID,
    ST_STROKE_DASHED,
    ST_STROKE_DOTS,
} StStroke;

enum {
    ST_INK = -1, /* the colour of text, in place of a track's */
    ST_PALETTE_SIZE = 8,
    ST_FIRST_LEVEL = 4, /* a bin of level n holds 2^n samples */
    ST_LEVELS = 32,
};

/* NaN where there are no samples. */
typedef struct {
    float low, high;
} StSpan;

static inline StSpan st_span_join(StSpan a, StSpan b) {
    /* The quiet comparisons make NaN lose on either side. */
    return (StSpan){b.low < a.low || isnan(a.low) ? b.low : a.low,
                    b.high > a.high || isnan(a.high) ? b.high : a.high};
}

/* More about one sample, for when single samples can be told apart. */
typedef struct {
    float sigma;
    float guess; /* a doubtful value, where the series itself has a gap */
} StSampleDetail;

struct StSeries {
    int count;
    const double *x; /* rising; NULL for a path, whose `read` gives both coordinates */

    /* Reads `count` samples, `stride` apart. NaN is a gap. `x` is NULL except for a path. */
    void (*read)(const StSeries *series, int first, int count, int stride, float *x, float *y);
    StSampleDetail (*detail)(const StSeries *series, int index); /* optional */
    const void *data;
    int key; /* which track, or whatever else `read` needs */

    const char *name; /* for the legend, or NULL */
    int colour;       /* a track's id, or ST_INK */
    int paint;        /* the colour in use */
    StStroke stroke;
    bool is_backdrop;   /* always faded */
    bool hidden, faded; /* follow from the selection */

    int summarised;
    StRange path_x, path_y;
    GArray *levels[ST_LEVELS]; /* of StSpan */
};

/* A `read` whose data is an array of float. */
void st_series_read_floats(const StSeries *series, int first, int count, int stride, float *x,
                           float *y);

/* Drops the summaries, after samples have changed. */
void st_series_forget(StSeries *series);
/* Extends the summaries to `count`. Returns false if `deadline` (0 for none) came first. */
bool st_series_summarise(StSeries *series, gint64 deadline);

/* How many summarised samples lie before `x`. */
int st_series_locate(const StSeries *series, double x);
/* The extremes of the summarised samples first..end-1, and perhaps of a few beside them. */
StSpan st_series_span(const StSeries *series, int first, int end);
