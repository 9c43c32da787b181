#include "results/measure/twitch.h"

#include "results/median.h"

#include <math.h>
#include <string.h>

/* Shares of a beat's swing. */
static const double LEAST_BEAT = 0.3, ONSET = 0.1, DWELL = 0.08;
/* Longer intervals between samples are gaps, and are not interpolated. */
static const double GAP_INTERVALS = 3.5;

typedef struct {
    const StSignal *signal;
    double *values, *scratch;
    double noise;  /* in `values` */
    GArray *turns; /* of int: valleys and peaks in turn, the first and last unconfirmed */
} Finder;

/* Fourth differences hardly see a beat, even one of few frames. */
static double estimate_noise(const Finder *finder) {
    const double *y = finder->values;
    int count = finder->signal->count - 4;
    for (int i = 0; i < count; i++)
        finder->scratch[i] = fabs(y[i] - 4 * y[i + 1] + 6 * y[i + 2] - 4 * y[i + 3] + y[i + 4]);
    double noise = count > 0 ? st_median(finder->scratch, count) / (0.6745 * sqrt(70)) : 0;
    return fmax(noise, finder->signal->least_noise);
}

static void average_boxes(const double *in, double *out, int count, int reach) {
    double sum = 0;
    for (int i = 0, first = 0, end = 0; i < count; i++) {
        while (end < MIN(i + reach + 1, count))
            sum += in[end++];
        while (first < i - reach)
            sum -= in[first++];
        out[i] = sum / (end - first);
    }
}

/* Smooths ever more widely while that helps, until noise is small beside the signal. Twice a
 * box less the box squared keeps the height of peaks. */
static void smooth(Finder *finder) {
    int count = finder->signal->count;
    double *smoothed = finder->values, *once = finder->scratch, noise = finder->noise;
    g_autofree double *raw = g_memdup2(smoothed, sizeof(double) * count);
    g_autofree double *twice = g_new(double, count);
    double least_risk = 2 * noise * noise;
    for (int reach = 1; reach < MIN(count / 16, 300); reach *= 2) {
        double low = INFINITY, high = -INFINITY, removed = 0;
        for (int i = 0; i < count; i++) {
            low = MIN(low, smoothed[i]);
            high = MAX(high, smoothed[i]);
        }
        if (finder->noise < 0.005 * (high - low))
            return;
        average_boxes(raw, once, count, reach);
        average_boxes(once, twice, count, reach);
        for (int i = 0; i < count; i++) {
            twice[i] = 2 * once[i] - twice[i];
            removed += (twice[i] - raw[i]) * (twice[i] - raw[i]);
        }
        /* Mallows' estimate of the error that is left, apart from a constant. */
        double risk = removed / count + 2 * noise * noise / (2 * reach + 1);
        if (risk >= least_risk)
            return;
        least_risk = risk;
        memcpy(smoothed, twice, sizeof(double) * count);
        finder->noise = noise * sqrt(5.0 / 3 / (2 * reach + 1));
    }
}

static int turn(const Finder *finder, int index) {
    return g_array_index(finder->turns, int, index);
}

