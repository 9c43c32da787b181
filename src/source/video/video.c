#include "source/video/video.h"
#include "source/video/codec-error.h"

#include "core/error.h"
#include "source/video/cine.h"
#include "source/video/decoder.h"
#include "source/video/nvdec.h"

#include <math.h>

enum {
    MAX_DAMAGED_RUNS_AT_START = 1000, /* after so many, the file is taken for something else */
    MAX_FRAME_THREADS = 16,           /* FFmpeg gains nothing from more */
};

typedef struct {
    StVideo *video;
    StDecoder *decoder;
    StGreyConverter converter;
} Cursor;

static void finalize(StBackend *backend) {
    StVideo *video = (StVideo *)backend;
    st_packets_free(video->packets);
    st_timeline_clear(&video->timeline);
}

static void *cursor_new(StBackend *backend, int threads, G_GNUC_UNUSED GError **error) {
    Cursor *cursor = g_new0(Cursor, 1);
    StVideo *video = cursor->video = (StVideo *)backend;
    threads = video->packets->independent ? 1 : MIN(threads, MAX_FRAME_THREADS);
    cursor->decoder = st_decoder_new(video->packets, &video->timeline, threads);
    return cursor;
}

static void cursor_free(void *data) {
    Cursor *cursor = data;
    st_decoder_free(cursor->decoder);
    st_grey_converter_clear(&cursor->converter);
    g_free(cursor);
}

static StReadResult read_frame(void *data, int index, uint8_t *pixels, size_t row_stride,
                               GError **error) {
    Cursor *cursor = data;
    StVideo *video = cursor->video;
    const char *path = video->backend.files->pdata[0];
    GError *failure = NULL;
    const AVFrame *frame = st_decoder_read(cursor->decoder, index, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return ST_READ_FAILED;
    }
    if (!frame) {
        st_backend_warn(&video->backend, _("“%s” has damaged frames, which cannot be read"), path);
        return ST_READ_DAMAGED;
    }
    StSourceInfo info;
    st_grey_describe(frame, &video->grey, &info);
    if (memcmp(&info.format, &video->backend.info.format, sizeof info.format) != 0) {
        st_backend_warn(
            &video->backend,
            _("“%s” also has frames of %d×%d pixels and %d bits, unlike its first; they "
              "count as unreadable"),
            path, info.format.width, info.format.height, info.bit_depth);
        return ST_READ_DAMAGED;
    }
    return st_grey_convert(&cursor->converter, frame, &video->grey, pixels, row_stride, error)
               ? ST_READ_OK
               : ST_READ_FAILED;
}

static int run_start(const StBackend *backend, int frame) {
    return ((const StVideo *)backend)->timeline.frames[frame].run_start;
}

static const StBackendClass video_class = {finalize, cursor_new, cursor_free, read_frame,
                                           run_start};

const StVideo *st_backend_video(const StBackend *backend) {
    return backend->class == &video_class ? (const StVideo *)backend : NULL;
}

/* A stream cut from a longer one may open with pictures whose references are gone. Players skip
 * them, so they are no frames of the movie. Returns how many there are. */
static int hide_orphans(StVideo *video) {
    const StVideoFrame *frames = video->timeline.frames;
    StPacket *packets = video->packets->items;
    g_autoptr(StDecoder) decoder = st_decoder_new(video->packets, &video->timeline, 1);
    int count = 0;
    while (count < packets[frames[0].key].frame && !st_decoder_read(decoder, count, NULL))
        count++;
    for (int i = 0; i < count; i++)
        if (frames[i].packet >= 0)
            packets[frames[i].packet].hidden = true;
    return count;
}

static bool list_frames(StVideo *video, StContainer *container, GError **error) {
    video->packets = st_packets_index(container, error);
    if (!video->packets || !st_timeline_init(&video->timeline, container, video->packets, error))
        return false;
    int orphans = hide_orphans(video);
    if (orphans) {
        st_timeline_clear(&video->timeline);
        if (!st_timeline_init(&video->timeline, container, video->packets, error))
            return false;
    }
    int count = video->backend.info.frames = video->timeline.count;
    if (orphans + video->timeline.undecodable > 0)
        st_backend_warn(
            &video->backend,
            _("“%s” begins with frames that cannot be decoded (%d); frame 0 is the first "
              "that can"),
            container->path, orphans + video->timeline.undecodable);
    if (video->packets->cut_short)
        st_backend_warn(&video->backend, _("“%s” is cut short: it ends after frame %d"),
                        container->path, count - 1);
    return true;
}

static const AVFrame *first_sound_frame(const StVideo *video, const StContainer *container,
                                        StDecoder *decoder, GError **error) {
    GError *failure = NULL;
    int runs = 0;
    for (int i = 0; i < video->timeline.count && runs < MAX_DAMAGED_RUNS_AT_START && !failure;
         i++) {
        if (video->timeline.frames[i].run_start != i)
            continue;
        const AVFrame *frame = st_decoder_read(decoder, i, &failure);
        if (frame)
            return frame;
        runs++;
    }
    g_clear_error(&failure);
    st_container_refuse(container, error);
    return NULL;
}

