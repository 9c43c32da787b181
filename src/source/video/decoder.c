#include "source/video/decoder.h"

#include "core/error.h"
#include "core/limits.h"
#include "source/video/unfinished.h"

enum {
    NONE = G_MAXINT,
    MAX_SKIP_SIZE = 64, /* of a packet that only says that the picture stays the same */
};

struct StDecoder {
    int complaints; /* first, so that a codec's `opaque` also points to the decoder */
    const StPackets *packets;
    const StTimeline *timeline;
    int threads;
    AVCodecContext *single, *threaded, *codec; /* `codec` is the one at work, or NULL */
    StUnfinished unfinished;
    AVPacket *packet;

    int key, next_packet; /* where decoding started, and where it stands */
    bool draining, out_of_memory;
    int first_bad, first_bad_leading; /* packets, or NONE */
    int last_wanted, next_expected;   /* frames */
    AVFrame *current, *ahead;         /* each is empty or has its packet's index as pts */
};

StDecoder *st_decoder_new(const StPackets *packets, const StTimeline *timeline, int threads) {
    StDecoder *decoder = g_new(StDecoder, 1);
    *decoder = (StDecoder){
        .packets = packets,
        .timeline = timeline,
        .threads = threads,
        .packet = st_av.av_packet_alloc(),
        .current = st_av.av_frame_alloc(),
        .ahead = st_av.av_frame_alloc(),
    };
    return decoder;
}

void st_decoder_free(StDecoder *decoder) {
    if (!decoder)
        return;
    st_av_codec_free(decoder->single);
    st_av_codec_free(decoder->threaded);
    st_unfinished_clear(&decoder->unfinished);
    st_av_packet_free(decoder->packet);
    st_av_frame_free(decoder->current);
    st_av_frame_free(decoder->ahead);
    g_free(decoder);
}

static int send_packet(StDecoder *decoder, AVCodecContext *codec, int index, bool starting) {
    int result = AVERROR_INVALIDDATA;
    if (st_packets_fetch(decoder->packets, index, starting, decoder->packet))
        result = decoder->packet->size ? st_av.avcodec_send_packet(codec, decoder->packet) : 0;
    st_av.av_packet_unref(decoder->packet);
    return result;
}

/* Some streams give their parameters, or name the encoder whose quirks they have, only once. */
static void show_first_keyframe(StDecoder *decoder, AVCodecContext *codec) {
    send_packet(decoder, codec, decoder->timeline->frames[0].key, true);
    st_av.avcodec_send_packet(codec, NULL);
    while (st_av.avcodec_receive_frame(codec, decoder->ahead) == 0)
        st_av.av_frame_unref(decoder->ahead);
}

static int get_marked_buffer(AVCodecContext *codec, AVFrame *frame, int flags) {
    return st_unfinished_get_buffer(&((StDecoder *)codec->opaque)->unfinished, codec, frame, flags);
}

static AVCodecContext *open_codec(StDecoder *decoder, int threads, int key, GError **error) {
    const AVCodecParameters *parameters = decoder->packets->codec;
    const AVCodec *kind = st_av.avcodec_find_decoder(parameters->codec_id);
    g_autoptr(AVCodecContext) codec = st_av.avcodec_alloc_context3(kind);
    st_av.avcodec_parameters_to_context(codec, parameters);
    codec->opaque = &decoder->complaints;
    codec->max_pixels = ST_MAX_FRAME_PIXELS;
    codec->thread_count = threads;
    codec->thread_type = FF_THREAD_FRAME;    /* slice threads switch off the search for damage */
    codec->flags |= AV_CODEC_FLAG_UNALIGNED; /* crop exactly */
    /* Two decoders would also give up over harmless metadata. */
    if (parameters->codec_id != AV_CODEC_ID_H264 && parameters->codec_id != AV_CODEC_ID_TIFF)
        codec->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    /* It would drop pictures while it learns how far they are reordered. */
    if (parameters->codec_id == AV_CODEC_ID_H264)
        codec->has_b_frames = MAX(codec->has_b_frames, decoder->timeline->reorder_depth);
    if (parameters->codec_id == AV_CODEC_ID_HEVC) {
        codec->get_buffer2 = get_marked_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60
        G_GNUC_BEGIN_IGNORE_DEPRECATIONS
        codec->thread_safe_callbacks = 1;
        G_GNUC_END_IGNORE_DEPRECATIONS
#endif
    }
    int result = st_av.avcodec_open2(codec, kind, NULL);
    if (result < 0) {
        g_autofree char *reason = st_ffmpeg_reason(result);
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("The video's %s decoder cannot start: %s"),
                    kind->name, reason);
        return NULL;
    }
    if (key != decoder->timeline->frames[0].key && !decoder->packets->independent)
        show_first_keyframe(decoder, codec);
    return g_steal_pointer(&codec);
}

