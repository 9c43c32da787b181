/* Spectra, with their main frequency and noise floor. A subject's data is its densities. */
#include "core/error.h"
#include "results/measure/measurement.h"
#include "results/measure/welch.h"
#include "results/median.h"
#include "source/ffmpeg.h"

enum {
    LEAST_LENGTH = 8,
    SHORTEST_CUT = 1024,
    LONGEST_CUT = 16384,
    NEIGHBOURHOOD = 24, /* in resolved frequencies, to each side of a peak */
};

/* Short records are taken whole, and long ones cut into at least three overlapping segments. */
static int default_length(int slots) {
    int length = SHORTEST_CUT;
    while (length < LONGEST_CUT && 4 * length <= slots)
        length *= 2;
    return slots < 2 * SHORTEST_CUT ? slots : length;
}

static bool begin(StMeasurement *measurement, GError **error) {
    const StTimeline *line = &measurement->timeline;
    double span = round((line->times[line->count - 1] - line->times[0]) / line->interval) + 1;
    int slots = (int)fmin(span, 1.5 * line->count);
    if (line->count < LEAST_LENGTH || slots < LEAST_LENGTH)
        return st_fail(error, ST_ERROR_INPUT, _("A spectrum needs at least %d frames"),
                       LEAST_LENGTH);
    int wanted =
        measurement->settings.segment ? measurement->settings.segment : default_length(slots);

    StWelch *welch = measurement->data = st_measurement_allocate(measurement, 1, sizeof *welch);
    welch->interval = line->interval;
    welch->length = MIN(wanted, slots);
    welch->size = 1 << g_bit_storage(welch->length - 1);
    welch->window = st_measurement_allocate(measurement, welch->length, sizeof(float));
    for (int i = 0; i < welch->length; i++)
        welch->window[i] = (float)(0.5 - 0.5 * cos(2 * G_PI * (i + 0.5) / welch->length));
    st_measurement_note(measurement, _("Segments have %d frames and a Hann window."),
                        welch->length);
    return st_ffmpeg_load(error);
}

typedef struct {
    int bins;
    double *power, *scratch; /* x and y together */
    double lobe;             /* bins from a tone's peak to its foot */
    double freedom;          /* of the χ² distribution that each bin follows */
} Spectrum;

static double median_of(const Spectrum *spectrum, int first, int end) {
    memcpy(spectrum->scratch, spectrum->power + first, sizeof(double) * (end - first));
    return st_median(spectrum->scratch, end - first);
}

/* From the scatter between bins, since regions that shake together average out less. */
static double estimate_freedom(const Spectrum *spectrum) {
    int apart = (int)ceil(spectrum->lobe), count = 0;
    for (int bin = 1; bin + apart < spectrum->bins - 1; bin++)
        if (spectrum->power[bin] > 0 && spectrum->power[bin + apart] > 0)
            spectrum->scratch[count++] = MAX(spectrum->power[bin] / spectrum->power[bin + apart],
                                             spectrum->power[bin + apart] / spectrum->power[bin]);
    double scatter = count > 0 ? log(st_median(spectrum->scratch, count)) / (0.6745 * G_SQRT2) : 1;
    return CLAMP(1 + 2 / (scatter * scatter + 1e-9), 2, 1000);
}

/* The value `deviations` into the distribution, over its mean (Wilson and Hilferty). */
static double chi_square_ratio(double freedom, double deviations) {
    double variance = 2 / (9 * freedom);
    return pow(1 - variance + deviations * sqrt(variance), 3);
}

/* The highest peak that stands out from its surroundings by more than chance, or 0. */
static int find_peak(const Spectrum *spectrum, double floor_power, double *background) {
    const double *power = spectrum->power;
    double chance = sqrt(2 * log(spectrum->bins)) + 2;
    double contrast =
        chi_square_ratio(spectrum->freedom, chance) / chi_square_ratio(spectrum->freedom, 0);
    int best = 0;
    for (int bin = (int)ceil(spectrum->lobe); bin < spectrum->bins - 1; bin++) {
        if (power[bin] <= fmax(best ? power[best] : 0, floor_power) ||
            power[bin] < fmax(power[bin - 1], power[bin + 1]))
            continue;
        /* As far to the left as to the right, lest a slope seem a peak. */
        int reach = (int)(NEIGHBOURHOOD / 2.0 * spectrum->lobe);
        reach = MIN(MAX(reach, bin / 4), bin);
        if (power[bin] < contrast * fmin(power[bin - reach], power[bin - reach / 2]))
            continue;
        double around = median_of(spectrum, bin - reach, MIN(bin + reach + 1, spectrum->bins));
        if (power[bin] > contrast * around) {
            best = bin;
            *background = fmin(around, power[bin] / 100 + floor_power);
        }
    }
    return best;
}

