/* The one model of a window: the document, its tracks, and what of them is in view. Widgets read
 * its fields, change it only through its functions, and observe it. It is also the list of its
 * entries and their selection, as a GListModel and a GtkSelectionModel. */
#pragma once

#include "model/activity.h"
#include "model/history.h"
#include "model/reel.h"
#include "regions/quality.h"
#include "results/plot.h"

#include <gtk/gtk.h>

#define ST_TYPE_ENTRY (st_entry_get_type())
G_DECLARE_FINAL_TYPE(StEntry, st_entry, ST, ENTRY, GObject)

/* A region of the current state, and what is known of it. */
struct _StEntry {
    GObject parent_instance;
    StMark *mark;
    int index; /* its track_id */
    bool selected;

    guint serial; /* new whenever its rows and what follows are forgotten */
    bool judged, compared;
    StQuality quality;
    bool halves_differ;
    int scanned, trusted, unstarted; /* the rows looked at, and how many of them are such */
    GArray *troubles; /* the positions, as int, where a run of doubtful rows begins */
};

typedef enum {
    ST_CHANGED_DOCUMENT = 1 << 0, /* its name, its history, or whether it is saved */
    ST_CHANGED_MOVIE = 1 << 1,    /* or its units */
    ST_CHANGED_TABLE = 1 << 2,    /* `tracks` is another object */
    ST_CHANGED_REGIONS = 1 << 3,
    ST_CHANGED_SETTINGS = 1 << 4,
    ST_CHANGED_ROWS = 1 << 5,
    ST_CHANGED_REVIEW = 1 << 6, /* what the entries know */
    ST_CHANGED_SELECTION = 1 << 7,
    ST_CHANGED_FRAME = 1 << 8,   /* or whether it plays */
    ST_CHANGED_PICTURE = 1 << 9, /* or its levels */
    ST_CHANGED_RANGE = 1 << 10,
    ST_CHANGED_ACTIVITIES = 1 << 11,
    ST_CHANGED_WARNINGS = 1 << 12, /* of the entries; comes with ST_CHANGED_REVIEW */
    ST_CHANGED_ALL = (1 << 13) - 1,
} StChange;

#define ST_TYPE_SESSION (st_session_get_type())
G_DECLARE_FINAL_TYPE(StSession, st_session, ST, SESSION, GObject)

/* Until a movie is open, `movie` and all that depends on it are NULL. */
struct _StSession {
    GObject parent_instance;

    char **inputs;
    char *path; /* of the project file, or NULL */
    StState *state, *saved;
    StHistory *history;

    StMovie *movie;
    StReel *raw_reel, *reel; /* as read, and as the tracker sees them */
    StFramePlan plan;
    StTracks *tracks;
    GPtrArray *entries;
    bool following; /* tracking was asked for, so every edit is tracked too */

    int frame;          /* always one of the plan's */
    StPicture *picture; /* lags behind `frame` while that is read; NULL at first */
    bool unfiltered;    /* show the frames as read */
    StLevels levels;
    bool manual_levels;
    StRange range; /* of the time axis */
    double speed;  /* of playing, as a multiple of the movie's rate */

    GPtrArray *activities;

    /* The model's own. */
    GQueue exports; /* that wait for tracking to finish */
    StChange changes;
    guint notify_source, poll_source, play_source;
    gint64 played_at;
    bool picture_is_stale, announce_run, closed;
    int requested_frame;
    guint warnings_shown;
};

StSession *st_session_new(void);
/* Cancels what is running, and tells the observers nothing more. */
void st_session_close(StSession *self);

/* Observers hear of changes in one call, before the next event or redraw. `observer` is a GObject.
 * The signal "message" carries a passing remark, and "problem" what the user has to read. */
#define st_session_observe(self, callback, observer) \
    g_signal_connect_object(self, "changed", G_CALLBACK(callback), observer, G_CONNECT_SWAPPED)
void st_session_say(StSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void st_session_warn(StSession *self, const char *text);
void st_session_fail(StSession *self, const GError *error);

/* The document. */

/* Replaces the document. `path` may be NULL. */
void st_session_load(StSession *self, const char *const *inputs, StMovie *movie, StState *state,
                     const char *path, bool is_saved);
void st_session_mark_saved(StSession *self, StState *state, const char *path);
bool st_session_is_modified(const StSession *self);
/* False also while the movie is opened again with other options. */
bool st_session_is_ready(const StSession *self);
/* The name of the project or the movie, without its extension. */
char *st_session_name(const StSession *self);

/* Makes a draft the current state, as a step that can be undone; see st_history_push(). */
void st_session_commit(StSession *self, StState *draft, const char *gesture);
void st_session_move_in_history(StSession *self, int direction);

/* Entries. */

static inline int st_session_count(const StSession *self) {
    return (int)self->entries->len;
}

static inline StEntry *st_session_entry(const StSession *self, int index) {
    return self->entries->pdata[index];
}

/* Selects one entry alone, or with -1 none. */
void st_session_select(StSession *self, int index);
/* The indices, as int. */
GArray *st_session_selection(const StSession *self);
/* The entry that is selected alone, or NULL. */
StEntry *st_session_current(const StSession *self);

/* Activities. */

/* The activity keeps `owner`, a GObject, alive, and takes `data`. */
StActivity *st_session_start(StSession *self, const StActivityKind *kind, void *owner, void *data,
                             const char *title);
int st_session_running(const StSession *self, const StActivityKind *kind);
void st_session_cancel(StSession *self, const StActivityKind *kind);
bool st_session_is_writing(const StSession *self);
/* Cancels every activity that the user can see. */
void st_session_stop(StSession *self);
