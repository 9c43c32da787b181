/* The row that a match earns. */
#pragma once

#include "track/rules/templates.h"
#include "track/rules/twins.h"

/* Beyond these standard deviations, in pixels, a row could be over a pixel off. */
#define ST_OK_SIGMA 0.25F
#define ST_OK_DISTORTION 0.3F
#define ST_OK_CREEP 0.33F
#define ST_OK_MISFIT 0.55F

ST_INLINE StRow st_row_without_position(StStatus status) {
    StRow row = {NAN, NAN, NAN, NAN, NAN, status};
    return row;
}

ST_INLINE bool st_is_precise(const StRegionState *state, const StMatch *match) {
    /* A few grains of a texture can pass a shift off as a change of gain, so errors have long
     * tails. */
    float sigma = state->textured && match->freedom < 4 ? 0.5F * ST_OK_SIGMA : ST_OK_SIGMA;
    return match->settled && st_eigenvalues(match->covariance).y <= st_square(sigma) &&
           match->distortion <= st_square(ST_OK_DISTORTION) && match->misfit <= ST_OK_MISFIT;
}

/* The fit takes up some of a texture's freedom, and the misfit shows only the rest of a change. */
ST_INLINE bool st_may_have_crept(const StRegionState *state, const StMatch *match) {
    float shown = state->textured ? st_max(1 - 6 * st_per(match->freedom), 0.5F) : 1;
    return !(st_creep(state, match).variance <= shown * st_square(ST_OK_CREEP));
}

/* The step to black beyond the frame is a feature that does not move. The template's slopes and the
 * interpolation both reach past the region's sides. */
ST_INLINE bool st_is_pinned(const StWork *work, StVec shift) {
    StRect box = work->region.box;
    return work->frame.border == ST_BORDER_CONSTANT &&
           !st_image_holds(&work->frame,
                           st_rect(box.x + st_round(shift.x) - ST_CUT_MARGIN,
                                   box.y + st_round(shift.y) - ST_CUT_MARGIN,
                                   box.width + 2 * ST_CUT_MARGIN, box.height + 2 * ST_CUT_MARGIN));
}

ST_INLINE StRow st_report(StWork *work, StMatch match) {
    const StRegionState *state = &work->state;
    bool precise = st_is_precise(state, &match);
    bool sure = precise && !state->in_doubt && !st_is_pulled(state, &match) &&
                !st_is_pinned(work, match.shift) && !st_may_have_crept(state, &match);
    work->state.poor = st_iclamp(work->state.poor + (precise ? -1 : 1), 0, 4 * ST_POOR_FRAMES);
    if (work->options.whole_pixels) {
        match.shift = st_rounded(match.whole_shift);
        if (st_distance(match.shift, work->state.shift) > 0.9F)
            match.shift = st_rounded(work->state.shift);
        st_rate_in_place(work, &match, st_rect(0, 0, 0, 0));
        match.covariance.xx += 1.0F / 12;
        match.covariance.yy += 1.0F / 12;
    }
    StRow row = {match.shift.x,
                 match.shift.y,
                 match.score,
                 st_sqrt(match.covariance.xx + work->options.codec_variance),
                 st_sqrt(match.covariance.yy + work->options.codec_variance),
                 sure ? ST_STATUS_OK : ST_STATUS_AMBIGUOUS};
    return row;
}
