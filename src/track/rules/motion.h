/* Where a region should be, and how surprising it is to find it elsewhere. Costs, here and in the
 * other rules, are minus the natural logarithm of the odds. */
#pragma once

#include "track/numbers.h"

/* Standard deviations beyond which a step is a surprise. */
#define ST_SURPRISE 4.0F

typedef struct {
    StVec shift;
    float spread; /* variance along one axis */
} StPrediction;

ST_INLINE StMotionModel st_motion_at_rest(void) {
    StMotionModel motion = {{0, 0}, {0, 0}, 0, 2, 0};
    return motion;
}

/* Velocity counts only while it is steady: for Brownian motion the last position is the best guess.
 */
ST_INLINE StVec st_steady_velocity(const StMotionModel *motion) {
    return st_scaled(motion->velocity, st_clamp(2 * motion->agreement - 0.6F, 0, 1));
}

/* `gap` frames have passed unseen. Motion is trusted less and less to have gone on. */
ST_INLINE StPrediction st_predict(const StMotionModel *motion, StVec shift, int gap) {
    StVec velocity = st_steady_velocity(motion);
    float unseen = (float)gap;
    StPrediction prediction = {
        st_plus(shift, st_scaled(velocity, 1 + unseen * st_per(1 + unseen * (1.0F / 60)))),
        0.25F + motion->spread * (1 + unseen) +
            st_square(0.25F * unseen) * st_dot(velocity, velocity)};
    return prediction;
}

/* Gaussian for ordinary steps. Beyond them lie jumps, of which a longer is hardly less likely. */
ST_INLINE float st_step_cost(float distance, float spread) {
    float squared = distance * distance * st_per(spread), limit = ST_SURPRISE * ST_SURPRISE;
    return squared < limit ? 0.5F * squared : 0.5F * limit + 1.5F * st_log(squared / limit);
}

ST_INLINE bool st_is_surprising(StPrediction prediction, StVec shift) {
    StVec miss = st_minus(shift, prediction.shift);
    return st_dot(miss, miss) > ST_SURPRISE * ST_SURPRISE * prediction.spread;
}

ST_INLINE void st_learn_step(StMotionModel *motion, StPrediction prediction, StVec from, StVec to) {
    StVec step = st_minus(to, from), miss = st_minus(to, prediction.shift),
          last = motion->last_step;
    float agreement =
        2 * st_dot(step, last) * st_per(st_dot(step, step) + st_dot(last, last) + 1e-6F);
    bool jump = st_is_surprising(prediction, to);
    if (!jump || agreement > 0.9F) {
        float weight = jump ? 1 : st_max(0.3F, st_per((float)(motion->steps + 1)));
        motion->agreement += weight * (agreement - motion->agreement);
        motion->velocity = step;
    }
    float squared = st_min(st_dot(miss, miss), ST_SURPRISE * ST_SURPRISE * prediction.spread);
    /* A few small steps by chance must not make the next ordinary one a surprise. */
    float pace = 0.5F * squared > motion->spread ? 0.08F : 0.03F;
    motion->spread +=
        st_max(pace, st_per((float)(motion->steps + 3))) * (0.5F * squared - motion->spread);
    motion->last_step = step;
    motion->steps = st_imin(motion->steps + 1, 100);
}
