#include "results/measure/welch.h"

#include "results/measure/measurement.h"
#include "source/ffmpeg.h"

/* x is the real part and y the imaginary, so one transform serves both. */
typedef struct {
    const StWelch *welch;
    AVTXContext *context;
    av_tx_fn transform;
    AVComplexDouble *input, *output;
    StPoint *values; /* per slot */
    double
        *lateness; /* per slot: its sample's time less the grid's, in slots; NaN if it has none */
    bool regular;
} Segment;

double st_peak_offset(double before, double peak, double after) {
    double bend = log(before) - 2 * log(peak) + log(after);
    return isfinite(bend) && bend < 0 ? CLAMP(log(before / after) / (2 * bend), -0.5, 0.5) : 0;
}

/* Returns how many slots have a sample. */
static int fill_slots(Segment *segment, const double *times, const StPoint *points, int count) {
    int length = segment->welch->length, filled = 0;
    double latest = 0;
    for (int slot = 0; slot < length; slot++)
        segment->lateness[slot] = NAN;
    for (int i = 0; i < count; i++) {
        double place = (times[i] - times[0]) / segment->welch->interval;
        if (place + 0.5 >= length)
            break;
        int slot = (int)(place + 0.5);
        filled += isnan(segment->lateness[slot]);
        segment->lateness[slot] = place - slot;
        segment->values[slot] = points[i];
        latest = MAX(latest, fabs(place - slot));
    }
    segment->regular = filled == length && latest < 1e-3;
    return filled;
}

static void remove_trend(Segment *segment) {
    StLineFit across = {0}, down = {0};
    for (int slot = 0; slot < segment->welch->length; slot++) {
        st_line_fit_add(&across, slot + segment->lateness[slot], segment->values[slot].x);
        st_line_fit_add(&down, slot + segment->lateness[slot], segment->values[slot].y);
    }
    StPoint start = {st_line_fit_at(&across, 0), st_line_fit_at(&down, 0)};
    StPoint slope = {st_line_fit_slope(&across), st_line_fit_slope(&down)};
    for (int slot = 0; slot < segment->welch->length; slot++) {
        double time = slot + segment->lateness[slot];
        StPoint *value = &segment->values[slot];
        *value = isnan(time) ? (StPoint){0, 0}
                             : (StPoint){value->x - start.x - slope.x * time,
                                         value->y - start.y - slope.y * time};
    }
}

static void transform(Segment *segment) {
    const StWelch *welch = segment->welch;
    memset(segment->input, 0, sizeof *segment->input * welch->size);
    for (int slot = 0; slot < welch->length; slot++)
        segment->input[slot] = (AVComplexDouble){segment->values[slot].x * welch->window[slot],
                                                 segment->values[slot].y * welch->window[slot]};
    segment->transform(segment->context, segment->output, segment->input, sizeof *segment->input);
}

static StPoint power_at(const Segment *segment, int bin) {
    int size = segment->welch->size;
    AVComplexDouble a = segment->output[bin], b = segment->output[(size - bin) & (size - 1)];
    return (StPoint){((a.re + b.re) * (a.re + b.re) + (a.im - b.im) * (a.im - b.im)) / 4,
                     ((a.re - b.re) * (a.re - b.re) + (a.im + b.im) * (a.im + b.im)) / 4};
}

static double total_power_at(const Segment *segment, int bin) {
    StPoint power = power_at(segment, bin);
    return power.x + power.y;
}

/* In radians per slot. */
static double strongest_frequency(const Segment *segment) {
    int best = 1;
    double most = 0;
    for (int bin = 1; bin < segment->welch->size / 2; bin++) {
        double power = total_power_at(segment, bin);
        best = power > most ? bin : best;
        most = MAX(power, most);
    }
    double offset =
        st_peak_offset(total_power_at(segment, best - 1), most, total_power_at(segment, best + 1));
    return 2 * G_PI * (best + offset) / segment->welch->size;
}

/* Gaps and jitter would smear a strong tone over the noise floor. So the tone is fitted at the
 * samples' own times and put on the grid; the rest is scaled to make up for the empty slots. */
