/* Any video format that FFmpeg writes as one file. */
#include "core/error.h"
#include "source/writing/encoder.h"

#include <errno.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 18,
    INTRA_RUN_FRAMES = 16,
};

#if LIBAVFORMAT_VERSION_MAJOR < 61
typedef uint8_t WrittenByte;
#else
typedef const uint8_t WrittenByte;
#endif

typedef struct {
    AVFormatContext *muxer;
    StEncoder *encoder;
    int flags;
    GError *write_error;
} Video;

static int write_bytes(void *data, WrittenByte *bytes, int size) {
    StWriter *writer = data;
    Video *video = writer->state;
    bool written = !video->write_error &&
                   st_output_write(writer->output, bytes, (size_t)size, &video->write_error);
    return written ? size : AVERROR(EIO);
}

static int64_t seek(void *writer, int64_t offset, int whence) {
    if (whence & AVSEEK_SIZE)
        return AVERROR(ENOSYS);
    off_t place = lseek(st_output_fd(((StWriter *)writer)->output), offset, whence & ~AVSEEK_FORCE);
    return place < 0 ? AVERROR(errno) : place;
}

static bool check_muxer(StWriter *writer, int code, GError **error) {
    Video *video = writer->state;
    if (!video->write_error)
        return st_writer_check(writer, code, error);
    g_propagate_error(error, g_error_copy(video->write_error));
    return false;
}

/* The packets' times count from frame `origin`. */
static bool append_packets(StWriter *writer, const GPtrArray *packets, int origin, GError **error) {
    const Video *video = writer->state;
    for (unsigned i = 0; i < packets->len; i++) {
        g_autoptr(AVPacket) packet = st_av.av_packet_clone(packets->pdata[i]);
        if (!packet)
            return st_writer_check(writer, AVERROR(ENOMEM), error);
        packet->pts += origin;
        packet->dts += origin;
        packet->duration = 1;
        st_av.av_packet_rescale_ts(packet, video->encoder->context->time_base,
                                   video->muxer->streams[0]->time_base);
        if (!check_muxer(writer, st_av.av_interleaved_write_frame(video->muxer, packet), error))
            return false;
    }
    return true;
}

static bool add(StWriter *writer, const StBatch *planes, int at, int frames, GError **error) {
    const Video *video = writer->state;
    g_autoptr(GPtrArray) packets = st_packets_new();
    for (int i = 0; i < frames; i++)
        if (!st_encoder_encode(video->encoder, planes, at + i * writer->options.channels,
                               writer->frames_added + i, packets, error))
            return false;
    return append_packets(writer, packets, 0, error);
}

static bool append_run(StWriter *writer, const GPtrArray *run, GError **error) {
    return append_packets(writer, run, writer->frames_added, error);
}

static GPtrArray *encode_run(const StWriter *writer, const StPainter *painter, int first,
                             int frames, StBatch *scratch, GError **error) {
    const Video *video = writer->state;
    g_autoptr(GPtrArray) packets = st_packets_new();
    g_autoptr(StEncoder) encoder =
        st_encoder_new(writer, video->encoder->context->codec, video->flags, 1, error);
    if (!encoder)
        return NULL;
    for (int frame = first; frame < first + frames; frame++) {
        painter->draw(painter->data, frame, scratch, 0);
        if (!st_encoder_encode(encoder, scratch, 0, frame - first, packets, error))
            return NULL;
    }
    if (!st_encoder_encode(encoder, NULL, 0, 0, packets, error))
        return NULL;
    /* A run too short to reorder must keep the others' delay between decoding and display. */
    for (unsigned i = 0; i < packets->len; i++)
        ((AVPacket *)packets->pdata[i])->dts = (int)i - encoder->context->has_b_frames;
    return g_steal_pointer(&packets);
}

static bool finish(StWriter *writer, GError **error) {
    const Video *video = writer->state;
    g_autoptr(GPtrArray) packets = st_packets_new();
    return st_encoder_encode(video->encoder, NULL, 0, 0, packets, error) &&
           append_packets(writer, packets, 0, error) &&
           check_muxer(writer, st_av.av_write_trailer(video->muxer), error) &&
           st_output_commit(writer->output, error);
}

