/* Whether a match is more than noise, or some other pattern, would give. */
#pragma once

#include "track/rules/context.h"
#include "track/rules/fit.h"

/* A match nearer than this to the prediction gets the benefit of some doubts. */
#define ST_CONTINUOUS 3.0F

/* Log odds of a match being the region, and what they must reach. */
typedef struct {
    float over_noise, over_others, needed;
    float distance; /* from the prediction */
    bool afresh;    /* the region was not held in the frame before */
    bool as_lately; /* it fits no worse than usual */
    bool explained; /* a look-alike close by accounts for a poor fit */
} StEvidence;

ST_INLINE StEvidence st_evidence(const StRegionState *state, const StMatch *match, float distance) {
    StEvidence evidence;
    float height = st_min(st_max(match->height, match->score), 0.9999F);
    evidence.distance = distance;
    evidence.afresh = state->gap > 0 || !state->proven;
    evidence.needed =
        (evidence.afresh ? 11.0F : 5.0F) +
        st_log(1 + 1.6F * distance * distance * st_per(state->slots[match->slot].grain));
    evidence.over_noise = -0.5F * match->pixels * st_log(1 - height * height);
    evidence.over_others = -0.5F * st_max(match->freedom - 2, 5) * st_log(match->misfit + 0.003F);
    evidence.as_lately = match->misfit <= 1.5F * state->misfit + 0.03F;
    evidence.explained =
        state->crowded > 0 && state->proven && state->gap < 3 && distance < ST_CONTINUOUS;
    return evidence;
}

ST_INLINE bool st_beats_noise(const StWork *work, const StMatch *match,
                              const StEvidence *evidence) {
    if (work->state.proven)
        return evidence->over_noise >= evidence->needed;
    /* The mean of some frames of noise resembles each of them. */
    return evidence->over_noise >= evidence->needed + 4 &&
           !(work->region.averaged && match->score < 0.8F);
}

/* A small template cannot prove much. But what is where predicted, and looks as it did a frame ago,
 * is the same thing. */
ST_INLINE bool st_continues(StWork *work, const StMatch *match, const StEvidence *evidence) {
    return !evidence->afresh && evidence->distance < ST_CONTINUOUS && match->misfit < 0.5F &&
           work->previous.pixels &&
           st_context_fidelity(work, &work->previous, work->state.shift, match->shift, 0) >
               ST_RIGID_CONTEXT;
}

ST_INLINE bool st_beats_others(StWork *work, const StMatch *match, const StEvidence *evidence) {
    return match->misfit <= (evidence->afresh ? 0.5F : 0.7F) &&
           (evidence->over_others >= evidence->needed || evidence->as_lately ||
            evidence->explained || st_continues(work, match, evidence));
}

ST_OUTLINE bool st_has_its_rim(StWork *work, StVec shift) {
    const StRegionState *state = &work->state;
    StWitness witness = st_witness(work);
    if (state->gap == 0 && work->previous.pixels) {
        witness.image = &work->previous;
        witness.shift = state->shift;
    }
    /* A look-alike close by is part of the rim, and moves by itself. */
    float needed = state->jolted ? 0.85F : state->crowded > 0 ? 0.55F : 0.75F;
    return !witness.image || st_context_fidelity(work, witness.image, witness.shift, shift,
                                                 st_rim_width(&state->slots[0])) > needed;
}

/* A small piece of a texture fits in many places by chance; the pixels just around it do not. */
ST_INLINE bool st_beats_chance(StWork *work, const StMatch *match, const StEvidence *evidence) {
    const StRegionState *state = &work->state;
    float pixels = state->slots[match->slot].moments.n;
    if (!state->textured)
        return true;
    /* What is left of it at the frame's edge must fit perfectly to mean anything. */
    if (match->pixels < 0.8F * pixels && match->freedom < 10 &&
        (match->misfit > 0.004F * match->freedom || match->freedom < 2))
        return false;
    bool upset = evidence->afresh || state->jolted;
    bool unusual =
        upset || evidence->distance > 2 || !evidence->as_lately || match->pixels < pixels;
    /* Noise hides how unlike a chance match is, so after an upset a good fit proves less. */
    float margin = upset && match->freedom < 40 ? INFINITY : 12;
    return !unusual || evidence->over_others >= evidence->needed + margin ||
           st_has_its_rim(work, match->shift);
}

/* What turns up again, or far away, or barely above the noise, must score and shine about as it
 * did. */
ST_INLINE bool st_is_as_it_was(const StRegionState *state, const StMatch *match,
                               const StEvidence *evidence) {
    bool broken = evidence->afresh || evidence->distance > 3 * ST_CONTINUOUS ||
                  (evidence->over_noise < 30 && 5 * match->gain < state->gain);
    if (!broken || evidence->explained || state->height == 0 ||
        st_min(evidence->over_noise, evidence->over_others) > 60)
        return true;
    return match->height > 0.75F * state->height && match->gain < 3 * state->gain &&
           3 * match->gain > state->gain;
}

/* `distance` is from the prediction. A region that was lost needs far more evidence. */
ST_INLINE bool st_is_credible_inline(StWork *work, const StMatch *match, float distance) {
    if (!match->settled || match->score < work->options.min_score)
        return false;
    StEvidence evidence = st_evidence(&work->state, match, distance);
    return st_beats_noise(work, match, &evidence) &&
           st_is_as_it_was(&work->state, match, &evidence) &&
           st_beats_others(work, match, &evidence) && st_beats_chance(work, match, &evidence);
}

ST_OUTLINE bool st_is_credible(StWork *work, const StMatch *match, float distance) {
    return st_is_credible_inline(ST_SHARED(work), match, distance);
}
