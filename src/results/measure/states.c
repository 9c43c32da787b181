/* Each frame's shape as a convex mixture of key frames. */
#include "core/error.h"
#include "core/parallel.h"
#include "results/measure/measurement.h"
#include "results/measure/simplex.h"

enum {
    SAMPLES_PER_TASK = 256
};

/* Shapes are kept relative to the first key frame. */
typedef struct {
    int count;
    GPtrArray *subjects;       /* those trusted in every key frame */
    StPoint *origins, *shapes; /* per subject; per subject and state */
    double *gram;
    float *values; /* per state, then residual and regions used: a value per sample */
} States;

static const StKeyFrame *key_frame(const StMeasurement *measurement, int state) {
    return &g_array_index(measurement->settings.states, StKeyFrame, state);
}

static double dot(StPoint a, StPoint b) {
    return a.x * b.x + a.y * b.y;
}

static void add_products(const StPoint *shape, int count, double sign, double *gram) {
    for (int i = 0; i < count * count; i++)
        gram[i] += sign * dot(shape[i / count], shape[i % count]);
}

static void read_shapes(const StMeasurement *measurement, States *states, const int *positions) {
    for (int i = 0; i < measurement->subject_count; i++) {
        StSubject *subject = &measurement->subjects[i];
        StPoint *shape = &states->shapes[(size_t)states->subjects->len * states->count];
        StPoint *origin = &states->origins[states->subjects->len];
        bool trusted = true;
        for (int state = 0; state < states->count; state++) {
            StShift moved = st_view_trusted_displacement(&subject->view, positions[state]);
            StPoint place = {moved.x * measurement->scale.x, moved.y * measurement->scale.y};
            *origin = state == 0 ? place : *origin;
            shape[state] = (StPoint){place.x - origin->x, place.y - origin->y};
            trusted = trusted && !isnan(place.x);
        }
        if (trusted) {
            add_products(shape, states->count, 1, states->gram);
            g_ptr_array_add(states->subjects, subject);
        }
    }
}

/* A state whose shape the earlier ones can add up to would make weights arbitrary; else -1. */
static int find_dependent(const double *gram, int count) {
    double matrix[ST_MOST_WEIGHTS * ST_MOST_WEIGHTS];
    memcpy(matrix, gram, sizeof(double) * count * count);
    for (int pivot = 1; pivot < count; pivot++) {
        double left = matrix[pivot * count + pivot];
        if (left <= 1e-9 * gram[pivot * count + pivot] + 1e-15)
            return pivot;
        for (int i = pivot + 1; i < count; i++)
            for (int j = pivot + 1; j < count; j++)
                matrix[i * count + j] -=
                    matrix[i * count + pivot] * matrix[pivot * count + j] / left;
    }
    return -1;
}

static void mix_sample(const StMeasurement *measurement, const States *states, int sample) {
    int count = states->count, used = 0;
    double gram[ST_MOST_WEIGHTS * ST_MOST_WEIGHTS], b[ST_MOST_WEIGHTS] = {0}, squares = 0;
    memcpy(gram, states->gram, sizeof(double) * count * count);
    for (guint i = 0; i < states->subjects->len; i++) {
        const StPoint *shape = &states->shapes[(size_t)i * count];
        StPoint place = st_subject_at(measurement, states->subjects->pdata[i], sample);
        StPoint moved = {place.x - states->origins[i].x, place.y - states->origins[i].y};
        if (isnan(moved.x)) {
            add_products(shape, count, -1, gram);
            continue;
        }
        for (int state = 1; state < count; state++)
            b[state] += dot(shape[state], moved);
        squares += dot(moved, moved);
        used++;
    }
    double weights[ST_MOST_WEIGHTS + 2] = {0};
    bool solvable = 2 * used >= count - 1 && find_dependent(gram, count) < 0;
    if (solvable)
        st_solve_simplex(gram, b, count, weights);
    for (int i = 0; i < count; i++) {
        squares -= 2 * weights[i] * b[i];
        for (int j = 0; j < count; j++)
            squares += weights[i] * weights[j] * gram[i * count + j];
    }
    weights[count] = sqrt(fmax(squares, 0) / MAX(used, 1));
    weights[count + 1] = used;
    for (int i = 0; i < count + 2; i++)
        states->values[(size_t)i * measurement->timeline.count + sample] =
            solvable ? (float)weights[i] : NAN;
}

static void mix_samples(void *data, int task, G_GNUC_UNUSED int worker) {
    const StMeasurement *measurement = data;
    int first = task * SAMPLES_PER_TASK;
    for (int i = first; i < MIN(first + SAMPLES_PER_TASK, measurement->timeline.count); i++)
        mix_sample(measurement, measurement->data, i);
}

