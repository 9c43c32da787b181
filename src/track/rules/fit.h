/* The sub-pixel fit: Newton's method on the shift, with gain and offset free, and with residuals
 * weighted by the slopes of the denoised template. The weights owe nothing to the frame, so its
 * noise pulls the result nowhere. */
#pragma once

#include "track/pixels/tasks.h"

ST_INLINE StMatch st_match_at(const StRegionState *state, int slot, StVec shift) {
    StMatch match;
    memset(&match, 0, sizeof match);
    match.slot = slot;
    match.shift = match.whole_shift = shift;
    match.warp = state->warp;
    return match;
}

/* What is left when the template, with the best gain and offset, is taken from the frame. Variances
 * are per pixel, and weighted as the fit weighs the pixels. */
typedef struct {
    StVec pull; /* the weighted sums of the residual, which the fit brings to zero */
    float score, mean, variance;
    float gain, template_noise;
    float signal, white, structured;
} StResidual;

ST_INLINE StResidual st_residual(const StFrameSums *s, const StMoments *m, float noise_bound) {
    StResidual r;
    float per_pixel = st_per(st_max(s->n, 1)), per_weight = st_per(st_max(st_trace(m->gg), 1e-20F));
    float mean_t = m->t * per_pixel, variance_t = m->tt * per_pixel - mean_t * mean_t;
    r.mean = s->v * per_pixel;
    r.variance = s->vv * per_pixel - r.mean * r.mean;
    r.score = (s->vt * per_pixel - r.mean * mean_t) *
              st_per(st_sqrt(st_max(r.variance * variance_t, 1e-30F)));
    r.score = st_clamp(r.score, -1, 1);
    /* What reappears in another frame was not noise, however fine. */
    r.template_noise = st_min(noise_bound, 1.2F * variance_t * (1 - r.score));

    float v = s->mv * per_weight, t = m->mt * per_weight;
    float vv = st_max(s->mvv * per_weight - v * v, 0), vt = s->mvt * per_weight - v * t;
    float tt = st_max(m->mtt * per_weight - t * t, 1e-20F);
    float true_tt = st_max(tt - r.template_noise, 0.05F * tt);
    r.gain = st_min(vt * st_per(true_tt), 1.05F * st_sqrt(vv * st_per(tt)));
    r.signal = r.gain * r.gain * true_tt;

    float offset = r.mean - r.gain * mean_t;
    r.pull = st_vec(s->gxv - r.gain * m->gxt - offset * m->gx,
                    s->gyv - r.gain * m->gyt - offset * m->gy);

    /* Noise differs from pixel to pixel and a change of look does not. The margin allows for the
     * smoothing that interpolation does, and for chance. */
    float total = st_max(vv - 2 * r.gain * vt + r.gain * r.gain * tt, 0);
    float rough = (s->dvv - 2 * r.gain * s->dvt + r.gain * r.gain * m->dtt) *
                  st_per(st_max(2 * m->d, 1e-20F));
    float margin = 1.15F + 2.5F * st_sqrt(m->mm) * per_weight;
    r.structured = st_max(total - margin * st_max(rough, 0), 0);
    r.white = total - r.structured;
    return r;
}

ST_INLINE const StMoments *st_swept_moments(const StWork *work) {
    return work->sweep.with_moments ? &work->sweep_sums.moments : &work->sweep.pattern->moments;
}

ST_INLINE void st_place_sweep(StSweepTask *task, StVec offset) {
    task->offset = offset;
    task->along_x = st_place(offset.x);
    task->along_y = st_place(offset.y);
}

/* Sums the frame under the template at `offset` from the region's box. */
ST_OUTLINE StResidual st_sweep_at(StWork *work, StVec offset) {
    work = ST_SHARED(work);
    StSweepTask *task = &work->sweep;
    const StTemplate *pattern = ST_SHARED(task->pattern);
    st_place_sweep(task, offset);
    st_ask(work, ST_TASK_SWEEP);
    if (!task->with_moments && work->sweep_sums.frame.n != pattern->moments.n) {
        task->with_moments = true;
        st_ask(work, ST_TASK_SWEEP);
    }
    return st_residual(&work->sweep_sums.frame, st_swept_moments(work), pattern->noise);
}

/* As st_sweep_at(), and again about the frame's own level if that is far off: a faint signal on a
 * large offset would be lost in the float sums. */
ST_INLINE StResidual st_sweep_centred(StWork *work, StVec offset) {
    ST_ROLLED
    for (int attempt = 0;; attempt++) {
        StResidual r = st_sweep_at(work, offset);
        if (attempt == 2 || !(st_square(r.mean) > 16 * r.variance) || r.mean == 0)
            return r;
        work->sweep.level += r.mean * st_per(work->sweep.pattern->unit);
    }
}

