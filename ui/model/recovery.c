/* A copy is a project file and a note of where it came from. Its window holds a lock on the note,
 * which the system drops however the process ends. */
#include "model/recovery.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define NOTE_SUFFIX ".note"

struct _StRecovery {
    GObject parent_instance;
    StSession *session;
    StLeftover *copy; /* NULL while nothing is unsaved */
    StState *written;
    bool ended;
};

G_DEFINE_FINAL_TYPE(StRecovery, st_recovery, G_TYPE_OBJECT)

static char *get_folder(void) {
    return g_build_filename(g_get_user_state_dir(), "spiraltrack", "recovery", NULL);
}

static StLeftover *lock_copy(const char *path, int flags) {
    g_autofree char *note = g_strconcat(path, NOTE_SUFFIX, NULL);
    int lock = g_open(note, O_RDWR | O_CLOEXEC | flags, 0600);
    if (lock < 0)
        return NULL;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        close(lock);
        return NULL;
    }
    StLeftover *copy = g_new(StLeftover, 1);
    *copy = (StLeftover){.path = g_strdup(path), .lock = lock};
    return copy;
}

void st_leftover_delete(const StLeftover *leftover) {
    g_autofree char *note = g_strconcat(leftover->path, NOTE_SUFFIX, NULL);
    g_unlink(leftover->path);
    g_unlink(note);
}

void st_leftover_free(StLeftover *leftover) {
    close(leftover->lock);
    g_free(leftover->path);
    g_free(leftover->name);
    g_free(leftover->original);
    g_free(leftover);
}

/* The note holds the name and the original's path, each ended by a zero byte. */
static void read_note(StLeftover *leftover) {
    g_autofree char *path = g_strconcat(leftover->path, NOTE_SUFFIX, NULL);
    g_autofree char *note = NULL;
    gsize size = 0;
    g_file_get_contents(path, &note, &size, NULL);
    leftover->name = g_utf8_make_valid(note ? note : "", -1);
    if (note && strlen(note) + 2 < size)
        leftover->original = g_strdup(note + strlen(note) + 1);
}

StLeftover *st_leftover_find(void) {
    g_autofree char *folder = get_folder();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    StLeftover *newest = NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool candidate = g_str_has_suffix(name, ST_PROJECT_EXTENSION) &&
                         (!newest || strcmp(path, newest->path) > 0);
        StLeftover *leftover = candidate ? lock_copy(path, 0) : NULL;
        if (leftover) {
            g_clear_pointer(&newest, st_leftover_free);
            newest = leftover;
        }
    }
    if (newest)
        read_note(newest);
    return newest;
}

static StLeftover *create_copy(void) {
    g_autofree char *folder = get_folder();
    g_autofree char *path = g_strdup_printf("%s/%" G_GINT64_FORMAT "-%d" ST_PROJECT_EXTENSION,
                                            folder, g_get_real_time(), getpid());
    g_mkdir_with_parents(folder, 0700);
    return lock_copy(path, O_CREAT);
}

static void delete_copy(StRecovery *self) {
    if (self->copy)
        st_leftover_delete(self->copy);
    g_clear_pointer(&self->copy, st_leftover_free);
    g_clear_pointer(&self->written, st_state_unref);
}

typedef struct {
    StRecovery *recovery;
    StState *state;
    char **inputs, *path;
    GString *note;
    int note_file;
} Copying;

static bool write_copy(StActivity *activity, void *data, GError **error) {
    Copying *task = data;
    g_autoptr(StProject) project =
        st_state_to_project(task->state, (const char *const *)task->inputs);
    if (pwrite(task->note_file, task->note->str, task->note->len + 1, 0) < 0)
        g_debug("The note of %s was not written", task->path);
    return st_project_save(project, task->path, error);
}

/* The user's own saving reports a full disk soon enough; a banner after each edit would not help.
 */
static void copying_failed(void *self, void *data, const GError *error) {
    g_debug("No recovery copy: %s", error->message);
}

static void free_copying(void *data) {
    Copying *task = data;
    if (task->recovery->ended)
        delete_copy(task->recovery);
    st_state_unref(task->state);
    g_strfreev(task->inputs);
    g_free(task->path);
    g_string_free(task->note, true);
    g_free(task);
}

static const StActivityKind copying = {write_copy, NULL, copying_failed, free_copying, false};

static void session_changed(StRecovery *self, StChange change) {
    StSession *session = self->session;
    if (st_session_running(session, &copying))
        return;
    if (!st_session_is_modified(session)) {
        delete_copy(self);
        return;
    }
    if (session->state == self->written)
        return;
    if (!self->copy)
        self->copy = create_copy();
    g_clear_pointer(&self->written, st_state_unref);
    self->written = st_state_ref(session->state);
    if (!self->copy)
        return;
    g_autofree char *name = st_session_name(session);
    Copying task = {self,
                    st_state_ref(session->state),
                    g_strdupv(session->inputs),
                    g_strdup(self->copy->path),
                    g_string_new(name),
                    self->copy->lock};
    g_string_append(g_string_append_c(task.note, '\0'), session->path ? session->path : "");
    st_session_start(session, &copying, self, g_memdup2(&task, sizeof task), NULL);
}

void st_recovery_adopt(StRecovery *self, StLeftover *leftover) {
    delete_copy(self);
    self->copy = leftover;
}

void st_recovery_end(StRecovery *self) {
    self->ended = true;
    if (!st_session_running(self->session, &copying))
        delete_copy(self);
}

static void st_recovery_finalize(GObject *object) {
    StRecovery *self = ST_RECOVERY(object);
    g_clear_pointer(&self->copy, st_leftover_free);
    g_clear_pointer(&self->written, st_state_unref);
    g_object_unref(self->session);
    G_OBJECT_CLASS(st_recovery_parent_class)->finalize(object);
}

static void st_recovery_class_init(StRecoveryClass *class) {
    G_OBJECT_CLASS(class)->finalize = st_recovery_finalize;
}

static void st_recovery_init(StRecovery *self) {
}

StRecovery *st_recovery_new(StSession *session) {
    StRecovery *self = g_object_new(ST_TYPE_RECOVERY, NULL);
    self->session = g_object_ref(session);
    st_session_observe(session, session_changed, self);
    return self;
}
