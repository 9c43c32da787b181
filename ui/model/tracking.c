#include "model/tracking.h"

#include "core/error.h"
#include "model/session-private.h"
#include "project/job.h"

/* A correction must not wait for a long run over the other regions. */
enum {
    MAX_RUNS = 2
};

typedef struct {
    StActivity *activity;
    StMovie *movie;
    StState *state;
    GPtrArray *regions;
    GHashTable *serials; /* of the entries that the rows are for */
    StTracksFeed *feed;
    StRunProgress summary;
    bool announce;
} Run;

static char *describe_speed(const StRunProgress *progress) {
    /* TRANSLATORS: the speed of tracking, and a device such as “CPU” */
    return g_strdup_printf(_("%.0f frames/s on %s"),
                           progress->frames_done / MAX(progress->seconds, 1e-6), progress->device);
}

static bool take_rows(const StRowBlock *block, void *data, GError **error) {
    return st_tracks_feed_sink(block, ((Run *)data)->feed, error);
}

static void take_progress(const StRunProgress *progress, void *data) {
    g_autofree char *speed = describe_speed(progress);
    st_activity_report(((Run *)data)->activity,
                       (double)progress->frames_done / MAX(progress->frames_total, 1), speed);
}

static bool track(StActivity *activity, void *data, GError **error) {
    Run *run = data;
    run->activity = activity;
    st_activity_give_way();
    StRun request = {.source = run->movie->source,
                     .regions = run->regions,
                     .settings = &run->state->settings,
                     .sink = take_rows,
                     .progress = take_progress,
                     .data = run,
                     .cancellable = activity->cancellable};
    return st_run(&request, &run->summary, error);
}

static void tracked(void *owner, void *data) {
    StSession *self = owner;
    const Run *run = data;
    st_session_scan_rows(self);
    st_session_relay_warnings(self);
    if (!run->announce)
        return;
    g_autofree char *speed = describe_speed(&run->summary);
    /* TRANSLATORS: "ok" is a word of the CSV file, and stays as it is. %s is the speed. */
    st_session_say(self, _("Tracked: %.1f%% ok, %s"),
                   st_ok_percent(run->summary.ok_rows, run->summary.rows), speed);
}

static void tracking_failed(void *owner, void *data, const GError *error) {
    StSession *self = owner;
    self->following = false;
    st_session_fail(self, error);
}

static void free_run(void *data) {
    Run *run = data;
    st_tracks_feed_free(run->feed);
    g_hash_table_unref(run->serials);
    g_ptr_array_unref(run->regions);
    st_state_unref(run->state);
    st_movie_unref(run->movie);
    g_free(run);
}

static const StActivityKind run_kind = {track, tracked, tracking_failed, free_run, false};

static void start_run(StSession *self, const GArray *which) {
    Run *run = g_new(Run, 1);
    *run = (Run){
        .movie = st_movie_ref(self->movie),
        .state = st_state_ref(self->state),
        .regions = g_ptr_array_new(),
        .serials = g_hash_table_new(NULL, NULL),
        .feed = st_tracks_feed_new(self->tracks, (const int *)which->data, (int)which->len),
        .announce = self->announce_run,
    };
    self->announce_run = false;
    for (guint i = 0; i < which->len; i++) {
        StEntry *entry = st_session_entry(self, g_array_index(which, int, i));
        st_entry_forget_rows(entry);
        g_ptr_array_add(run->regions, entry->mark->region);
        g_hash_table_add(run->serials, GUINT_TO_POINTER(entry->serial));
    }
    g_autofree char *title = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Tracking %u region", "Tracking %u regions", which->len),
        which->len);
    st_session_start(self, &run_kind, self, run, title);
    st_session_notify(self, ST_CHANGED_ROWS);
}

/* Notes the entries that the activity is at work on, and cancels it if edits have left it none. */
static void claim(StSession *self, StActivity *activity, bool *claimed) {
    const Run *run = activity->data;
    bool wanted = false;
    for (int i = 0; i < st_session_count(self); i++)
        if (g_hash_table_contains(run->serials,
                                  GUINT_TO_POINTER(st_session_entry(self, i)->serial)))
            wanted = claimed[i] = true;
    if (!wanted)
        g_cancellable_cancel(activity->cancellable);
}

void st_session_update_tracking(StSession *self) {
    g_autofree bool *claimed = g_new0(bool, self->entries->len + 1);
    for (guint i = 0; i < self->activities->len; i++) {
        StActivity *activity = self->activities->pdata[i];
        if (activity->kind == &run_kind && !g_cancellable_is_cancelled(activity->cancellable))
            claim(self, activity, claimed);
    }
    if (!self->following || !st_session_is_ready(self) ||
        st_session_running(self, &run_kind) >= MAX_RUNS)
        return;
    g_autoptr(GArray) which = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < st_session_count(self); i++)
        if (!claimed[i] && st_tracks_view(self->tracks, i).filled < self->plan.count)
            g_array_append_val(which, i);
    if (which->len)
        start_run(self, which);
}

void st_session_track(StSession *self) {
    self->following = true;
    self->announce_run = !st_session_is_tracked(self);
    st_session_notify(self, ST_CHANGED_ACTIVITIES);
}

bool st_session_is_tracking(const StSession *self) {
    return st_session_running(self, &run_kind);
}

bool st_session_is_tracked(const StSession *self) {
    return st_session_is_ready(self) && st_session_count(self) &&
           st_tracks_filled(self->tracks) == self->plan.count;
}

bool st_session_has_rows(const StSession *self) {
    for (int i = 0; i < st_session_count(self); i++)
        if (self->following || st_session_entry(self, i)->scanned)
            return true;
    return false;
}
