#include "source/writing/encoder.h"

#include "core/error.h"

#include <math.h>

enum {
    DEFAULT_RATE = 25,
    DEFAULT_CRF = 14,
    BEST_QUANTISER = 2,
    NEUTRAL_CHROMA = 128,
    SMALLEST_SLICED_SIDE = 64,
};

bool st_writer_check(const StWriter *writer, int code, GError **error) {
    if (code >= 0)
        return true;
    g_autofree char *reason = st_ffmpeg_reason(code);
    return st_fail(error, ST_ERROR_OUTPUT, _("Cannot write “%s”: %s"), writer->path, reason);
}

static enum AVPixelFormat first_supported(const AVCodec *codec, const enum AVPixelFormat *wanted) {
    for (; *wanted != AV_PIX_FMT_NONE && codec->pix_fmts; wanted++)
        for (const enum AVPixelFormat *known = codec->pix_fmts; *known != AV_PIX_FMT_NONE; known++)
            if (*known == *wanted)
                return *wanted;
    return *wanted;
}

#define FIRST_SUPPORTED(codec, ...) \
    first_supported(codec, (const enum AVPixelFormat[]){__VA_ARGS__, AV_PIX_FMT_NONE})

static enum AVPixelFormat choose_format(const StWriterOptions *options, const AVCodec *codec) {
    enum AVPixelFormat format = AV_PIX_FMT_NONE;
    bool lossless = !(st_av.avcodec_descriptor_get(codec->id)->props & AV_CODEC_PROP_LOSSY);
    if (lossless && options->format.type != ST_SAMPLE_U8)
        format = options->colour ? FIRST_SUPPORTED(codec, AV_PIX_FMT_GBRP16, AV_PIX_FMT_RGB48BE)
                                 : FIRST_SUPPORTED(codec, AV_PIX_FMT_GRAY16, AV_PIX_FMT_GRAY16BE);
    if (lossless && format == AV_PIX_FMT_NONE && !options->colour)
        format = FIRST_SUPPORTED(codec, AV_PIX_FMT_GRAY8);
    if (lossless && format == AV_PIX_FMT_NONE)
        format = FIRST_SUPPORTED(codec, AV_PIX_FMT_BGR24, AV_PIX_FMT_RGB24, AV_PIX_FMT_0RGB32,
                                 AV_PIX_FMT_GBRP);
    /* Players want 4:2:0, which H.264 and HEVC have only at even sizes. */
    if (format == AV_PIX_FMT_NONE && (options->format.width | options->format.height) % 2)
        format = FIRST_SUPPORTED(codec, AV_PIX_FMT_YUV444P);
    if (format == AV_PIX_FMT_NONE)
        format = FIRST_SUPPORTED(codec, AV_PIX_FMT_YUV420P);
    return format != AV_PIX_FMT_NONE ? format : codec->pix_fmts[0];
}

static bool has_16_bits(enum AVPixelFormat format) {
    return st_av.av_pix_fmt_desc_get(format)->comp[0].depth == 16;
}

bool st_encoder_rescales(const StWriterOptions *options, const AVCodec *codec) {
    StSampleType type = options->format.type;
    return type == ST_SAMPLE_F32 ||
           (type == ST_SAMPLE_U16 && !has_16_bits(choose_format(options, codec)));
}

static bool set_option(AVCodecContext *context, const char *name, const char *value) {
    return st_av.av_opt_set(context, name, value, AV_OPT_SEARCH_CHILDREN) >= 0;
}

