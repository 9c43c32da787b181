#include "model/session-private.h"

#include "core/error.h"
#include "model/viewing.h"
#include "model/wording.h"

#include <string.h>

G_DEFINE_FINAL_TYPE_WITH_CODE(StSession, st_session, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, st_session_list_init)
                                  G_IMPLEMENT_INTERFACE(GTK_TYPE_SELECTION_MODEL,
                                                        st_session_selection_init))

static guint changed_signal, message_signal, problem_signal;

static gboolean tell_observers(void *data) {
    g_autoptr(StSession) self = g_object_ref(data);
    if (self->movie) {
        st_session_update_picture(self);
        st_session_update_tracking(self);
        st_session_update_exports(self);
        st_session_update_checks(self);
    }
    StChange changes = self->changes;
    self->changes = 0;
    self->notify_source = 0;
    g_signal_emit(self, changed_signal, 0, changes);
    return G_SOURCE_REMOVE;
}

void st_session_notify(StSession *self, StChange change) {
    self->changes |= change;
    if (!self->notify_source && !self->closed)
        self->notify_source = g_idle_add_full(G_PRIORITY_HIGH, tell_observers, self, NULL);
}

void st_session_say(StSession *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!self->closed)
        g_signal_emit(self, message_signal, 0, text);
}

void st_session_warn(StSession *self, const char *text) {
    g_autofree char *reworded = st_reword(text);
    if (!self->closed)
        g_signal_emit(self, problem_signal, 0, reworded);
}

void st_session_fail(StSession *self, const GError *error) {
    st_session_warn(self, error->message);
}

void st_session_relay_warnings(StSession *self) {
    g_auto(GStrv) warnings = st_source_warnings(self->movie->source);
    guint count = warnings ? g_strv_length(warnings) : 0;
    if (count <= self->warnings_shown)
        return;
    g_autofree char *text = g_strjoinv("\n", warnings + self->warnings_shown);
    self->warnings_shown = count;
    st_session_warn(self, text);
}

/* Frames that the movie does not have fall back to all of them; tracking then says why it fails. */
static StFramePlan make_plan(const StSession *self) {
    StFramePlan plan;
    int frames = self->movie->info->frames;
    if (st_settings_plan(&self->state->settings, frames, &plan, NULL))
        return plan;
    return (StFramePlan){.last = frames - 1, .step = 1, .count = frames};
}

static void renew_reel(StSession *self) {
    const StSettings *settings = &self->state->settings;
    g_clear_pointer(&self->reel, st_reel_unref);
    self->reel = settings->filter || settings->mask ? st_reel_new(self->movie, self->state)
                                                    : st_reel_ref(self->raw_reel);
    self->picture_is_stale = true;
    st_session_set_levels(self, NULL);
}

static void renew_table(StSession *self) {
    StFramePlan plan = make_plan(self);
    bool same_frames =
        self->tracks && plan.first == self->plan.first && plan.last == self->plan.last;
    self->plan = plan;
    g_clear_pointer(&self->tracks, st_tracks_unref);
    self->tracks = st_tracks_new(self->movie->source, &self->plan);
    for (int i = 0; i < st_session_count(self); i++) {
        st_tracks_insert(self->tracks, i, st_session_entry(self, i)->mark->region);
        st_entry_forget(st_session_entry(self, i));
    }
    st_session_set_frame(self, self->frame);
    if (!same_frames)
        st_session_reset_range(self);
    st_session_notify(self, ST_CHANGED_TABLE | ST_CHANGED_ROWS | ST_CHANGED_REVIEW);
}

static void apply_drift(StSession *self) {
    const char *references = st_session_count(self) ? self->state->settings.drift : NULL;
    g_autoptr(GError) error = NULL;
    if (!st_tracks_set_drift(self->tracks, references, &error))
        st_session_fail(self, error);
}

static void adopt_movie(StSession *self, StMovie *movie) {
    bool same_pixels = self->movie && st_movie_has_pixels(self->movie, &movie->options);
    g_clear_pointer(&self->movie, st_movie_unref);
    self->movie = st_movie_ref(movie);
    if (same_pixels) {
        st_tracks_calibrate(self->tracks, movie->source);
    } else {
        g_clear_pointer(&self->raw_reel, st_reel_unref);
        self->raw_reel = st_reel_new(movie, NULL);
        renew_reel(self);
        renew_table(self);
        apply_drift(self);
    }
    st_session_reset_range(self);
    st_session_notify(self, ST_CHANGED_MOVIE | ST_CHANGED_ROWS);
}

typedef struct {
    char **inputs;
    StSourceOptions options;
    StMovie *movie;
} Reopening;

static bool reopen(StActivity *activity, void *data, GError **error) {
    Reopening *task = data;
    task->movie = st_movie_open((const char *const *)task->inputs, &task->options, error);
    return task->movie;
}

static void reopened(void *self, void *data) {
    adopt_movie(self, ((Reopening *)data)->movie);
}

void st_session_restore_source_options(StSession *self) {
    g_autoptr(StState) draft = st_state_copy(self->state);
    draft->settings.source = self->movie->options;
    st_session_commit(self, draft, NULL);
}

static void reopening_failed(void *self, void *data, const GError *error) {
    st_session_restore_source_options(self);
    st_session_fail(self, error);
}

static void free_reopening(void *data) {
    Reopening *task = data;
    g_strfreev(task->inputs);
    g_clear_pointer(&task->movie, st_movie_unref);
    g_free(task);
}