static void regularise(Segment *segment) {
    const StWelch *welch = segment->welch;
    double frequency = strongest_frequency(segment), cc = 0, cs = 0, ss = 0, present = 0, whole = 0;
    StPoint with_cosine = {0, 0}, with_sine = {0, 0};
    g_autofree StPoint *phasors = g_new0(StPoint, welch->length);
    for (int slot = 0; slot < welch->length; slot++) {
        double weight = welch->window[slot], phase = frequency * (slot + segment->lateness[slot]);
        whole += weight * weight;
        if (isnan(phase))
            continue;
        double c = phasors[slot].x = cos(phase), s = phasors[slot].y = sin(phase);
        StPoint value = segment->values[slot];
        present += weight * weight;
        cc += weight * c * c;
        cs += weight * c * s;
        ss += weight * s * s;
        with_cosine =
            (StPoint){with_cosine.x + weight * c * value.x, with_cosine.y + weight * c * value.y};
        with_sine =
            (StPoint){with_sine.x + weight * s * value.x, with_sine.y + weight * s * value.y};
    }
    double determinant = cc * ss - cs * cs, gain = sqrt(whole / present);
    double inverse = determinant > 0.01 * (cc + ss) * (cc + ss) ? 1 / determinant : 0;
    StPoint a = {(ss * with_cosine.x - cs * with_sine.x) * inverse,
                 (ss * with_cosine.y - cs * with_sine.y) * inverse};
    StPoint b = {(cc * with_sine.x - cs * with_cosine.x) * inverse,
                 (cc * with_sine.y - cs * with_cosine.y) * inverse};
    StPoint turn = {cos(frequency), sin(frequency)}, on_grid = {1, 0};
    for (int slot = 0; slot < welch->length; slot++) {
        double c = on_grid.x - gain * phasors[slot].x, s = on_grid.y - gain * phasors[slot].y;
        StPoint *value = &segment->values[slot];
        *value =
            (StPoint){gain * value->x + a.x * c + b.x * s, gain * value->y + a.y * c + b.y * s};
        on_grid = (StPoint){on_grid.x * turn.x - on_grid.y * turn.y,
                            on_grid.x * turn.y + on_grid.y * turn.x};
    }
}

static void add_power(Segment *segment, StPoint *sums) {
    remove_trend(segment);
    transform(segment);
    if (!segment->regular) {
        regularise(segment);
        transform(segment);
    }
    for (int bin = 0; bin < st_welch_bins(segment->welch); bin++) {
        StPoint power = power_at(segment, bin);
        sums[bin] = (StPoint){sums[bin].x + power.x, sums[bin].y + power.y};
    }
}

/* Segments overlap by half. One that would run past the end is used only if it is the first. */
static int add_segments(Segment *segment, const double *times, const StPoint *points, int count,
                        StPoint *sums) {
    int length = segment->welch->length, used = 0;
    double duration = (length - 1) * segment->welch->interval;
    for (int first = 0; count - first >= length / 2;) {
        if (used > 0 && times[first] + 0.95 * duration > times[count - 1])
            break;
        if (fill_slots(segment, times + first, points + first, count - first) >= length / 2) {
            add_power(segment, sums);
            used++;
        }
        for (double next = times[first++] + duration / 2; first < count && times[first] < next;)
            first++;
    }
    return used;
}

int st_welch_run(const StWelch *welch, const double *times, const StPoint *points, int count,
                 float *densities) {
    int bins = st_welch_bins(welch), used = 0;
    g_autofree StPoint *values = g_new0(StPoint, welch->length), *sums = g_new0(StPoint, bins);
    g_autofree double *lateness = g_new(double, welch->length);
    Segment segment = {.welch = welch,
                       .input = st_av.av_malloc(welch->size * sizeof *segment.input),
                       .output = st_av.av_malloc(welch->size * sizeof *segment.output),
                       .values = values,
                       .lateness = lateness};
    if (segment.input && segment.output &&
        st_av.av_tx_init(&segment.context, &segment.transform, AV_TX_DOUBLE_FFT, 0, welch->size,
                         &(double){1}, 0) >= 0)
        used = add_segments(&segment, times, points, count, sums);
    st_av.av_tx_uninit(&segment.context);
    st_av.av_free(segment.input);
    st_av.av_free(segment.output);

    double energy = 0;
    for (int slot = 0; slot < welch->length; slot++)
        energy += (double)welch->window[slot] * welch->window[slot];
    for (int bin = 0; bin < bins; bin++) {
        double sides = bin == 0 || bin == bins - 1 ? 1 : 2;
        double scale = used > 0 ? sides * welch->interval / (energy * used) : NAN;
        densities[bin] = (float)(sums[bin].x * scale);
        densities[bins + bin] = (float)(sums[bin].y * scale);
    }
    return used;
}