ST_INLINE void st_prepare_sweep(StWork *work, int slot, StRect part) {
    StSweepTask *task = &work->sweep;
    task->pattern = &work->state.slots[slot];
    task->x = work->region.box.x;
    task->y = work->region.box.y;
    task->warped = false;
    task->level = work->state.level;
    task->part = part;
    task->with_moments = part.width > 0;
}

/* Copies what a sweep says of the match's quality; returns false if too little was there. */
ST_INLINE bool st_rate_match(const StWork *work, const StResidual *r, StMatch *match) {
    const StTemplate *pattern = ST_SHARED(work->sweep.pattern);
    const StMoments *moments = st_swept_moments(work);
    float weight = st_trace(moments->gg);
    match->score = r->score;
    match->misfit = r->gain > 0 ? r->structured * st_per(r->structured + r->signal) : 1;
    match->pixels = moments->n;
    match->freedom =
        st_min(moments->n, 2 * weight * weight * st_per(moments->mm)) * st_per(2 * pattern->grain);
    match->level = work->sweep.level + r->mean * st_per(pattern->unit);
    match->gain = r->gain;
    match->distortion = 2 * r->structured * pattern->grain * st_per(r->gain * r->gain * weight);
    return r->gain > 0 && ST_LEAST_OVERLAP * weight >= st_trace(pattern->moments.gg);
}

/* The variance of white noise that would disturb the weighted sums as much as the residual does.
 * Compression makes noise of neighbouring pixels alike, and such noise does more harm; what goes
 * far beyond the white part is a change of look instead. */
ST_INLINE float st_noise_power(const StResidual *r, float grain) {
    return r->white + st_min(r->structured, 1.5F * r->white) * st_min(grain, 4);
}

ST_INLINE bool st_is_edge(const StTemplate *pattern) {
    return pattern->normal.x != 0 || pattern->normal.y != 0;
}

/* From the pulls at a place, and a `step` to the right of it and below it. */
ST_INLINE StTensor st_measured_response(StVec pull, StVec right, StVec down, float step) {
    StVec along_x = st_minus(right, pull), along_y = st_minus(down, pull);
    return st_tensor_scaled(st_tensor(along_x.x, 0.5F * (along_x.y + along_y.x), along_y.y),
                            1 / step);
}

/* How the pull changes with the shift. A clean template that still fits knows; otherwise its noise
 * or the frame's blur would mislead, so two more sweeps measure it. */
ST_INLINE StTensor st_response(StWork *work, StVec offset, const StResidual *r, bool *measured) {
    const StTemplate *pattern = ST_SHARED(work->sweep.pattern);
    const StMoments *moments = st_swept_moments(work);
    float from_noise = st_response_to_noise(pattern->blur) * moments->n * r->template_noise;
    StTensor known = pattern->response;
    if (work->sweep.with_moments)
        known =
            st_tensor_scaled(moments->gg, st_trace(known) * st_per(st_trace(pattern->moments.gg)));
    *measured = !st_is_edge(pattern) &&
                (r->structured > 0.08F * r->signal || st_eigenvalues(known).x < 4 * from_noise);
    if (!*measured)
        return st_tensor_scaled(st_tensor(known.xx - from_noise, known.xy, known.yy - from_noise),
                                r->gain);
    const float step = 0.25F;
    StVec right = st_sweep_at(work, st_vec(offset.x + step, offset.y)).pull;
    StVec down = st_sweep_at(work, st_vec(offset.x, offset.y + step)).pull;
    return st_measured_response(r->pull, right, down, step);
}

/* Returns the response's inverse, and gives the shift's covariance for a noise power of 1 and the
 * part that no lack of noise removes. Along a straight edge the response is zero or chance, and
 * both must come out large. */
ST_INLINE StTensor st_invert_response(StTensor response, StTensor weights, StTensor *per_noise,
                                      StTensor *floor) {
    StVec eigen = st_eigenvalues(response);
    float least = 2e-5F * st_max(eigen.y, 1e-10F), lift = st_max(least - eigen.x, 0);
    StTensor a = st_tensor(response.yy + lift, -response.xy, response.xx + lift);
    a = st_tensor_scaled(a, st_per((eigen.x + lift) * (eigen.y + lift)));
    StVec row_x = st_vec(a.xx, a.xy), row_y = st_vec(a.xy, a.yy);
    *per_noise =
        st_tensor(st_dot(row_x, st_apply(weights, row_x)), st_dot(row_x, st_apply(weights, row_y)),
                  st_dot(row_y, st_apply(weights, row_y)));
    row_x = st_scaled(row_x, 2 * least);
    row_y = st_scaled(row_y, 2 * least);
    *floor = st_tensor(st_dot(row_x, row_x), st_dot(row_x, row_y), st_dot(row_y, row_y));
    return a;
}

