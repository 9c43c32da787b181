/* Work on another thread, so that the window never waits. Start one with st_session_start(). */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct StActivity StActivity;

/* Only `work` runs on the other thread, and only it is required. Neither `done` nor `failed` is
 * called for an activity that was cancelled. */
typedef struct {
    bool (*work)(StActivity *activity, void *data, GError **error);
    void (*done)(void *owner, void *data);
    void (*failed)(void *owner, void *data, const GError *error); /* NULL: tell the user */
    GDestroyNotify free;
    bool writes; /* makes a file, so the window stays open for it */
} StActivityKind;

struct StActivity {
    const StActivityKind *kind;
    GObject *owner;
    void *data;
    char *title; /* shown with the progress; NULL for an activity that the user need not know of */
    GCancellable *cancellable;
    gint64 started_at;

    GMutex lock;
    double fraction; /* negative while unknown */
    char *detail;
};

/* Calls `finished` on the main thread; the activity is the callback's to free. */
StActivity *st_activity_run(const StActivityKind *kind, void *owner, void *data, const char *title,
                            void (*finished)(StActivity *activity, const GError *error,
                                             void *listener),
                            void *listener);
void st_activity_free(StActivity *activity);

/* For work that keeps every core busy: lets the window go first. */
void st_activity_give_way(void);

/* Any thread may report and ask. `detail` may be NULL; the caller frees the one returned. */
void st_activity_report(StActivity *activity, double fraction, const char *detail);
double st_activity_progress(StActivity *activity, char **detail);
