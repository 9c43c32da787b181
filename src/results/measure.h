/* Quantities derived from tracks. docs/results.md defines them. */
#pragma once

#include "results/plot.h"

typedef enum {
    ST_MEASURE_VELOCITY,
    ST_MEASURE_DISTANCE,
    ST_MEASURE_BEATS,
    ST_MEASURE_MSD,
    ST_MEASURE_SPECTRUM,
    ST_MEASURE_STATES,
    ST_MEASURE_COUNT,
} StMeasureKind;

/* "velocity", "distance", "beats", "msd", "spectrum" or "states". */
const char *st_measure_name(StMeasureKind kind);
bool st_measure_parse(const char *name, StMeasureKind *kind, GError **error);

/* As the user typed them; NULL for the defaults. */
typedef struct {
    const char *regions;   /* which to measure: ids and names joined by commas */
    const char *pairs;     /* A:B, joined by commas */
    const char *stiffness; /* of one pillar, such as 2.5uN/um */
    const char *lags;      /* FIRST:LAST, in frames: the range of the diffusion fit */
    const char *segment;   /* frames per segment of a spectrum */
    const char *states;    /* NAME=FRAME, joined by commas */
    int threads;           /* 0: one per core */
} StMeasureOptions;

/* Checks what can be checked without tracks: to fail before a long run. */
bool st_measure_check(StMeasureKind kind, const StMeasureOptions *options, GError **error);

/* One number of a summary. */
typedef struct {
    char *subject;    /* a region, a pair, or "all" */
    char *quantity;   /* such as "rate" */
    double value;     /* NaN where there is none, as for the rate of one beat */
    double low, high; /* its 95% confidence interval, or NaN */
    char *unit;
} StFinding;

/* The quantity, value, unit and interval, for people. */
char *st_finding_describe(const StFinding *finding);

typedef struct StMeasurement StMeasurement;

/* Uses the drift-corrected positions if the table has them. Holds a reference to the table, which
 * must not change meanwhile: give it a snapshot of one that does. */
StMeasurement *st_measure(StTracks *tracks, StMeasureKind kind, const StMeasureOptions *options,
                          GError **error);
void st_measurement_free(StMeasurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StMeasurement, st_measurement_free)

const GArray *st_measurement_findings(const StMeasurement *measurement); /* of StFinding */
/* Sentences that name the columns, rows and source of time used. */
const char *st_measurement_basis(const StMeasurement *measurement);

/* The CSV of every value (per frame, beat, lag or frequency), or that of the findings. `path` and
 * `inputs` are as for st_output_open(). */
bool st_measurement_write(const StMeasurement *measurement, const char *path,
                          const char *const *inputs, GError **error);
bool st_measurement_write_summary(const StMeasurement *measurement, const char *path,
                                  const char *const *inputs, GError **error);

/* The measurement must outlive its plot. */
StPlot *st_measurement_plot(const StMeasurement *measurement);