static void set_quality(AVCodecContext *context, int crf) {
    g_autofree char *factor = g_strdup_printf("%d", crf ? crf : DEFAULT_CRF);
    context->gop_size = ST_KEYFRAME_INTERVAL;
    if (context->codec_id == AV_CODEC_ID_FFV1) {
        /* Frames that stand alone decode side by side, and version 3 has checksums. */
        context->gop_size = 1;
        if (MIN(context->width, context->height) >= SMALLEST_SLICED_SIDE)
            context->level = 3;
    } else if (context->codec_id == AV_CODEC_ID_PNG) {
        context->compression_level = 1;
        set_option(context, "pred", "up");
    } else if (set_option(context, "crf", factor)) {
        context->bit_rate = 0;
        /* Each run has an encoder of its own, and all must agree on the headers. */
        if (set_option(context, "x264-params", "stitchable=1:scenecut=0"))
            set_option(context, "preset", "veryfast");
        set_option(context, "x265-params", "log-level=none");
    } else {
        context->flags |= AV_CODEC_FLAG_QSCALE;
        context->global_quality = BEST_QUANTISER * FF_QP2LAMBDA;
    }
}

static AVFrame *new_frame(const AVCodecContext *context, enum AVPixelFormat format) {
    g_autoptr(AVFrame) frame = st_av.av_frame_alloc();
    frame->width = context->width;
    frame->height = context->height;
    frame->format = format;
    frame->color_range = context->color_range;
    frame->quality = context->global_quality;
    return st_av.av_frame_get_buffer(frame, 0) >= 0 ? g_steal_pointer(&frame) : NULL;
}

static bool prepare_frames(StEncoder *encoder) {
    const AVCodecContext *context = encoder->context;
    enum AVPixelFormat format = context->pix_fmt;
    bool colour = encoder->writer->options.colour;
    enum AVPixelFormat own = has_16_bits(format) ? (colour ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_GRAY16)
                                                 : (colour ? AV_PIX_FMT_GBRP : AV_PIX_FMT_GRAY8);
    encoder->frame = new_frame(context, format);
    if (format == own ||
        (!colour && (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUV444P)))
        return encoder->frame;
    encoder->planes = new_frame(context, own);
    encoder->scaler =
        st_av.sws_getContext(context->width, context->height, own, context->width, context->height,
                             format, SWS_BILINEAR | SWS_ACCURATE_RND, NULL, NULL, NULL);
    const int *matrix = st_av.sws_getCoefficients(SWS_CS_ITU601);
    if (encoder->scaler)
        st_av.sws_setColorspaceDetails(encoder->scaler, matrix, 1, matrix, 1, 0, 1 << 16, 1 << 16);
    return encoder->frame && encoder->planes && encoder->scaler;
}

StEncoder *st_encoder_new(const StWriter *writer, const AVCodec *codec, int flags, int threads,
                          GError **error) {
    const StWriterOptions *options = &writer->options;
    g_autoptr(StEncoder) encoder = g_new0(StEncoder, 1);
    encoder->writer = writer;
    AVCodecContext *context = encoder->context = st_av.avcodec_alloc_context3(codec);
    double rate = options->interval_s > 0 ? 1 / options->interval_s : DEFAULT_RATE;
    context->framerate = st_av.av_d2q(rate, (int)CLAMP(2 * MAX(rate, 1 / rate), G_MAXUINT16, 1e9));
    context->time_base = av_inv_q(context->framerate);
    context->width = options->format.width;
    context->height = options->format.height;
    if (options->pixel_size_um > 0 && options->pixel_height_um > 0)
        context->sample_aspect_ratio =
            st_av.av_d2q(options->pixel_size_um / options->pixel_height_um, G_MAXUINT8);
    context->pix_fmt = choose_format(options, codec);
    context->color_range = AVCOL_RANGE_JPEG; /* the full range, so that grey values stay */
    const AVPixFmtDescriptor *layout = st_av.av_pix_fmt_desc_get(context->pix_fmt);
    if (layout->nb_components >= 3 && !(layout->flags & AV_PIX_FMT_FLAG_RGB))
        context->colorspace = AVCOL_SPC_SMPTE170M;
    context->flags |= flags;
    context->thread_count = threads;
    set_quality(context, options->crf);
    int code = st_av.avcodec_open2(context, codec, NULL);
    if (code < 0) {
        g_autofree char *reason = st_ffmpeg_reason(code);
        g_set_error(error, ST_ERROR, ST_ERROR_OUTPUT,
                    _("Cannot write “%s”: the encoder %s refuses %d×%d pixels at %g frames a "
                      "second (%s)"),
                    writer->path, codec->name, context->width, context->height, rate, reason);
        return NULL;
    }
    return st_writer_check(writer, prepare_frames(encoder) ? 0 : AVERROR(ENOMEM), error)
               ? g_steal_pointer(&encoder)
               : NULL;
}

