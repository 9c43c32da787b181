#include "core/output.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITE_BACK_BYTES = 8 << 20
};

struct StOutput {
    int fd;
    char *name;       /* as the user gave it */
    char *target;     /* canonical; NULL for streams, which are written in place */
    char *temporary;  /* a sibling of the target; NULL while the file has no name */
    size_t unflushed; /* bytes written since write-back was last started */
};

/* Held while any temporary name comes or goes. */
static GMutex lock;
static GList *uncommitted;

bool st_output_fail(const char *name, int code, GError **error) {
    bool pipe = code == EPIPE;
    g_set_error(error, pipe ? G_IO_ERROR : ST_ERROR,
                pipe ? G_IO_ERROR_BROKEN_PIPE : ST_ERROR_OUTPUT, _("Cannot write “%s”: %s"), name,
                g_strerror(code));
    return false;
}

static bool is_an_input(const struct stat *file, const char *const *inputs) {
    for (struct stat input; inputs && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == file->st_dev &&
            input.st_ino == file->st_ino)
            return true;
    return false;
}

static bool is_taken(const char *target) {
    for (const GList *link = uncommitted; link; link = link->next)
        if (g_str_equal(((StOutput *)link->data)->target, target))
            return true;
    return false;
}

/* Follows symbolic links, so as to write through one instead of replacing it. Sets errno. */
static char *resolve(const char *path) {
    char *whole = realpath(path, NULL);
    if (whole || errno != ENOENT || !*path || g_str_has_suffix(path, "/"))
        return whole;
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real_folder = realpath(folder, NULL);
    return real_folder ? g_build_filename(real_folder, name, NULL) : NULL;
}

static char *sibling_name(const char *target) {
    g_autofree char *folder = g_path_get_dirname(target), *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.spiraltrack-%s", folder, unique);
}

/* A file with no name vanishes however the process ends. Network file systems have none, and
 * naming one needs /proc. */
static int open_hidden(StOutput *output) {
    g_autofree char *folder = g_path_get_dirname(output->target);
    bool nameable = access("/proc/self/fd", X_OK) == 0;
    int fd = nameable ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
    if (fd >= 0)
        return fd;
    output->temporary = sibling_name(output->target);
    return open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
}

static bool open_file(StOutput *output, const struct stat *existing, GError **error) {
    output->target = resolve(output->name);
    if (!output->target || (existing && access(output->target, W_OK) != 0))
        return st_output_fail(output->name, errno, error);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (is_taken(output->target))
        return st_fail(error, ST_ERROR_OUTPUT, _("“%s” is named for two outputs"), output->name);
    output->fd = open_hidden(output);
    if (output->fd < 0)
        return st_output_fail(output->name, errno, error);
    if (existing)
        fchmod(output->fd, existing->st_mode & 0777);
    uncommitted = g_list_prepend(uncommitted, output);
    return true;
}

StOutput *st_output_open(const char *path, const char *const *inputs, GError **error) {
    g_autoptr(StOutput) output = g_new0(StOutput, 1);
    bool standard = !path || g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout");
    output->name = g_strdup(standard ? _("standard output") : path);
    output->fd = -1;

    struct stat file;
    bool exists = (standard ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) == 0;
    if (exists && S_ISREG(file.st_mode) && is_an_input(&file, inputs)) {
        g_set_error(error, ST_ERROR, ST_ERROR_OUTPUT,
                    _("“%s” is an input; choose another name for the output"), output->name);
        return NULL;
    }
    if (!standard && (!exists || S_ISREG(file.st_mode)))
        return open_file(output, exists ? &file : NULL, error) ? g_steal_pointer(&output) : NULL;

    output->fd =
        standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
    if (output->fd < 0) {
        st_output_fail(output->name, errno, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

bool st_output_check(const char *const *paths, int count, const char *const *inputs,
                     GError **error) {
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)st_output_free);
    for (int i = 0; i < count; i++) {
        struct stat file;
        /* Closing a named pipe would end its reader. */
        if (!paths[i] || (stat(paths[i], &file) == 0 && S_ISFIFO(file.st_mode)))
            continue;
        StOutput *trial = st_output_open(paths[i], inputs, error);
        if (!trial)
            return false;
        g_ptr_array_add(trials, trial);
    }
    return true;
}

bool st_output_save(const char *path, const char *const *inputs, const void *bytes, size_t size,
                    GError **error) {
    g_autoptr(StOutput) output = st_output_open(path, inputs, error);
    return output && st_output_write(output, bytes, size, error) && st_output_commit(output, error);
}

int st_output_fd(const StOutput *output) {
    return output->fd;
}

bool st_output_write_pieces(StOutput *output, struct iovec *pieces, int count, GError **error) {
    for (const struct iovec *end = pieces + count; pieces < end;) {
        ssize_t written = writev(output->fd, pieces, (int)(end - pieces));
        if (written < 0 && errno != EINTR)
            return st_output_fail(output->name, errno, error);
        size_t size = (size_t)MAX(written, 0);
        for (; pieces < end && size >= pieces->iov_len; pieces++)
            size -= pieces->iov_len;
        if (pieces < end)
            *pieces = (struct iovec){(char *)pieces->iov_base + size, pieces->iov_len - size};
    }
    return true;
}

void st_output_start_disk(StOutput *output, size_t written) {
    output->unflushed += written;
    if (output->target && output->unflushed >= WRITE_BACK_BYTES) {
        sync_file_range(output->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        output->unflushed = 0;
    }
}

bool st_output_write(StOutput *output, const void *bytes, size_t size, GError **error) {
    if (!st_output_write_pieces(output, &(struct iovec){(void *)bytes, size}, 1, error))
        return false;
    st_output_start_disk(output, size);
    return true;
}

static bool link_as(const StOutput *output, const char *name) {
    char own_name[32];
    g_snprintf(own_name, sizeof own_name, "/proc/self/fd/%d", output->fd);
    return linkat(AT_FDCWD, own_name, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Sets errno. A link cannot replace a file, so that takes a temporary name and a rename. */
static bool give_name(StOutput *output) {
    if (!output->temporary) {
        if (link_as(output, output->target))
            return true;
        output->temporary = sibling_name(output->target);
        if (!link_as(output, output->temporary))
            return false;
    }
    return rename(output->temporary, output->target) == 0;
}

bool st_output_commit(StOutput *output, GError **error) {
    if (!output->target)
        return true;
    if (fsync(output->fd) != 0)
        return st_output_fail(output->name, errno, error);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!give_name(output))
        return st_output_fail(output->name, errno, error);
    uncommitted = g_list_remove(uncommitted, output);
    g_clear_pointer(&output->temporary, g_free);
    g_clear_pointer(&output->target, g_free);
    return true;
}

void st_output_discard_all(void) {
    g_mutex_lock(&lock); /* for good */
    for (const GList *link = uncommitted; link; link = link->next) {
        const StOutput *output = link->data;
        if (output->temporary)
            unlink(output->temporary);
    }
}

void st_output_free(StOutput *output) {
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    g_mutex_lock(&lock);
    uncommitted = g_list_remove(uncommitted, output);
    if (output->temporary)
        unlink(output->temporary);
    g_mutex_unlock(&lock);
    g_free(output->name);
    g_free(output->target);
    g_free(output->temporary);
    g_free(output);
}
