#include "regions/quality.h"

#include "core/error.h"
#include "regions/structure.h"
#include "track/scores.h"

#include <stdlib.h>
#include <string.h>

/* A rival counts from this share of the score that noise leaves to a true match. */
#define RIVAL_SHARE 0.8
#define LEAST_RIVAL_SCORE 0.4

enum {
    OWN_PEAK_RADIUS = 2
};

/* A scorer keeps a copy of its frame, so give it no more than it needs. */
static StBatch *crop(const StBatch *frame, StRect part) {
    StSampleType type = frame->format.type;
    StBatch *picture = st_batch_new((StFormat){part.width, part.height, type}, 1, NULL, NULL);
    if (!picture)
        return NULL;
    picture->count = 1;
    picture->frames[0] = (StFrameInfo){0};
    for (int y = 0; y < part.height; y++)
        memcpy(st_batch_row(picture, 0, y),
               st_batch_row(frame, 0, part.y + y) + part.x * st_sample_size(type),
               part.width * st_sample_size(type));
    picture->mask = frame->mask ? frame->mask + part.y * frame->mask_row_stride + part.x : NULL;
    picture->mask_row_stride = frame->mask_row_stride;
    return picture;
}

static bool has_rival(const StBatch *frame, const StRegion *region, int radius, double floor) {
    /* One offset more all round, to tell a peak from a slope that leaves the range. */
    int reach = radius + 1;
    StRect box = region->box;
    StRect part = st_rect_intersect(
        (StRect){box.x - reach, box.y - reach, box.width + 2 * reach, box.height + 2 * reach},
        (StRect){0, 0, frame->format.width, frame->format.height});
    g_autoptr(StBatch) picture = crop(frame, part);
    StRegion moved = *region;
    box = moved.box = (StRect){box.x - part.x, box.y - part.y, box.width, box.height};
    StRect area = {box.x - reach, box.y - reach, 2 * reach + 1, 2 * reach + 1};
    g_autoptr(StScorer) scorer = picture ? st_scorer_new(picture, &moved, NULL, 1, NULL) : NULL;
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
