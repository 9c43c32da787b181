/* Beats and distances. Both count the shortening from a resting level. */
#include "core/error.h"
#include "results/measure/measurement.h"
#include "results/measure/twitch.h"
#include "results/median.h"

typedef struct {
    StPoint axis; /* for a single region: the direction of its beat */
    double rest;
    int count;
    StBeat beats[];
} Contraction;

/* The direction in which a region moves most, apart from a steady drift. */
static StPoint principal_axis(const StMeasurement *measurement, const StSubject *subject) {
    const StTimeline *line = &measurement->timeline;
    StLineFit across = {0}, down = {0};
    for (int i = 0; i < line->count; i++) {
        StPoint moved = st_subject_at(measurement, subject, i);
        st_line_fit_add(&across, line->times[i], moved.x);
        st_line_fit_add(&down, line->times[i], moved.y);
    }
    double cosine = 0, sine = 0; /* of twice the angle */
    for (int i = 0; across.count > 2 && i < line->count; i++) {
        StPoint moved = st_subject_at(measurement, subject, i);
        double x = moved.x - st_line_fit_at(&across, line->times[i]);
        double y = moved.y - st_line_fit_at(&down, line->times[i]);
        cosine += isnan(x) ? 0 : x * x - y * y;
        sine += isnan(x) ? 0 : 2 * x * y;
    }
    double angle = atan2(sine, cosine) / 2;
    return (StPoint){cos(angle), sin(angle)};
}

/* Rises with contraction, from an arbitrary level. */
static double signal_at(const StMeasurement *measurement, const StSubject *subject, StPoint axis,
                        int sample) {
    StPoint vector = st_subject_at(measurement, subject, sample);
    return subject->partner >= 0 ? -st_length(vector) : vector.x * axis.x + vector.y * axis.y;
}

/* The tracker's own estimate, from some of the rows. */
static double typical_sigma(const StMeasurement *measurement, const StSubject *subject) {
    double sigmas[64];
    int count = 0, samples = measurement->timeline.count;
    for (int i = 0; i < samples; i += samples / (int)G_N_ELEMENTS(sigmas) + 1) {
        StRow row = st_record_unpack(&subject->view.records[measurement->timeline.positions[i]]);
        if (st_status_is_trusted(row.status) && !isnan(row.sigma_x + row.sigma_y))
            sigmas[count++] =
                fmin(row.sigma_x * measurement->scale.x, row.sigma_y * measurement->scale.y);
    }
    return count > 0 ? st_median(sigmas, count) : 0;
}

static const Contraction *analyse(const StMeasurement *measurement, StSubject *subject) {
    const StTimeline *line = &measurement->timeline;
    StPoint axis = subject->partner < 0 ? principal_axis(measurement, subject) : (StPoint){0, 0};
    g_autofree double *times = g_new(double, line->count), *values = g_new(double, line->count);
    StSignal signal = {.times = times,
                       .values = values,
                       .interval = line->interval,
                       .least_noise =
                           fmax(typical_sigma(measurement, subject), 1e-4 * measurement->scale.x),
                       .either_way = subject->partner < 0};
    for (int i = 0; i < line->count; i++) {
        times[signal.count] = line->times[i];
        values[signal.count] = signal_at(measurement, subject, axis, i);
        signal.count += !isnan(values[signal.count]);
    }
    g_autofree StBeats *found = st_find_beats(&signal);
    Contraction *contraction = g_malloc(sizeof *contraction + sizeof(StBeat) * found->count);
    *contraction =
        (Contraction){{axis.x * found->sign, axis.y * found->sign}, found->rest, found->count};
    memcpy(contraction->beats, found->beats, sizeof(StBeat) * found->count);
    return subject->data = contraction;
}

/* Per unit of shortening. Each pillar of a pair bends by half of it. */
static double force_factor(const StMeasurement *measurement, const StSubject *subject) {
    return measurement->settings.stiffness / (subject->partner >= 0 ? 2 : 1);
}

/* Distance (for a pair), shortening and force. */
static int contraction_at(const StMeasurement *measurement, const StSubject *subject, int sample,
                          double *values) {
    const Contraction *contraction = subject->data;
    double signal = signal_at(measurement, subject, contraction->axis, sample);
    values[0] = -signal;
    values[1] = signal - contraction->rest;
    values[2] = values[1] * force_factor(measurement, subject);
    return isnan(signal) ? 0 : measurement->settings.stiffness > 0 ? 3 : 2;
}

