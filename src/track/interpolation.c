#include "track/interpolation.h"

#include <glib.h>

enum {
    TAPS_BEFORE = 3
};

/* Lagrange's formula with sines in place of differences is exact at 1, 3, 5 and 7 times this
 * frequency instead of near zero alone. That halves a polynomial's pull on fine patterns. */
static const double frequency = 0.26;

static void fill_phase(float *weights, double fraction, const double *denominators) {
    double sines[ST_TAPS], raw[ST_TAPS], sum = 0, centre = 0;
    for (int tap = 0; tap < ST_TAPS; tap++)
        sines[tap] = sin(frequency * (fraction - (tap - TAPS_BEFORE)));
    for (int tap = 0; tap < ST_TAPS; tap++) {
        raw[tap] = 1 / denominators[tap];
        for (int other = 0; other < ST_TAPS; other++)
            raw[tap] *= other == tap ? 1 : sines[other];
        sum += raw[tap];
        centre += raw[tap] * (tap - TAPS_BEFORE);
    }
    /* Constants and ramps must come out exactly too. */
    raw[TAPS_BEFORE] -= fraction * sum - centre;
    raw[TAPS_BEFORE + 1] += fraction * sum - centre;
    for (int tap = 0; tap < ST_TAPS; tap++)
        weights[tap] = (float)(raw[tap] / sum);
}

const StInterpolation *st_interpolation(void) {
    static StInterpolation table;
    static gsize filled;
    if (g_once_init_enter(&filled)) {
        double denominators[ST_TAPS];
        for (int tap = 0; tap < ST_TAPS; tap++) {
            denominators[tap] = 1;
            for (int other = 0; other < ST_TAPS; other++)
                denominators[tap] *= other == tap ? 1 : sin(frequency * (tap - other));
        }
        for (int phase = 0; phase < ST_PHASES; phase++)
            fill_phase(table.weights[phase], (double)phase / ST_PHASES, denominators);
        g_once_init_leave(&filled, 1);
    }
    return &table;
}
