#include "source/picture.h"

#include "core/error.h"
#include "core/limits.h"
#include "source/video/grey.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct StPictureDecoder {
    AVCodecContext *codec;
    AVFrame *frame;
    StGreyConverter converter;
};

StPictureDecoder *st_picture_decoder_new(void) {
    return g_new0(StPictureDecoder, 1);
}

void st_picture_decoder_free(StPictureDecoder *decoder) {
    if (!decoder)
        return;
    g_clear_pointer(&decoder->codec, st_av_codec_free);
    g_clear_pointer(&decoder->frame, st_av_frame_free);
    st_grey_converter_clear(&decoder->converter);
    g_free(decoder);
}

static enum AVCodecID codec_by_signature(const uint8_t *start) {
    return !memcmp(start, "\x89PNG", 4)        ? AV_CODEC_ID_PNG
           : !memcmp(start, "\xff\xd8\xff", 3) ? AV_CODEC_ID_MJPEG
           : !memcmp(start, "BM", 2)           ? AV_CODEC_ID_BMP
                                               : AV_CODEC_ID_NONE;
}

static bool read_file(const char *path, AVPacket *packet, GError **error) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return st_fail(error, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), path, g_strerror(errno));
    bool whole = fstat(fd, &status) == 0 && status.st_size < G_MAXINT &&
                 st_av.av_new_packet(packet, (int)status.st_size) == 0 &&
                 st_read_at(fd, packet->data, packet->size, 0);
    close(fd);
    return whole || st_fail(error, ST_ERROR_INPUT, _("Cannot read all of “%s”"), path);
}

static bool open_codec(StPictureDecoder *decoder, enum AVCodecID id) {
    if (decoder->codec && decoder->codec->codec_id == id)
        return true;
    g_clear_pointer(&decoder->codec, st_av_codec_free);
    const AVCodec *kind = st_av.avcodec_find_decoder(id);
    if (!kind)
        return false;
    g_autoptr(AVCodecContext) codec = st_av.avcodec_alloc_context3(kind);
    codec->max_pixels = ST_MAX_FRAME_PIXELS;
    codec->err_recognition = AV_EF_EXPLODE;
    if (st_av.avcodec_open2(codec, kind, NULL) == 0)
        decoder->codec = g_steal_pointer(&codec);
    return decoder->codec != NULL;
}

static StGreyOptions grey_options(const StPictureDecoder *decoder, int channel) {
    return (StGreyOptions){.orientation = st_grey_orientation(decoder->frame, NULL),
                           .channel = channel};
}

bool st_picture_decoder_load(StPictureDecoder *decoder, const char *path, StSourceInfo *info,
                             GError **error) {
    if (!st_ffmpeg_load(error))
        return false;
    g_autoptr(AVPacket) packet = st_av.av_packet_alloc();
    if (!read_file(path, packet, error))
        return false;
    if (!open_codec(decoder, codec_by_signature(packet->data)))
        return st_fail(error, ST_ERROR_INPUT, _("“%s” is not a PNG, JPEG or BMP picture"), path);
    if (!decoder->frame)
        decoder->frame = st_av.av_frame_alloc();
    st_av.av_frame_unref(decoder->frame);

    packet->flags |= AV_PKT_FLAG_KEY; /* or a PNG is added to the one before */
    bool decoded = st_av.avcodec_send_packet(decoder->codec, packet) == 0 &&
                   st_av.avcodec_receive_frame(decoder->codec, decoder->frame) == 0;
    if (!decoded) {
        g_clear_pointer(&decoder->codec, st_av_codec_free);
        return st_fail(error, ST_ERROR_INPUT, _("The picture “%s” is damaged"), path);
    }
    StGreyOptions options = grey_options(decoder, ST_CHANNEL_DEFAULT);
    st_grey_describe(decoder->frame, &options, info);
    info->lossy = decoder->codec->codec_id == AV_CODEC_ID_MJPEG;
    return st_check_frame_size(path, info->format.width, info->format.height, error);
}

bool st_picture_decoder_copy(StPictureDecoder *decoder, int channel, uint8_t *pixels,
                             size_t row_stride, GError **error) {
    StGreyOptions options = grey_options(decoder, channel);
    return st_grey_convert(&decoder->converter, decoder->frame, &options, pixels, row_stride,
                           error);
}
