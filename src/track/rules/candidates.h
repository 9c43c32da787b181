/* The places in an area that could be the region: the peaks of its score map, tile by tile. */
#pragma once

#include "track/pixels/tasks.h"

/* Tiles overlap, so that every peak has its neighbours in one of them. */
enum {
    ST_TILE_STEP = ST_TILE - 2
};

/* Radii that 3, 5, 7 and 17 tiles side by side cover. */
enum {
    ST_NEAR_RADIUS = 3 * ST_TILE_STEP / 2 + 1,
    ST_WIDE_RADIUS = 5 * ST_TILE_STEP / 2 + 1,
    ST_TWIN_RADIUS = 7 * ST_TILE_STEP / 2 + 1,
    ST_FAR_RADIUS = 17 * ST_TILE_STEP / 2 + 1,
};

/* For this many frames, a region that has gone missing is spared no effort. */
enum {
    ST_SHORT_GAP = 16
};

/* A total order, so that the order in which peaks are listed does not matter. */
ST_INLINE bool st_comes_before(const StCandidate *a, const StCandidate *b) {
    return a->merit != b->merit
               ? a->merit > b->merit
               : st_spiral_rank(a->peak.x, a->peak.y) < st_spiral_rank(b->peak.x, b->peak.y);
}

ST_INLINE void st_keep_candidate(StWork *work, StPeak peak, StVec centre) {
    /* A lattice has more equal peaks than there is room for, and the near ones matter most. */
    float distance = st_sqrt(st_dot(peak.at, peak.at));
    StCandidate candidate = {peak, peak.height * (1 - 0.15F * distance * st_per(distance + 24)), 0};
    candidate.peak.at = st_plus(peak.at, centre);
    int place = work->candidate_count;
    for (; place > 0 && st_comes_before(&candidate, &work->candidates[place - 1]); place--)
        if (place < ST_MAX_CANDIDATES)
            work->candidates[place] = work->candidates[place - 1];
    if (place < ST_MAX_CANDIDATES)
        work->candidates[place] = candidate;
    work->candidate_count = st_imin(work->candidate_count + 1, ST_MAX_CANDIDATES);
}

/* The positions at which enough of the template could meet the frame, and one more all round. */
ST_INLINE StRect st_reachable(const StImage *image, const StTemplate *pattern) {
    int x = pattern->width - pattern->width / ST_LEAST_OVERLAP + 1;
    int y = pattern->height - pattern->height / ST_LEAST_OVERLAP + 1;
    return st_rect(-x, -y, image->width - pattern->width + 2 * x + 1,
                   image->height - pattern->height + 2 * y + 1);
}

ST_INLINE float st_highest(const StWork *work) {
    float highest = 0;
    ST_IN_TURN (i, work->candidate_count)
        highest = st_max(work->candidates[i].peak.height, highest);
    return highest;
}

/* The span of a tile that starts at `first`, within an area's `begin`..`end`, in which its peaks
 * count: all but where it meets another tile. */
ST_INLINE void st_span_tile(int first, int begin, int end, int *size, int *peak_first,
                            int *peak_size) {
    *size = st_imin(end - first, ST_TILE);
    *peak_first = first + (first > begin);
    *peak_size = first + *size - (first + *size < end) - *peak_first;
}

ST_INLINE bool st_counts(const StPeak *peak, float highest) {
    return peak->height >= st_share_to_count(peak->x, peak->y) * highest;
}

/* Fills the candidates with the peaks of at least `floor` that count beside the highest, among the
 * offsets -radius..radius-1 around the displacement `around`. */
ST_INLINE void st_find_candidates_inline(StWork *work, const StImage *image, int slot, StVec around,
                                         int radius, float floor) {
    const StTemplate *pattern = &work->state.slots[slot];
    StScoreTask *task = &work->score;
    StVec offset = st_rounded(st_minus(around, pattern->origin));
    /* A region that has left the frame is looked for at the edge. */
    StRect box = work->region.box, reachable = st_reachable(ST_SHARED(image), pattern);
    offset.x = st_clamp(offset.x, (float)(reachable.x - box.x),
                        (float)(reachable.x + reachable.width - box.x));
    offset.y = st_clamp(offset.y, (float)(reachable.y - box.y),
                        (float)(reachable.y + reachable.height - box.y));
    task->image = image;
    task->pattern = pattern;
    task->centre_x = work->region.box.x + (int)offset.x;
    task->centre_y = work->region.box.y + (int)offset.y;
    task->contrast = work->state.gain * st_per(pattern->unit);
    /* A region that has been missing is not in an empty place, unless it has faded meanwhile. That
     * is only considered close by, and less often as the absence lasts. */
    int gap = image == &work->frame ? work->state.gap : 0;
    bool thorough =
        gap == 0 || (radius <= work->options.radius && (gap < ST_SHORT_GAP || gap % 8 == 0));
    task->least_range = thorough ? 0 : 0.15F * task->contrast;
    /* Noise alone reaches three deviations in most maps. */
    task->floor = st_max(floor, st_min(3 * st_rsqrt(pattern->moments.n), 0.5F));
    StRect area = st_rect(task->centre_x - radius, task->centre_y - radius, 2 * radius, 2 * radius);
    area = st_rect_intersect(area, reachable);
    int right = area.x + area.width, bottom = area.y + area.height;

    float highest = 0;
    work->candidate_count = 0;
    for (int y = area.y; y < bottom && (y == area.y || y + 2 < bottom); y += ST_TILE_STEP)
        for (int x = area.x; x < right && (x == area.x || x + 2 < right); x += ST_TILE_STEP) {
            task->area.x = x;
            task->area.y = y;
            st_span_tile(x, area.x, right, &task->area.width, &task->peak_area.x,
                         &task->peak_area.width);
            st_span_tile(y, area.y, bottom, &task->area.height, &task->peak_area.y,
                         &task->peak_area.height);
            work->peak_count = 0;
            st_ask(work, ST_TASK_SCORE);
            ST_IN_TURN (i, work->peak_count)
                highest = st_max(work->scratch.score.peaks[i].height, highest);
            ST_IN_TURN (i, work->peak_count)
                if (st_counts(&work->scratch.score.peaks[i], highest))
                    st_keep_candidate(work, work->scratch.score.peaks[i],
                                      st_plus(offset, pattern->origin));
        }

    int kept = 0;
    ST_IN_TURN (i, work->candidate_count)
        if (st_counts(&work->candidates[i].peak, highest))
            work->candidates[kept++] = work->candidates[i];
    work->candidate_count = kept;
}

ST_OUTLINE void st_find_candidates(StWork *work, const StImage *image, int slot, StVec around,
                                   int radius, float floor) {
    st_find_candidates_inline(ST_SHARED(work), image, slot, around, radius, floor);
}
