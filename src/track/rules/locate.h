/* Finds the region in one frame, looking no further along the spiral than it must. */
#pragma once

#include "track/rules/twins.h"

enum {
    ST_GLANCE_RADIUS = 4,
    ST_GLANCES_PER_SEARCH = 16,
    ST_FALSE_ALARMS = 1,
};

ST_INLINE bool st_is_flawless(const StMatch *match) {
    return match->settled && match->misfit < 0.03F;
}

/* Scores only the spiral's first turns. A match there that is where predicted and as good as noise
 * allows cannot be beaten by any offset further out.
 *
 * Most frames go this way alone, so it has its own copies of what the other rules call. */
ST_INLINE bool st_glance(StWork *work, StPrediction prediction, StFinding *finding) {
    StRegionState *state = &work->state;
    int most_glances = (state->motion.spread < 0.1F ? 3 : 1) * ST_GLANCES_PER_SEARCH;
    if (!state->calm || state->jolted || state->glances >= most_glances ||
        work->options.radius <= ST_GLANCE_RADIUS)
        return false;
    const StTemplate *pattern = &state->slots[state->active];
    /* A look-alike seen at the last search must not have had time to come close. */
    float room = state->neighbour - 2 * st_sqrt(pattern->grain);
    if (room < 0 || room * room < 18 * state->motion.spread * (float)(state->glances + 1))
        return false;
    st_find_candidates_inline(work, &work->frame, state->active, prediction.shift, ST_GLANCE_RADIUS,
                              0.8F * state->height);
    if (work->candidate_count != 1)
        return false;
    StPeak peak = work->candidates[0].peak;
    float distance = st_distance(peak.at, prediction.shift);
    if (distance > st_min(2.5F, 0.25F * state->neighbour) ||
        st_is_surprising(prediction, peak.at) ||
        peak.height < 0.96F * state->height - 0.1F * st_per(pattern->grain) -
                          3 * (1 - st_square(state->height)) * st_rsqrt(pattern->moments.n))
        return false;
    finding->match = st_match_at_peak(work, state->active, &peak);
    st_fit_shift_inline(work, &finding->match, ST_HOPELESS_MISFIT);
    finding->found =
        st_is_flawless(&finding->match) && st_is_credible_inline(work, &finding->match, distance);
    finding->lead = ST_NO_RIVAL;
    finding->neighbour = state->neighbour;
    finding->neighbour_at = state->twin_at;
    return finding->found;
}

/* Whether a search far away is unlikely to help: the region seldom matches well, its troubles have
 * lately been close to home, or its look keeps changing. */
ST_INLINE bool st_is_unpromising(const StRegionState *state) {
    return state->poor > ST_POOR_FRAMES || state->false_alarms > ST_FALSE_ALARMS ||
           (state->slots_used > 1 && state->misfit > 0.08F);
}

/* Calm clears the record. So does the frame's edge, from where a region may return anywhere. */
ST_INLINE void st_count_false_alarms(StRegionState *state, StPrediction prediction,
                                     const StMatch *match) {
    if (state->glances == ST_GLANCES_PER_SEARCH ||
        match->pixels < state->slots[match->slot].moments.n)
        state->false_alarms = 0;
    else if (state->wide_searches > 0 && !state->in_doubt)
        state->false_alarms = st_distance(match->shift, prediction.shift) < ST_DEFAULT_RADIUS
                                  ? state->false_alarms + 1
                                  : 0;
}

/* Wide searches thin out, so that one that succeeds is late by about a twelfth of the absence. They
 * thin out faster where they are unlikely to: for a region that was never tracked well, or that is
 * one of many alike. `promising` brings such a search forward. */