static bool restart(StDecoder *decoder, const StVideoFrame *frame, int threads, GError **error) {
    AVCodecContext **codec = threads > 1 ? &decoder->threaded : &decoder->single;
    st_av.av_frame_unref(decoder->current);
    st_av.av_frame_unref(decoder->ahead);
    if (decoder->codec)
        st_av.avcodec_flush_buffers(decoder->codec);
    /* A decoder cannot forget the headers of later packets. */
    if (frame->key < decoder->key && decoder->packets->changes_headers)
        g_clear_pointer(codec, st_av_codec_free);
    if (!*codec && (*codec = open_codec(decoder, threads, frame->key, error)))
        st_av.avcodec_flush_buffers(*codec);
    decoder->codec = *codec;
    st_unfinished_clear(&decoder->unfinished);
    g_atomic_int_set(&decoder->complaints, 0);
    decoder->key = decoder->next_packet = frame->key;
    decoder->draining = decoder->out_of_memory = false;
    decoder->first_bad = decoder->first_bad_leading = NONE;
    decoder->next_expected = frame->run_start;
    return decoder->codec != NULL;
}

/* Leading packets refer to pictures before the keyframe. They fail when decoding starts there,
 * which harms nothing else. */
static void note_damage(StDecoder *decoder, int packet) {
    bool leading = packet > decoder->key;
    for (int i = packet; leading && i > decoder->key; i--)
        leading = decoder->packets->items[i].leading;
    int *first = leading ? &decoder->first_bad_leading : &decoder->first_bad;
    *first = MIN(*first, packet);
}

/* Blames the packet sent last, which is exact for a single thread. With more, the leading packets
 * cannot take the blame, as it may be a later one's. */
static void check_progress(StDecoder *decoder, int result) {
    int packet = MAX(decoder->next_packet - 1, decoder->key);
    int complaints = (int)g_atomic_int_and((guint *)&decoder->complaints, 0);
    bool threaded = decoder->codec == decoder->threaded;
    if (packet == decoder->key && !threaded)
        complaints &= ~ST_COMPLAINT_NO_REFERENCE;
    decoder->out_of_memory |= result == AVERROR(ENOMEM);
    if (complaints || (result < 0 && result != AVERROR(EAGAIN) && result != AVERROR_EOF))
        note_damage(decoder, threaded ? decoder->key : packet);
}

static void feed(StDecoder *decoder) {
    decoder->draining = g_cancellable_is_cancelled(g_cancellable_get_current()) ||
                        decoder->next_packet == decoder->packets->count ||
                        decoder->next_packet >= decoder->first_bad;
    if (decoder->draining) {
        check_progress(decoder, st_av.avcodec_send_packet(decoder->codec, NULL));
        return;
    }
    int index = decoder->next_packet++;
    check_progress(decoder, send_packet(decoder, decoder->codec, index, index == decoder->key));
}

/* A decoder that has met damage may also drop sound pictures that it held back. */
static bool has_met_damage(const StDecoder *decoder) {
    return decoder->next_packet > decoder->first_bad;
}

static bool may_skip(const StDecoder *decoder, const StPacket *packet) {
    enum AVCodecID codec = decoder->packets->codec->codec_id;
    bool always_shows =
        (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC) && packet->size > 0;
    return !always_shows && !has_met_damage(decoder) && packet->size <= MAX_SKIP_SIZE &&
           !packet->key && !packet->corrupt;
}

/* A decoder may pass over a ruined packet without a word. */
static void expect_frames_before(StDecoder *decoder, int frame) {
    for (; decoder->next_expected < frame; decoder->next_expected++) {
        int packet = decoder->timeline->frames[decoder->next_expected].packet;
        if (packet >= decoder->key &&
            decoder->packets->items[packet].frame == decoder->next_expected &&
            !may_skip(decoder, &decoder->packets->items[packet]) && !has_met_damage(decoder))
            note_damage(decoder, packet);
    }
    decoder->next_expected = MAX(decoder->next_expected, frame + 1);
}

