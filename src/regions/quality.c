#include "regions/quality.h"

#include "core/error.h"
#include "regions/structure.h"
#include "track/scores.h"

#include <stdlib.h>

/* A rival counts from this share of the score that noise leaves to a true match. */
#define RIVAL_SHARE 0.8
#define LEAST_RIVAL_SCORE 0.4

enum {
    OWN_PEAK_RADIUS = 2
};

static bool has_rival(const StBatch *picture, const StRegion *region, int radius, double floor) {
    /* One offset more all round, to tell a peak from a slope that leaves the range. */
    StRect box = region->box;
    StRect area = {box.x - radius - 1, box.y - radius - 1, 2 * radius + 3, 2 * radius + 3};
    g_autoptr(StScorer) scorer = st_scorer_new(picture, region, NULL, 1, NULL);
    g_autoptr(GArray) peaks =
        scorer ? st_scorer_peaks(scorer, picture, 0, area, (float)floor, NULL) : NULL;
    for (guint i = 0; peaks && i < peaks->len; i++) {
        StScorePeak peak = g_array_index(peaks, StScorePeak, i);
        int distance = MAX(abs(peak.x - box.x), abs(peak.y - box.y));
        if (distance > OWN_PEAK_RADIUS && distance <= radius)
            return true;
    }
    return false;
}

StQuality st_region_quality(const StBatch *picture, const StRegion *region, int radius) {
    StStructure structure = st_region_structure(picture, region);
    double floor = MAX(RIVAL_SHARE * (1 - structure.noise_share), LEAST_RIVAL_SCORE);
    return structure.quality == ST_QUALITY_GOOD && has_rival(picture, region, radius, floor)
               ? ST_QUALITY_PERIODIC
               : structure.quality;
}

const char *st_quality_advice(StQuality quality) {
    switch (quality) {
    case ST_QUALITY_FEATURELESS:
        return _("There is nothing here but noise. Move the region onto a feature, or enlarge it.");
    case ST_QUALITY_EDGE:
        return _("Motion along this edge cannot be seen. Include a corner or a spot.");
    case ST_QUALITY_PERIODIC:
        return _("A look-alike lies within the search range. If the motion is fast, enlarge the "
                 "region to include something unique.");
    default:
        return NULL;
    }
}
