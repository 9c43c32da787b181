#include "results/measure/twitch.h"

#include "results/median.h"

#include <math.h>
#include <string.h>

/* Shares of a beat's swing. */
static const double LEAST_BEAT = 0.3, ONSET = 0.1;
/* Longer intervals between samples are gaps, and are not interpolated. */
static const double GAP_INTERVALS = 3.5;

/* A plateau must be this much denser than the bottom of a valley to be taken for rest. */
static const double PLATEAU = 1.5;

enum {
    BANDS = 12
};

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
        if (finder->noise < 0.01 * (high - low))
            return;
        average_boxes(raw, once, count, reach);
        average_boxes(once, twice, count, reach);
        for (int i = 0; i < count; i++) {
            twice[i] = 2 * once[i] - twice[i];
            removed += (twice[i] - raw[i]) * (twice[i] - raw[i]);
        }
        /* Mallows' estimate of the error that is left, apart from a constant. */
        double risk = removed / count + 2 * noise * noise / (2 * reach + 1);
        double variance = noise * noise * 5 / 3 / (2 * reach + 1);
        /* Distortion shifts every beat alike, so it weighs more than noise. */
        if (least_risk - risk < 0.6 * (finder->noise * finder->noise - variance))
            return;
        least_risk = risk;
        memcpy(smoothed, twice, sizeof(double) * count);
        finder->noise = sqrt(variance);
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

/* Whether the level at which the signal dwells is nearer the top of its swings than the bottom. */
static bool dwells_on_top(const Finder *finder) {
    const double *y = finder->values;
    int counts[BANDS] = {0}, last = (int)finder->turns->len - 2, densest = 0;
    for (int i = 0; i <= last; i++) {
        double from = y[turn(finder, i)], to = y[turn(finder, i + 1)];
        double low = fmin(from, to), per_band = BANDS / fabs(to - from);
        int end = i == last ? finder->signal->count : turn(finder, i + 1);
        for (int j = i == 0 ? 0 : turn(finder, i); j < end; j++)
            counts[(int)CLAMP((y[j] - low) * per_band, 0, BANDS - 1)]++;
    }
    /* Two bands together, as noise spreads a plateau. */
    for (int band = 1; band + 1 < BANDS; band++)
        if (counts[band] + counts[band + 1] > counts[densest] + counts[densest + 1])
            densest = band;
    return densest >= BANDS / 2;
}

typedef struct {
    double time, level;
    int samples; /* near a resting level */
} Moment;

/* The resting level in the valley at a turn. It is the lowest one, unless the signal undershoots
 * and then dwells higher. */
static Moment rest_at(const Finder *finder, int index, double swing) {
    enum {
        STEPS = 100, /* to a swing */
        HIGHEST_REST = 2 * STEPS / 3,
        NEAR = STEPS / 10,
    };
    const double *y = finder->values;
    int first = index > 1 ? turn(finder, index - 1) : 0;
    int end = index + 2 < (int)finder->turns->len ? turn(finder, index + 1) : finder->signal->count;
    double lowest = INFINITY, step = swing / STEPS, time = 0;
    for (int i = first; i < end; i++)
        lowest = MIN(lowest, y[i]);
    int below[STEPS + 2] = {0}, width = (int)CLAMP(5 * finder->noise / step, 2, 2 * NEAR);
    for (int i = first; i < end; i++)
        below[(int)MIN((y[i] - lowest) / step, STEPS) + 1]++;
    for (int i = 1; i <= STEPS; i++)
        below[i] += below[i - 1];

    int densest = 0, count = 0;
    double most = PLATEAU * below[width] + 2;
    for (int i = NEAR / 2; i <= HIGHEST_REST; i++)
        if (below[i + width] - below[i] > most) {
            most = below[i + width] - below[i];
            densest = i;
        }
    for (int i = first; i < end; i++)
        if ((y[i] - lowest) / step >= densest && (y[i] - lowest) / step < densest + width) {
            finder->scratch[count++] = y[i];
            time += finder->signal->times[i];
        }
    return (Moment){time / MAX(count, 1), st_median(finder->scratch, count),
                    below[densest + MAX(width, NEAR)] - below[densest]};
}

static int first_valley(const Finder *finder) {
    return finder->turns->len > 1 &&
           finder->values[turn(finder, 0)] > finder->values[turn(finder, 1)];
}

