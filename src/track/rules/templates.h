/* Which template a region is measured against, and when a new one is cut. Every renewal passes its
 * own error on, so there are as few as possible, and the oldest template that fits always wins. */
#pragma once

#include "track/rules/choose.h"

/* Cuts from `image` at the displacement `shift` into `slot`. */
ST_OUTLINE void st_cut(StWork *work, const StImage *image, int slot, StVec shift, StVec variance) {
    StTemplate *pattern = &work->state.slots[slot];
    StVec whole = st_rounded(shift);
    StCutTask task = {image, pattern, work->region.box.x + (int)whole.x,
                      work->region.box.y + (int)whole.y, work->region.shape};
    pattern->origin = st_minus(shift, whole);
    pattern->variance = variance;
    work->cut = task;
    st_ask(work, ST_TASK_CUT);
}

ST_INLINE bool st_has_pattern(const StTemplate *pattern) {
    return pattern->unit > 0 && pattern->count >= 9 && st_trace(pattern->moments.gg) > 0;
}

ST_INLINE void st_activate(StRegionState *state, int slot) {
    if (slot != state->active)
        state->height = 0;
    state->active = slot;
}

/* Adds a template from this frame, in place of the oldest but the first if need be. */
ST_OUTLINE void st_renew(StWork *work, StVec shift, StVec variance) {
    StRegionState *state = &work->state;
    state->averaged = INT16_MAX; /* the running mean lived in a spare slot */
    /* The last slot is always the one cut into, so that a failure costs no template in use. */
    if (state->slots_used == ST_SLOTS) {
        int dropped = state->active == 1 ? 2 : 1;
        StTemplate spare = state->slots[dropped];
        for (int slot = dropped; slot < ST_SLOTS - 1; slot++)
            state->slots[slot] = state->slots[slot + 1];
        state->slots[--state->slots_used] = spare;
        state->active -= state->active > dropped;
    }
    st_cut(work, &work->frame, state->slots_used, shift, variance);
    if (!st_has_pattern(&state->slots[state->slots_used]))
        return;
    st_activate(state, state->slots_used++);
    state->gain = 1;
}

ST_INLINE bool st_still_fits(const StMatch *match, float strictness) {
    return match->settled && strictness * match->misfit <= 0.25F &&
           strictness * match->distortion <= st_square(0.2F);
}

/* Whether another template fits at the match's place; if so, it becomes the match. */
ST_INLINE bool st_try_slot(StWork *work, int slot, StMatch *match) {
    StMatch other = *match;
    other.slot = slot;
    other.height = 0;
    st_fit_shift(work, &other, 0.45F);
    if (!st_still_fits(&other, 1.25F) || other.score < work->options.min_score)
        return false;
    other.whole_shift = other.shift;
    *match = other;
    return true;
}

/* Whether some quarter of the template still fits far better than the whole. Then the look has not
 * changed: something has come in from the side, and must not become part of a template. */
ST_OUTLINE bool st_is_intruded(StWork *work, const StMatch *match) {
    const StTemplate *pattern = &work->state.slots[match->slot];
    int width = (pattern->width + 1) / 2, height = (pattern->height + 1) / 2;
    for (int quarter = 0; quarter < 4; quarter++) {
        StMatch part = *match;
        st_rate_in_place(work, &part,
                         st_rect(quarter % 2 * (pattern->width - width),
                                 quarter / 2 * (pattern->height - height), width, height));
        if (10 * st_trace(work->sweep_sums.moments.gg) > st_trace(pattern->moments.gg) &&
            part.misfit < 0.1F * match->misfit)
            return true;
    }
    return false;
}

/* Once an intruder covers a part of every quarter, only the memory of its coming gives it away. */
ST_INLINE bool st_may_renew(StWork *work, const StMatch *match) {
    StRegionState *state = &work->state;
    if (work->options.template_mode == ST_TEMPLATE_PREVIOUS)
        return true;
    if (state->crowded > 0 || (state->intruded && match->misfit > 0.4F))
        return false;
    state->intruded = st_is_intruded(work, match);
    return !state->intruded;
}

ST_INLINE bool st_context_prefers(StWork *work, StVec one, StVec other) {
    float best = st_context_fidelity(work, &work->seed, st_vec(0, 0), one, ST_TILE / 2);
    return best >= ST_RIGID_CONTEXT &&
           st_context_cost(st_context_fidelity(work, &work->seed, st_vec(0, 0), other, ST_TILE / 2),
                           best, work->state.slots[0].grain) >= ST_SURE_LEAD / 2;
}

/* Renewed templates can creep, or slip along a periodic pattern, by more than a fit can mend. So
 * the first is searched for too, and wins close by, or where the surroundings agree with it. */
ST_OUTLINE bool st_audit(StWork *work, StMatch *match) {
    const StTemplate *first = &work->state.slots[0];
    float clean = sqrtf(st_max(1 - first->noise * first->moments.n / first->moments.tt, 0));
    if (!work->region.seeded || work->state.next_manual > 0)
        return false;
    st_find_candidates(work, &work->frame, 0, match->shift, ST_DEFAULT_RADIUS, 0.75F * clean);
    if (work->candidate_count == 0 || st_distance(work->candidates[0].peak.at, match->shift) < 1)
        return false;
    StMatch other = st_measure(work, 0, &work->candidates[0].peak);
    if (!other.settled || other.misfit > 0.35F || other.score < work->options.min_score)
        return false;
    if (st_distance(other.shift, match->shift) > ST_CONTINUOUS &&
        !st_context_prefers(work, other.shift, match->shift))
        return false;
    /* The step to here says nothing about motion, and the templates that led astray must go. */
    work->state.gap = 1;
    work->state.slots_used = 1;
    *match = other;
    return true;
}

/* In a region that turns or stretches, a pure shift follows the busiest part and not the centre.
 * Renewals would add those errors up, so before one, an affine fit says where the centre is. */
ST_OUTLINE void st_allow_for_turning(StWork *work, StMatch *match) {
    StMatch warped = *match;
    if (st_is_edge(&work->state.slots[match->slot]) || match->freedom < 12 ||
        work->state.poor > ST_POOR_FRAMES)
        return;
    st_fit_warp(work, &warped, match->slot, ST_MOTION_AFFINE);
    if (warped.settled && warped.misfit < 0.5F * match->misfit &&
        st_distance(warped.shift, match->shift) < 3)
        match->shift = match->whole_shift = warped.shift;
}

/* Moves the match to the oldest template that fits, and returns whether none does. */
ST_INLINE bool st_prefer_oldest(StWork *work, StMatch *match) {
    const StRegionState *state = &work->state;
    if (work->options.template_mode != ST_TEMPLATE_AUTO)
        return work->options.template_mode == ST_TEMPLATE_PREVIOUS;
    bool fits = st_still_fits(match, 1);
    for (int slot = 0, own = match->slot; slot < (fits ? own : state->slots_used); slot++)
        if (slot != own && st_try_slot(work, slot, match))
            return false;
    return match->slot > 0 && st_audit(work, match) ? !st_still_fits(match, 1) : !fits;
}
