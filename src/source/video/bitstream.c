#include "source/video/bitstream.h"

enum {
    MAX_PLACEHOLDER_SIZE = 19,   /* of an MPEG-4 packet that codes no picture */
    FFV1_KEY_THRESHOLD = 0x7F80, /* its range coder's first bit marks a keyframe */
    VP8_SHOWN = 0x10,
    AVC_LENGTH_SETTING = 4, /* where a codec's header says how long its units' lengths are */
    HEVC_LENGTH_SETTING = 21,
    LAST_AVC_SLICE_TYPE = 5,
    LAST_HEVC_SLICE_TYPE = 31,
};

void st_bitstream_init(StBitstream *bitstream, const AVCodecParameters *codec) {
    const AVCodecDescriptor *descriptor = st_av.avcodec_descriptor_get(codec->codec_id);
    *bitstream = (StBitstream){
        .codec = st_av.avcodec_alloc_context3(NULL),
        /* FFmpeg's table is wrong about these two. */
        .independent =
            codec->codec_id == AV_CODEC_ID_PNG ||
            (descriptor->props & AV_CODEC_PROP_INTRA_ONLY && codec->codec_id != AV_CODEC_ID_FFV1),
        .may_reorder = descriptor->props & AV_CODEC_PROP_REORDER,
    };
    st_av.avcodec_parameters_to_context(bitstream->codec, codec);
    if (!bitstream->independent && codec->codec_id != AV_CODEC_ID_FFV1)
        bitstream->parser = st_av.av_parser_init(codec->codec_id);
    if (bitstream->parser)
        bitstream->parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
}

void st_bitstream_clear(StBitstream *bitstream) {
    g_clear_pointer(&bitstream->parser, st_av.av_parser_close);
    g_clear_pointer(&bitstream->codec, st_av_codec_free);
}

bool st_bitstream_knows_keyframes(const StBitstream *bitstream) {
    return bitstream->independent || bitstream->parser ||
           bitstream->codec->codec_id == AV_CODEC_ID_FFV1;
}

/* What follows the next MPEG-4 picture's start code, or NULL. */
static const uint8_t *find_picture(const uint8_t *data, const uint8_t *end) {
    static const uint8_t start_code[] = {0, 0, 1, 0xB6};
    const uint8_t *found = memmem(data, end - data, start_code, sizeof start_code);
    return found ? found + sizeof start_code : NULL;
}

static bool holds_two_pictures(const uint8_t *data, int size) {
    const uint8_t *first = find_picture(data, data + size);
    return first && find_picture(first, data + size);
}

/* Before H.264, B-pictures simply come before the anchor that was decoded last. */
static int count_by_type(StBitstream *bitstream, const uint8_t *data, int size, bool *is_b) {
    if (bitstream->codec->codec_id == AV_CODEC_ID_MPEG4) {
        *is_b = *is_b || (bitstream->packed && size <= MAX_PLACEHOLDER_SIZE);
        bitstream->packed = *is_b ? bitstream->packed && size > MAX_PLACEHOLDER_SIZE
                                  : holds_two_pictures(data, size);
    }
    bitstream->anchors += !*is_b;
    return 2 * bitstream->anchors - *is_b;
}

/* Whether a picture's count fits those before it. The parser repeats the last one where a header
 * is unreadable, and counts start again after a keyframe that was lost. */
static bool count_is_plausible(StBitstream *bitstream, int count, bool is_key) {
    int known = is_key ? 0 : MIN(bitstream->counts_since_key, ST_MAX_REORDER_DEPTH), later = 0;
    bool repeated = false;
    for (int i = 0; i < known; i++) {
        repeated |= bitstream->recent_counts[i] == count;
        later += bitstream->recent_counts[i] > count;
    }
    bool plausible = !repeated && later < ST_MAX_REORDER_DEPTH;
    if (is_key || !plausible)
        bitstream->counts_since_key = 0;
    bitstream->recent_counts[bitstream->counts_since_key++ % ST_MAX_REORDER_DEPTH] = count;
    return plausible;
}

static bool is_second_field(StBitstream *bitstream) {
    int structure = (int)bitstream->parser->picture_structure;
    bool is_field = bitstream->codec->codec_id == AV_CODEC_ID_H264 &&
                    (structure == AV_PICTURE_STRUCTURE_TOP_FIELD ||
                     structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD);
    bool second = is_field && bitstream->first_field && bitstream->first_field != structure;
    bitstream->first_field = is_field && !second ? structure : 0;
    return second;
}

