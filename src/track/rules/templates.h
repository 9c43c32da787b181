/* Which template a region is measured against, and when a new one is cut. Every renewal passes its
 * own error on, so there are as few as possible, and the oldest template that fits always wins. */
#pragma once

#include "track/rules/choose.h"

/* What a match may be off by through changes of look: its own, and those behind its template. While
 * a look goes on changing in one way, the errors point one way too. */
ST_INLINE StCreep st_creep(const StRegionState *state, const StMatch *match) {
    StCreep before = state->slots[match->slot].creep;
    float own = st_sqrt(match->distortion);
    StCreep creep = {before.variance + own * (own + 2 * before.lasting),
                     (before.lasting + own) * st_sqrt(1 - match->misfit)};
    return creep;
}

/* Cuts from `image` at the displacement `shift` into `slot`. */
ST_OUTLINE void st_cut(StWork *work, const StImage *image, int slot, StVec shift) {
    StTemplate *pattern = &work->state.slots[slot];
    StVec whole = st_rounded(shift);
    StCutTask task = {image, pattern, work->region.box.x + (int)whole.x,
                      work->region.box.y + (int)whole.y, work->region.shape};
    pattern->origin = st_minus(shift, whole);
    pattern->variance = st_vec(0, 0);
    pattern->creep.variance = pattern->creep.lasting = 0;
    pattern->usual_gain = 1;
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

/* Adds a template from this frame, in place of the oldest but the first if need be. Returns it, or
 * NULL if the frame holds no pattern there. */
ST_OUTLINE StTemplate *st_renew(StWork *work, StVec shift) {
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
    st_cut(work, &work->frame, state->slots_used, shift);
    if (!st_has_pattern(&state->slots[state->slots_used]))
        return NULL;
    st_activate(state, state->slots_used++);
    state->gain = 1;
    return &state->slots[state->active];
}

/* The same where a match placed the region, whose errors the new template inherits. */
ST_OUTLINE void st_renew_from(StWork *work, const StMatch *match) {
    /* The frame's noise enters the links before and after it with opposite signs, so little of a
     * link's variance is passed on. */
    StVec variance =
        st_plus(work->state.slots[match->slot].variance, st_scaled(match->white_variance, 0.25F));
    StCreep creep = st_creep(&work->state, match);
    StTemplate *pattern = st_renew(work, match->shift);
    if (pattern) {
        pattern->variance = variance;
        pattern->creep = creep;
    }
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
    /* Looks seldom change at a stroke, and an intruder that does has pulled the match aside. */
    float share = match->misfit > 2.5F * work->state.misfit + 0.1F ? 0.3F : 0.1F;
    ST_IN_TURN (quarter, 4) {
        StMatch part = *match;
        st_rate_in_place(work, &part,
                         st_rect(quarter % 2 * (pattern->width - width),
                                 quarter / 2 * (pattern->height - height), width, height));
        if (10 * st_trace(work->sweep_sums.moments.gg) > st_trace(pattern->moments.gg) &&
            part.misfit < share * match->misfit)
            return true;
    }
    return false;
}

/* Once an intruder covers a part of every quarter, only the memory of its coming gives it away. */
ST_INLINE bool st_look_has_changed(StWork *work, const StMatch *match) {
    StRegionState *state = &work->state;
    state->overrun |= state->intruded && match->misfit > 0.4F;
    if (state->crowded > 0 || state->overrun)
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
    float clean =
        st_sqrt(st_max(1 - first->noise * first->moments.n * st_per(first->moments.tt), 0));
    if (!work->region.seeded || work->state.next_manual > 0)
        return false;
    st_find_candidates(work, &work->frame, 0, match->shift, ST_DEFAULT_RADIUS, 0.75F * clean);
    if (work->candidate_count == 0 || st_distance(work->candidates[0].peak.at, match->shift) < 1)
        return false;
    StMatch other;
    st_measure(work, 0, &work->candidates[0].peak, &other);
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

/* Moves the match to the oldest template that fits, and returns whether none does. */
ST_INLINE bool st_prefer_oldest(StWork *work, StMatch *match) {
    const StRegionState *state = &work->state;
    bool fits = st_still_fits(match, 1);
    if (work->options.template_mode != ST_TEMPLATE_AUTO)
        return work->options.template_mode == ST_TEMPLATE_PREVIOUS || !fits;
    for (int slot = 0, own = match->slot; slot < (fits ? own : state->slots_used); slot++)
        if (slot != own && st_try_slot(work, slot, match))
            return false;
    return match->slot > 0 && st_audit(work, match) ? !st_still_fits(match, 1) : !fits;
}
