/* Finds the region in one frame, looking no further along the spiral than it must. */
#pragma once

#include "track/rules/twins.h"

enum {
    ST_GLANCE_RADIUS = 4,
    ST_GLANCES_PER_SEARCH = 16,
    ST_WIDE_RADIUS = ST_RADIUS_OF(5),
    ST_FAR_RADIUS = ST_RADIUS_OF(17),
};

ST_INLINE bool st_is_flawless(const StMatch *match) {
    return match->settled && match->misfit < 0.03F;
}

/* Scores only the spiral's first turns. A match there that is where predicted and as good as noise
 * allows cannot be beaten by any offset further out. */
ST_INLINE bool st_glance(StWork *work, StPrediction prediction, StFinding *finding) {
    StRegionState *state = &work->state;
    if (!state->calm || state->glances >= ST_GLANCES_PER_SEARCH ||
        work->options.radius <= ST_GLANCE_RADIUS)
        return false;
    st_find_candidates(work, &work->frame, state->active, prediction.shift, ST_GLANCE_RADIUS,
                       0.8F * state->height);
    if (work->candidate_count != 1)
        return false;
    StPeak peak = work->candidates[0].peak;
    float distance = st_distance(peak.at, prediction.shift);
    if (distance > st_min(2.5F, 0.25F * state->neighbour) || st_is_surprising(prediction, peak.at))
        return false;
    finding->match = st_measure(work, state->active, &peak);
    finding->found =
        st_is_flawless(&finding->match) && st_is_credible(work, &finding->match, distance);
    finding->lead = ST_NO_RIVAL;
    finding->neighbour = state->neighbour;
    return finding->found;
}

/* Wide searches thin out, so that one that succeeds is late by about a twelfth of the absence. */
ST_INLINE bool st_take_wide_turn(StRegionState *state) {
    if (state->unsure_for < state->next_wide)
        return false;
    state->next_wide =
        state->unsure_for + st_imin(1 + state->unsure_for / 12, state->proven ? 128 : 1 << 20);
    if (!state->proven)
        state->next_wide += 4 * state->unsure_for;
    state->wide_searches++;
    return true;
}

/* The first template stands by for when the look has come back. */
ST_INLINE void st_search_with_both(StWork *work, StPrediction prediction, int radius,
                                   StFinding *finding) {
    for (int slot = work->state.active;; slot = 0) {
        st_search(work, slot, prediction, radius, finding);
        if (finding->found || slot == 0)
            return;
    }
}

/* A region in doubt is itself again when one place, and no other, is what the reference showed. */
ST_OUTLINE bool st_identify(StWork *work, StFinding *finding) {
    StPrediction anywhere = {work->state.shift, st_square(2 * ST_RADIUS_OF(3))};
    StFinding found;
    st_search(work, 0, anywhere, ST_RADIUS_OF(3), &found);
    if (!found.found || found.lead < 1.5F * ST_SURE_LEAD || found.match.misfit > 0.2F)
        return false;
    anywhere.shift = found.match.shift;
    anywhere.spread = st_square(ST_RADIUS_OF(3) / 3.0F);
    work->state.twin_at_loss = 0;
    if (st_lead_over_twins(work, anywhere, &found.match) < 2.5F * ST_SURE_LEAD)
        return false;
    *finding = found;
    return true;
}

/* Whether a match nearby might be the poor second to one further out. */
ST_INLINE bool st_is_suspect(const StRegionState *state, StPrediction prediction,
                             const StFinding *finding) {
    return finding->match.misfit > 3 * state->misfit + 0.15F ||
           (finding->lead < 2 * ST_SURE_LEAD && st_is_surprising(prediction, finding->match.shift));
}

ST_INLINE void st_search_further(StWork *work, StPrediction prediction, StFinding *finding) {
    const StRegionState *state = &work->state;
    bool far = !finding->found && state->proven && state->wide_searches % 8 == 2;
    int radius = st_imax(far ? ST_FAR_RADIUS : ST_WIDE_RADIUS, work->options.radius + ST_TILE_STEP);
    StFinding wide;
    st_search_with_both(work, prediction, radius, &wide);
    if (wide.found)
        *finding = wide;
}

ST_OUTLINE void st_locate_fully(StWork *work, StPrediction prediction, StFinding *finding) {
    work = ST_SHARED(work);
    StRegionState *state = &work->state;
    st_search_with_both(work, prediction, work->options.radius, finding);
    bool remembered = finding->found && st_lead_over_remembered(
                                            state, prediction, finding->match.shift) < ST_SURE_LEAD;
    bool unsure = !finding->found || remembered || st_is_suspect(state, prediction, finding) ||
                  (state->gap > 0 && finding->lead < ST_SURE_LEAD);
    bool wide_turn = (unsure || state->in_doubt) && st_take_wide_turn(state);
    if (state->in_doubt && wide_turn && st_identify(work, finding)) {
        state->in_doubt = false;
        state->gap = st_imax(state->gap, 1); /* the step to here says nothing about motion */
        return;
    }
    if (unsure && wide_turn && !(state->in_doubt && finding->found))
        st_search_further(work, prediction, finding);
    if (state->gap > 0 && unsure && !wide_turn)
        finding->found = false;
    if (!finding->found || (state->in_doubt && state->gap == 0))
        return;

    if (state->gap > 0 || st_is_surprising(prediction, finding->match.shift)) {
        float lead = st_lead_over_twins(work, prediction, &finding->match);
        /* After a loss only a sure match will do; a guess would end the search. */
        finding->lead = st_min(lead, finding->lead);
        finding->found = state->gap > 0 ? finding->lead >= ST_SURE_LEAD : lead > -ST_SURE_LEAD;
    }
    if (finding->found &&
        (finding->lead < ST_SURE_LEAD || st_has_merged(state, prediction, finding)))
        state->in_doubt = true;
}

ST_INLINE void st_locate(StWork *work, StPrediction prediction, StFinding *finding) {
    StRegionState *state = &work->state;
    state->glances = st_glance(work, prediction, finding) ? state->glances + 1 : 0;
    if (state->glances == 0)
        st_locate_fully(work, prediction, finding);
}