ST_INLINE bool st_take_wide_turn(StRegionState *state, bool promising) {
    int waited = state->unsure_for - state->last_wide, wait = 1 + state->last_wide / 12;
    if (!state->proven || state->motion.steps == 0 || st_is_unpromising(state))
        wait = 4 * st_imax(state->false_alarms, 1) + 2 * state->last_wide;
    else if ((state->twin > 0 || state->in_doubt) && !promising)
        wait = 1 + state->last_wide / 3;
    bool first = state->wide_searches == 0 && !st_is_unpromising(state);
    if (waited < st_imin(wait, 256) && !first && !state->jolted)
        return false;
    state->last_wide = state->unsure_for;
    state->wide_searches++;
    return true;
}

/* The first template stands by for when the look has come back. */
ST_INLINE void st_search_with_both(StWork *work, StPrediction prediction, StVec around, int radius,
                                   StFinding *finding) {
    for (int slot = work->state.active;; slot = 0) {
        st_search(work, slot, prediction, around, radius, finding);
        if (finding->found || slot == 0)
            return;
    }
}

/* A region in doubt is itself again when one place, and no other, is what the reference showed. */
ST_OUTLINE bool st_identify(StWork *work, StFinding *finding) {
    /* The search must reach the rival that caused the doubt. */
    float reach = st_clamp(work->state.rival + ST_DEFAULT_RADIUS, ST_NEAR_RADIUS, ST_FAR_RADIUS);
    StPrediction anywhere = {work->state.shift, st_square(2 * reach)};
    StFinding found;
    st_search(work, 0, anywhere, anywhere.shift, (int)reach, &found);
    if (!found.found || found.lead < 1.5F * ST_SURE_LEAD || found.match.misfit > 0.2F)
        return false;
    anywhere.shift = found.match.shift;
    anywhere.spread = st_square(ST_NEAR_RADIUS / 3.0F);
    work->state.twin = 0;

    if (st_lead_over_twins(work, anywhere, &found.match) < 2.5F * ST_SURE_LEAD)
        return false;
    *finding = found;
    return true;
}

/* Whether a match nearby might be the poor second to one further out. */
ST_INLINE bool st_is_suspect(StWork *work, StPrediction prediction, const StFinding *finding) {
    const StRegionState *state = &work->state;
    if (finding->match.misfit > 3 * state->misfit + 0.15F)
        return true;
    bool surprising = st_is_surprising(prediction, finding->match.shift);
    if (surprising && finding->lead < 2 * ST_SURE_LEAD)
        return true;
    StWitness witness = st_witness(work);
    return (surprising || state->jolted) && witness.image && !state->in_doubt &&
           st_context_fidelity(work, witness.image, witness.shift, finding->match.shift, ST_TILE) <
               ST_RIGID_CONTEXT;
}

ST_INLINE void st_search_further(StWork *work, StPrediction prediction, StFinding *finding) {
    const StRegionState *state = &work->state;
    bool far = !finding->found && state->proven && !st_is_unpromising(state) &&
               state->wide_searches % 16 == 2;
    int radius = st_imax(far ? ST_FAR_RADIUS : ST_WIDE_RADIUS, work->options.radius + ST_TILE_STEP);
    StFinding wide;
    st_search_with_both(work, prediction, prediction.shift, radius, &wide);
    if (wide.found)
        *finding = wide;
}

