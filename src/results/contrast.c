#include "results/contrast.h"

#include "results/median.h"

#include <math.h>

enum {
    MOST_SAMPLES = 1 << 16
};

StContrast st_contrast_of(const StBatch *picture) {
    g_autofree double *samples = g_new(double, MOST_SAMPLES + 1);
    size_t width = (size_t)picture->format.width, pixels = width * picture->format.height;
    int count = 0;
    for (size_t i = 0; i < pixels; i += (pixels / MOST_SAMPLES + 1) | 1) {
        samples[count] = st_batch_sample(picture, 0, (int)(i % width), (int)(i / width));
        count += isfinite(samples[count]) != 0;
    }
    if (!count)
        return (StContrast){0};
    double black = st_select_rank(samples, count, count / 1000);
    return (StContrast){black, st_select_rank(samples, count, count - 1 - count / 2000)};
}
