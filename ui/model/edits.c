#include "model/edits.h"

#include "core/error.h"
#include "model/review.h"
#include "model/viewing.h"

#include <math.h>

void st_session_add_regions(StSession *self, const GPtrArray *regions, int frame) {
    g_autoptr(GError) error = NULL;
    bool valid = st_region_list_check_room(self->entries, regions->len, &error);
    for (guint i = 0; valid && i < regions->len; i++)
        valid = st_region_check(regions->pdata[i], &error);
    if (!valid) {
        st_session_fail(self, error);
        return;
    }
    g_autoptr(StState) draft = st_state_copy(self->state);
    bool elsewhere = frame != self->plan.reference_first, is_first = !st_session_count(self);
    if (elsewhere && is_first) {
        draft->settings.reference_first = draft->settings.reference_last = frame;
        st_session_say(self, _("Motion is measured from this frame (%d), both ways"), frame);
    } else if (elsewhere) {
        st_session_say(self, _("Marked on frame %d, so tracked from there on"), frame);
    }
    for (guint i = 0; i < regions->len; i++) {
        st_state_add(draft, regions->pdata[i]);
        if (elsewhere && !is_first)
            st_state_mark(draft, draft->marks->len - 1)->region->start_frame = frame;
    }
    st_session_commit(self, draft, NULL);
    st_session_select(self, regions->len == 1 ? st_session_count(self) - 1 : -1);
}

void st_session_add_region(StSession *self, const StRegion *region, int frame) {
    g_autoptr(GPtrArray) one = st_region_list_new();
    g_ptr_array_add(one, st_region_copy(region));
    st_session_add_regions(self, one, frame);
}

void st_session_delete_selection(StSession *self) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    for (int i = st_session_count(self) - 1; i >= 0; i--)
        if (st_session_entry(self, i)->selected)
            g_ptr_array_remove_index(draft->marks, i);
    if (draft->marks->len < self->entries->len)
        st_session_commit(self, draft, NULL);
}

/* Corrections tell where the old box's centre went. They hold for a box on the same object. */
static void set_box(StRegion *region, StRect box) {
    StPoint old = st_region_centre(region);
    if (!st_rect_intersect(region->box, box).width)
        g_array_set_size(region->manual, 0);
    st_region_set_box(region, box);
    StPoint new = st_region_centre(region);
    for (guint i = 0; i < region->manual->len; i++) {
        StPoint *centre = &g_array_index(region->manual, StManualPosition, i).centre;
        *centre = (StPoint){centre->x + new.x - old.x, centre->y + new.y - old.y};
    }
}

static StRect shift_box(StRect box, double x, double y) {
    return (StRect){box.x + (int)round(x), box.y + (int)round(y), box.width, box.height};
}

void st_session_move_selection(StSession *self, StPoint shift, const char *gesture) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    int frame = st_session_shown_frame(self);
    bool corrected = false, moved = false;
    for (int i = 0; i < st_session_count(self); i++) {
        const StEntry *entry = st_session_entry(self, i);
        if (!entry->selected)
            continue;
        StPlace place = st_session_place(self, entry, frame);
        StRegion *region = st_state_edit(draft, i)->region;
        if (place.at_home || frame < region->start_frame) {
            set_box(region, shift_box(region->box, shift.x, shift.y));
            if (!place.at_home)
                region->start_frame =
                    frame == self->plan.reference_first ? ST_START_AT_REFERENCE : frame;
            moved = true;
        } else {
            corrected |= !gesture || !st_region_has_correction(region, frame);
            st_region_set_manual(region, frame,
                                 (StPoint){round((place.centre.x + shift.x) * 100) / 100,
                                           round((place.centre.y + shift.y) * 100) / 100});
            moved = true;
        }
    }
    if (moved)
        st_session_commit(self, draft, gesture);
    if (corrected)
        st_session_say(self, _("Corrected on frame %d; tracking goes on from here"), frame);
}