void st_encoder_free(StEncoder *encoder) {
    if (!encoder)
        return;
    st_av_codec_free(encoder->context);
    st_av_frame_free(encoder->frame);
    st_av_frame_free(encoder->planes);
    st_av.sws_freeContext(encoder->scaler);
    g_free(encoder);
}

static void copy_plane(const StWriter *writer, const StBatch *planes, int at, AVFrame *frame,
                       int index) {
    StFormat format = planes->format;
    bool deep = has_16_bits(frame->format);
    float top = deep ? G_MAXUINT16 : G_MAXUINT8, black = (float)writer->options.black;
    float gain = writer->rescales ? top / (float)(writer->options.white - black) : 1;
    for (int y = 0; y < format.height; y++) {
        uint8_t *row = frame->data[index] + (ptrdiff_t)y * frame->linesize[index];
        if (!writer->rescales && deep == (format.type == ST_SAMPLE_U16)) {
            memcpy(row, st_batch_row(planes, at, y), format.width * st_sample_size(format.type));
            continue;
        }
        for (int x = 0; x < format.width; x++) {
            float value = (st_batch_sample(planes, at, x, y) - black) * gain + 0.5F;
            value = value > 0 ? MIN(value, top) : 0;
            if (deep)
                ((uint16_t *)(void *)row)[x] = (uint16_t)value;
            else
                row[x] = (uint8_t)value;
        }
    }
}

static int send_frame(const StEncoder *encoder, const StBatch *planes, int at, int number) {
    static const int gbr_planes[] = {2, 0, 1};
    AVFrame *frame = encoder->frame, *own = encoder->planes ? encoder->planes : frame;
    int code = st_av.av_frame_make_writable(frame);
    if (code < 0)
        return code;
    bool colour = encoder->writer->options.colour;
    for (int i = 0; i < (colour ? 3 : 1); i++)
        copy_plane(encoder->writer, planes, at + i, own, colour ? gbr_planes[i] : 0);
    int chroma_rows = own->format == AV_PIX_FMT_YUV420P ? (own->height + 1) / 2 : own->height;
    if (own->format == AV_PIX_FMT_YUV420P || own->format == AV_PIX_FMT_YUV444P)
        for (int i = 1; i <= 2; i++)
            memset(own->data[i], NEUTRAL_CHROMA, (size_t)chroma_rows * own->linesize[i]);
    if (encoder->scaler)
        st_av.sws_scale(encoder->scaler, (const uint8_t *const *)own->data, own->linesize, 0,
                        own->height, frame->data, frame->linesize);
    frame->pts = number;
    return st_av.avcodec_send_frame(encoder->context, frame);
}

GPtrArray *st_packets_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)st_av_packet_free);
}

bool st_encoder_encode(StEncoder *encoder, const StBatch *planes, int at, int frame,
                       GPtrArray *packets, GError **error) {
    int code = planes ? send_frame(encoder, planes, at, frame)
                      : st_av.avcodec_send_frame(encoder->context, NULL);
    while (code >= 0) {
        g_autoptr(AVPacket) packet = st_av.av_packet_alloc();
        code = st_av.avcodec_receive_packet(encoder->context, packet);
        if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
            return true;
        g_ptr_array_add(packets, g_steal_pointer(&packet));
    }
    return st_writer_check(encoder->writer, code, error);
}
