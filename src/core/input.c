#include "core/input.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

static void *fail_to_read(const char *path, const char *reason, GError **error) {
    g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), path, reason);
    return NULL;
}

GInputStream *st_input_open(const char *path, GError **error) {
    bool standard = g_str_equal(path, "-");
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? fail_to_read(path, g_strerror(errno), error)
                  : g_unix_input_stream_new(fd, !standard);
}

GBytes *st_input_read(const char *path, size_t limit, GError **error) {
    g_autoptr(GInputStream) stream = st_input_open(path, error);
    if (!stream)
        return NULL;
    struct stat file;
    bool too_large = stat(path, &file) == 0 && (size_t)file.st_size > limit;
    g_autoptr(GByteArray) content = g_byte_array_new();
    while (!too_large) {
        guint8 chunk[1 << 16];
        g_autoptr(GError) cause = NULL;
        gssize got = g_input_stream_read(stream, chunk, sizeof chunk, NULL, &cause);
        if (got < 0)
            return fail_to_read(path, cause->message, error);
        if (got == 0)
            return g_byte_array_free_to_bytes(g_steal_pointer(&content));
        too_large = g_byte_array_append(content, chunk, got)->len > limit;
    }
    g_set_error(error, ST_ERROR, ST_ERROR_LIMIT,
                _("“%s” is larger than %zu MiB, the limit for this kind of file"), path,
                limit >> 20);
    return NULL;
}
