/* One region through a batch of frames: each frame's row, and the state that the next starts from.
 */
#pragma once

#include "track/rules/average.h"
#include "track/rules/changes.h"
#include "track/rules/locate.h"
#include "track/rules/report.h"

/* How well a hand places a box, and how far off it may be for the old template to take over. */
#define ST_MANUAL_SIGMA 0.5F
enum {
    ST_MANUAL_SLACK = 4
};

/* The share of the region's box that lies in the frame at a displacement. */
ST_INLINE float st_share_in_frame(const StWork *work, StVec shift) {
    StRect box = work->region.box;
    StRect seen = st_rect_intersect(
        st_rect(box.x + st_round(shift.x), box.y + st_round(shift.y), box.width, box.height),
        st_rect(0, 0, work->seed.width, work->seed.height));
    return (float)(seen.width * seen.height) * st_per((float)(box.width * box.height));
}

ST_INLINE void st_hold_surely(StRegionState *state) {
    state->in_doubt = false;
    state->unsure_for = state->last_wide = state->wide_searches = 0;
}

/* Cuts the first template, at a displacement that is not zero only for a manual position. */
ST_OUTLINE void st_begin(StWork *work, const StImage *image, StVec shift) {
    StRegionState *state = &work->state;
    StRect box = work->region.box;
    for (int slot = 0; slot < ST_SLOTS; slot++) {
        state->slots[slot].tiles =
            work->region.tiles + (ptrdiff_t)slot * st_tile_count(box.width, box.height);
        state->slots[slot].width = box.width;
        state->slots[slot].height = box.height;
    }
    st_cut(work, image, 0, shift);
    StRow row = {shift.x, shift.y, 1, 0, 0, ST_STATUS_OK};
    bool outside = st_share_in_frame(work, shift) < 0.25F;
    state->dormant = outside || !st_has_pattern(&state->slots[0]);
    state->row = state->dormant
                     ? st_row_without_position(outside ? ST_STATUS_OUTSIDE : ST_STATUS_FLAT)
                     : row;
    state->slots_used = 1;
    state->active = 0;
    state->shift = shift;
    state->warp = st_warp_matrix(1, 0, 0, 1);
    state->motion = st_motion_at_rest();
    state->misfit = 0.05F;
    state->level = state->slots[0].level;
    state->gain = 1;
    state->neighbour = ST_NO_RIVAL;
    state->proven = state->slots[0].structured;
    state->textured = !state->dormant && st_is_textured(work, image, shift);
}

/* Tracking goes on from a manual position: with a template it has if one fits close by, so that the
 * hand's error does not last, and otherwise with a new one. */
ST_OUTLINE StRow st_place_by_hand(StWork *work, StVec shift) {
    StRegionState *state = &work->state;
    if (state->dormant || !state->proven)
        st_begin(work, &work->frame, shift);
    StRow row = {shift.x, shift.y, 0, ST_MANUAL_SIGMA, ST_MANUAL_SIGMA, ST_STATUS_MANUAL};
    if (state->dormant)
        return row;
    st_hold_surely(state);
    state->shift = shift;
    state->gap = 0;
    state->calm = false;
    state->height = 0;
    state->motion = st_motion_at_rest();
    state->neighbour = ST_NO_RIVAL;

    StMatch match = st_match_at(state, 0, shift);
    st_rate_in_place(work, &match, st_rect(0, 0, 0, 0));
    row.score = match.score;
    for (int slot = 0; slot < state->slots_used; slot++) {
        st_find_candidates(work, &work->frame, slot, shift, ST_MANUAL_SLACK, 0);
        if (work->candidate_count == 0)
            continue;
        st_measure(work, slot, &work->candidates[0].peak, &match);
        if (st_still_fits(&match, 1) && st_distance(match.shift, shift) < ST_MANUAL_SLACK) {
            st_activate(state, slot);
            state->shift = match.shift;
            return row;
        }
    }
    if (work->options.template_mode != ST_TEMPLATE_FIXED)
        st_renew(work, shift);
    return row;
}