void st_session_resize(StSession *self, int index, StRect box, const char *gesture) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    box.width = CLAMP(box.width, ST_MIN_REGION_SIDE, ST_MAX_REGION_SIDE);
    box.height = CLAMP(box.height, ST_MIN_REGION_SIDE, ST_MAX_REGION_SIDE);
    set_box(st_state_edit(draft, index)->region, box);
    st_session_commit(self, draft, gesture);
}

bool st_region_has_correction(const StRegion *region, int frame) {
    for (guint i = 0; i < region->manual->len; i++)
        if (g_array_index(region->manual, StManualPosition, i).frame == frame)
            return true;
    return false;
}

void st_session_remove_corrections(StSession *self, bool all) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    for (int i = 0; i < st_session_count(self); i++) {
        if (!st_session_entry(self, i)->selected)
            continue;
        StRegion *region = st_state_edit(draft, i)->region;
        if (all)
            g_array_set_size(region->manual, 0);
        else
            st_region_remove_manual(region, st_session_shown_frame(self));
    }
    st_session_commit(self, draft, NULL);
}

void st_session_rename(StSession *self, int index, const char *name) {
    g_autofree char *bare = g_strstrip(g_strdup(name));
    if (!*bare)
        g_clear_pointer(&bare, g_free);
    if (g_strcmp0(bare, st_state_mark(self->state, index)->region->name) == 0)
        return;
    g_autoptr(StState) draft = st_state_copy(self->state);
    StRegion *region = st_state_edit(draft, index)->region;
    g_free(region->name);
    region->name = g_steal_pointer(&bare);
    st_session_commit(self, draft, NULL);
}

void st_session_set_references(StSession *self, bool is_reference) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    for (int i = 0; i < st_session_count(self); i++)
        if (st_session_entry(self, i)->selected)
            st_state_edit(draft, i)->is_reference = is_reference;
    g_clear_pointer(&draft->settings.drift, g_free);
    st_session_commit(self, draft, NULL);
}

/* Boxes are drawn on the reference frame, so they follow their objects to a new one. Returns
 * whether it was known where each has gone. */
static bool carry_regions(const StSession *self, StState *draft, int reference) {
    bool planned = st_session_frame_at(self, st_session_position(self, reference)) == reference;
    bool all_known = true;
    for (int i = 0; i < st_session_count(self); i++) {
        StRegion *region = st_state_edit(draft, i)->region;
        StRow row = st_tracks_row(self->tracks, i, st_session_position(self, reference));
        if (region->start_frame != ST_START_AT_REFERENCE)
            continue;
        if (planned && st_status_has_position(row.status))
            st_region_set_box(region, shift_box(region->box, row.dx, row.dy));
        else
            all_known = false;
        st_region_remove_manual(region, reference);
    }
    return all_known;
}

bool st_session_set_setting(StSession *self, const char *name, const char *value,
                            const char *gesture, GError **error) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    StFramePlan plan;
    if (!st_settings_set(&draft->settings, name, value, error) ||
        !st_settings_plan(&draft->settings, self->movie->info->frames, &plan, error))
        return false;
    if (g_str_equal(name, "drift"))
        for (guint i = 0; i < draft->marks->len; i++)
            if (st_state_mark(draft, i)->is_reference)
                st_state_edit(draft, i)->is_reference = false;
    if (!st_state_settings_differ(draft, self->state, ST_SETTINGS_ALL))
        return true;
    bool new_reference = plan.reference_first != self->plan.reference_first;
    if (new_reference && !carry_regions(self, draft, plan.reference_first))
        st_session_say(self,
                       _("The reference is now frame %d. Check that the boxes lie on their "
                         "objects here."),
                       plan.reference_first);
    st_session_commit(self, draft, gesture);
    if (new_reference)
        st_session_set_frame(self, plan.reference_first);
    return true;
}