/* Lists the extremes between which the signal swings by more than `least`. */
static void find_turns(Finder *finder, double least) {
    const double *y = finder->values;
    g_array_set_size(finder->turns, 0);
    int lowest = 0, highest = 0, direction = 0;
    for (int i = 0; i < finder->signal->count; i++) {
        lowest = y[i] < y[lowest] ? i : lowest;
        highest = y[i] > y[highest] ? i : highest;
        if (direction <= 0 && y[i] - y[lowest] > least) {
            g_array_append_val(finder->turns, lowest);
            highest = i;
            direction = 1;
        } else if (direction >= 0 && y[highest] - y[i] > least) {
            g_array_append_val(finder->turns, highest);
            lowest = i;
            direction = -1;
        }
    }
    if (direction)
        g_array_append_vals(finder->turns, direction > 0 ? &highest : &lowest, 1);
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median swing when each counts by its square: many ripples do not outweigh a few beats. */
static double typical_swing(const Finder *finder) {
    int count = (int)finder->turns->len - 1;
    double *swings = finder->scratch, total = 0, below = 0;
    for (int i = 0; i < count; i++) {
        swings[i] = fabs(finder->values[turn(finder, i + 1)] - finder->values[turn(finder, i)]);
        total += swings[i] * swings[i];
    }
    qsort(swings, MAX(count, 0), sizeof *swings, by_size);
    for (int i = 0; i < count; i++) {
        below += swings[i] * swings[i];
        if (below >= total / 2)
            return swings[i];
    }
    return 0;
}

static bool dwells_on_top(const Finder *finder) {
    const double *y = finder->values;
    int balance = 0, last = (int)finder->turns->len - 2;
    for (int i = 0; i <= last; i++) {
        double from = y[turn(finder, i)], to = y[turn(finder, i + 1)];
        double band = fmin(DWELL * fabs(to - from) + 2 * finder->noise, fabs(to - from) / 2);
        int end = i == last ? finder->signal->count : turn(finder, i + 1);
        for (int j = i == 0 ? 0 : turn(finder, i); j < end; j++)
            balance += (y[j] > fmax(from, to) - band) - (y[j] < fmin(from, to) + band);
    }
    return balance > 0;
}

typedef struct {
    double time, level;
} Moment;

/* The level of the valley at a turn, between the peaks or ends on its sides. */
static Moment rest_at(const Finder *finder, int index, double swing) {
    int first = index > 0 ? turn(finder, index - 1) : 0;
    int end = index + 1 < (int)finder->turns->len ? turn(finder, index + 1) : finder->signal->count;
    double band = CLAMP(5 * finder->noise, 0.02 * swing, 0.2 * swing), time = 0;
    int count = 0;
    for (int i = first; i < end; i++)
        if (finder->values[i] <= finder->values[turn(finder, index)] + band) {
            finder->scratch[count++] = finder->values[i];
            time += finder->signal->times[i];
        }
    return (Moment){time / MAX(count, 1), st_median(finder->scratch, count)};
}

static bool is_gap_after(const Finder *finder, int sample) {
    const double *times = finder->signal->times;
    return times[sample + 1] - times[sample] > GAP_INTERVALS * finder->signal->interval;
}

/* When the signal, followed from the peak towards `limit`, first comes down to `level`. */
static double crossing(const Finder *finder, int peak, int limit, double level) {
    const double *y = finder->values, *times = finder->signal->times;
    for (int i = peak, step = limit > peak ? 1 : -1; i != limit; i += step)
        if (y[i + step] <= level)
            return is_gap_after(finder, MIN(i, i + step))
                       ? NAN
                       : times[i] +
                             (times[i + step] - times[i]) * (y[i] - level) / (y[i] - y[i + step]);
    return NAN;
}

/* Over as few samples as give a change that noise does not inflate. */
static double steepest(const Finder *finder, int first, int last, double sign) {
    const double *y = finder->values, *times = finder->signal->times;
    double enough = fmin(30 * finder->noise, fabs(y[last] - y[first]) / 3), most = 0, change = 0;
    for (int span = 1; span <= last - first && change <= enough; span += span / 2 + 1) {
        most = 0;
        for (int i = first; i + span <= last; i++) {
            double own = sign * (y[i + span] - y[i]);
            most = MAX(most, own / (times[i + span] - times[i]));
            change = MAX(change, own);
        }
    }
    return most;
}

/* The top of the parabola through a sample and its neighbours. */
static Moment refine_peak(const Finder *finder, int peak) {
    const double *y = &finder->values[peak], *t = &finder->signal->times[peak];
    if (is_gap_after(finder, peak - 1) || is_gap_after(finder, peak))
        return (Moment){NAN, NAN};
    double rise = (y[0] - y[-1]) / (t[0] - t[-1]), fall = (y[1] - y[0]) / (t[1] - t[0]);
    double bend = (fall - rise) / (t[1] - t[-1]), slope = rise + bend * (t[0] - t[-1]);
    double offset = bend < 0 ? -slope / (2 * bend) : 0;
    return (Moment){t[0] + offset, y[0] + slope * offset / 2};
}

/* `rests` are the valleys before and after. Returns the time of the half-way rise. */
static double describe_beat(const Finder *finder, int index, Moment *rests, StBeat *beat) {
    int start = turn(finder, index - 1), peak = turn(finder, index), end = turn(finder, index + 1);
    /* Where the movie cuts a valley short, the other one tells the level. */
    bool cut[] = {index == 1, index + 2 == (int)finder->turns->len};
    for (int i = 0; i < 2; i++)
        if (cut[i] &&
            rests[i].level > rests[!i].level + ONSET * (finder->values[peak] - rests[!i].level))
            rests[i].level = rests[!i].level;
    double share = (finder->signal->times[peak] - rests[0].time) / (rests[1].time - rests[0].time);
    double base = rests[0].level + share * (rests[1].level - rests[0].level);

    Moment top = refine_peak(finder, peak);
    double height = top.level - base, half_rise = crossing(finder, peak, start, base + height / 2);
    *beat = (StBeat){
        .peak_time = top.time,
        .amplitude = height,
        .contraction_time = top.time - crossing(finder, peak, start, base + ONSET * height),
        .relaxation_time = crossing(finder, peak, end, base + ONSET * height) - top.time,
        .width = crossing(finder, peak, end, base + height / 2) - half_rise,
        .contraction_speed = steepest(finder, start, peak, 1),
        .relaxation_speed = steepest(finder, peak, end, -1),
        .peak = top.level,
    };
    return half_rise;
}

/* Whether a whole beat could have passed unseen between two samples. */
static bool could_hide_beat(const Finder *finder, int first, int last, double width) {
    const double *times = finder->signal->times;
    for (int i = first; i < last; i++)
        if (is_gap_after(finder, i) && !(times[i + 1] - times[i] < width))
            return true;
    return false;
}

static void describe_beats(const Finder *finder, double swing, StBeats *found) {
    const double *y = finder->values;
    int turns = (int)finder->turns->len, valleys = 0;
    g_autofree double *levels = g_new(double, turns + 1);
    Moment before = {0};
    double last_rise = NAN;
    for (int i = turns > 1 && y[turn(finder, 0)] > y[turn(finder, 1)]; i < turns; i += 2) {
        Moment rests[] = {before, rest_at(finder, i, swing)};
        before = rests[1];
        if (i >= 2) {
            StBeat *beat = &found->beats[found->count++];
            double rise = describe_beat(finder, i - 1, rests, beat);
            bool hidden = i >= 3 && could_hide_beat(finder, turn(finder, i - 3),
                                                    turn(finder, i - 1), beat->width);
            beat->interval = hidden ? NAN : rise - last_rise;
            last_rise = rise;
            levels[valleys - 1] = rests[0].level;
        }
        levels[valleys++] = rests[1].level;
    }
    if (valleys > 0) {
        found->rest = st_median(levels, valleys);
    } else if (finder->signal->count > 0) {
        memcpy(finder->scratch, y, sizeof(double) * finder->signal->count);
        found->rest = st_median(finder->scratch, finder->signal->count);
    }
}

StBeats *st_find_beats(const StSignal *signal) {
    g_autofree double *scratch = g_new(double, signal->count + 1);
    g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(int));
    Finder finder = {signal, signal->values, scratch, 0, turns};
    finder.noise = estimate_noise(&finder);
    smooth(&finder);
    /* Beyond the whole range that so many samples of noise reach. */
    double least = (2 * sqrt(2 * log(signal->count + 1)) + 1.5) * finder.noise;
    find_turns(&finder, least);
    double swing = typical_swing(&finder);
    find_turns(&finder, fmax(least, LEAST_BEAT * swing));

    StBeats *found = g_malloc0(sizeof *found + sizeof(StBeat) * (turns->len / 2));
    found->rest = NAN;
    found->sign = signal->either_way && dwells_on_top(&finder) ? -1 : 1;
    for (int i = 0; i < signal->count; i++)
        finder.values[i] *= found->sign;
    describe_beats(&finder, swing, found);
    return found;
}