ST_INLINE void st_miss_frame(StWork *work) {
    StRegionState *state = &work->state;
    if (state->gap == 0 && state->proven && !st_is_edge(&state->slots[state->active]))
        st_remember_twins(work);

    state->gap++;
    state->unsure_for++;
    state->calm = false;
}

ST_INLINE void st_learn_gain(StRegionState *state, const StMatch *match) {
    float *usual = &state->slots[match->slot].usual_gain, change = match->gain / *usual - 1;
    state->flicker += st_max(0.05F, st_per((float)(state->motion.steps + 1))) *
                      (change * change - state->flicker);
    /* A few blurred frames must not become the norm. */
    *usual *= 1 + 0.1F * st_max(change, -0.25F);
}

ST_INLINE void st_learn_match(StRegionState *state, StPrediction prediction,
                              const StFinding *finding) {
    const StMatch *match = &finding->match;
    if (state->gap == 0)
        st_learn_step(&state->motion, prediction, state->shift, match->shift);
    st_activate(state, match->slot);
    state->height += (state->height > 0 ? 0.25F : 1.0F) *
                     (match->height > 0 ? match->height - state->height : 0);
    state->misfit += 0.2F * (match->misfit - state->misfit);
    state->calm = st_is_flawless(match) && !state->in_doubt && state->height > 0 &&
                  state->gap == 0 && st_distance(match->shift, prediction.shift) < 2.5F &&
                  state->motion.spread < 1.5F;
    st_count_false_alarms(state, prediction, match);
    state->shift = match->shift;
    state->level = match->level;
    state->gain = match->gain;
    st_learn_gain(state, match);
    state->neighbour = finding->neighbour;
    state->crowded = st_imax(state->crowded - 1, 0);
    state->twin = state->crowded ? state->twin : 0;
    if (st_is_crowding(state, prediction, finding->neighbour)) {
        state->crowded = ST_CROWDED_FRAMES;
        state->twin = finding->neighbour;
        state->twin_at = finding->neighbour_at;
    }
    state->proven = true;
    state->rebuffed = false;
    state->gap = 0;
    if (state->in_doubt)
        state->unsure_for++;
    else
        st_hold_surely(state);
}

/* With rigid or affine motion, later templates only serve the search, and the first one measures.
 */
ST_OUTLINE StRow st_report_warped(StWork *work, StPrediction prediction, const StFinding *finding) {
    StRegionState *state = &work->state;
    StMatch match = finding->match;
    st_fit_warp(work, &match, 0, work->options.motion);
    st_learn_match(state, prediction, finding);
    if (!match.settled || match.misfit > 0.5F) {
        match = finding->match;
        match.settled = false;
    } else {
        state->shift = match.whole_shift = match.shift;
        state->warp = match.warp;
    }
    StRow row = st_report(work, match);
    if (match.settled && finding->match.misfit > match.misfit + 0.05F)
        st_renew(work, match.shift);
    return row;
}

ST_INLINE bool st_may_renew(const StWork *work, const StMatch *match) {
    StTemplateMode mode = work->options.template_mode;
    return st_share_in_frame(work, match->shift) > 0.75F &&
           (mode == ST_TEMPLATE_PREVIOUS || (mode == ST_TEMPLATE_AUTO && work->state.crowded == 0));
}