ST_OUTLINE void st_locate_fully(StWork *work, StPrediction prediction, StFinding *finding) {
    work = ST_SHARED(work);
    StRegionState *state = &work->state;
    st_search_with_both(work, prediction, prediction.shift, work->options.radius, finding);
    /* What was hidden may as well have stopped as gone on. */
    if (!finding->found && state->gap > 0 &&
        2 * st_distance(prediction.shift, state->shift) > (float)work->options.radius)
        st_search_with_both(work, prediction, state->shift, work->options.radius, finding);
    if (state->crowded > 0 && state->gap < 3 && !state->jolted && !state->in_doubt &&
        (!finding->found || st_is_surprising(prediction, finding->match.shift)))
        st_look_beside_twin(work, prediction, finding);
    state->in_doubt |= !state->jolted && st_has_merged(state, prediction, finding);
    bool remembered =
        finding->found && state->gap > 0 &&
        st_lead_over_remembered(state, prediction, finding->match.shift) < ST_SURE_LEAD;
    bool unsure = !finding->found || remembered || st_is_suspect(work, prediction, finding) ||
                  (state->gap > 0 && (finding->lead < ST_SURE_LEAD || state->rebuffed));
    bool promising = finding->found && (state->gap > 0 || state->in_doubt) && work->region.seeded &&
                     st_context_fidelity(work, &work->seed, st_vec(0, 0), finding->match.shift,
                                         ST_TILE / 2) > ST_RIGID_CONTEXT;
    bool wide_turn = (unsure || state->in_doubt) && st_take_wide_turn(state, promising);
    if (state->in_doubt && wide_turn && st_identify(work, finding)) {
        state->in_doubt = false;
        state->gap = st_imax(state->gap, 1); /* the step to here says nothing about motion */
        return;
    }
    /* A guess that goes on from a guess needs no proof. */
    if (state->in_doubt && finding->found &&
        st_distance(finding->match.shift, prediction.shift) < ST_CONTINUOUS)
        return;
    if (unsure && wide_turn && !(state->in_doubt && finding->found))
        st_search_further(work, prediction, finding);
    if (state->gap > 0 && unsure && !wide_turn)
        finding->found = false;
    if (!finding->found)
        return;

    if (state->gap > 0 || st_is_surprising(prediction, finding->match.shift)) {
        /* A twin that is still in sight has been weighed as a rival already. */
        float step = st_distance(finding->match.shift, prediction.shift);
        if (state->gap == 0 && 2 * step < state->twin &&
            finding->neighbour < state->twin + 2 * step)
            state->twin = 0;
        float lead = st_lead_over_twins(work, prediction, &finding->match);
        /* After a loss only a sure match will do; a guess would end the search, and each frame
         * is another chance for a twin to wander in. */
        finding->lead = st_min(lead, finding->lead);
        finding->found = state->gap > 0 ? finding->lead >= ST_SURE_LEAD + st_log((float)state->gap)
                                        : lead > -ST_SURE_LEAD;
        state->rebuffed |= state->gap >= ST_SHORT_GAP && !finding->found;
    }
    if (finding->found && finding->lead < ST_SURE_LEAD && !state->in_doubt) {
        state->in_doubt = true;
        state->rival = finding->rival;
    }
}

/* A straight edge is the same all along, so it is taken to have moved straight across. */
ST_OUTLINE void st_locate_edge(StWork *work, StPrediction prediction, StFinding *finding) {
    const StRegionState *state = &work->state;
    StVec normal = state->slots[state->active].normal;
    st_find_candidates(work, &work->frame, state->active, prediction.shift, work->options.radius,
                       0.5F * state->height);
    float highest = st_highest(work);
    ST_IN_TURN (i, work->candidate_count) {
        StCandidate *candidate = &work->candidates[i];
        float across = st_dot(st_minus(candidate->peak.at, prediction.shift), normal);
        candidate->peak.at = st_plus(prediction.shift, st_scaled(normal, across));
        candidate->cost = st_step_cost(fabsf(across), prediction.spread) +
                          st_likeness_cost(work, state->active, candidate->peak.height, highest);
    }
    finding->lead = finding->neighbour = finding->nearest = ST_NO_RIVAL;
    finding->found = work->candidate_count > 0;
    if (!finding->found)
        return;
    st_measure(work, state->active, &work->candidates[st_cheapest(work, -1)].peak, &finding->match);
    finding->found =
        st_is_credible(work, &finding->match, st_distance(finding->match.shift, prediction.shift));
}

ST_INLINE void st_locate(StWork *work, StPrediction prediction, StFinding *finding) {
    StRegionState *state = &work->state;
    if (st_is_edge(&state->slots[state->active])) {
        st_locate_edge(work, prediction, finding);
        return;
    }
    state->glances = st_glance(work, prediction, finding) ? state->glances + 1 : 0;
    if (state->glances == 0)
        st_locate_fully(work, prediction, finding);
}