static void video_free(void *state) {
    Video *video = state;
    AVIOContext *io = video->muxer ? video->muxer->pb : NULL;
    st_av.avformat_free_context(video->muxer);
    if (io)
        st_av.av_free(io->buffer);
    st_av.avio_context_free(&io);
    st_encoder_free(video->encoder);
    g_clear_error(&video->write_error);
    g_free(video);
}

static const AVCodec *choose_codec(const StWriter *writer, const AVOutputFormat *format,
                                   GError **error) {
    const char *name = writer->options.codec;
    bool lossless = g_str_equal(format->name, "matroska") || g_str_equal(format->name, "avi");
    enum AVCodecID usual = !lossless             ? format->video_codec
                           : writer->options.crf ? AV_CODEC_ID_H264
                                                 : AV_CODEC_ID_FFV1;
    const AVCodec *codec =
        name ? st_av.avcodec_find_encoder_by_name(name) : st_av.avcodec_find_encoder(usual);
    const AVCodecDescriptor *named =
        name && !codec ? st_av.avcodec_descriptor_get_by_name(name) : NULL;
    if (named)
        codec = st_av.avcodec_find_encoder(named->id);
    if (codec && codec->type == AVMEDIA_TYPE_VIDEO)
        return codec;
    g_set_error(error, ST_ERROR, name ? ST_ERROR_USAGE : ST_ERROR_OUTPUT,
                _("FFmpeg has no video encoder “%s” here"),
                name ? name : st_av.avcodec_get_name(usual));
    return NULL;
}

static bool start_file(StWriter *writer, const AVOutputFormat *format, GError **error) {
    Video *video = writer->state;
    const AVCodecContext *context = video->encoder->context;
    if (!st_writer_check(
            writer, st_av.avformat_alloc_output_context2(&video->muxer, format, NULL, NULL), error))
        return false;
    bool seekable = seek(writer, 0, SEEK_CUR) >= 0;
    video->muxer->pb = st_av.avio_alloc_context(st_av.av_malloc(BUFFER_BYTES), BUFFER_BYTES, 1,
                                                writer, NULL, write_bytes, seekable ? seek : NULL);
    AVStream *stream = st_av.avformat_new_stream(video->muxer, NULL);
    stream->time_base = context->time_base;
    stream->avg_frame_rate = context->framerate;
    stream->sample_aspect_ratio = context->sample_aspect_ratio;
    st_av.avcodec_parameters_from_context(stream->codecpar, context);
    if (st_av.avformat_write_header(video->muxer, NULL) >= 0 || video->write_error)
        return check_muxer(writer, 0, error);
    return st_fail(error, ST_ERROR_OUTPUT,
                   _("Cannot write “%s”: this kind of file takes no %s video"), writer->path,
                   context->codec->name);
}

bool st_video_sink_open(StWriter *writer, const char *extension, GError **error) {
    static const StSinkClass class = {video_free, add, finish, encode_run, append_run};
    if (!st_ffmpeg_load(error))
        return false;
    const AVOutputFormat *format = st_av.av_guess_format(NULL, extension, NULL);
    if (!format || (format->flags & AVFMT_NOFILE) || format->video_codec == AV_CODEC_ID_NONE ||
        format->video_codec == AV_CODEC_ID_PNG)
        return st_fail(error, ST_ERROR_USAGE,
                       _("Cannot tell what kind of file “%s” should be. End its name with .tif, "
                         ".png, .jpg, .mp4, .mkv or .avi"),
                       writer->path);
    if (writer->options.channels > 1 && !writer->options.colour)
        return st_fail(error, ST_ERROR_USAGE,
                       _("A video cannot hold %d channels; write a TIFF in place of “%s”"),
                       writer->options.channels, writer->path);
    const AVCodec *codec = choose_codec(writer, format, error);
    if (!codec)
        return false;
    Video *video = writer->state = g_new0(Video, 1);
    writer->class = &class;
    writer->rescales = st_encoder_rescales(&writer->options, codec);
    /* The encoders whose runs are known to join up. */
    writer->run_frames = g_str_equal(codec->name, "libx264") ? ST_KEYFRAME_INTERVAL
                         : codec->id == AV_CODEC_ID_FFV1     ? INTRA_RUN_FRAMES
                                                             : 0;
    video->flags = format->flags & AVFMT_GLOBALHEADER ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
    video->encoder = st_encoder_new(writer, codec, video->flags, writer->options.threads, error);
    return video->encoder && start_file(writer, format, error);
}
