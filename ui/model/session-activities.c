/* The session's list of running activities. */
#include "model/session-private.h"

enum {
    POLL_MILLISECONDS = 60
};

static gboolean poll_activities(void *data) {
    StSession *self = data;
    bool busy = self->tracks && !st_session_scan_rows(self);
    for (guint i = 0; i < self->activities->len; i++)
        busy |= ((StActivity *)self->activities->pdata[i])->title != NULL;
    st_session_notify(self, ST_CHANGED_ACTIVITIES);
    if (!busy)
        self->poll_source = 0;
    return busy;
}

void st_session_poll(StSession *self) {
    if (!self->poll_source && !self->closed)
        self->poll_source = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, POLL_MILLISECONDS,
                                               poll_activities, self, NULL);
}

static void finish_activity(StActivity *activity, const GError *error, void *listener) {
    g_autoptr(StSession) self = listener;
    g_ptr_array_remove(self->activities, activity);
    if (!self->closed && !g_cancellable_is_cancelled(activity->cancellable)) {
        if (!error && activity->kind->done)
            activity->kind->done(activity->owner, activity->data);
        else if (error && activity->kind->failed)
            activity->kind->failed(activity->owner, activity->data, error);
        else if (error)
            st_session_fail(self, error);
    }
    st_session_notify(self, ST_CHANGED_ACTIVITIES);
    st_activity_free(activity);
}

StActivity *st_session_start(StSession *self, const StActivityKind *kind, void *owner, void *data,
                             const char *title) {
    StActivity *activity =
        st_activity_run(kind, owner, data, title, finish_activity, g_object_ref(self));
    g_ptr_array_add(self->activities, activity);
    if (title) {
        st_session_poll(self);
        st_session_notify(self, ST_CHANGED_ACTIVITIES);
    }
    return activity;
}

int st_session_running(const StSession *self, const StActivityKind *kind) {
    int count = 0;
    for (guint i = 0; i < self->activities->len; i++)
        count += ((StActivity *)self->activities->pdata[i])->kind == kind;
    return count;
}

bool st_session_is_writing(const StSession *self) {
    for (guint i = 0; i < self->activities->len; i++)
        if (((StActivity *)self->activities->pdata[i])->kind->writes)
            return true;
    return self->exports.length;
}

void st_session_cancel(StSession *self, const StActivityKind *kind) {
    for (guint i = 0; i < self->activities->len; i++) {
        StActivity *activity = self->activities->pdata[i];
        if (activity->kind == kind)
            g_cancellable_cancel(activity->cancellable);
    }
}

void st_session_abandon_activities(StSession *self) {
    for (guint i = 0; i < self->activities->len; i++) {
        StActivity *activity = self->activities->pdata[i];
        if (!activity->kind->writes)
            g_cancellable_cancel(activity->cancellable);
    }
}

void st_session_stop(StSession *self) {
    for (guint i = 0; i < self->activities->len; i++) {
        StActivity *activity = self->activities->pdata[i];
        if (activity->title)
            g_cancellable_cancel(activity->cancellable);
    }
    if (self->movie && st_tracks_filled(self->tracks) < self->plan.count)
        self->following = false;
    if (self->movie && !st_session_is_ready(self))
        st_session_restore_source_options(self);
    st_session_notify(self, ST_CHANGED_ACTIVITIES);
}