static bool note_force(StMeasurement *measurement, G_GNUC_UNUSED GError **error) {
    if (measurement->settings.stiffness > 0)
        st_measurement_note(measurement,
                            measurement->subjects[0].partner >= 0
                                ? _("Force is the stiffness times half the shortening.")
                                : _("Force is the stiffness times the deflection."));
    return true;
}

static void measure_distance(const StMeasurement *measurement, StSubject *subject) {
    double rest = -analyse(measurement, subject)->rest, sum = 0, count = 0, values[3];
    StRange range = ST_EMPTY_RANGE;
    for (int i = 0; i < measurement->timeline.count; i++)
        if (contraction_at(measurement, subject, i, values)) {
            st_range_include(&range, values[0], values[0]);
            sum += values[0];
            count++;
        }
    st_subject_find(measurement, subject, "resting_distance", rest, "{L}");
    st_subject_find(measurement, subject, "mean_distance", count > 0 ? sum / count : NAN, "{L}");
    st_subject_find(measurement, subject, "min_distance", range.low, "{L}");
    st_subject_find(measurement, subject, "max_distance", range.high, "{L}");
    if (measurement->settings.stiffness > 0)
        st_subject_find(measurement, subject, "max_force",
                        (rest - range.low) * force_factor(measurement, subject), "uN");
}

static bool write_distances(const StMeasurement *measurement, StSpool *spool, GError **error) {
    const char *columns = measurement->settings.stiffness > 0
                              ? "distance_{L},shortening_{L},force_uN"
                              : "distance_{L},shortening_{L}";
    return st_measurement_write_samples(measurement, columns, contraction_at, spool, error);
}

static StPlot *plot_distances(const StMeasurement *measurement) {
    return st_measurement_plot_samples(measurement, contraction_at, 0, _("Distance"), "{L}");
}

const StMeasure st_distance_measure = {.subjects = ST_SUBJECTS_PAIRS,
                                       .each = measure_distance,
                                       .end = note_force,
                                       .write = write_distances,
                                       .plot = plot_distances};

static const struct {
    const char *quantity, *unit;
    size_t offset;
} beat_fields[] = {
    {"interval", "{T}", offsetof(StBeat, interval)},
    {"amplitude", "{L}", offsetof(StBeat, amplitude)},
    {"contraction_time", "{T}", offsetof(StBeat, contraction_time)},
    {"relaxation_time", "{T}", offsetof(StBeat, relaxation_time)},
    {"width", "{T}", offsetof(StBeat, width)},
    {"contraction_speed", "{L}/{T}", offsetof(StBeat, contraction_speed)},
    {"relaxation_speed", "{L}/{T}", offsetof(StBeat, relaxation_speed)},
};

enum {
    INTERVAL,
    AMPLITUDE,
    BEAT_FIELDS = G_N_ELEMENTS(beat_fields),
};

static const double *field_of(const StBeat *beat, int field) {
    return (const double *)((const char *)beat + beat_fields[field].offset);
}

static void measure_beats(const StMeasurement *measurement, StSubject *subject) {
    const Contraction *contraction = analyse(measurement, subject);
    bool timed = measurement->units.timed;
    st_subject_find(measurement, subject, "beats", contraction->count, "");
    st_subject_find(measurement, subject, "rate", NAN, timed ? "1/min" : "1/frame");
    StFinding means[BEAT_FIELDS];
    for (int i = 0; i < BEAT_FIELDS; i++)
        means[i] = *st_subject_find_mean(measurement, subject, beat_fields[i].quantity,
                                         field_of(contraction->beats, i), sizeof(StBeat),
                                         contraction->count, beat_fields[i].unit);
    StFinding *rate = &g_array_index(subject->findings, StFinding, 1);
    double period = timed ? 60 : 1;
    rate->value = period / means[INTERVAL].value;
    rate->low = period / means[INTERVAL].high;
    rate->high = means[INTERVAL].low > 0 ? period / means[INTERVAL].low : NAN;

    double factor = force_factor(measurement, subject);
    if (factor > 0) {
        StFinding *force =
            st_subject_find(measurement, subject, "force", factor * means[AMPLITUDE].value, "uN");
        force->low = factor * means[AMPLITUDE].low;
        force->high = factor * means[AMPLITUDE].high;
    }
    if (subject->partner >= 0)
        st_subject_find(measurement, subject, "resting_distance", -contraction->rest, "{L}");
}