static void parse(StBitstream *bitstream, const uint8_t *data, StPacket *packet) {
    AVCodecParserContext *parser = bitstream->parser;
    enum AVCodecID id = bitstream->codec->codec_id;
    uint8_t *output = NULL;
    int output_size = 0;
    parser->pict_type = AV_PICTURE_TYPE_I;
    st_av.av_parser_parse2(parser, bitstream->codec, &output, &output_size, data, packet->size,
                           AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
    if (is_second_field(bitstream)) {
        packet->hidden = true;
        packet->key = false;
        packet->order_count = bitstream->last_order_count;
        return;
    }

    bool is_b = parser->pict_type == AV_PICTURE_TYPE_B;
    bool predicted =
        is_b || parser->pict_type == AV_PICTURE_TYPE_P || parser->pict_type == AV_PICTURE_TYPE_S;
    if (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC) {
        predicted |= parser->key_frame == 0;
        packet->order_count = parser->output_picture_number;
        packet->untyped = !count_is_plausible(bitstream, packet->order_count, !predicted);
    } else {
        packet->order_count = count_by_type(bitstream, data, packet->size, &is_b);
        packet->untyped = id == AV_CODEC_ID_MPEG4 && !find_picture(data, data + packet->size);
    }
    /* The first packet stays a keyframe even if it is damaged: there is no earlier one. */
    packet->key &= !predicted || bitstream->packets == 0;
    bitstream->reordered |= bitstream->may_reorder && is_b && !packet->untyped &&
                            packet->order_count < bitstream->last_order_count;
    bitstream->last_order_count = packet->order_count;
}

static bool ends_in_zeros(const uint8_t *data, int size) {
    static const uint8_t zeros[8];
    return size > (int)sizeof zeros && !memcmp(data + size - sizeof zeros, zeros, sizeof zeros);
}

void st_bitstream_inspect(StBitstream *bitstream, const uint8_t *data, StPacket *packet) {
    enum AVCodecID id = bitstream->codec->codec_id;
    if (packet->size == 0) {
        packet->key = false;
        packet->order_count = bitstream->last_order_count;
    } else if (bitstream->independent) {
        packet->key = true;
    } else if (id == AV_CODEC_ID_FFV1) {
        packet->key &= (data[0] << 8 | data[1]) >= FFV1_KEY_THRESHOLD || bitstream->packets == 0;
    } else if (bitstream->parser && (packet->key || bitstream->may_reorder)) {
        parse(bitstream, data, packet);
    }
    if (id == AV_CODEC_ID_VP8 && packet->size > 0 && !(data[0] & VP8_SHOWN) && data[0] & 1)
        packet->hidden = true;
    packet->zero_tail = id == AV_CODEC_ID_HEVC && ends_in_zeros(data, packet->size);
    bitstream->packets++;
}

/* H.264 and HEVC escape runs of zeros, so only a start code or padding can hold one. */
static bool has_stray_zeros(const uint8_t *byte, const uint8_t *end) {
    static const uint8_t zeros[4];
    while ((byte = memmem(byte, end - byte, zeros, sizeof zeros))) {
        while (byte < end && *byte == 0)
            byte++;
        if (byte < end && *byte != 1)
            return true;
    }
    return false;
}

static bool has_broken_slice(const AVCodecParameters *codec, const uint8_t *data, int size) {
    bool is_h264 = codec->codec_id == AV_CODEC_ID_H264;
    int setting = is_h264 ? AVC_LENGTH_SETTING : HEVC_LENGTH_SETTING;
    const uint8_t *end = data + size;
    if (codec->extradata_size <= setting || codec->extradata[0] != 1)
        return has_stray_zeros(data, end);
    int length_size = (codec->extradata[setting] & 3) + 1;
    while (end - data > length_size) {
        int64_t length = 0;
        for (int i = 0; i < length_size; i++)
            length = length << 8 | *data++;
        length = MIN(length, end - data);
        bool is_slice =
            is_h264 ? (*data & 31) <= LAST_AVC_SLICE_TYPE : *data >> 1 <= LAST_HEVC_SLICE_TYPE;
        if (is_slice && has_stray_zeros(data, data + length))
            return true;
        data += length;
    }
    return false;
}

bool st_bitstream_is_broken(const AVCodecParameters *codec, const uint8_t *data, int size) {
    switch (codec->codec_id) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
        return has_broken_slice(codec, data, size);
    case AV_CODEC_ID_FFV1: /* slices end with their size, and zeros pass their checksum */
        return codec->extradata_size > 0 && ends_in_zeros(data, size);
    case AV_CODEC_ID_MPEG4:
        return size > MAX_PLACEHOLDER_SIZE && !find_picture(data, data + size);
    default:
        return false;
    }
}
