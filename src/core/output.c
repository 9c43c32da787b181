#include "core/output.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct StOutput {
    int fd;
    char *name;      /* as the user gave it */
    char *target;    /* NULL for streams, which are written in place */
    char *temporary; /* a sibling of the target */
};

static bool fail_with_errno(const StOutput *output, GError **error) {
    return st_fail(error, ST_ERROR_OUTPUT, _("Cannot write “%s”: %s"), output->name,
                   g_strerror(errno));
}

static bool is_an_input(const struct stat *file, const char *const *inputs) {
    for (struct stat input; inputs && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == file->st_dev &&
            input.st_ino == file->st_ino)
            return true;
    return false;
}

static int open_sibling(StOutput *output, const struct stat *existing) {
    if (existing && access(output->name, W_OK) != 0)
        return -1;
    /* Write through a symbolic link instead of replacing it. */
    output->target = existing ? realpath(output->name, NULL) : g_strdup(output->name);
    if (!output->target)
        return -1;
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *temporary = g_build_filename(folder, ".spiraltrack-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC,
                            existing ? (int)(existing->st_mode & 0777) : 0666);
    if (fd >= 0)
        output->temporary = g_steal_pointer(&temporary);
    return fd;
}

StOutput *st_output_open(const char *path, const char *const *inputs, GError **error) {
    g_autoptr(StOutput) output = g_new0(StOutput, 1);
    bool standard = !path || g_str_equal(path, "-");
    output->name = g_strdup(standard ? _("standard output") : path);
    output->fd = -1;

    struct stat file;
    bool exists = (standard ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) == 0;
    if (exists && S_ISREG(file.st_mode) && is_an_input(&file, inputs)) {
        g_set_error(error, ST_ERROR, ST_ERROR_OUTPUT,
                    _("“%s” is an input; choose another name for the output"), output->name);
        return NULL;
    }
    if (standard)
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (exists && !S_ISREG(file.st_mode))
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    else
        output->fd = open_sibling(output, exists ? &file : NULL);
    if (output->fd < 0) {
        fail_with_errno(output, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

int st_output_fd(const StOutput *output) {
    return output->fd;
}

bool st_output_write(StOutput *output, const void *bytes, size_t size, GError **error) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(output->fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail_with_errno(output, error);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool st_output_commit(StOutput *output, GError **error) {
    if (!output->temporary)
        return true;
    if (fsync(output->fd) != 0 || rename(output->temporary, output->target) != 0)
        return fail_with_errno(output, error);
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

void st_output_free(StOutput *output) {
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->name);
    g_free(output->target);
    g_free(output->temporary);
    g_free(output);
}
