#include "source/ffmpeg.h"

#include "core/error.h"

#include <dlfcn.h>

StFfmpeg st_av;

/* Decoders log errors about harmless metadata too, so only these messages count. */
static int decoder_complaint(const char *message) {
    static const char *const damage[] = {
        "concealing ",        "error while decoding MB",    "decode_slice_header error",
        "slice CRC mismatch", "bytestream end mismatching", "Slice pointer chain broken",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++)
        if (g_str_has_prefix(message, damage[i]))
            return ST_COMPLAINT_DAMAGE;
    return g_str_has_prefix(message, "Could not find ref") ? ST_COMPLAINT_NO_REFERENCE : 0;
}

static void note_complaint(void *object, int level, const char *message,
                           G_GNUC_UNUSED va_list arguments) {
    if (!object)
        return;
    const AVClass *class = *(const AVClass **)object;
    const AVCodecContext *decoder = object;
    const AVFormatContext *demuxer = object;
    if (level <= AV_LOG_INFO && class == st_av.avcodec_get_class() && decoder->opaque)
        g_atomic_int_or((guint *)decoder->opaque, decoder_complaint(message));
    else if (class == st_av.avformat_get_class() && demuxer->opaque &&
             (level <= AV_LOG_ERROR || g_str_has_prefix(message, "Continuity check failed")))
        g_atomic_int_or((guint *)demuxer->opaque, ST_COMPLAINT_DAMAGE);
}

static bool load_libraries(GError **error) {
    /* libavformat brings libavcodec and libavutil with it. */
    void *format = dlopen("libavformat.so." G_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), RTLD_LAZY);
    void *scale =
        format ? dlopen("libswscale.so." G_STRINGIFY(LIBSWSCALE_VERSION_MAJOR), RTLD_LAZY) : NULL;
    bool complete = scale != NULL;
#define LOAD_FUNCTION(name) \
    complete = complete && (st_av.name = dlsym(#name[0] == 's' ? scale : format, #name));
    ST_FFMPEG_FUNCTIONS(LOAD_FUNCTION)
    if (!complete)
        return st_fail(error, ST_ERROR_INPUT,
                       _("Videos and pictures need FFmpeg's libraries, which cannot be loaded: %s"),
                       dlerror());
    st_av.av_log_set_callback(note_complaint);
    return true;
}

bool st_ffmpeg_load(GError **error) {
    static gsize started;
    static GError *failure;
    if (g_once_init_enter(&started)) {
        load_libraries(&failure);
        g_once_init_leave(&started, 1);
    }
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return !failure;
}

char *st_ffmpeg_reason(int code) {
    char text[AV_ERROR_MAX_STRING_SIZE];
    st_av.av_strerror(code, text, sizeof text);
    return g_strdup(text);
}
