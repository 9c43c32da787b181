#include "synth/random.h"

#include <glib.h>
#include <math.h>

const float *st_normal_quantiles(void) {
    enum {
        HALF = ST_NORMAL_QUANTILES / 2
    };
    static float quantiles[ST_NORMAL_QUANTILES];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        double x = 0;
        for (int i = 0; i < HALF; i++) {
            /* Newton's method, from the quantile before. */
            for (double change = 1; fabs(change) > 1e-4; x += change)
                change = ((i + 0.5) / HALF - erf(x / G_SQRT2)) * sqrt(G_PI_2) * exp(x * x / 2);
            quantiles[HALF + i] = (float)x;
            quantiles[HALF - 1 - i] = (float)-x;
        }
        g_once_init_leave(&ready, 1);
    }
    return quantiles;
}

/* Lévy's construction: the end first, then each interval's middle, given its ends. */
double st_random_walk(uint64_t key, int steps) {
    const float *quantiles = st_normal_quantiles();
    int start = 0, length = 1 << 26;
    double at_start = 0, at_end = sqrt(length) * quantiles[st_random_bits(key, length) >> 48];
    while (start < steps) {
        length /= 2;
        int middle = start + length;
        double at_middle = (at_start + at_end) / 2 +
                           sqrt(length / 2.0) * quantiles[st_random_bits(key, middle) >> 48];
        if (steps < middle) {
            at_end = at_middle;
        } else {
            start = middle;
            at_start = at_middle;
        }
    }
    return at_start;
}
