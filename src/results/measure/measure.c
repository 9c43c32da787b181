/* Runs a measure. */
#include "core/error.h"
#include "core/parallel.h"
#include "results/measure/measurement.h"
#include "results/median.h"

static const StMeasure *const measures[ST_MEASURE_COUNT] = {
    [ST_MEASURE_VELOCITY] = &st_velocity_measure, [ST_MEASURE_DISTANCE] = &st_distance_measure,
    [ST_MEASURE_BEATS] = &st_beats_measure,       [ST_MEASURE_MSD] = &st_msd_measure,
    [ST_MEASURE_SPECTRUM] = &st_spectrum_measure, [ST_MEASURE_STATES] = &st_states_measure,
};

void *st_measurement_allocate(StMeasurement *measurement, size_t count, size_t size) {
    void *memory = g_malloc0_n(MAX(count, 1), size);
    g_ptr_array_add(measurement->allocations, memory);
    return memory;
}

/* The mean of the ordinary intervals: gaps do not count, and rounded timestamps average out. */
static double typical_interval(const StTracks *tracks, int frames) {
    const double *times = st_tracks_times(tracks);
    g_autofree double *intervals = g_new(double, frames);
    int count = 0;
    for (int i = 1; i < frames; i++)
        if (times[i] > times[i - 1])
            intervals[count++] = times[i] - times[i - 1];
    if (count == 0)
        return 1;
    double median = st_median(intervals, count), sum = 0, ordinary = 0;
    for (int i = 0; i < count; i++)
        if (intervals[i] < 1.7 * median) {
            sum += intervals[i];
            ordinary++;
        }
    return sum / ordinary;
}

static bool build_timeline(StMeasurement *measurement, GError **error) {
    const StTracks *tracks = measurement->tracks;
    const double *times = st_tracks_times(tracks);
    int frames = st_tracks_filled(tracks), step = G_MAXINT, untimely = 0, repeated = 0;
    if (frames == 0)
        return st_fail(error, ST_ERROR_INPUT, _("There are no tracks to measure"));
    for (int i = 1; i < frames; i++)
        step = MIN(step, st_tracks_frame(tracks, i) - st_tracks_frame(tracks, i - 1));

    StTimeline *line = &measurement->timeline;
    line->positions = st_measurement_allocate(measurement, frames, sizeof(int));
    line->times = st_measurement_allocate(measurement, frames, sizeof(double));
    line->joined = st_measurement_allocate(measurement, frames, sizeof(bool));
    line->interval = typical_interval(tracks, frames);
    bool joined = false;
    for (int i = 0; i < frames; i++) {
        joined = joined && st_tracks_frame(tracks, i) - st_tracks_frame(tracks, i - 1) == step;
        if (i > 0 && st_tracks_is_repeated(tracks, i)) {
            repeated++;
        } else if (i > 0 && !(times[i] > line->times[line->count - 1])) {
            untimely++;
        } else {
            line->positions[line->count] = i;
            line->times[line->count] = times[i];
            line->joined[line->count++] = joined;
            joined = true;
        }
    }
    if (untimely > 1 + frames / 50)
        return st_fail(error, ST_ERROR_INPUT,
                       _("In %d frames the time does not rise; has a spreadsheet rounded it? Give "
                         "the true rate with --fps or --interval"),
                       untimely);
    if (repeated)
        st_measurement_note(measurement, _("Repeated frames skipped: %d."), repeated);
    if (untimely)
        st_measurement_note(measurement, _("Frames skipped as their time does not rise: %d."),
                            untimely);
    return true;
}

static void measure_subject(void *data, int index, G_GNUC_UNUSED int worker) {
    const StMeasurement *measurement = data;
    measurement->measure->each(measurement, &measurement->subjects[index]);
}

static void collect_findings(StMeasurement *measurement, StSubject *subject) {
    gsize count;
    g_autofree StFinding *findings = g_array_steal(subject->findings, &count);
    g_array_append_vals(measurement->findings, findings, (guint)count);
}

static bool compute(StMeasurement *measurement, GError **error) {
    const StMeasure *measure = measurement->measure;
    if (measurement->settings.stiffness > 0 && measure->subjects != ST_SUBJECTS_REGIONS &&
        !(measurement->units.pixel_size_um > 0))
        return st_fail(
            error, ST_ERROR_USAGE,
            _("A force needs the pixel size, which these tracks lack; give --pixel-size"));
    if (measure->begin && !measure->begin(measurement, error))
        return false;
    g_autoptr(StWorkers) workers = st_workers_new(measurement->threads);
    if (measure->each)
        st_workers_run(workers, measurement->subject_count, measure_subject, measurement);
    if (measure->end && !measure->end(measurement, error))
        return false;
    collect_findings(measurement, &measurement->all);
    for (int i = 0; i < measurement->subject_count; i++)
        collect_findings(measurement, &measurement->subjects[i]);
    return true;
}

StMeasurement *st_measure(StTracks *tracks, StMeasureKind kind, const StMeasureOptions *options,
                          GError **error) {
    g_autoptr(StMeasurement) measurement = g_new(StMeasurement, 1);
    *measurement = (StMeasurement){.measure = measures[kind],
                                   .tracks = st_tracks_ref(tracks),
                                   .units = *st_tracks_units(tracks),
                                   .scale = st_length_scale(st_tracks_units(tracks)),
                                   .threads = options->threads,
                                   .allocations = g_ptr_array_new_with_free_func(g_free),
                                   .findings = st_findings_new(),
                                   .basis = g_string_new(NULL)};
    if (!st_measure_settings_parse(kind, options, &measurement->settings, error) ||
        !build_timeline(measurement, error))
        return NULL;
    st_tracks_correct(tracks, 0);
    if (!st_measurement_choose_subjects(measurement, options, error))
        return NULL;
    st_measurement_note_basis(measurement);
    return compute(measurement, error) ? g_steal_pointer(&measurement) : NULL;
}

static void clear_subject(StSubject *subject) {
    g_free(subject->name);
    g_free(subject->cell);
    g_free(subject->title);
    g_free(subject->data);
    g_clear_pointer(&subject->findings, g_array_unref);
}

void st_measurement_free(StMeasurement *measurement) {
    if (!measurement)
        return;
    for (int i = 0; i < measurement->subject_count; i++)
        clear_subject(&measurement->subjects[i]);
    clear_subject(&measurement->all);
    g_free(measurement->subjects);
    st_measure_settings_clear(&measurement->settings);
    g_ptr_array_unref(measurement->allocations);
    g_array_unref(measurement->findings);
    g_string_free(measurement->basis, TRUE);
    st_tracks_unref(measurement->tracks);
    g_free(measurement);
}

const GArray *st_measurement_findings(const StMeasurement *measurement) {
    return measurement->findings;
}

const char *st_measurement_basis(const StMeasurement *measurement) {
    return measurement->basis->str;
}

bool st_measurement_write(const StMeasurement *measurement, const char *path,
                          const char *const *inputs, GError **error) {
    g_autoptr(StSpool) spool = st_spool_open(path, inputs, measurement->threads, error);
    return spool && measurement->measure->write(measurement, spool, error) &&
           st_spool_finish(spool, error);
}

StPlot *st_measurement_plot(const StMeasurement *measurement) {
    return measurement->measure->plot(measurement);
}
