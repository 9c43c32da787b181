/* A match without a rival may still be a look-alike, with the region itself out of sight. So after
 * a jump or a loss the question is also asked backwards: which feature of an earlier picture is
 * this? */
#pragma once

#include "track/rules/choose.h"

/* A twin scores at least this share of what the region does. */
#define ST_TWIN_LIKENESS 0.7F

/* Leaves the look-alikes in `witness` as the candidates. */
ST_INLINE void st_find_twins(StWork *work, StWitness witness, int slot, StVec around, int radius,
                             float height) {
    st_find_candidates(work, witness.image ? witness.image : &work->seed, slot, around, radius,
                       ST_TWIN_LIKENESS * height);
    int kept = 0;
    ST_IN_TURN (i, work->candidate_count) {
        /* A region that started later is somewhere in the seed too: take it to be the best peak. */
        bool itself =
            witness.image ? st_distance(work->candidates[i].peak.at, witness.shift) < 2 : i == 0;
        if (!itself)
            work->candidates[kept++] = work->candidates[i];
    }
    work->candidate_count = kept;
}

/* Called in the frame in which the region is lost, while the one before still shows it. */
ST_OUTLINE void st_remember_twins(StWork *work) {
    StRegionState *state = &work->state;
    StWitness witness = {&work->previous, state->shift};

    if (!work->previous.pixels || state->height == 0)
        return;
    st_find_twins(work, witness, state->active, state->shift, ST_NEAR_RADIUS,
                  state->height * st_per(st_sqrt(1 - state->misfit)));
    ST_IN_TURN (i, work->candidate_count) {
        float distance = st_distance(work->candidates[i].peak.at, state->shift);
        if (state->twin == 0 || distance < state->twin) {
            state->twin = distance;
            state->twin_at = work->candidates[i].peak.at;
        }
    }
}

/* By motion alone, how much likelier a match is the region than the twin last seen beside it. */
ST_INLINE float st_lead_over_remembered(const StRegionState *state, StPrediction prediction,
                                        StVec shift) {
    if (state->twin == 0)
        return ST_NO_RIVAL;
    float distance = st_distance(shift, prediction.shift);
    /* Peaks that nearly touch seem further apart than they are. */
    float apart = state->crowded ? 0.8F * state->twin : state->twin;
    return st_step_cost(st_max(apart - distance, 0), prediction.spread) -
           st_step_cost(distance, prediction.spread);
}

/* How much likelier the match is the region than any of its twins. */
ST_OUTLINE float st_lead_over_twins(StWork *work, StPrediction prediction, const StMatch *match) {
    const StRegionState *state = &work->state;
    StWitness witness = st_witness(work);
    int slot = witness.image == &work->previous ? match->slot : 0;
    float distance = st_distance(match->shift, prediction.shift);
    float own_cost = st_step_cost(distance, prediction.spread);
    float reach = st_max(2.7F * distance + 4, 3 * st_sqrt(prediction.spread));
    int radius = (int)st_clamp(reach, ST_DEFAULT_RADIUS, ST_TWIN_RADIUS),
        margin = st_context_margin(radius);
    /* Where the match was in the witness, if it has moved as the region should have. */
    StVec source = st_plus(witness.shift, st_minus(match->shift, prediction.shift));
    /* A frame ago a twin may have had the region in its box, which lowered its score. */
    st_find_twins(work, witness, slot, source, radius, (state->gap ? 1 : 0.75F) * match->height);
    float remembered = st_lead_over_remembered(state, prediction, match->shift);
    if (work->candidate_count == 0 && remembered >= ST_SURE_LEAD)
        return remembered;

    float own = witness.image
                    ? st_context_fidelity(work, witness.image, witness.shift, match->shift, margin)
                    : 0;
    /* A twin that the witness does not show cannot have had these surroundings. */
    bool vouched = own > 0.92F && st_context_has_landmarks(work);
    float best = own, grain = state->slots[0].grain;
    ST_IN_TURN (i, work->candidate_count) {
        StCandidate *twin = &work->candidates[i];
        twin->cost = st_step_cost(st_distance(twin->peak.at, source), prediction.spread) +
                     1.5F * st_likeness_cost(work, slot, twin->peak.height, match->height);
        twin->merit =
            witness.image && twin->cost < own_cost + ST_CONTEXT_REACH
                ? st_context_fidelity(work, witness.image, twin->peak.at, match->shift, margin)
                : 0;
        best = st_max(twin->merit, best);
    }
    own_cost += st_context_cost(own, best, grain);
    float lead = ST_NO_RIVAL, by_context = work->candidate_count || vouched ? ST_NO_RIVAL : 0;
    ST_IN_TURN (i, work->candidate_count) {
        float context = st_context_cost(work->candidates[i].merit, best, grain);
        lead = st_min(work->candidates[i].cost + context - own_cost, lead);
        by_context = st_min(context - st_context_cost(own, best, grain), by_context);
    }
    /* A jump that the surroundings made too is the stage's, not a change of identity. */
    return own > ST_RIGID_CONTEXT && state->gap == 0 && distance > 2 * state->twin
               ? lead
               : st_min(lead, remembered + by_context);
}

