/* Has the library judge each region's template, and after tracking compare its halves. */
#include "model/session-private.h"
#include "model/tracking.h"
#include "regions/halves.h"

/* A background check of some entries. Those edited meanwhile do not take its verdict. */
typedef struct {
    StMovie *movie;
    StReel *reel;
    StState *state;
    int reference;
    GPtrArray *entries, *regions;
    GArray *serials;
    StQuality *qualities;
    bool *differ;
} Check;

static void free_check(void *data) {
    Check *check = data;
    st_movie_unref(check->movie);
    st_reel_unref(check->reel);
    st_state_unref(check->state);
    g_ptr_array_unref(check->entries);
    g_ptr_array_unref(check->regions);
    g_array_unref(check->serials);
    g_free(check->qualities);
    g_free(check->differ);
    g_free(check);
}

static bool judge(StActivity *activity, void *data, GError **error) {
    Check *check = data;
    for (guint i = 0; i < check->regions->len; i++) {
        const StRegion *region = check->regions->pdata[i];
        int home = region->start_frame < 0 ? check->reference : region->start_frame;
        g_autoptr(StPicture) picture = st_reel_read(check->reel, home, error);
        if (!picture || g_cancellable_set_error_if_cancelled(activity->cancellable, error))
            return false;
        check->qualities[i] =
            st_region_quality(picture->batch, region, check->state->settings.track.radius);
    }
    return true;
}

static bool compare(StActivity *activity, void *data, GError **error) {
    Check *check = data;
    st_activity_give_way();
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    st_settings_copy(&settings, &check->state->settings);
    /* Nobody waits for this check, so it leaves room for what they do meanwhile. */
    settings.threads = MAX((int)g_get_num_processors() / 2, 1);
    return st_regions_compare_halves(check->movie->source, check->regions, &settings,
                                     activity->cancellable, check->differ, error);
}

static StEntry *unchanged_entry(const Check *check, guint index) {
    StEntry *entry = check->entries->pdata[index];
    return entry->serial == g_array_index(check->serials, guint, index) ? entry : NULL;
}

static void judged(void *self, void *data) {
    const Check *check = data;
    for (guint i = 0; i < check->entries->len; i++) {
        StEntry *entry = unchanged_entry(check, i);
        if (entry) {
            entry->judged = true;
            entry->quality = check->qualities[i];
        }
    }
    st_session_notify(self, ST_CHANGED_REVIEW | ST_CHANGED_WARNINGS);
}

static void compared(void *self, void *data) {
    const Check *check = data;
    for (guint i = 0; i < check->entries->len; i++) {
        StEntry *entry = unchanged_entry(check, i);
        if (entry) {
            entry->compared = true;
            entry->halves_differ = check->differ[i];
        }
    }
    st_session_notify(self, ST_CHANGED_REVIEW | ST_CHANGED_WARNINGS);
}

/* Whatever stops a check also stops the picture or the tracking, which tell the user. */
static void judging_failed(void *self, void *data, const GError *error) {
    judged(self, data);
}

static void comparing_failed(void *self, void *data, const GError *error) {
    compared(self, data);
}

static const StActivityKind judging = {judge, judged, judging_failed, free_check, false};
static const StActivityKind comparing = {compare, compared, comparing_failed, free_check, false};

static void start_check(StSession *self, const StActivityKind *kind) {
    if (st_session_running(self, kind))
        return;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    for (int i = 0; i < st_session_count(self); i++) {
        StEntry *entry = st_session_entry(self, i);
        if (!(kind == &judging ? entry->judged : entry->compared))
            g_ptr_array_add(entries, g_object_ref(entry));
    }
    if (!entries->len)
        return;
    Check *check = g_new(Check, 1);
    *check = (Check){
        .movie = st_movie_ref(self->movie),
        .reel = st_reel_ref(self->reel),
        .state = st_state_ref(self->state),
        .reference = self->plan.reference_first,
        .entries = g_ptr_array_ref(entries),
        .regions = g_ptr_array_new(),
        .serials = g_array_new(false, false, sizeof(guint)),
        .qualities = g_new0(StQuality, entries->len),
        .differ = g_new0(bool, entries->len),
    };
    for (guint i = 0; i < entries->len; i++) {
        const StEntry *entry = entries->pdata[i];
        g_ptr_array_add(check->regions, entry->mark->region);
        g_array_append_val(check->serials, entry->serial);
    }
    st_session_start(self, kind, self, check, NULL);
}

void st_session_update_checks(StSession *self) {
    if (!st_session_is_ready(self))
        return;
    start_check(self, &judging);
    if (st_session_is_tracking(self))
        st_session_cancel(self, &comparing);
    else if (st_session_is_tracked(self))
        start_check(self, &comparing);
}