/* Whether a valley is brief, and lies well below longer rests nearby, on each side that has any. */
static bool is_undershoot(const Moment *rests, int count, int valley, double swing) {
    enum {
        REACH = 3
    };
    bool above[2] = {false, false};
    for (int i = MAX(valley - REACH, 0); i < MIN(valley + REACH + 1, count); i++)
        above[i > valley] |= rests[i].samples >= 3 * rests[valley].samples &&
                             rests[i].level > rests[valley].level + 0.15 * swing;
    return (above[0] && (above[1] || valley + 2 >= count)) || (above[1] && valley < 2);
}

/* Part of a cell may swing past its rest and back in one beat. The higher peak stands for both. */
static void merge_rebounds(Finder *finder, double swing) {
    int count = (int)finder->turns->len, start = first_valley(finder), valleys = 0;
    g_autofree Moment *rests = g_new0(Moment, count / 2 + 1);
    for (int i = start; i < count; i += 2)
        rests[valleys++] = rest_at(finder, i, swing);
    int *turns = (int *)finder->turns->data, kept = 0;
    for (int i = 0; i < count; i++) {
        bool between_peaks = i > 1 && i + 2 < count && (i - start) % 2 == 0;
        if (!between_peaks || !is_undershoot(rests, valleys, (i - start) / 2, swing))
            turns[kept++] = turns[i];
        else if (finder->values[turns[++i]] > finder->values[turns[kept - 1]])
            turns[kept - 1] = turns[i];
    }
    g_array_set_size(finder->turns, (guint)kept);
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
        return (Moment){NAN, NAN, 0};
    double rise = (y[0] - y[-1]) / (t[0] - t[-1]), fall = (y[1] - y[0]) / (t[1] - t[0]);
    double bend = (fall - rise) / (t[1] - t[-1]), slope = rise + bend * (t[0] - t[-1]);
    double offset = bend < 0 ? -slope / (2 * bend) : 0;
    return (Moment){t[0] + offset, y[0] + slope * offset / 2, 0};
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
    double height = top.level - base;
    /* A beat whose very top is hidden still rose at a known time. */
    double half = (base + (isnan(height) ? finder->values[peak] : top.level)) / 2;
    double half_rise = crossing(finder, peak, start, half);
    *beat = (StBeat){
        .peak_time = top.time,
        .amplitude = height,
        .contraction_time = top.time - crossing(finder, peak, start, base + ONSET * height),
        .relaxation_time = crossing(finder, peak, end, base + ONSET * height) - top.time,
        .width = isnan(height) ? NAN : crossing(finder, peak, end, half) - half_rise,
        .contraction_speed = steepest(finder, start, peak, 1),
        .relaxation_speed = steepest(finder, peak, end, -1),
        .peak = top.level,
    };
    return half_rise;
}

/* Whether another beat could have passed unseen between two that rose at these times. Where
 * the width of beats is unknown, any gap counts that lies where an even rhythm would put one. */
static bool could_hide_beat(const Finder *finder, int first, int last, double from, double to,
                            double width) {
    const double *times = finder->signal->times;
    for (int i = first; i < last; i++) {
        double gap = times[i + 1] - times[i], span = to - from;
        bool timely = times[i] < from + 0.7 * span && times[i + 1] > from + 0.5 * span;
        if (is_gap_after(finder, i) && (isnan(width) ? timely : gap >= width))
            return true;
    }
    return false;
}

static void describe_beats(const Finder *finder, double swing, StBeats *found) {
    const double *y = finder->values;
    int turns = (int)finder->turns->len, valleys = 0;
    g_autofree double *levels = g_new(double, turns + 1);
    Moment before = {0};
    double last_rise = NAN;
    for (int i = first_valley(finder); i < turns; i += 2) {
        Moment rests[] = {before, rest_at(finder, i, swing)};
        before = rests[1];
        if (i >= 2) {
            StBeat *beat = &found->beats[found->count++];
            double rise = describe_beat(finder, i - 1, rests, beat);
            bool hidden =
                i >= 3 && could_hide_beat(finder, turn(finder, i - 3), turn(finder, i - 1),
                                          last_rise, rise, beat->width);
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
    /* Where beats barely clear the noise, missing some would halve the rate. */
    if (swing > 0)
        find_turns(&finder, CLAMP(least, LEAST_BEAT * swing, 2 * LEAST_BEAT * swing));

    StBeats *found = g_malloc0(sizeof *found + sizeof(StBeat) * (turns->len / 2));
    found->rest = NAN;
    found->sign = signal->either_way && dwells_on_top(&finder) ? -1 : 1;
    for (int i = 0; i < signal->count; i++)
        finder.values[i] *= found->sign;
    merge_rebounds(&finder, swing);
    describe_beats(&finder, swing, found);
    return found;
}
