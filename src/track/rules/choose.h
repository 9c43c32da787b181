/* Which candidate is the region, and how sure that is. The highest score is not enough: in
 * microscopy, neighbours look alike. Motion, likeness and surroundings each add a cost. */
#pragma once

#include "track/rules/candidates.h"
#include "track/rules/evidence.h"
#include "track/rules/motion.h"
#include "track/rules/warp.h"

/* A choice is sure when every rival costs this much more. */
#define ST_SURE_LEAD 3.0F
#define ST_NO_RIVAL 1000.0F
#define ST_HOPELESS_MISFIT 0.8F

/* After more imprecise matches than this, a region is not worth costly measures. */
enum {
    ST_POOR_FRAMES = 3
};

/* For how many frames a look-alike that came close is borne in mind. */
enum {
    ST_CROWDED_FRAMES = 6
};

/* The cost of scoring `height` where `expected` was. Scoring better gains nothing: a look-alike may
 * resemble the template more than the region still does. */
ST_INLINE float st_likeness_cost(const StWork *work, int slot, float height, float expected) {
    const StTemplate *pattern = &work->state.slots[slot];
    float deviations = st_sqrt(pattern->moments.n) * expected;
    float tolerance = 0.01F + 0.05F * st_per(pattern->grain) + 0.5F * work->state.misfit +
                      3 * st_sqrt(st_max(1 - expected * expected, 0)) * st_per(deviations);
    float shortfall = st_max(1 - st_square(height * st_per(expected)), 0);
    float could_be_noise =
        st_min(0.5F * st_square(deviations), 16) - 0.5F * pattern->moments.n * height * height;
    return 3 * st_log(1 + shortfall * st_per(tolerance)) + st_max(could_be_noise, 0);
}

ST_INLINE float st_expected_height(const StWork *work, int slot, float highest) {
    const StRegionState *state = &work->state;
    return slot == state->active && state->height > 0 ? st_min(state->height, highest) : highest;
}

/* `peak` is from the latest search. */
ST_INLINE StMatch st_match_at_peak(const StWork *work, int slot, const StPeak *peak) {
    StMatch match = st_match_at(&work->state, slot, peak->at);
    StVec origin = work->state.slots[slot].origin;
    match.whole_shift =
        st_vec((float)(work->score.centre_x - work->region.box.x + peak->x) + origin.x,
               (float)(work->score.centre_y - work->region.box.y + peak->y) + origin.y);
    match.height = peak->height;
    return match;
}

ST_INLINE void st_measure(StWork *work, int slot, const StPeak *peak, StMatch *match) {
    *match = st_match_at_peak(work, slot, peak);
    st_fit_shift(work, match, ST_HOPELESS_MISFIT);
}

ST_INLINE int st_cheapest(const StWork *work, int except) {
    int best = -1;
    ST_IN_TURN (i, work->candidate_count)
        if (i != except && (best < 0 || work->candidates[i].cost < work->candidates[best].cost))
            best = i;
    return best;
}

ST_INLINE float st_lead_of(const StWork *work, int chosen) {
    int rival = st_cheapest(work, chosen);
    return rival < 0 ? ST_NO_RIVAL : work->candidates[rival].cost - work->candidates[chosen].cost;
}

/* Context can overturn this much of a lead, and no more. */
#define ST_CONTEXT_REACH 25.0F

ST_INLINE void st_add_context_costs(StWork *work, StPrediction prediction, int margin) {
    StWitness witness = st_witness(work);
    float cheapest = work->candidates[st_cheapest(work, -1)].cost, best = 0;
    bool landmarks = false;
    ST_IN_TURN (i, witness.image ? work->candidate_count : 0) {
        StCandidate *candidate = &work->candidates[i];
        candidate->merit = candidate->cost > cheapest + ST_CONTEXT_REACH + ST_SURE_LEAD
                               ? 0
                               : st_context_fidelity(work, witness.image, witness.shift,
                                                     candidate->peak.at, margin);
        best = st_max(candidate->merit, best);
        landmarks |= candidate->merit != 0 && st_context_has_landmarks(work);
    }
    ST_IN_TURN (i, witness.image ? work->candidate_count : 0) {
        StCandidate *candidate = &work->candidates[i];
        candidate->merit = landmarks ? candidate->merit : 0;
        candidate->cost +=
            st_context_cost(candidate->merit, landmarks ? best : 0, work->state.slots[0].grain);
        /* A jump that the surroundings did not share is rarer still. */
        if (candidate->merit < ST_RIGID_CONTEXT && st_is_surprising(prediction, candidate->peak.at))
            candidate->cost += ST_SURE_LEAD;
        /* And what is where the twin was a frame ago is likely the twin. */
        if (candidate->merit < ST_RIGID_CONTEXT && work->state.crowded == ST_CROWDED_FRAMES &&
            work->state.gap == 0 &&
            3 * st_distance(candidate->peak.at, work->state.twin_at) < work->state.twin)
            candidate->cost += ST_SURE_LEAD;
    }
}

/* A neighbour in the box lowers the score without touching the feature. The fit, which looks only
 * at the feature's slopes, knows better, so the candidate nearest to the prediction may appeal. */
