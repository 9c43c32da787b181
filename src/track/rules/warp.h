/* The rigid and affine fits: inverse compositional Gauss-Newton. */
#pragma once

#include "track/rules/fit.h"

/* The order of st_add_normal_sums(). */
enum {
    ST_TERM_OFFSET,
    ST_TERM_GAIN,
    ST_TERM_X,
    ST_TERM_Y,
    ST_TERM_TURN,
    ST_TERM_STRETCH_X,
    ST_TERM_STRETCH_Y,
    ST_TERM_SHEAR,
};

/* Beside the matrix stand the frame's sums, and the two unit vectors that give the covariance. */
typedef float StEquations[ST_WARP_TERMS][ST_WARP_TERMS + 3];

enum {
    ST_SOLUTION = ST_WARP_TERMS,
    ST_INVERSE_X,
    ST_INVERSE_Y
};

ST_INLINE StWarp st_warp_matrix(float xx, float xy, float yx, float yy) {
    StWarp warp = {xx, xy, yx, yy};
    return warp;
}

ST_INLINE void st_set_equations(const StWork *work, int terms, float template_noise,
                                StEquations e) {
    for (int i = 0; i < terms; i++) {
        for (int j = 0; j <= i; j++)
            e[i][j] = e[j][i] = work->totals[i * (i + 1) / 2 + j];
        e[i][ST_SOLUTION] = work->totals[ST_WARP_TERMS * (ST_WARP_TERMS + 1) / 2 + i];
        e[i][ST_INVERSE_X] = i == ST_TERM_X;
        e[i][ST_INVERSE_Y] = i == ST_TERM_Y;
    }
    /* Left in, the template's noise would pass for a change of scale. */
    float *tt = &e[ST_TERM_GAIN][ST_TERM_GAIN];
    *tt = st_max(*tt - e[ST_TERM_OFFSET][ST_TERM_OFFSET] * template_noise, 0.5F * *tt);
    /* A round bead has no angle: damp the terms that the pattern does not fix. */
    float size = (float)(work->region.box.width * work->region.box.height);
    for (int i = ST_TERM_TURN; i < terms; i++)
        e[i][i] += 1e-4F * size * (e[ST_TERM_X][ST_TERM_X] + e[ST_TERM_Y][ST_TERM_Y]);
}

/* Gauss-Jordan, which needs no pivoting on a positive definite matrix. */
ST_INLINE bool st_solve_equations(StEquations e, int terms) {
    for (int pivot = 0; pivot < terms; pivot++) {
        if (!(e[pivot][pivot] > 0))
            return false;
        float scale = 1 / e[pivot][pivot];
        for (int row = 0; row < terms; row++) {
            float factor = e[row][pivot] * scale;
            for (int j = pivot + 1; j <= ST_INVERSE_Y && row != pivot; j++)
                if (j < terms || j >= ST_SOLUTION)
                    e[row][j] -= factor * e[pivot][j];
        }
        for (int j = pivot + 1; j <= ST_INVERSE_Y; j++)
            if (j < terms || j >= ST_SOLUTION)
                e[pivot][j] *= scale;
    }
    return e[ST_TERM_GAIN][ST_SOLUTION] > 0;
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
    const StTemplate *pattern = &work->state.slots[slot];
    int terms = motion == ST_MOTION_RIGID ? ST_TERM_TURN + 1 : ST_WARP_TERMS;
    /* Denoised slopes are flatter than the true ones, and would make the steps too long. */
    float damping = st_min(st_trace(pattern->moments.gg) / st_trace(pattern->response), 1);
    StVec start = match->shift;
    StEquations e;
    StResidual r;
    st_prepare_sweep(work, slot, st_rect(0, 0, 0, 0));
    work->sweep.warped = true;
    work->sweep.level = match->level;
    float template_noise = st_min(pattern->noise, 1.2F * pattern->moments.tt / pattern->moments.n *
                                                      (1 - match->score));
    float enough = 0.002F + 0.5F * sqrtf(st_trace(match->covariance));
    match->settled = false;
    for (int iteration = 0; iteration < 40 && !match->settled; iteration++) {
        work->sweep.offset = st_minus(match->shift, pattern->origin);
        work->sweep.warp = match->warp;
        st_ask(work, ST_TASK_NORMAL_EQUATIONS);
        st_set_equations(work, terms, template_noise, e);
        if (!st_solve_equations(e, terms))
            return;
        float step[ST_WARP_TERMS] = {0};
        for (int i = ST_TERM_X; i < terms; i++)
            step[i] = damping * e[i][ST_SOLUTION] / e[ST_TERM_GAIN][ST_SOLUTION];
        float moved = st_undo_step(match, step, work->region.box);
        if (!(moved < 8 && st_distance(match->shift, start) < 8))
            return;
        match->settled = moved < st_min(enough, 0.05F);
    }
    work->sweep.warp = match->warp;
    st_sweep_centred(work, st_minus(match->shift, pattern->origin), &r);
    match->settled &= st_rate_match(work, &r, match);

    /* The inverse holds what the other terms add to the shift's error; its least is the shift
     * fit's, which knows about straight edges. */
    float noise = st_noise_power(&r, pattern->grain) / st_max(r.gain * r.gain, 1e-30F);
    StTensor own = st_tensor(e[ST_TERM_X][ST_INVERSE_X], e[ST_TERM_X][ST_INVERSE_Y],
                             e[ST_TERM_Y][ST_INVERSE_Y]);
    StVec row_x = st_vec(match->warp.xx, match->warp.xy),
          row_y = st_vec(match->warp.yx, match->warp.yy);
    if (st_eigenvalues(match->covariance).y < 0.25F)
        match->covariance = st_tensor_scaled(st_tensor(st_dot(row_x, st_apply(own, row_x)),
                                                       st_dot(row_x, st_apply(own, row_y)),
                                                       st_dot(row_y, st_apply(own, row_y))),
                                             noise);
}