/* FFmpeg stretches a camera's 10 to 14 raw bits to 16. */
static int added_bits(const AVCodecParameters *codec, const AVFrame *frame) {
    int bits = codec->bits_per_coded_sample;
    bool grey = frame->format == AV_PIX_FMT_GRAY16LE || frame->format == AV_PIX_FMT_GRAY16BE;
    return codec->codec_id == AV_CODEC_ID_RAWVIDEO && grey && bits > 8 && bits < 16 ? 16 - bits : 0;
}

static bool describe_pixels(StVideo *video, const StContainer *container, const AVFrame *frame,
                            int channel, GError **error) {
    StSourceInfo *info = &video->backend.info;
    /* Grey recordings are mostly stored with blank colour planes. Colour may yet come later, so a
     * user who asks for green or blue is believed. */
    bool grey = channel <= 0 && st_grey_is_colourless(frame);

    video->grey = (StGreyOptions){
        .orientation = st_grey_orientation(frame, st_container_display_matrix(container)),
        .channel = grey ? ST_CHANNEL_DEFAULT : channel,
        .shift = added_bits(video->packets->codec, frame),
    };
    st_grey_describe(frame, &video->grey, info);
    const AVCodecDescriptor *codec = st_av.avcodec_descriptor_get(video->packets->codec->codec_id);
    info->lossy |= codec && codec->props & AV_CODEC_PROP_LOSSY;
    if (grey) {
        info->colour = false;
        info->channels = 1;
    }

    AVRational shape = container->stream->sample_aspect_ratio;
    if (shape.num <= 0 || shape.den <= 0)
        shape = frame->sample_aspect_ratio;
    if (shape.num > 0 && shape.den > 0 && shape.num != shape.den) {
        info->pixel_aspect = av_q2d(video->grey.orientation.transpose ? shape : av_inv_q(shape));
        st_backend_warn(
            &video->backend,
            _("The pixels of “%s” are %.4g times as high as wide. Positions count stored "
              "pixels, and a pixel size is taken as their width"),
            container->path, info->pixel_aspect);
    }
    return st_check_frame_size(container->path, info->format.width, info->format.height, error);
}

static void describe_time(StVideo *video, const StContainer *container, double coded_rate) {
    StBackend *backend = &video->backend;
    const AVInputFormat *kind = container->demuxer->iformat;
    bool pictures = g_str_has_suffix(kind->name, "_pipe") || st_container_is(container, "image2");
    if (pictures)
        return;
    bool is_cine = st_container_is(container, "cine");
    backend->times = is_cine ? st_cine_times(container->fd, backend->info.frames) : NULL;
    if (backend->times && backend->info.frames > 1) {
        backend->info.time_source = ST_TIME_ACQUISITION;
        return;
    }
    g_free(backend->times);
    backend->times = g_steal_pointer(&video->timeline.times);
    backend->info.interval_s = video->timeline.interval_s;
    double rate =
        kind->flags & AVFMT_NOTIMESTAMPS ? coded_rate : av_q2d(container->stream->avg_frame_rate);
    if (!(rate > 0))
        rate = coded_rate;
    if ((!backend->times || backend->info.frames == 1) && rate > 0)
        backend->info.interval_s = 1 / rate;
    if (backend->times || rate > 0)
        backend->info.time_source = is_cine ? ST_TIME_ACQUISITION : ST_TIME_PLAYBACK;
}

/* Fitted to H.264, HEVC, MJPEG and FFV1, which it meets within a factor of two. */
static double guess_read_cost(const StVideo *video) {
    const StPackets *packets = video->packets;
    double bytes = 0;
    for (int i = 0; i < packets->count; i++)
        bytes += packets->items[i].size;
    bytes /= video->timeline.count;
    if (packets->codec->codec_id == AV_CODEC_ID_RAWVIDEO)
        return 0.2e-9 * bytes;
    double byte_s = packets->independent                           ? 12e-9
                    : packets->codec->codec_id == AV_CODEC_ID_FFV1 ? 30e-9
                                                                   : 100e-9;
    StFormat format = video->backend.info.format;
    return 2e-9 * format.width * format.height + byte_s * bytes;
}

StBackend *st_video_open(const char *path, const StSourceOptions *options, GError **error) {
    g_autoptr(StContainer) container = st_container_open(path, error);
    if (!container)
        return NULL;
    g_autoptr(StBackend) backend = st_backend_new(&video_class, sizeof(StVideo));
    StVideo *video = (StVideo *)backend;
    g_ptr_array_add(backend->files, g_strdup(path));
    if (!list_frames(video, container, error))
        return NULL;

    g_autoptr(StDecoder) decoder = st_decoder_new(video->packets, &video->timeline, 1);
    const AVFrame *frame = first_sound_frame(video, container, decoder, error);
    if (!frame || !describe_pixels(video, container, frame, options->channel, error))
        return NULL;
    const AVCodecContext *codec = st_decoder_codec(decoder);
    video->profile = codec->profile;
    backend->info.codec_variance = st_codec_variance(video->packets, codec, backend->info.format);
    describe_time(video, container, codec->framerate.den ? av_q2d(codec->framerate) : 0);
    backend->info.read_cost_s = guess_read_cost(video);
    backend->info.suits_nvdec = st_nvdec_suits(backend);
    return g_steal_pointer(&backend);
}
