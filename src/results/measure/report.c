/* Findings, sentences, CSV and plots, as all measures give them. */
#include "core/error.h"
#include "results/measure/measurement.h"

static char *fill_in(const char *text, const char *length, const char *time,
                     const char *frequency) {
    GString *filled = g_string_new(text);
    g_string_replace(filled, "{L}", length, 0);
    g_string_replace(filled, "{T}", time, 0);
    g_string_replace(filled, "{F}", frequency, 0);
    return g_string_free(filled, FALSE);
}

static char *fill_in_ascii(const StMeasurement *measurement, const char *text, bool is_header) {
    const StUnits *units = &measurement->units;
    return fill_in(text, units->pixel_size_um > 0 ? "um" : "px", st_time_unit(units),
                   units->timed ? (is_header ? "hz" : "Hz")
                                : (is_header ? "inverse_frame" : "(1/frame)"));
}

const char *st_measurement_symbol(const StMeasurement *measurement, const char *unit) {
    const StUnits *units = &measurement->units;
    const char *frame = C_("unit", "frame");
    g_autofree char *per_frame = g_strconcat(frame, "⁻¹", NULL);
    g_autofree char *symbol =
        fill_in(unit, st_length_unit(units), units->timed ? st_time_unit(units) : frame,
                units->timed ? "Hz" : per_frame);
    return g_intern_string(symbol);
}

static void clear_finding(void *data) {
    StFinding *finding = data;
    g_free(finding->subject);
    g_free(finding->quantity);
    g_free(finding->unit);
}

GArray *st_findings_new(void) {
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(StFinding));
    g_array_set_clear_func(findings, clear_finding);
    return findings;
}

StFinding *st_subject_find(const StMeasurement *measurement, StSubject *subject,
                           const char *quantity, double value, const char *unit) {
    StFinding finding = {g_strdup(subject->name),
                         g_strdup(quantity),
                         isfinite(value) ? value : NAN,
                         NAN,
                         NAN,
                         fill_in_ascii(measurement, unit, false)};
    g_array_append_val(subject->findings, finding);
    return &g_array_index(subject->findings, StFinding, subject->findings->len - 1);
}

char *st_finding_describe(const StFinding *finding) {
    if (isnan(finding->value))
        return g_strdup_printf(_("%s: none"), finding->quantity);
    const double numbers[] = {finding->value, finding->low, finding->high};
    char texts[3][ST_CELL_BYTES];
    for (int i = 0; i < 3; i++)
        g_ascii_formatd(texts[i], ST_CELL_BYTES, "%.5g", numbers[i]);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s = %s%s%s", finding->quantity, texts[0], *finding->unit ? " " : "",
                    finding->unit);
    if (!isnan(finding->low + finding->high))
        g_string_append_printf(line, _(" (95%% interval: %s to %s)"), texts[1], texts[2]);
    return g_string_free(line, FALSE);
}

void st_measurement_note(StMeasurement *measurement, const char *format, ...) {
    if (measurement->basis->len)
        g_string_append_c(measurement->basis, ' ');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(measurement->basis, format, arguments);
    va_end(arguments);
}

static const char *describe_time(const StUnits *units) {
    if (!units->timed)
        return _("There is no time base, so times are in frames.");
    switch (units->time_source) {
    case ST_TIME_ACQUISITION:
        return _("Times are those of the acquisition.");
    case ST_TIME_PLAYBACK:
        return _("Times are the video’s playback times; if it was recorded at another rate, give "
                 "that with --fps.");
    case ST_TIME_USER:
        return _("Times follow from the rate that the user gave.");
    default:
        return _("Times are from the column time_s; their source is not recorded.");
    }
}

void st_measurement_note_basis(StMeasurement *measurement) {
    g_autofree char *remarks = g_strdup(measurement->basis->str);
    g_string_truncate(measurement->basis, 0);
    const char *columns = measurement->subjects[0].partner >= 0      ? "x, y"
                          : st_tracks_has_drift(measurement->tracks) ? "dx_corrected, dy_corrected"
                                                                     : "dx, dy";
    st_measurement_note(measurement, _("Used the columns %s of the ok and manual rows, in %s."),
                        columns, st_length_unit(&measurement->units));
    st_measurement_note(measurement, "%s%s%s", describe_time(&measurement->units),
                        *remarks ? " " : "", remarks);
}

bool st_measurement_put_header(const StMeasurement *measurement, const char *header, StSpool *spool,
                               GError **error) {
    g_autofree char *filled = fill_in_ascii(measurement, header, true);
    return st_spool_add(spool, filled, error) && st_spool_add(spool, "\n", error);
}

char *st_put_numbers(char *out, const double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        *out = ',';
        out = st_put_number(out + 1, numbers[i]);
    }
    *out = '\n';
    return out + 1;
}

char *st_put_sample(char *out, const StMeasurement *measurement, int sample) {
    const StTimeline *line = &measurement->timeline;
    out =
        st_put_count(out, (uint64_t)st_tracks_frame(measurement->tracks, line->positions[sample]));
    *out++ = ',';
    return measurement->units.timed ? st_put_seconds(out, line->times[sample]) : out;
}

typedef struct {
    const StMeasurement *measurement;
    StSampleValues values;
    int which;
} Sampler;