/* Whether a peak this far off could run together with the region's in the next frame. */
ST_INLINE bool st_is_crowding(const StRegionState *state, StPrediction prediction, float distance) {
    return distance <
           2.5F * st_sqrt(state->slots[state->active].grain) + 3 * st_sqrt(prediction.spread);
}

/* Whether the twin is among the peaks. A third look-alike, further off and elsewhere, is not it. */
ST_INLINE bool st_sees_twin(const StRegionState *state, const StFinding *finding, float reach) {
    return finding->neighbour < state->twin + reach ||
           (finding->neighbour < state->twin + 4 * reach &&
            st_distance(finding->neighbour_at, state->twin_at) < 4 * reach);
}

/* Whether a lone match might be the twin, or both together. The twin is also out of sight when it
 * is merely dim. */
ST_INLINE bool st_could_be_twin(const StRegionState *state, StPrediction prediction,
                                const StMatch *match, int unseen) {
    const StTemplate *pattern = &state->slots[state->active];
    float width = st_sqrt(pattern->grain), to_twin = st_distance(match->shift, state->twin_at);
    if (to_twin > 2.7F * width + 0.7F * st_sqrt(prediction.spread * (float)unseen))
        return false;
    float lead = st_step_cost(to_twin, prediction.spread) -
                 st_step_cost(st_distance(match->shift, prediction.shift), prediction.spread);
    bool touched = unseen == 0 && state->twin < 2.1F * width;
    bool disturbed =
        unseen > 0 ? match->misfit > 0.04F
                   : match->distortion > st_square(state->twin < 2.4F * width ? 0.11F : 0.21F) &&
                         match->misfit > 1.5F * state->misfit;
    bool doubled =
        match->gain > pattern->usual_gain * (1 + st_max(0.3F, 4 * st_sqrt(state->flicker)));
    return state->gap > 1 || (lead < ST_SURE_LEAD && !st_is_surprising(prediction, match->shift)) ||
           touched || disturbed || doubled;
}

/* Whether the region has run together with a look-alike, into one peak that is neither. If it is
 * only hidden on the flank of a brighter one, their peak is further off. */
ST_INLINE bool st_has_merged(const StRegionState *state, StPrediction prediction,
                             const StFinding *finding) {
    if (state->crowded == 0)
        return false;
    float width = st_sqrt(state->slots[state->active].grain);
    if (!finding->found)
        return finding->nearest < 1.6F * width && state->height > 0 &&
               (state->gap > 2 || state->twin < 2.4F * width);
    int unseen = ST_CROWDED_FRAMES - state->crowded + state->gap;
    if (st_sees_twin(state, finding, st_sqrt(prediction.spread * (float)(1 + unseen))))
        return finding->neighbour < 1.9F * width && finding->match.misfit > 0.3F;
    return st_could_be_twin(state, prediction, &finding->match, unseen);
}

/* On the flank of a brighter twin the region may have no peak of its own. The fit, which looks only
 * at the region's slopes, finds it all the same. */
ST_OUTLINE void st_look_beside_twin(StWork *work, StPrediction prediction, StFinding *finding) {
    const StRegionState *state = &work->state;
    const StTemplate *pattern = &state->slots[state->active];
    StVec twin_at = finding->found ? finding->match.shift : state->twin_at;
    if (st_distance(twin_at, state->twin_at) >
        ST_SURPRISE * st_sqrt(prediction.spread * (float)(1 + state->gap)))
        twin_at = state->twin_at;
    StMatch match = st_match_at(state, state->active, prediction.shift);
    st_fit_shift(work, &match, ST_HOPELESS_MISFIT);
    float apart = st_distance(match.shift, twin_at);
    if (!match.settled || match.misfit > 0.3F || 3 * match.gain < pattern->usual_gain ||
        apart < 2.1F * st_sqrt(pattern->grain) ||
        !st_is_credible(work, &match, st_distance(match.shift, prediction.shift)))
        return;
    match.whole_shift = match.shift;
    finding->found = true;
    finding->match = match;
    finding->lead = ST_NO_RIVAL;
    finding->neighbour = apart;
    finding->neighbour_at = twin_at;
}

/* What the frame in which the region was missed says about look-alikes. */
ST_INLINE void st_note_loss(StRegionState *state, StPrediction prediction,
                            const StFinding *finding) {
    float width = st_sqrt(state->slots[state->active].grain);
    if (state->twin > 0 && state->gap == 1 && st_is_crowding(state, prediction, state->twin))
        state->crowded = ST_CROWDED_FRAMES;
    state->in_doubt |= !state->jolted && st_has_merged(state, prediction, finding);
    /* A high peak that does not fit may be the region with a dim twin that went unseen. */
    if (state->twin > 0 && finding->nearest < 1.6F * width)
        state->twin = st_min(state->twin, 2.5F * width);
}

/* A look-alike close by pulls one way, which does more harm than a misfit at random. */
ST_INLINE bool st_is_pulled(const StRegionState *state, const StMatch *match) {
    bool touching = state->twin < 2.5F * st_sqrt(state->slots[match->slot].grain);
    bool hidden = state->crowded < ST_CROWDED_FRAMES;
    float most = touching && hidden ? 0.07F : touching || hidden ? 0.11F : 0.22F;
    return state->crowded > 0 && match->distortion > st_square(most);
}