ST_INLINE void st_hear_appeal(StWork *work, int slot, StPrediction prediction,
                              StCandidate *candidate) {
    StMatch match;
    st_measure(work, slot, &candidate->peak, &match);
    float tolerance = 0.03F + work->state.misfit;
    if (match.settled && match.gain < 3 * work->state.gain && 3 * match.gain > work->state.gain)
        candidate->cost = st_min(
            st_step_cost(st_distance(match.shift, prediction.shift), prediction.spread) +
                3 * st_log(1 + st_max(match.misfit - work->state.misfit, 0) * st_per(tolerance)),
            candidate->cost);
}

ST_INLINE void st_cost_candidates(StWork *work, int slot, StPrediction prediction,
                                  int context_margin) {
    if (work->candidate_count < 2)
        return;
    float highest = st_highest(work), expected = st_expected_height(work, slot, highest);
    float least_distance = INFINITY;
    int nearest = 0;
    ST_IN_TURN (i, work->candidate_count) {
        StPeak peak = work->candidates[i].peak;
        float distance = st_distance(peak.at, prediction.shift);
        work->candidates[i].cost = st_step_cost(distance, prediction.spread) +
                                   st_likeness_cost(work, slot, peak.height, expected);
        nearest = distance < least_distance ? i : nearest;
        least_distance = st_min(distance, least_distance);
    }
    StCandidate *appellant = &work->candidates[nearest];
    if (work->state.gap == 0 && st_lead_of(work, nearest) < 2 * ST_SURE_LEAD &&
        appellant->peak.height < 0.95F * highest &&
        least_distance < 2 + ST_SURPRISE * st_sqrt(prediction.spread) &&
        work->state.slots[slot].moments.n * st_square(appellant->peak.height) > 20)
        st_hear_appeal(work, slot, prediction, appellant);

    int chosen = st_cheapest(work, -1);
    StPeak peak = work->candidates[chosen].peak;
    bool outshone = st_likeness_cost(work, slot, peak.height, highest) > 1.5F;
    bool unusual = work->state.jolted || st_is_surprising(prediction, peak.at);
    if (outshone || st_lead_of(work, chosen) < (unusual ? ST_CONTEXT_REACH : 2 * ST_SURE_LEAD))
        st_add_context_costs(work, prediction, context_margin);
}

/* Whether a peak is a feature like the region's, and not what noise or a poor match lets in. */
ST_INLINE bool st_is_alike(const StWork *work, int slot, float height, float own) {
    return work->state.slots[slot].moments.n * height * height > 25 &&
           (work->state.crowded || height > st_min(0.5F, 0.9F * own));
}

/* How far context reaches past the region's sides. */
ST_INLINE int st_context_margin(int radius) {
    return radius > ST_DEFAULT_RADIUS ? 3 * ST_TILE / 2 : ST_TILE / 2;
}

/* Searches with one template, and takes the cheapest candidate that is credible. */
ST_OUTLINE void st_search(StWork *work, int slot, StPrediction prediction, StVec around, int radius,
                          StFinding *finding) {
    work = ST_SHARED(work);
    const StRegionState *state = &work->state;
    float floor = slot == state->active ? (state->gap ? 0.6F : 0.2F) * state->height : 0;
    StMatch *match = &finding->match;
    finding->found = false;
    st_find_candidates(work, &work->frame, slot, around, radius, floor);
    finding->nearest = ST_NO_RIVAL;
    ST_IN_TURN (i, work->candidate_count)
        if (work->candidates[i].peak.height > 0.6F * state->height)
            finding->nearest = st_min(st_distance(work->candidates[i].peak.at, prediction.shift),
                                      finding->nearest);
    /* Weighing many candidates is wasted if not even the highest will do. */
    if (work->candidate_count > 2 && (state->gap > 0 || radius > work->options.radius)) {
        st_measure(work, slot, &work->candidates[0].peak, match);
        if (!st_is_credible(work, match, ST_CONTINUOUS))
            return;
    }
    st_cost_candidates(work, slot, prediction, st_context_margin(radius));

    ST_IN_TURN (attempt, st_imin(work->candidate_count, 2)) {
        int chosen = st_cheapest(work, -1);
        StCandidate *candidate = &work->candidates[chosen];
        st_measure(work, slot, &candidate->peak, match);
        if (!st_is_credible(work, match, st_distance(match->shift, prediction.shift))) {
            candidate->cost += ST_NO_RIVAL;
            continue;
        }
        finding->found = true;
        finding->lead = st_lead_of(work, chosen);
        finding->rival =
            work->candidate_count > 1
                ? st_distance(work->candidates[st_cheapest(work, chosen)].peak.at, match->shift)
                : 0;
        finding->neighbour = ST_NO_RIVAL;
        ST_IN_TURN (i, work->candidate_count) {
            StPeak other = work->candidates[i].peak;
            float distance = st_distance(other.at, match->shift);
            if (i != chosen && distance < finding->neighbour &&
                st_is_alike(work, slot, other.height, match->height)) {
                finding->neighbour = distance;
                finding->neighbour_at = other.at;
            }
        }
        return;
    }
}
