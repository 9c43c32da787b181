/* A copy is a project file and a note of where it came from. Its window holds a lock on the note,
 * which the system drops however the process ends. */
#include "model/recovery.h"

#include "core/error.h"
#include "core/output.h"

#include <errno.h>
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
    bool warned, ended;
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

static void delete_copy(StLeftover **copy) {
    if (*copy)
        st_leftover_delete(*copy);
    g_clear_pointer(copy, st_leftover_free);
}

/* Even deleting a file can wait long for a busy disk, so the copy is lent to another thread. */
typedef struct {
    StRecovery *recovery;
    StLeftover *copy;
    StState *state; /* NULL when nothing is unsaved */
    char **inputs;
    GString *note;
} Copying;

static bool update_copy(StActivity *activity, void *data, GError **error) {
    Copying *task = data;
    if (!task->state) {
        delete_copy(&task->copy);
        return true;
    }
    if (!task->copy)
        task->copy = create_copy();
    if (!task->copy || pwrite(task->copy->lock, task->note->str, task->note->len + 1, 0) < 0)
        return st_output_fail(g_get_user_state_dir(), errno, error);
    g_autoptr(StProject) project =
        st_state_to_project(task->state, (const char *const *)task->inputs);
    return st_project_save(project, task->copy->path, error);
}

static void copying_failed(void *owner, void *data, const GError *error) {
    StRecovery *self = owner;
    g_autofree char *text = g_strdup_printf(
        "%s\n%s", _("No copy of unsaved work can be kept in case of a crash."), error->message);
    if (!self->warned)
        st_session_warn(self->session, text);
    self->warned = true;
}

static void free_copying(void *data) {
    Copying *task = data;
    if (task->recovery->ended || task->recovery->copy)
        delete_copy(&task->copy);
    else
        task->recovery->copy = task->copy;
    g_clear_pointer(&task->state, st_state_unref);
    g_strfreev(task->inputs);
    g_string_free(task->note, true);
    g_free(task);
}

static void session_changed(StRecovery *self, StChange change) {
    static const StActivityKind kind = {update_copy, NULL, copying_failed, free_copying, false};
    StSession *session = self->session;
    StState *unsaved = st_session_is_modified(session) ? session->state : NULL;
    if (unsaved == self->written || st_session_running(session, &kind))
        return;
    g_clear_pointer(&self->written, st_state_unref);
    self->written = unsaved ? st_state_ref(unsaved) : NULL;
    g_autofree char *name = st_session_name(session);
    Copying task = {self, g_steal_pointer(&self->copy), unsaved ? st_state_ref(unsaved) : NULL,
                    g_strdupv(session->inputs), g_string_new(name)};
    g_string_append(g_string_append_c(task.note, '\0'), session->path ? session->path : "");
    st_session_start(session, &kind, self, g_memdup2(&task, sizeof task), NULL);
}

void st_recovery_adopt(StRecovery *self, StLeftover *leftover) {
    delete_copy(&self->copy);
    self->copy = leftover;
}

void st_recovery_end(StRecovery *self) {
    self->ended = true;
    delete_copy(&self->copy);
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
