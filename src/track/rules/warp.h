/* The rigid and affine fits: inverse compositional Gauss-Newton. */
#pragma once

#include "track/rules/fit.h"

ST_INLINE StWarp st_warp_matrix(float xx, float xy, float yx, float yy) {
    StWarp warp = {xx, xy, yx, yy};
    return warp;
}

/* The frame looks like the template warped by `step`, so that is undone. Returns how far the
 * template's rim moves. */
ST_INLINE float st_undo_step(StMatch *match, const float *step, StRect box) {
    float half = 0.5F * step[ST_TERM_TURN], norm = 1 / (1 + half * half);
    float cosine = (1 - half * half) * norm, sine = 2 * half * norm, shear = step[ST_TERM_SHEAR];
    StWarp undo = st_warp_matrix(cosine - step[ST_TERM_STRETCH_X], sine - shear, -sine - shear,
                                 cosine - step[ST_TERM_STRETCH_Y]);
    StWarp w = match->warp;
    w = st_warp_matrix(w.xx * undo.xx + w.xy * undo.yx, w.xx * undo.xy + w.xy * undo.yy,
                       w.yx * undo.xx + w.yy * undo.yx, w.yx * undo.xy + w.yy * undo.yy);
    match->warp = w;
    match->shift.x -= w.xx * step[ST_TERM_X] + w.xy * step[ST_TERM_Y];
    match->shift.y -= w.yx * step[ST_TERM_X] + w.yy * step[ST_TERM_Y];
    float bend = 0;
    for (int i = ST_TERM_TURN; i < ST_WARP_TERMS; i++)
        bend += st_square(step[i]);
    return sqrtf(st_square(step[ST_TERM_X]) + st_square(step[ST_TERM_Y]) +
                 bend * (float)(box.width * box.height) / 8);
}

/* Refines match->shift and match->warp, and rates the result. */
ST_OUTLINE void st_fit_warp(StWork *work, StMatch *match, int slot, StMotion motion) {
    work = ST_SHARED(work);
    const StTemplate *pattern = &work->state.slots[slot];
    /* Denoised slopes are flatter than the true ones, and would make the steps too long. */
    float damping = st_min(st_trace(pattern->moments.gg) / st_trace(pattern->response), 1);
    StVec start = match->shift;
    st_prepare_sweep(work, slot, st_rect(0, 0, 0, 0));
    work->sweep.warped = true;
    work->sweep.level = match->level;
    work->sweep.terms = motion == ST_MOTION_RIGID ? ST_TERM_TURN + 1 : ST_WARP_TERMS;
    work->sweep.template_noise = st_min(
        pattern->noise, 1.2F * pattern->moments.tt / pattern->moments.n * (1 - match->score));
    float enough = 0.002F + 0.5F * sqrtf(st_trace(match->covariance));
    match->settled = false;
    for (int iteration = 0; iteration < 40 && !match->settled; iteration++) {
        work->sweep.offset = st_minus(match->shift, pattern->origin);
        work->sweep.warp = match->warp;
        st_ask(work, ST_TASK_NORMAL_EQUATIONS);
        if (!work->warp_solution.solved)
            return;
        float step[ST_WARP_TERMS];
        for (int i = 0; i < ST_WARP_TERMS; i++)
            step[i] = damping * work->warp_solution.step[i];
        float moved = st_undo_step(match, step, work->region.box);
        if (!(moved < 8 && st_distance(match->shift, start) < 8))
            return;
        match->settled = moved < st_min(enough, 0.05F);
    }
    work->sweep.warp = match->warp;
    StTensor own = work->warp_solution.inverse;
    StResidual r = st_sweep_centred(work, st_minus(match->shift, pattern->origin));
    match->settled &= st_rate_match(work, &r, match);

    /* The inverse holds what the other terms add to the shift's error; its least is the shift
     * fit's, which knows about straight edges. */
    float noise = st_noise_power(&r, pattern->grain) / st_max(r.gain * r.gain, 1e-30F);
    StVec row_x = st_vec(match->warp.xx, match->warp.xy),
          row_y = st_vec(match->warp.yx, match->warp.yy);
    if (st_eigenvalues(match->covariance).y < 0.25F)
        match->covariance = st_tensor_scaled(st_tensor(st_dot(row_x, st_apply(own, row_x)),
                                                       st_dot(row_x, st_apply(own, row_y)),
                                                       st_dot(row_y, st_apply(own, row_y))),
                                             noise);
}