ST_INLINE StRow st_track_frame(StWork *work) {
    StRegionState *state = &work->state;
    StPrediction prediction = st_predict(&state->motion, state->shift, state->gap);
    StFinding *finding = &work->finding;
    st_locate(work, prediction, finding);
    if (!finding->found) {
        st_miss_frame(work);
        st_note_loss(state, prediction, finding);
        return st_row_without_position(!state->proven ? ST_STATUS_FLAT
                                       : st_share_in_frame(work, prediction.shift) < 0.6F
                                           ? ST_STATUS_OUTSIDE
                                           : ST_STATUS_LOST);
    }
    if (work->options.motion != ST_MOTION_TRANSLATION && !st_is_edge(&state->slots[0]))
        return st_report_warped(work, prediction, finding);

    StMatch *match = &finding->match;
    StTemplateMode mode = work->options.template_mode;
    bool outworn = st_prefer_oldest(work, match);
    bool changed = outworn && (mode == ST_TEMPLATE_PREVIOUS || st_look_has_changed(work, match));
    if (changed && mode != ST_TEMPLATE_PREVIOUS)
        st_allow_for_change(work, match);
    st_allow_for_blur(state, match);
    st_learn_match(state, prediction, finding);
    StRow row = st_report(work, *match);
    state->intruded &= outworn;
    state->overrun &= outworn;
    if (!outworn && st_wants_mean(work, match))
        st_average_match(work, match);
    if (changed && st_may_renew(work, match))
        st_renew_from(work, match);
    return row;
}

ST_INLINE StRow st_follow_frame(StWork *work, const StFrameFlags *frame) {
    StRegionState *state = &work->state;
    const StRegionSpec *region = &work->region;
    bool starts = !state->started && frame->index == region->start_frame;
    bool by_hand = state->next_manual < region->manual_count &&
                   region->manual[state->next_manual].frame == frame->index;
    state->next_manual += by_hand;
    state->started |= starts;
    if (!state->started)
        return st_row_without_position(frame->damaged ? ST_STATUS_UNREADABLE : ST_STATUS_PENDING);
    if (frame->damaged) {
        if (starts && !region->seeded) {
            state->dormant = true;
            state->row = st_row_without_position(ST_STATUS_LOST);
        }
        if (!state->dormant)
            st_miss_frame(work);
        return st_row_without_position(ST_STATUS_UNREADABLE);
    }
    if (starts && !region->seeded)
        st_begin(work, &work->frame, st_vec(0, 0));
    if (by_hand) {
        StRow row = st_place_by_hand(work, region->manual[state->next_manual - 1].shift);
        return state->dormant ? row : (state->row = row);
    }
    bool known = starts ? !region->averaged : frame->repeated;
    if (state->dormant || known)
        return state->row;
    state->jolted = state->likeness > 0.2F && frame->likeness < 0.5F * state->likeness;
    state->likeness += (state->likeness > 0 ? 0.3F : 1.0F) * (frame->likeness - state->likeness);
    return state->row = st_track_frame(work);
}

/* Several at once, which takes a GPU no longer than one. */
ST_INLINE void st_fetch_flags(StWork *work, const StTrackJob *job, int first) {
    StFrameFlags flags[ST_FLAGS_AHEAD];
    for (int i = 0; i < ST_FLAGS_AHEAD; i++)
        flags[i] = job->frames[st_imin(first + i, job->frame_count - 1)];
    for (int i = 0; i < ST_FLAGS_AHEAD; i++)
        work->flags[i] = flags[i];
}

/* `work` holds the region and its state. */
ST_INLINE void st_follow(StWork *work, const StTrackJob *job, int region) {
    work->options = job->options;
    work->kernels = job->kernels;
    work->seed = job->seed;
    work->previous = job->previous;
    work->frame = job->first;
    if (job->frame_count == 0 && work->region.seeded)
        st_begin(work, &work->seed, st_vec(0, 0));
    for (int frame = 0; frame < job->frame_count; frame++) {
        size_t row = (size_t)frame * (size_t)job->region_count + (size_t)region;
        if (frame % ST_FLAGS_AHEAD == 0)
            st_fetch_flags(work, job, frame);
        const StFrameFlags *flags = &work->flags[frame % ST_FLAGS_AHEAD];
        work->next_frame = frame + 1 < job->frame_count ? (ptrdiff_t)job->frame_stride : 0;
        job->rows[row] = st_follow_frame(work, flags);
        if (job->warps)
            job->warps[row] = work->state.warp;
        work->previous = work->frame;
        if (flags->damaged)
            work->previous.pixels = NULL;
        work->frame.pixels += job->frame_stride;
        if (work->frame.mask)
            work->frame.mask += job->mask_frame_stride;
    }
}