/* The median of each finding over the subjects that beat: in a grid, some always go astray. */
static bool pool_beats(StMeasurement *measurement, GError **error) {
    const GArray *model = measurement->subjects[0].findings;
    g_autofree double *values = g_new(double, measurement->subject_count);
    for (guint field = 0; measurement->subject_count > 1 && field < model->len; field++) {
        int count = 0;
        for (int i = 0; i < measurement->subject_count; i++) {
            const StSubject *subject = &measurement->subjects[i];
            values[count] = g_array_index(subject->findings, StFinding, field).value;
            count += ((const Contraction *)subject->data)->count > 0 && !isnan(values[count]);
        }
        const StFinding *like = &g_array_index(model, StFinding, field);
        st_subject_find(measurement, &measurement->all, like->quantity,
                        count > 0    ? st_median(values, count)
                        : field == 0 ? 0
                                     : NAN,
                        like->unit);
    }
    if (measurement->subject_count > 1)
        st_measurement_note(measurement, _("“all” is the median of those that beat."));
    return note_force(measurement, error);
}

typedef struct {
    const StSubject *subject;
    double force_factor;
} BeatRows;

static char *print_beats(const void *data, size_t first, size_t count, char *out) {
    const BeatRows *rows = data;
    for (size_t i = first; i < first + count; i++) {
        const StBeat *beat = &((const Contraction *)rows->subject->data)->beats[i];
        double numbers[BEAT_FIELDS + 3] = {(double)i, beat->peak_time};
        for (int field = 0; field < BEAT_FIELDS; field++)
            numbers[2 + field] = *field_of(beat, field);
        numbers[BEAT_FIELDS + 2] = rows->force_factor * beat->amplitude;
        out = st_put_numbers(stpcpy(out, rows->subject->cell), numbers,
                             BEAT_FIELDS + 2 + (rows->force_factor > 0));
    }
    return out;
}

static bool write_beats(const StMeasurement *measurement, StSpool *spool, GError **error) {
    g_autoptr(GString) header = g_string_new("subject,beat,peak_time_{T}");
    for (int i = 0; i < BEAT_FIELDS; i++)
        g_string_append_printf(header, ",%s_%s", beat_fields[i].quantity, beat_fields[i].unit);
    g_string_replace(header, "/", "_per_", 0);
    g_string_append(header, measurement->settings.stiffness > 0 ? ",force_uN" : "");
    bool written = st_measurement_put_header(measurement, header->str, spool, error);
    for (int i = 0; written && i < measurement->subject_count; i++) {
        const StSubject *subject = &measurement->subjects[i];
        BeatRows rows = {subject, force_factor(measurement, subject)};
        written =
            st_spool_print(spool, ((const Contraction *)subject->data)->count,
                           measurement->most_name_bytes + (size_t)(BEAT_FIELDS + 4) * ST_CELL_BYTES,
                           print_beats, &rows, error);
    }
    return written;
}

static void add_peaks(StPlot *plot, const StMeasurement *measurement, const StSubject *subject) {
    const Contraction *contraction = subject->data;
    double factor = measurement->settings.stiffness > 0 ? force_factor(measurement, subject) : 1;
    double *times = st_plot_allocate(plot, contraction->count, sizeof(double));
    float *heights = st_plot_allocate(plot, contraction->count, sizeof(float));
    int count = 0;
    for (int i = 0; i < contraction->count; i++)
        if (!isnan(contraction->beats[i].peak_time)) {
            times[count] = contraction->beats[i].peak_time;
            heights[count++] = (float)(factor * (contraction->beats[i].peak - contraction->rest));
        }
    StSeries peaks = st_subject_series(measurement, subject, count, times, heights);
    peaks.stroke = ST_STROKE_DOTS;
    peaks.name = NULL;
    g_array_append_val(plot->series, peaks);
}

static StPlot *plot_beats(const StMeasurement *measurement) {
    enum {
        MOST_MARKED_SUBJECTS = 16
    };
    const char *quantity =
        measurement->subjects[0].partner >= 0 ? _("Shortening") : _("Deflection");
    StPlot *plot =
        measurement->settings.stiffness > 0
            ? st_measurement_plot_samples(measurement, contraction_at, 2, _("Force"), "µN")
            : st_measurement_plot_samples(measurement, contraction_at, 1, quantity, "{L}");
    for (int i = 0; i < measurement->subject_count; i++)
        if (measurement->subject_count <= MOST_MARKED_SUBJECTS)
            add_peaks(plot, measurement, &measurement->subjects[i]);
    return plot;
}

const StMeasure st_beats_measure = {.subjects = ST_SUBJECTS_EITHER,
                                    .each = measure_beats,
                                    .end = pool_beats,
                                    .write = write_beats,
                                    .plot = plot_beats};