static void report_means(StMeasurement *measurement, const States *states) {
    int samples = measurement->timeline.count;
    for (int i = 0; i <= states->count; i++) {
        StLineFit moments = {0};
        for (int sample = 0; sample < samples; sample++)
            st_line_fit_add(&moments, states->values[(size_t)i * samples + sample], 0);
        bool is_weight = i < states->count;
        g_autofree char *quantity =
            g_strconcat(is_weight ? "mean_weight_" : "mean_residual",
                        is_weight ? key_frame(measurement, i)->name : "", NULL);
        st_subject_find(measurement, &measurement->all, quantity,
                        moments.count > 0 ? moments.mean_x : NAN, is_weight ? "" : "{L}");
    }
    st_subject_find(measurement, &measurement->all, "tracks", states->subjects->len, "");
}

static bool begin(StMeasurement *measurement, GError **error) {
    int count = (int)measurement->settings.states->len, positions[ST_MOST_WEIGHTS] = {0};
    for (int i = 0; i < count; i++) {
        int frame = key_frame(measurement, i)->frame;
        positions[i] = st_tracks_position(measurement->tracks, frame);
        if (positions[i] < 0 || positions[i] >= st_tracks_filled(measurement->tracks) ||
            st_tracks_frame(measurement->tracks, positions[i]) != frame)
            return st_fail(error, ST_ERROR_USAGE, _("Key frame %d was not tracked"), frame);
    }
    size_t subjects = (size_t)measurement->subject_count, samples = measurement->timeline.count;
    g_autoptr(GPtrArray) trusted = g_ptr_array_new();
    States *states = measurement->data = st_measurement_allocate(measurement, 1, sizeof *states);
    *states = (States){count,
                       trusted,
                       st_measurement_allocate(measurement, subjects, sizeof(StPoint)),
                       st_measurement_allocate(measurement, subjects * count, sizeof(StPoint)),
                       st_measurement_allocate(measurement, (size_t)count * count, sizeof(double)),
                       st_measurement_allocate(measurement, (count + 2) * samples, sizeof(float))};
    read_shapes(measurement, states, positions);
    if (trusted->len == 0)
        return st_fail(error, ST_ERROR_INPUT, _("No region is ok in all of the key frames"));
    int dependent = find_dependent(states->gram, count);
    if (dependent >= 0)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The regions cannot tell the state “%s” from those before it; choose "
                         "another key frame, or more regions"),
                       key_frame(measurement, dependent)->name);
    g_autoptr(StWorkers) workers = st_workers_new(measurement->threads);
    st_workers_run(workers, (int)((samples + SAMPLES_PER_TASK - 1) / SAMPLES_PER_TASK), mix_samples,
                   measurement);
    report_means(measurement, states);
    states->subjects = NULL;
    return true;
}

static char *print_samples(const void *data, size_t first, size_t count, char *out) {
    const StMeasurement *measurement = data;
    const States *states = measurement->data;
    for (size_t sample = first; sample < first + count; sample++) {
        double numbers[ST_MOST_WEIGHTS + 2];
        for (int i = 0; i < states->count + 2; i++)
            numbers[i] = states->values[(size_t)i * measurement->timeline.count + sample];
        if (!isnan(states->values[sample]))
            out = st_put_numbers(st_put_sample(out, measurement, (int)sample), numbers,
                                 states->count + 2);
    }
    return out;
}

static bool write_rows(const StMeasurement *measurement, StSpool *spool, GError **error) {
    const States *states = measurement->data;
    g_autoptr(GString) start = g_string_new("frame,time_s,");
    for (int i = 0; i < states->count; i++) {
        g_autofree char *name = g_strconcat("weight_", key_frame(measurement, i)->name, NULL);
        g_autofree char *cell = st_cell_quote(name);
        g_string_append_printf(start, "%s,", cell);
    }
    return st_spool_add(spool, start->str, error) &&
           st_measurement_put_header(measurement, "residual_{L},regions", spool, error) &&
           st_spool_print(spool, measurement->timeline.count,
                          (size_t)(states->count + 5) * ST_CELL_BYTES, print_samples, measurement,
                          error);
}

static StPlot *plot_weights(const StMeasurement *measurement) {
    const States *states = measurement->data;
    const StTimeline *line = &measurement->timeline;
    StPlot *plot = st_plot_new(&st_lines_layer);
    st_plot_label_time(plot, &measurement->units);
    plot->axes[ST_AXIS_Y].quantity = _("Weight");
    for (int i = 0; i < states->count; i++) {
        StSeries series = st_subject_series(measurement, &measurement->all, line->count,
                                            line->times, &states->values[(size_t)i * line->count]);
        series.name = key_frame(measurement, i)->name;
        series.key = series.colour = i;
        g_array_append_val(plot->series, series);
    }
    return plot;
}

const StMeasure st_states_measure = {.begin = begin, .write = write_rows, .plot = plot_weights};
