/* What the measures share: the frames and subjects to use, and where results go. */
#pragma once

#include "results/cell.h"
#include "results/measure.h"
#include "results/plot/layer.h"
#include "results/spool.h"
#include "results/units.h"

/* The frames that show something new. A "sample" counts these. */
typedef struct {
    int count;
    int *positions;
    double *times;
    bool *joined;    /* no frame is missing between this sample and the one before */
    double interval; /* the typical one */
} StTimeline;

/* A region, or a pair of them. */
typedef struct {
    int track, partner; /* the partner is -1 for a single region */
    StTrackView view, partner_view;
    StPoint separation;        /* of the centres, in pixels */
    char *name, *cell, *title; /* as it is, for CSV, and for legends */
    GArray *findings;
    void *data; /* the measure's own; freed with g_free() */
} StSubject;

typedef struct {
    char *name;
    int frame;
} StKeyFrame;

/* StMeasureOptions, parsed. Zero stands for each default. */
typedef struct {
    double stiffness; /* µN/µm */
    int first_lag, last_lag, segment;
    GArray *states; /* of StKeyFrame */
} StMeasureSettings;

typedef enum {
    ST_SUBJECTS_REGIONS,
    ST_SUBJECTS_PAIRS,
    ST_SUBJECTS_EITHER,
} StSubjectKind;

typedef struct {
    StSubjectKind subjects;
    /* Each is optional. `each` runs between the others, for all subjects, on several threads. */
    bool (*begin)(StMeasurement *measurement, GError **error);
    void (*each)(const StMeasurement *measurement, StSubject *subject);
    bool (*end)(StMeasurement *measurement, GError **error);

    bool (*write)(const StMeasurement *measurement, StSpool *spool, GError **error);
    StPlot *(*plot)(const StMeasurement *measurement);
} StMeasure;

extern const StMeasure st_velocity_measure, st_distance_measure, st_beats_measure, st_msd_measure,
    st_spectrum_measure, st_states_measure;

struct StMeasurement {
    const StMeasure *measure;
    StTracks *tracks;
    StUnits units;
    StPoint scale;
    StMeasureSettings settings;
    int threads;
    StTimeline timeline;
    int subject_count;
    StSubject *subjects;
    StSubject all;          /* for what is pooled */
    size_t most_name_bytes; /* of any subject's cell */

    GPtrArray *allocations; /* freed with g_free() */
    void *data;
    GArray *findings;
    GString *basis;
};

/* options.c */

bool st_measure_settings_parse(StMeasureKind kind, const StMeasureOptions *options,
                               StMeasureSettings *settings, GError **error);
void st_measure_settings_clear(StMeasureSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StMeasureSettings, st_measure_settings_clear)

/* subjects.c */

bool st_measurement_choose_subjects(StMeasurement *measurement, const StMeasureOptions *options,
                                    GError **error);

/* A region's displacement, less any drift, or the vector between a pair, which drift cannot change.
 * In the measurement's length unit; NaN unless trusted. */
static inline StPoint st_subject_at(const StMeasurement *measurement, const StSubject *subject,
                                    int sample) {
    int position = measurement->timeline.positions[sample];
    StShift own = st_view_trusted_displacement(&subject->view, position);
    StPoint pixels = {own.x, own.y};
    if (subject->partner >= 0) {
        StShift other = st_view_trusted_displacement(&subject->partner_view, position);
        pixels = (StPoint){subject->separation.x + other.x - own.x,
                           subject->separation.y + other.y - own.y};
    }
    return (StPoint){pixels.x * measurement->scale.x, pixels.y * measurement->scale.y};
}

static inline double st_length(StPoint vector) {
    return sqrt(vector.x * vector.x + vector.y * vector.y);
}

/* report.c. In headers and units, {L} stands for the unit of length, {T} for that of time and {F}
 * for that of frequency. */

StFinding *st_subject_find(const StMeasurement *measurement, StSubject *subject,
                           const char *quantity, double value, const char *unit);
GArray *st_findings_new(void);
/* Adds a sentence to the basis. */
void st_measurement_note(StMeasurement *measurement, const char *format, ...) G_GNUC_PRINTF(2, 3);
void st_measurement_note_basis(StMeasurement *measurement);
/* Zeroed memory that lasts as long as the measurement. */
void *st_measurement_allocate(StMeasurement *measurement, size_t count, size_t size);

bool st_measurement_put_header(const StMeasurement *measurement, const char *header, StSpool *spool,
                               GError **error);
/* Each number after a comma, then the line's end. */
char *st_put_numbers(char *out, const double *numbers, int count);
/* "frame,time_s" */
char *st_put_sample(char *out, const StMeasurement *measurement, int sample);

enum {
    ST_MOST_VALUES = 6
};

/* Fills `values` and returns how many there are; 0 leaves the row out. */
typedef int (*StSampleValues)(const StMeasurement *measurement, const StSubject *subject,
                              int sample, double *values);

/* Writes a row per subject and sample. `columns` names the values. */
bool st_measurement_write_samples(const StMeasurement *measurement, const char *columns,
                                  StSampleValues values, StSpool *spool, GError **error);
/* Plots one of the values against time, for each subject. */
StPlot *st_measurement_plot_samples(const StMeasurement *measurement, StSampleValues values,
                                    int which, const char *quantity, const char *unit);
/* Plots the curve of all subjects together, last, in front of each one's own. */
StPlot *st_measurement_plot_pooled(const StMeasurement *measurement,
                                   StSeries (*curve_of)(StPlot *plot,
                                                        const StMeasurement *measurement,
                                                        const StSubject *subject));
/* The unit with its symbols filled in, as figures show it. Interned. */
const char *st_measurement_symbol(const StMeasurement *measurement, const char *unit);
/* A series with the subject's name and colour, which reads an array of float. */
StSeries st_subject_series(const StMeasurement *measurement, const StSubject *subject, int count,
                           const double *x, const float *y);

/* statistics.c */

/* How many standard errors a 95% confidence interval reaches to each side. */
double st_student_95(int degrees_of_freedom);
/* Reports the mean of the `values` that are not NaN, with its confidence interval. They lie
 * `stride` bytes apart. */
StFinding *st_subject_find_mean(const StMeasurement *measurement, StSubject *subject,
                                const char *quantity, const double *values, size_t stride,
                                int count, const char *unit);

/* Least squares for y = intercept + slope × x. Start from zero. */
typedef struct {
    double count, mean_x, mean_y, xx, xy;
} StLineFit;

/* Ignores points that are not finite. */
void st_line_fit_add(StLineFit *fit, double x, double y);
double st_line_fit_slope(const StLineFit *fit);
double st_line_fit_at(const StLineFit *fit, double x);