/* The same for a straight edge, which is fitted across itself only. */
ST_INLINE StTensor st_invert_across(StTensor response, StTensor weights, StVec normal,
                                    StTensor *per_noise, StTensor *floor) {
    const float unknown_variance = 25;
    StTensor across = st_tensor(normal.x * normal.x, normal.x * normal.y, normal.y * normal.y);
    float inverse = st_per(st_max(st_dot(normal, st_apply(response, normal)), 1e-10F));
    *per_noise =
        st_tensor_scaled(across, inverse * inverse * st_dot(normal, st_apply(weights, normal)));
    *floor = st_tensor_scaled(st_tensor(across.yy, -across.xy, across.xx), unknown_variance);
    return st_tensor_scaled(across, inverse);
}

/* A measured response holds noise of its own, which matters where it is weak. */
ST_INLINE StTensor st_allow_for_chance(StTensor covariance, StVec white, int blur) {
    float reach = 2.5F * st_per(st_sqrt(1 + 2 * (float)blur));
    /* A weak direction that is oblique shows only in part along each axis. */
    float obliquity = 1 + st_square(covariance.xy) * st_per(covariance.xx * covariance.yy);
    white = st_scaled(white, obliquity);
    StVec grow = st_vec(st_per(st_max(1 - reach * reach * white.x, 0.02F)),
                        st_per(st_max(1 - reach * reach * white.y, 0.02F)));
    return st_tensor(covariance.xx * grow.x, covariance.xy * st_sqrt(grow.x * grow.y),
                     covariance.yy * grow.y);
}

ST_INLINE StVec st_snap(StVec offset) {
    return st_scaled(st_rounded(st_scaled(offset, ST_PHASES)), 1.0F / ST_PHASES);
}

/* Refines match->shift against match->slot. Gives up at once above the misfit `hopeless`. */
ST_INLINE void st_fit_shift_inline(StWork *work, StMatch *match, float hopeless) {
    const StTemplate *pattern = &work->state.slots[match->slot];
    st_prepare_sweep(work, match->slot, st_rect(0, 0, 0, 0));
    StVec start = st_minus(match->shift, pattern->origin), offset = start;
    StTensor inverse = {0, 0, 0}, per_noise = inverse, floor = inverse;
    bool measured = false;
    match->settled = false;
    for (int iteration = 0; iteration < 10 && !match->settled; iteration++) {
        offset = st_snap(offset);
        StResidual r = st_sweep_centred(work, offset);
        if (!st_rate_match(work, &r, match) || match->misfit > hopeless)
            return;
        if (iteration % 3 == 0) {
            StTensor weights = st_swept_moments(work)->gg;
            StTensor response = st_response(work, offset, &r, &measured);
            inverse = st_is_edge(pattern)
                          ? st_invert_across(response, weights, pattern->normal, &per_noise, &floor)
                          : st_invert_response(response, weights, &per_noise, &floor);
        }
        StTensor noise = st_tensor_scaled(per_noise, st_noise_power(&r, pattern->grain));
        match->covariance =
            st_tensor(noise.xx + floor.xx, noise.xy + floor.xy, noise.yy + floor.yy);

        match->white_variance =
            st_vec(per_noise.xx * r.white + floor.xx, per_noise.yy * r.white + floor.yy);

        StVec step = st_apply(inverse, r.pull);
        /* What a step leaves is a small part of it, and need only be well below the noise. */
        float enough = measured ? 2.5F : 12, rest = 4e-6F + 0.1F * match->distortion;
        /* Pixels beside a gap come and go at a whole shift, and the fit can circle that for ever.
         */
        rest += iteration >= 5 ? st_square(0.03F) : 0;
        match->settled = st_square(step.x) <= enough * noise.xx + rest &&
                         st_square(step.y) <= enough * noise.yy + rest;
        offset = st_minus(
            offset, st_scaled(step, 0.7F * st_per(st_max(st_sqrt(st_dot(step, step)), 0.7F))));
        if (!(st_distance(offset, start) < 2)) {
            match->settled = false;
            return;
        }
    }
    if (measured)
        match->covariance =
            st_allow_for_chance(match->covariance, match->white_variance, pattern->blur);
    match->covariance.xx += pattern->variance.x;
    match->covariance.yy += pattern->variance.y;
    match->shift = st_plus(offset, pattern->origin);
}

ST_OUTLINE void st_fit_shift(StWork *work, StMatch *match, float hopeless) {
    st_fit_shift_inline(ST_SHARED(work), match, hopeless);
}

/* Rates a part of the template, or all of it, where it lies. */
ST_INLINE void st_rate_in_place(StWork *work, StMatch *match, StRect part) {
    st_prepare_sweep(work, match->slot, part);
    StResidual r =
        st_sweep_centred(work, st_minus(match->shift, work->state.slots[match->slot].origin));
    st_rate_match(work, &r, match);
}
