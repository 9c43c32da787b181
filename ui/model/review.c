#include "model/review.h"

#include "core/error.h"
#include "model/session-private.h"
#include "model/viewing.h"

enum {
    SCAN_MICROSECONDS = 8000
};

bool st_status_is_doubtful(StStatus status) {
    return !st_status_is_trusted(status) && status != ST_STATUS_PENDING;
}

const char *st_status_text(StStatus status) {
    static const char *const texts[ST_STATUS_COUNT] = {
        N_("Found"),         N_("Placed by hand"),   N_("Uncertain"),
        N_("Lost"),          N_("Out of the frame"), N_("Nothing to track"),
        N_("Damaged frame"), N_("Not started")};
    return _(texts[status]);
}

const char *st_entry_warning(const StEntry *entry) {
    if (entry->halves_differ)
        return _("Its halves move differently, so its track is a blend. Make it smaller, or put it "
                 "on one object.");
    return st_quality_advice(entry->quality);
}

bool st_entry_is_poor(const StEntry *entry) {
    return st_entry_warning(entry) &&
           (entry->halves_differ || entry->quality != ST_QUALITY_PERIODIC);
}

char *st_entry_title(const StEntry *entry) {
    const char *name = entry->mark->region->name;
    return name ? g_strdup(name) : g_strdup_printf(_("Region %d"), entry->index);
}

int st_session_home_frame(const StSession *self, const StRegion *region) {
    return region->start_frame == ST_START_AT_REFERENCE ? self->plan.reference_first
                                                        : region->start_frame;
}

/* How many of the entry's troubles begin before `position`. */
static int troubles_before(const StEntry *entry, int position) {
    int low = 0, high = (int)entry->troubles->len;
    while (low < high) {
        int middle = (low + high) / 2;
        if (g_array_index(entry->troubles, int, middle) < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The nearest row at or before `position` that has a place, or NULL. */
static const StRecord *last_known(const StEntry *entry, const StTrackView *view, int position) {
    position = MIN(position, view->filled - 1);
    for (int i = troubles_before(entry, position + 1) - 1; position >= 0; i--) {
        if (st_status_has_position(view->records[position].status))
            return &view->records[position];
        position = i >= 0 ? g_array_index(entry->troubles, int, i) - 1 : -1;
    }
    return NULL;
}

StPlace st_session_place(const StSession *self, const StEntry *entry, int frame) {
    const StRegion *region = entry->mark->region;
    StTrackView view = st_tracks_view(self->tracks, entry->index);
    int position = st_session_position(self, frame);
    StPlace place = {.centre = st_region_centre(region),
                     .warp = {1, 0, 0, 1},
                     .row = st_tracks_row(self->tracks, entry->index, position),
                     .tracked = position < view.filled,
                     .at_home = frame == st_session_home_frame(self, region)};
    place.placed = place.at_home || (place.tracked && st_status_has_position(place.row.status));
    if (place.at_home)
        return place;
    const StRecord *known = last_known(entry, &view, position);
    if (known)
        place.centre = (StPoint){place.centre.x + known->dx, place.centre.y + known->dy};
    if (place.placed && view.warps)
        place.warp = view.warps[position];
    for (guint i = 0; !place.tracked && i < region->manual->len; i++) {
        StManualPosition manual = g_array_index(region->manual, StManualPosition, i);
        if (manual.frame == frame) {
            place.centre = manual.centre;
            place.placed = true;
        }
    }
    return place;
}

static void scan_entry(StEntry *entry, const StTrackView *view) {
    for (int i = entry->scanned; i < view->filled; i++) {
        StStatus status = view->records[i].status;
        entry->trusted += st_status_is_trusted(status);
        entry->unstarted += status == ST_STATUS_PENDING;
        if (st_status_is_doubtful(status) && (i == 0 || view->records[i - 1].status != status))
            g_array_append_val(entry->troubles, i);
    }
    entry->scanned = view->filled;
}

bool st_session_scan_rows(StSession *self) {
    gint64 deadline = g_get_monotonic_time() + SCAN_MICROSECONDS;
    for (int i = 0; i < st_session_count(self); i++) {
        StTrackView view = st_tracks_view(self->tracks, i);
        if (st_session_entry(self, i)->scanned == view.filled)
            continue;
        scan_entry(st_session_entry(self, i), &view);
        st_session_notify(self, ST_CHANGED_ROWS | ST_CHANGED_REVIEW);
        if (g_get_monotonic_time() > deadline)
            return false;
    }
    return true;
}

/* Troubles are ordered by position, then region, and the order wraps round. */
bool st_session_go_to_trouble(StSession *self, int direction) {
    const StEntry *current = st_session_current(self);
    gint64 count = st_session_count(self), cycle = count * self->plan.count, nearest = cycle + 1;
    int position = st_session_position(self, self->frame), best_entry = -1, best_position = 0;
    gint64 here = position * count + (current ? current->index : direction > 0 ? -1 : count);
    for (int i = 0; i < count; i++) {
        const StEntry *entry = st_session_entry(self, i);
        int total = (int)entry->troubles->len, next = troubles_before(entry, position);
        for (int k = next - 1; total && k <= next + 1; k++) {
            int start = g_array_index(entry->troubles, int, (k + total) % total);
            gint64 distance = (direction * (start * count + i - here) + 2 * cycle - 1) % cycle;
            if (distance < nearest) {
                nearest = distance;
                best_entry = i;
                best_position = start;
            }
        }
    }
    if (best_entry < 0)
        return false;
    st_session_play(self, false);
    st_session_select(self, best_entry);
    st_session_set_frame(self, st_session_frame_at(self, best_position));
    return true;
}
