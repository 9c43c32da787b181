/* Otsu's level between a frame's dark and bright pixels. Shared by host and device code. */
#pragma once

#include "core/portable.h"
#include "spiraltrack.h"

enum {
    ST_BINS = 4096
};

/* Of a frame's finite pixels. For 8 bits it is taken to be 0 to ST_BINS - 1: a bin is a level. */
typedef struct {
    float low, high;
} StRange;

/* Bins per level: a power of two, so that whole levels are counted exactly. */
ST_INLINE float st_bin_scale(StRange range) {
    int exponent = 0;
    frexpf(range.high / 2 - range.low / 2, &exponent);
    return range.high > range.low && exponent > -100 ? ldexpf(ST_BINS, -exponent - 1) : 1;
}

/* ST_BINS for a pixel that is not finite. */
ST_INLINE int st_bin(float pixel, float low, float scale) {
    float place = (pixel - low) * scale;
    return (int)(fabsf(place) < ST_BINS ? place : ST_BINS);
}

typedef struct {
    int64_t count, sum; /* of pixels, and of their bins */
} StTally;

ST_INLINE StTally st_tally(const uint32_t *bins, int first, int count) {
    StTally tally = {0, 0};
    for (int bin = first; bin < first + count; bin++) {
        tally.count += bins[bin];
        tally.sum += (int64_t)bins[bin] * bin;
    }
    return tally;
}

typedef struct {
    double merit;  /* 0: there are no two classes */
    double middle; /* between the classes' means, in bins */
} StSplit;

/* The best split after one of `count` bins from `first`, where `below` tallies the bins before. */
ST_INLINE StSplit st_best_split(const uint32_t *bins, int first, int count, StTally below,
                                StTally all) {
    StSplit best = {0, 0};
    for (int bin = first; bin < first + count; bin++) {
        below.count += bins[bin];
        below.sum += (int64_t)bins[bin] * bin;
        if (!bins[bin] || below.count == all.count)
            continue;
        double dark = (double)below.sum / (double)below.count;
        double bright = (double)(all.sum - below.sum) / (double)(all.count - below.count);
        double merit =
            (double)(below.count * (all.count - below.count)) * (bright - dark) * (bright - dark);
        if (merit > best.merit)
            best.merit = merit, best.middle = (dark + bright) / 2;
    }
    return best;
}

ST_INLINE float st_split_level(StSplit split, StRange range, StSampleType type) {
    double width = 1 / (double)st_bin_scale(range);
    double to_centre = type == ST_SAMPLE_F32 ? width / 2 : width > 1 ? (width - 1) / 2 : 0;
    float highest = type == ST_SAMPLE_U8 ? UINT8_MAX : range.high;
    return split.merit > 0 ? (float)(range.low + split.middle * width + to_centre) : highest;
}