static void describe(const StMeasurement *measurement, StSubject *subject) {
    const StWelch *welch = measurement->data;
    const float *densities = subject->data;
    int bins = st_welch_bins(welch);
    double frequency = NAN, amplitude = NAN, floor_power = NAN, width = st_welch_bin_width(welch);
    g_autofree double *power = g_new0(double, bins), *scratch = g_new(double, bins);
    for (int bin = 0; bin < bins; bin++)
        power[bin] = (double)densities[bin] + densities[bins + bin];
    if (!isnan(power[0])) {
        Spectrum spectrum = {bins, power, scratch, 2.0 * welch->size / welch->length, 0};
        spectrum.freedom = estimate_freedom(&spectrum);
        floor_power = median_of(&spectrum, 1, bins - 1) / chi_square_ratio(spectrum.freedom, 0);
        double background = 0, variance = 0;
        int peak = find_peak(&spectrum, floor_power, &background), foot = (int)ceil(spectrum.lobe);
        for (int bin = peak - foot; peak && bin <= MIN(peak + foot, bins - 1); bin++)
            variance += (power[bin] - background) * width;
        if (peak) {
            frequency =
                width * (peak + st_peak_offset(power[peak - 1], power[peak], power[peak + 1]));
            amplitude = sqrt(2 * variance);
        }
    }
    st_subject_find(measurement, subject, "main_frequency", frequency, "{F}");
    st_subject_find(measurement, subject, "amplitude", amplitude, "{L}");
    st_subject_find(measurement, subject, "noise_floor", sqrt(floor_power / 2), "{L}/sqrt({F})");
    st_subject_find(measurement, subject, "noise_rms", sqrt(floor_power / 4 / welch->interval),
                    "{L}");
}

static void each(const StMeasurement *measurement, StSubject *subject) {
    const StTimeline *line = &measurement->timeline;
    g_autofree double *times = g_new(double, line->count);
    g_autofree StPoint *points = g_new(StPoint, line->count);
    int count = 0;
    for (int i = 0; i < line->count; i++) {
        times[count] = line->times[i];
        points[count] = st_subject_at(measurement, subject, i);
        count += !isnan(points[count].x);
    }
    subject->data = g_new(float, 2 * (size_t)st_welch_bins(measurement->data));
    st_welch_run(measurement->data, times, points, count, subject->data);
    describe(measurement, subject);
}

static bool end(StMeasurement *measurement, GError **error) {
    int values = 2 * st_welch_bins(measurement->data), tracks = 0;
    float *mean = measurement->all.data = g_new0(float, values);
    for (int i = 0; i < measurement->subject_count; i++) {
        const float *densities = measurement->subjects[i].data;
        if (isnan(densities[0]))
            continue;
        float share = 1 / (float)++tracks;
        for (int j = 0; j < values; j++)
            mean[j] += (densities[j] - mean[j]) * share;
    }
    if (tracks == 0)
        return st_fail(error, ST_ERROR_INPUT,
                       _("Too few rows are ok for a spectrum; try a shorter --segment"));
    describe(measurement, &measurement->all);
    st_subject_find(measurement, &measurement->all, "tracks", tracks, "");
    return true;
}

static char *print_bins(const void *data, size_t first, size_t count, char *out) {
    const StMeasurement *measurement = data;
    size_t bins = (size_t)st_welch_bins(measurement->data);
    for (size_t i = first; i < first + count; i++) {
        const StSubject *subject =
            i < bins ? &measurement->all : &measurement->subjects[i / bins - 1];
        const float *density = (const float *)subject->data + i % bins;
        double numbers[] = {(double)(i % bins) * st_welch_bin_width(measurement->data), density[0],
                            density[bins]};
        if (!isnan(*density))
            out = st_put_numbers(stpcpy(out, subject->cell), numbers, G_N_ELEMENTS(numbers));
    }
    return out;
}

static bool write_rows(const StMeasurement *measurement, StSpool *spool, GError **error) {
    size_t rows = (size_t)(measurement->subject_count + 1) * st_welch_bins(measurement->data);
    return st_measurement_put_header(measurement,
                                     "subject,frequency_{F},psd_x_{L}2_per_{F},psd_y_{L}2_per_{F}",
                                     spool, error) &&
           st_spool_print(spool, rows, measurement->most_name_bytes + (size_t)4 * ST_CELL_BYTES,
                          print_bins, measurement, error);
}

static StSeries curve_of(StPlot *plot, const StMeasurement *measurement, const StSubject *subject) {
    int bins = st_welch_bins(measurement->data), count = bins - 2;
    if (!plot->data) {
        double *frequencies = plot->data = st_plot_allocate(plot, count, sizeof(double));
        for (int i = 0; i < count; i++)
            frequencies[i] = (i + 1) * st_welch_bin_width(measurement->data);
    }
    const float *densities = subject->data;
    float *amplitudes = st_plot_allocate(plot, count, sizeof(float));
    for (int i = 0; i < count; i++) {
        float power = (densities[i + 1] + densities[bins + i + 1]) / 2;
        amplitudes[i] = power > 0 ? sqrtf(power) : NAN;
    }
    return st_subject_series(measurement, subject, count, plot->data, amplitudes);
}

static StPlot *plot_curves(const StMeasurement *measurement) {
    StPlot *plot = st_measurement_plot_pooled(measurement, curve_of);
    StAxis *x = &plot->axes[ST_AXIS_X], *y = &plot->axes[ST_AXIS_Y];
    x->quantity = measurement->units.time_source == ST_TIME_PLAYBACK ? _("Frequency at playback")
                                                                     : _("Frequency");
    x->unit = st_measurement_symbol(measurement, "{F}");
    x->tight = true;
    plot->least_x = (StRange){0, 0.5 / measurement->timeline.interval};
    y->quantity = _("Spectral density");
    y->unit = st_measurement_symbol(measurement, "{L}/√{F}");
    y->logarithmic = true;
    char text[ST_CELL_BYTES];
    double peak = g_array_index(measurement->findings, StFinding, 0).value;
    if (!isnan(peak))
        plot->caption = g_strdup_printf(_("Peak at %s %s"),
                                        g_ascii_formatd(text, sizeof text, "%.4g", peak), x->unit);
    return plot;
}

const StMeasure st_spectrum_measure = {
    .begin = begin, .each = each, .end = end, .write = write_rows, .plot = plot_curves};
