/* What a change of look does to a match, and how much of that can be undone. */
#pragma once

#include "track/rules/choose.h"

/* In a region that turns or stretches, a pure shift follows the busiest part and not the centre.
 * An affine fit says where the centre is, if it explains most of the misfit. */
ST_INLINE bool st_allow_for_turning(StWork *work, StMatch *match) {
    StMatch warped = *match;
    st_fit_warp(work, &warped, match->slot, ST_MOTION_AFFINE);
    if (!warped.settled || warped.misfit >= 0.5F * match->misfit ||
        st_distance(warped.shift, match->shift) >= 3)
        return false;
    match->shift = match->whole_shift = warped.shift;
    match->distortion = warped.distortion;
    return true;
}

ST_INLINE StVec st_detail_pull(StWork *work, StVec offset, float gain) {
    st_place_sweep(&work->sweep, offset);
    st_ask(work, ST_TASK_DETAIL);
    return st_minus(work->detail_sums.gv, st_scaled(work->detail_sums.gt, gain));
}

/* A new pattern that blends in looks partly like a shift of the old one. Fine detail holds more
 * independent values than coarse, so a fit to it is misled less, though noise troubles it more. */
ST_INLINE void st_fit_detail(StWork *work, StMatch *match) {
    const float nudge = 0.25F;
    if (match->distortion < match->white_variance.x + match->white_variance.y)
        return;
    st_prepare_sweep(work, match->slot, st_rect(0, 0, 0, 0));
    StVec offset = st_minus(match->shift, work->state.slots[match->slot].origin);
    StVec pull = st_detail_pull(work, offset, match->gain);
    StTensor response = st_measured_response(
        pull, st_detail_pull(work, st_vec(offset.x + nudge, offset.y), match->gain),
        st_detail_pull(work, st_vec(offset.x, offset.y + nudge), match->gain), nudge);
    StTensor per_noise, floor;
    StVec step = st_apply(st_invert_response(response, response, &per_noise, &floor), pull);
    if (!(st_dot(step, step) < 25 * match->distortion))
        return;
    match->shift = match->whole_shift = st_minus(match->shift, step);
    match->distortion *= 0.6F;
}

/* For a match whose template no longer fits. Renewals would add its errors up. */
ST_OUTLINE void st_allow_for_change(StWork *work, StMatch *match) {
    if (st_is_edge(&work->state.slots[match->slot]) || match->freedom < 12 ||
        work->state.poor > ST_POOR_FRAMES)
        return;
    if (!st_allow_for_turning(work, match))
        st_fit_detail(work, match);
}

/* Blur draws a texture's surroundings into the region, which a few grains can mistake for a shift
 * and still fit well. It shows as a sudden loss of contrast at the same brightness. */
ST_INLINE void st_allow_for_blur(const StRegionState *state, StMatch *match) {
    const StTemplate *pattern = &state->slots[match->slot];
    float loss = pattern->usual_gain - match->gain;
    if (state->textured && loss > 0.1F * match->gain &&
        fabsf(match->level - state->level) * pattern->unit < 0.5F * loss)
        match->distortion +=
            st_square(0.35F * loss * st_per(match->gain)) * pattern->grain * st_per(match->freedom);
}