/* Puts the next sound picture of the movie in `ahead`; false at the end. */
static bool receive(StDecoder *decoder) {
    AVFrame *frame = decoder->ahead;
    for (;;) {
        int result = st_av.avcodec_receive_frame(decoder->codec, frame);
        check_progress(decoder, result);
        if (result < 0 && (decoder->draining || result == AVERROR_EOF))
            return false;
        if (result < 0) {
            feed(decoder);
            continue;
        }
        if (frame->pts >= decoder->key && frame->pts < decoder->next_packet) {
            int packet = (int)frame->pts, shown_as = decoder->packets->items[packet].frame;
            int64_t unfinished = st_unfinished_check(&decoder->unfinished, packet);
            if (unfinished >= 0)
                note_damage(decoder, (int)unfinished);
            if (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT)
                note_damage(decoder, packet);
            if (packet < decoder->first_bad && shown_as >= decoder->next_expected) {
                expect_frames_before(decoder, shown_as);
                return true;
            }
        }
        st_av.av_frame_unref(frame);
    }
}

static bool is_spoilt(const StDecoder *decoder, int packet) {
    bool opens_movie =
        decoder->packets->items[packet].frame < decoder->packets->items[decoder->key].frame;
    return decoder->first_bad <= packet || (opens_movie && decoder->first_bad_leading <= packet);
}

/* Decodes until `current` shows the packet; false if it cannot. */
static bool advance(StDecoder *decoder, int packet) {
    const StPacket *items = decoder->packets->items;
    decoder->last_wanted = items[packet].frame;
    while (!is_spoilt(decoder, packet)) {
        bool has_current = decoder->current->buf[0] != NULL;
        if (has_current && decoder->current->pts == packet)
            return true;
        if ((!decoder->ahead->buf[0] && !receive(decoder)) ||
            items[decoder->ahead->pts].frame > items[packet].frame)
            return has_current && may_skip(decoder, &items[packet]) && !is_spoilt(decoder, packet);
        AVFrame *spent = decoder->current;
        decoder->current = decoder->ahead;
        decoder->ahead = spent;
        st_av.av_frame_unref(spent);
    }
    return false;
}

static bool can_go_on(const StDecoder *decoder, const StVideoFrame *frame) {
    if (!decoder->codec || decoder->packets->items[frame->packet].frame < decoder->last_wanted)
        return false;
    bool at_full_speed = decoder->threads == 1 || decoder->codec == decoder->threaded;
    return frame->key == decoder->key ||
           (at_full_speed && decoder->first_bad == NONE && frame->key > decoder->key &&
            frame->key <= decoder->next_packet);
}

const AVFrame *st_decoder_read(StDecoder *decoder, int index, GError **error) {
    const StVideoFrame *frame = &decoder->timeline->frames[index];
    if (frame->packet < 0)
        return NULL;
    if (!can_go_on(decoder, frame) && !restart(decoder, frame, decoder->threads, error))
        return NULL;
    bool sound = advance(decoder, frame->packet);
    bool may_judge = decoder->codec == decoder->single && decoder->key == frame->key;
    if (!may_judge && (!sound || decoder->first_bad != NONE))
        sound = restart(decoder, frame, 1, error) && advance(decoder, frame->packet);
    int first_bad = decoder->first_bad;
    if (!sound && decoder->codec && frame->packet < first_bad && has_met_damage(decoder) &&
        restart(decoder, frame, 1, error)) {
        decoder->first_bad = first_bad;
        sound = advance(decoder, frame->packet);
    }
    if (sound || !decoder->codec)
        return sound ? decoder->current : NULL;
    if (g_cancellable_set_error_if_cancelled(g_cancellable_get_current(), error))
        decoder->last_wanted = NONE;
    else if (decoder->out_of_memory)
        g_set_error(error, ST_ERROR, ST_ERROR_LIMIT, _("Not enough memory to decode frame %d"),
                    index);
    return NULL;
}

const AVCodecContext *st_decoder_codec(const StDecoder *decoder) {
    return decoder->codec;
}
