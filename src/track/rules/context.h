/* Look-alikes seldom have the same surroundings, so those can tell which is which. */
#pragma once

#include "track/pixels/tasks.h"

/* A picture in which the region's place is known. */
typedef struct {
    const StImage *image; /* NULL if there is none */
    StVec shift;
} StWitness;

ST_INLINE StWitness st_witness(const StWork *work) {
    const StRegionState *state = &work->state;
    StWitness witness = {&work->previous, state->shift};
    if (state->gap > 0 || state->in_doubt || !work->previous.pixels) {
        witness.image = work->region.seeded ? &work->seed : NULL;
        witness.shift = st_vec(0, 0);
    }
    return witness;
}

/* How well the witness around the displacement `from` matches this frame around `to`: 1 if as well
 * as noise and the whole-pixel steps allow. */
ST_OUTLINE float st_context_fidelity(StWork *work, const StImage *witness, StVec from, StVec to,
                                     int margin) {
    work = ST_SHARED(work);
    const StTemplate *pattern = &work->state.slots[0];
    StRect box = work->region.box;
    StVec move = st_rounded(st_minus(to, from)), slip = st_minus(st_minus(to, from), move);
    StContextTask task = {witness,
                          st_rect(box.x + st_round(from.x) - margin,
                                  box.y + st_round(from.y) - margin, box.width + 2 * margin,
                                  box.height + 2 * margin),
                          (int)move.x,
                          (int)move.y,
                          work->state.level,
                          pattern->unit,
                          1 + st_imin(margin / 16, 2)};
    work->context = task;
    st_ask(work, ST_TASK_CONTEXT);

    const StContextSums *s = &work->context_sums;
    float variance = (s->aa - s->a * s->a * st_per(st_max(s->n, 1))) * st_per(st_max(s->n, 1));
    float noise_share = pattern->structured ? st_min(pattern->noise * st_per(variance), 0.8F) : 0;
    float slip_share = st_min(0.25F * ST_PI * st_dot(slip, slip) * st_per(pattern->grain), 0.3F);
    return st_context_correlation(s) * st_per((1 - noise_share) * (1 - slip_share));
}

/* Whether the witness in the latest comparison held much besides the region itself and noise. */
ST_INLINE bool st_context_has_landmarks(const StWork *work) {
    const StTemplate *pattern = &work->state.slots[0];
    const StContextSums *s = &work->context_sums;
    float gain = work->context.earlier == &work->seed ? 1 : work->state.gain;
    float signal = s->aa - s->a * s->a * st_per(st_max(s->n, 1)) -
                   (pattern->structured ? s->n * pattern->noise : 0);
    float own =
        pattern->moments.tt - (pattern->structured ? pattern->moments.n * pattern->noise : 0);
    return signal * (float)work->context.row_step > 1.4F * gain * gain * own;
}

ST_INLINE int st_rim_width(const StTemplate *pattern) {
    return st_iclamp((int)(3 * st_sqrt(pattern->grain)), 6, 15);
}

/* Whether the first template, cut from `image`, is a piece of something that goes on around it, and
 * not an object on a quiet background. */
ST_INLINE bool st_is_textured(StWork *work, const StImage *image, StVec shift) {
    const StTemplate *pattern = &work->state.slots[0];
    const StContextSums *s = &work->context_sums;
    /* The slopes of a texture are spread all over it. */
    if (2 * st_square(st_trace(pattern->moments.gg)) <
        0.55F * pattern->moments.n * pattern->moments.mm)
        return false;
    StImage frame = work->frame;
    work->frame = *image;
    st_context_fidelity(work, &work->frame, shift, shift, st_rim_width(pattern));
    work->frame = frame;
    float n = st_max(s->n, 1), noise = pattern->structured ? pattern->noise : 0;
    return s->aa * st_per(n) - st_square(s->a * st_per(n)) - noise >
           0.6F * (pattern->moments.tt * st_per(pattern->moments.n) - noise);
}

/* Surroundings that match this well have moved as one with the region. */
#define ST_RIGID_CONTEXT 0.85F

/* Surroundings that match no candidate well move by themselves, and say nothing. */
ST_INLINE float st_context_cost(float fidelity, float best, float grain) {
    float trust = st_clamp((best - 0.6F) / 0.35F, 0, 1);
    if (trust == 0)
        return 0;
    float shortfall =
        st_max(1 - st_square(st_max(fidelity, 0) * st_per(best)) - 0.01F - 0.1F * st_per(grain), 0);
    float tolerance = 0.03F + 0.7F * st_max(1 - best * best, 0);
    return trust * (4 * st_log(1 + shortfall * st_per(tolerance)) +
                    14 * st_square(trust * trust * shortfall));
}
