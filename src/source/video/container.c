#include "source/video/container.h"

#include "core/error.h"
#include "core/limits.h"
#include "source/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 1 << 16
};

/* Demuxers that follow references, and those that would draw any text as a movie. */
static const char playlists[] = "hls,dash,concat,imf,sdp,rtp,webm_dash_manifest";
static const char texts[] = "tty,bin,xbin,adf,idf,svg_pipe";

static int read_bytes(void *data, uint8_t *bytes, int size) {
    StContainer *container = data;
    ssize_t length = pread(container->fd, bytes, size, container->position);
    if (length <= 0)
        return length ? AVERROR(errno) : AVERROR_EOF;
    container->position += length;
    return (int)length;
}

static int64_t seek(void *data, int64_t offset, int whence) {
    StContainer *container = data;
    if (whence == AVSEEK_SIZE)
        return container->size;
    int64_t origin = whence == SEEK_END   ? container->size
                     : whence == SEEK_CUR ? container->position
                                          : 0;
    if (offset < -origin || offset > G_MAXINT64 / 2)
        return AVERROR(EINVAL);
    return container->position = origin + offset;
}

static int refuse_to_open(G_GNUC_UNUSED AVFormatContext *demuxer, G_GNUC_UNUSED AVIOContext **io,
                          G_GNUC_UNUSED const char *url, G_GNUC_UNUSED int flags,
                          G_GNUC_UNUSED AVDictionary **options) {
    return AVERROR(EPERM);
}

bool st_container_refuse(const StContainer *container, GError **error) {
    return st_fail(error, ST_ERROR_INPUT,
                   _("“%s” is not a video or an image, or is too damaged to read"),
                   container->path);
}

static bool is_unfinished_mp4(const StContainer *container) {
    char start[8];
    return st_read_at(container->fd, start, sizeof start, 0) && !memcmp(start + 4, "ftyp", 4);
}

static bool open_demuxer(StContainer *container, GError **error) {
    /* FFmpeg reads protocols and patterns into names, so it learns only the extension. */
    const char *extension = strrchr(container->path, '.');
    g_autofree char *name = g_strconcat("video", extension, NULL);
    g_strcanon(name, "." G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');

    const AVInputFormat *kind = NULL;
    if (st_av.av_probe_input_buffer2(container->io, &kind, name, NULL, 0, 0) < 0)
        return st_container_refuse(container, error);
    container->kind = g_strndup(kind->name, strcspn(kind->name, ","));
    if (st_container_is(container, texts))
        return st_container_refuse(container, error);
    if (st_container_is(container, playlists))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is a playlist, and Spiraltrack reads only local files that it is "
                         "given; name the video itself"),
                       container->path);

    AVFormatContext *demuxer = container->demuxer = st_av.avformat_alloc_context();
    demuxer->pb = container->io;
    demuxer->io_open = refuse_to_open;
    demuxer->opaque = &container->complaints;
    st_av.av_opt_set(demuxer, "protocol_whitelist", "none", 0);
    if (st_av.avformat_open_input(&container->demuxer, name, kind, NULL) == 0)
        return true;
    if (is_unfinished_mp4(container))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is damaged or was cut short: its index of frames cannot be read"),
                       container->path);
    return st_container_refuse(container, error);
}

/* The largest video, which passes over cover pictures and previews. */
static AVStream *find_video(const AVFormatContext *demuxer) {
    AVStream *best = NULL;
    int64_t most_pixels = -1;
    for (unsigned i = 0; i < demuxer->nb_streams; i++) {
        AVStream *stream = demuxer->streams[i];
        int64_t pixels = (int64_t)stream->codecpar->width * stream->codecpar->height;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && pixels > most_pixels &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC)) {
            best = stream;
            most_pixels = pixels;
        }
    }
    return best;
}

/* This decodes several frames, so it is kept for files whose header says too little. */
static void examine_streams(AVFormatContext *demuxer) {
    unsigned count = demuxer->nb_streams;
    g_autofree AVDictionary **options = g_new0(AVDictionary *, count);
    g_autofree char *limit = g_strdup_printf("%d", ST_MAX_FRAME_PIXELS);
    for (unsigned i = 0; i < count; i++)
        st_av.av_dict_set(&options[i], "max_pixels", limit, 0);
    st_av.avformat_find_stream_info(demuxer, options);
    for (unsigned i = 0; i < count; i++)
        st_av.av_dict_free(&options[i]);
}

static bool choose_stream(StContainer *container, GError **error) {
    AVFormatContext *demuxer = container->demuxer;
    AVStream *stream = find_video(demuxer);
    if (!stream || stream->codecpar->width <= 0 || demuxer->ctx_flags & AVFMTCTX_NOHEADER) {
        examine_streams(demuxer);
        stream = find_video(demuxer);
    }
    if (!stream)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” holds no video"), container->path);
    const AVCodecParameters *codec = stream->codecpar;
    if (codec->width > 0 && codec->height > 0 &&
        !st_check_frame_size(container->path, codec->width, codec->height, error))
        return false;
    if (!st_av.avcodec_find_decoder(codec->codec_id))
        return st_fail(
            error, ST_ERROR_INPUT,
            _("“%s” is compressed with a codec that this FFmpeg cannot decode; export it "
              "as a TIFF stack or as uncompressed AVI"),
            container->path);
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        if (demuxer->streams[i] != stream)
            demuxer->streams[i]->discard = AVDISCARD_ALL;
    /* Damage that the examination met must be met again, where it lies. */
    if (container->complaints && st_container_is(container, "mpegts"))
        st_av.av_seek_frame(demuxer, -1, 0, AVSEEK_FLAG_BYTE);
    container->stream = stream;
    container->complaints = 0;
    return true;
}

StContainer *st_container_open(const char *path, GError **error) {
    if (!st_ffmpeg_load(error))
        return NULL;
    g_autoptr(StContainer) container = g_new0(StContainer, 1);
    container->path = path;
    container->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (container->fd < 0) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), path,
                    g_strerror(errno));
        return NULL;
    }
    container->size = lseek(container->fd, 0, SEEK_END);
    container->io = st_av.avio_alloc_context(st_av.av_malloc(BUFFER_SIZE), BUFFER_SIZE, 0,
                                             container, read_bytes, NULL, seek);
    if (!open_demuxer(container, error) || !choose_stream(container, error))
        return NULL;
    return g_steal_pointer(&container);
}

void st_container_free(StContainer *container) {
    if (!container)
        return;
    st_av.avformat_close_input(&container->demuxer);
    if (container->io)
        st_av.av_free(container->io->buffer);
    st_av.avio_context_free(&container->io);
    if (container->fd >= 0)
        close(container->fd);
    g_free(container->kind);
    g_free(container);
}

bool st_container_is(const StContainer *container, const char *names) {
    return st_av.av_match_name(container->kind, names);
}

const int32_t *st_container_display_matrix(const StContainer *container) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *items = container->stream->codecpar->coded_side_data;
    int count = container->stream->codecpar->nb_coded_side_data;
#else
    const AVPacketSideData *items = container->stream->side_data;
    int count = container->stream->nb_side_data;
#endif
    for (int i = 0; i < count; i++)
        if (items[i].type == AV_PKT_DATA_DISPLAYMATRIX && items[i].size >= 9 * sizeof(int32_t))
            return (const int32_t *)items[i].data;
    return NULL;
}
