/* Where frames are mostly noise, so is a template cut from one. The mean of the first matches takes
 * its place, and the reference is then located in that like any other frame. */
#pragma once

#include "track/rules/templates.h"

enum {
    ST_FIRST_MEAN = 6,
    ST_LAST_MEAN = 48
};

ST_INLINE bool st_wants_mean(const StWork *work, const StMatch *match) {
    const StRegionState *state = &work->state;
    const StTemplate *first = &state->slots[0];
    bool noisy = 2 * first->noise * first->moments.n > first->moments.tt;
    return state->averaged < ST_LAST_MEAN &&
           (state->averaged > 0 || (noisy && match->score < 0.4F)) && match->misfit < 0.15F &&
           state->slots_used == 1 && !state->in_doubt && work->region.seeded &&
           state->next_manual == 0 && work->options.template_mode == ST_TEMPLATE_AUTO;
}

/* The mean is kept in the last slot's tiles, which are free while there is one template. */
ST_INLINE StImage st_mean_image(const StRegionState *state) {
    const StTemplate *spare = &state->slots[ST_SLOTS - 1];
    int width = spare->width + 2 * ST_CUT_MARGIN;
    StImage image = {(const uint8_t *)spare->tiles,
                     NULL,
                     width * (int)sizeof(float),
                     0,
                     width,
                     spare->height + 2 * ST_CUT_MARGIN,
                     ST_SAMPLE_F32,
                     ST_BORDER_INSIDE};
    return image;
}

ST_INLINE void st_adopt_mean(StWork *work) {
    StRegionState *state = &work->state;
    StTemplate *pattern = &state->slots[1];
    StCutTask task = {&work->mean, pattern, ST_CUT_MARGIN, ST_CUT_MARGIN, work->region.shape};
    pattern->origin = pattern->variance = st_vec(0, 0);
    pattern->creep = state->slots[0].creep;
    pattern->usual_gain = 1;
    work->cut = task;
    st_ask(work, ST_TASK_CUT);
    if (!st_has_pattern(pattern))
        return;

    StMatch reference = st_match_at(state, 1, st_scaled(state->slots[0].origin, -1));
    StImage frame = work->frame;
    work->frame = work->seed;
    st_fit_shift(work, &reference, 0.5F);
    work->frame = frame;
    if (!reference.settled)
        return;
    /* The frames were aligned on the reference, noise and all, which flatters this fit. */
    pattern->variance = st_scaled(st_vec(reference.covariance.xx, reference.covariance.yy), 1.5F);
    pattern->origin = st_scaled(reference.shift, -1);
    state->shift = st_plus(state->shift, st_minus(pattern->origin, state->slots[0].origin));
    StTemplate first = state->slots[0];
    state->slots[0] = *pattern;
    state->slots[1] = first;
    state->height = 0;
    state->gain = 1;
    state->calm = false;
}

ST_OUTLINE void st_average_match(StWork *work, const StMatch *match) {
    StRegionState *state = &work->state;
    StAverageTask task = {st_minus(match->shift, state->slots[0].origin), match->level,
                          ++state->averaged};
    work->mean = st_mean_image(state);
    work->average = task;
    st_ask(work, ST_TASK_AVERAGE);
    for (int count = ST_FIRST_MEAN; count <= ST_LAST_MEAN; count *= 2)
        if (count == state->averaged)
            st_adopt_mean(work);
}