static char *print_samples(const void *data, size_t first, size_t count, char *out) {
    const Sampler *sampler = data;
    const StMeasurement *measurement = sampler->measurement;
    size_t samples = (size_t)measurement->timeline.count;
    for (size_t i = first; i < first + count; i++) {
        const StSubject *subject = &measurement->subjects[i / samples];
        double values[ST_MOST_VALUES];
        int length = sampler->values(measurement, subject, (int)(i % samples), values);
        if (length == 0)
            continue;
        out = stpcpy(out, subject->cell);
        *out++ = ',';
        out = st_put_numbers(st_put_sample(out, measurement, (int)(i % samples)), values, length);
    }
    return out;
}

bool st_measurement_write_samples(const StMeasurement *measurement, const char *columns,
                                  StSampleValues values, StSpool *spool, GError **error) {
    g_autofree char *header = g_strconcat("subject,frame,time_s,", columns, NULL);
    Sampler sampler = {measurement, values, 0};
    return st_measurement_put_header(measurement, header, spool, error) &&
           st_spool_print(spool, (size_t)measurement->subject_count * measurement->timeline.count,
                          measurement->most_name_bytes +
                              (size_t)(ST_MOST_VALUES + 3) * ST_CELL_BYTES,
                          print_samples, &sampler, error);
}

StSeries st_subject_series(const StMeasurement *measurement, const StSubject *subject, int count,
                           const double *x, const float *y) {
    int index = subject->track < 0 ? -1 : (int)(subject - measurement->subjects);
    return (StSeries){
        .count = count,
        .x = x,
        .read = st_series_read_floats,
        .data = y,
        .key = index,
        .name = subject->title,
        .colour = subject->track < 0 ? ST_INK
                  : subject->partner >= 0
                      ? index
                      : st_tracks_label(measurement->tracks, subject->track)->id,
    };
}

static void read_samples(const StSeries *series, int first, int count, int stride,
                         G_GNUC_UNUSED float *x, float *y) {
    const Sampler *sampler = series->data;
    const StSubject *subject = &sampler->measurement->subjects[series->key];
    for (int i = 0; i < count; i++) {
        double values[ST_MOST_VALUES];
        int length = sampler->values(sampler->measurement, subject, first + i * stride, values);
        y[i] = length > 0 ? (float)values[sampler->which] : NAN;
    }
}

StPlot *st_measurement_plot_samples(const StMeasurement *measurement, StSampleValues values,
                                    int which, const char *quantity, const char *unit) {
    StPlot *plot = st_plot_new(&st_lines_layer);
    Sampler *sampler = st_plot_allocate(plot, 1, sizeof *sampler);
    *sampler = (Sampler){measurement, values, which};
    st_plot_label_time(plot, &measurement->units);
    plot->axes[ST_AXIS_Y].quantity = quantity;
    plot->axes[ST_AXIS_Y].unit = st_measurement_symbol(measurement, unit);
    for (int i = 0; i < measurement->subject_count; i++) {
        StSeries series =
            st_subject_series(measurement, &measurement->subjects[i], measurement->timeline.count,
                              measurement->timeline.times, NULL);
        series.read = read_samples;
        series.data = sampler;
        g_array_append_val(plot->series, series);
    }
    return plot;
}

StPlot *st_measurement_plot_pooled(const StMeasurement *measurement,
                                   StSeries (*curve_of)(StPlot *plot,
                                                        const StMeasurement *measurement,
                                                        const StSubject *subject)) {
    enum {
        MOST_CURVES = 200
    };
    StPlot *plot = st_plot_new(&st_lines_layer);
    int count = measurement->subject_count;
    for (int i = 0; count > 1 && i < count; i += count / MOST_CURVES + 1) {
        StSeries series = curve_of(plot, measurement, &measurement->subjects[i]);
        series.colour = 0;
        series.is_backdrop = true;
        g_array_append_val(plot->series, series);
    }
    StSeries pooled = curve_of(plot, measurement, &measurement->all);
    pooled.name = count > 1 ? _("Mean of the regions") : measurement->subjects[0].title;
    g_array_append_val(plot->series, pooled);
    return plot;
}

static const char *time_source_word(const StUnits *units) {
    return !units->timed                        ? "none"
           : units->time_source == ST_TIME_NONE ? "unknown"
                                                : st_time_source_name(units->time_source);
}

bool st_measurement_write_summary(const StMeasurement *measurement, const char *path,
                                  const char *const *inputs, GError **error) {
    g_autoptr(StSpool) spool = st_spool_open(path, inputs, 1, error);
    bool written =
        spool && st_spool_add(spool, "subject,quantity,value,low,high,unit,time_source\n", error);
    for (guint i = 0; written && i < measurement->findings->len; i++) {
        const StFinding *finding = &g_array_index(measurement->findings, StFinding, i);
        char numbers[4 * ST_CELL_BYTES];
        st_put_numbers(numbers, (double[]){finding->value, finding->low, finding->high}, 3)[-1] = 0;
        g_autofree char *subject = st_cell_quote(finding->subject);
        g_autofree char *quantity = st_cell_quote(finding->quantity);
        g_autofree char *row =
            g_strdup_printf("%s,%s%s,%s,%s\n", subject, quantity, numbers, finding->unit,
                            time_source_word(&measurement->units));
        written = st_spool_add(spool, row, error);
    }
    return written && st_spool_finish(spool, error);
}