static void follow_source_options(StSession *self) {
    static const StActivityKind kind = {reopen, reopened, reopening_failed, free_reopening, false};
    st_session_cancel(self, &kind);
    if (st_session_is_ready(self))
        return;
    Reopening task = {g_strdupv(self->inputs), self->state->settings.source, NULL};
    st_session_start(self, &kind, self, g_memdup2(&task, sizeof task), _("Opening…"));
}

static void apply_state(StSession *self, StState *state) {
    g_autoptr(StState) old = self->state;
    self->state = st_state_ref(state);
    st_session_sync_entries(self);
    if (st_state_settings_differ(old, state, ST_SETTINGS_IMAGE | ST_SETTINGS_FRAMES))
        renew_reel(self);
    if (st_state_settings_differ(old, state,
                                 ST_SETTINGS_IMAGE | ST_SETTINGS_FRAMES | ST_SETTINGS_TRACKING))
        renew_table(self);
    if (st_state_settings_differ(old, state, ST_SETTINGS_SOURCE))
        follow_source_options(self);
    apply_drift(self);
    st_session_notify(self, ST_CHANGED_DOCUMENT | ST_CHANGED_REGIONS | ST_CHANGED_ROWS);
    if (st_state_settings_differ(old, state, ST_SETTINGS_ALL))
        st_session_notify(self, ST_CHANGED_SETTINGS);
}

void st_session_commit(StSession *self, StState *draft, const char *gesture) {
    st_state_name_references(draft);
    st_history_push(self->history, draft, gesture);
    apply_state(self, draft);
}

void st_session_move_in_history(StSession *self, int direction) {
    if (st_history_can_move(self->history, direction))
        apply_state(self, st_history_move(self->history, direction));
}

static void clear_document(StSession *self) {
    st_session_drop_exports(self);
    g_clear_pointer(&self->inputs, g_strfreev);
    g_clear_pointer(&self->path, g_free);
    g_clear_pointer(&self->state, st_state_unref);
    g_clear_pointer(&self->saved, st_state_unref);
    g_clear_pointer(&self->history, st_history_free);
    g_clear_pointer(&self->picture, st_picture_unref);
    g_clear_pointer(&self->reel, st_reel_unref);
    g_clear_pointer(&self->raw_reel, st_reel_unref);
    g_clear_pointer(&self->tracks, st_tracks_unref);
    g_clear_pointer(&self->movie, st_movie_unref);
}

void st_session_load(StSession *self, const char *const *inputs, StMovie *movie, StState *state,
                     const char *path, bool is_saved) {
    st_session_abandon_activities(self);
    st_session_play(self, false);
    guint count = self->entries->len;
    g_ptr_array_set_size(self->entries, 0);
    g_list_model_items_changed(G_LIST_MODEL(self), 0, count, 0);
    clear_document(self);

    self->inputs = g_strdupv((char **)inputs);
    self->path = g_strdup(path);
    self->state = st_state_ref(state);
    self->saved = is_saved ? st_state_ref(state) : NULL;
    self->history = st_history_new(state);
    self->following = state->marks->len > 0;
    self->unfiltered = false;
    adopt_movie(self, movie);
    st_session_sync_entries(self);
    apply_drift(self);
    st_session_set_frame(self, self->plan.reference_first);
    self->warnings_shown = 0;
    st_session_relay_warnings(self);
    st_session_notify(self, ST_CHANGED_ALL);
}

void st_session_mark_saved(StSession *self, StState *state, const char *path) {
    char *copy = g_strdup(path);
    g_free(self->path);
    self->path = copy;
    g_clear_pointer(&self->saved, st_state_unref);
    self->saved = st_state_ref(state);
    st_session_notify(self, ST_CHANGED_DOCUMENT);
}

bool st_session_is_modified(const StSession *self) {
    return self->state != self->saved;
}

bool st_session_is_ready(const StSession *self) {
    return self->movie && st_movie_has_options(self->movie, &self->state->settings.source);
}

char *st_session_name(const StSession *self) {
    char *name = g_filename_display_basename(self->path ? self->path : self->inputs[0]);
    char *dot = strrchr(name, '.');
    if (dot && dot != name && (self->path || strlen(dot) <= strlen(".tiff")))
        *dot = '\0';
    if (!self->path && g_str_has_suffix(name, ".ome"))
        *strrchr(name, '.') = '\0';
    return name;
}

void st_session_close(StSession *self) {
    self->closed = true;
    st_session_abandon_activities(self);
    g_clear_handle_id(&self->notify_source, g_source_remove);
    g_clear_handle_id(&self->poll_source, g_source_remove);
    g_clear_handle_id(&self->play_source, g_source_remove);
}

static void st_session_finalize(GObject *object) {
    StSession *self = ST_SESSION(object);
    st_session_close(self);
    clear_document(self);
    g_ptr_array_unref(self->entries);
    g_ptr_array_unref(self->activities);
    G_OBJECT_CLASS(st_session_parent_class)->finalize(object);
}

static guint add_signal(const char *name, GType argument) {
    return g_signal_new(name, ST_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                        1, argument);
}

static void st_session_class_init(StSessionClass *class) {
    G_OBJECT_CLASS(class)->finalize = st_session_finalize;
    changed_signal = add_signal("changed", G_TYPE_UINT);
    message_signal = add_signal("message", G_TYPE_STRING);
    problem_signal = add_signal("problem", G_TYPE_STRING);
}

static void st_session_init(StSession *self) {
    self->entries = g_ptr_array_new_with_free_func(g_object_unref);
    self->activities = g_ptr_array_new();
    self->speed = 1;
}

StSession *st_session_new(void) {
    return g_object_new(ST_TYPE_SESSION, NULL);
}
