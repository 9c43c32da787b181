/* Hands a task to the team and returns when it is done. */
#pragma once

#include "track/pixels/average.h"
#include "track/pixels/context.h"
#include "track/pixels/cut.h"
#include "track/pixels/detail.h"
#include "track/pixels/equations.h"
#include "track/pixels/peaks.h"
#include "track/pixels/score.h"

/* Each task is a function of its own, or the device compiler hoists its addresses out of the team's
 * loop and then has no registers for them. */
ST_OUTLINE void st_score_and_list(StWork *work) {
    work = ST_SHARED(work);
    if (work->score.least_range > 0) {
        StRect window = st_window_of(ST_SHARED(work->score.pattern), work->score.area);
        StRange range = st_read_range(work->score.image, window, &work->team);
        if (!(range.high - range.low >= work->score.least_range))
            return;
        st_team_sync();
    }
    st_score_offsets(work);
    st_list_peaks(work);
}

ST_OUTLINE void st_perform_rare(StWork *work) {
    work = ST_SHARED(work);
    if (work->task == ST_TASK_CONTEXT) {
        st_sum_context(work);
    } else if (work->task == ST_TASK_NORMAL_EQUATIONS) {
        st_sweep_any(work);
        st_solve_equations(work);
    } else if (work->task == ST_TASK_CUT) {
        st_cut_template(work);
    } else if (work->task == ST_TASK_DETAIL) {
        st_sum_detail(work);
    } else {
        st_add_to_mean(work);
    }
}

ST_INLINE void st_perform(StWork *work, StTaskKind task) {
    if (task == ST_TASK_SCORE)
        st_score_and_list(work);
    else if (task == ST_TASK_SWEEP)
        st_sweep(work);
    else
        st_perform_rare(work);
}

#ifdef __CUDACC__
ST_INLINE void st_ask(StWork *work, StTaskKind task) {
    work->task = task;
    st_meet_leader();
    if (task != ST_TASK_STOP)
        st_meet_leader();
}

/* What the team does all its life. */
ST_INLINE void st_serve(StWork *work) {
    for (st_meet_leader(); work->task != ST_TASK_STOP; st_meet_leader()) {
        st_perform(work, work->task);
        st_meet_leader();
    }
}
#else
ST_OUTLINE void st_ask(StWork *work, StTaskKind task) {
    work->task = task;
    st_perform(work, task);
}
#endif
