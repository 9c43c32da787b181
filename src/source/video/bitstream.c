#include "source/video/bitstream.h"

enum {
    MAX_PLACEHOLDER_SIZE = 19,   /* of an MPEG-4 packet that codes no picture */
    FFV1_KEY_THRESHOLD = 0x7F80, /* its range coder's first bit marks a keyframe */
    VP8_SHOWN = 0x10,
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

static bool holds_two_pictures(const uint8_t *data, int size) {
    static const char start_code[] = {0, 0, 1, (char)0xB6};
    const uint8_t *first = memmem(data, size, start_code, sizeof start_code);
    return first && memmem(first + 1, data + size - first - 1, start_code, sizeof start_code);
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

static void parse(StBitstream *bitstream, const uint8_t *data, StPacket *packet) {
    AVCodecParserContext *parser = bitstream->parser;
    enum AVCodecID id = bitstream->codec->codec_id;
    uint8_t *output = NULL;
    int output_size = 0;
    parser->pict_type = AV_PICTURE_TYPE_I;
    st_av.av_parser_parse2(parser, bitstream->codec, &output, &output_size, data, packet->size,
                           AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
    bool counted = id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC;
    bool is_b = parser->pict_type == AV_PICTURE_TYPE_B;
    /* The first packet stays a keyframe even if it is damaged: there is no earlier one. */
    if (bitstream->packets > 0 &&
        (is_b || parser->pict_type == AV_PICTURE_TYPE_P || parser->pict_type == AV_PICTURE_TYPE_S ||
         (counted && parser->key_frame == 0)))
        packet->key = false;
    if (!bitstream->may_reorder)
        return;

    packet->order_count = counted ? parser->output_picture_number
                                  : count_by_type(bitstream, data, packet->size, &is_b);
    bitstream->reordered |= is_b && packet->order_count < bitstream->last_order_count;
    bitstream->last_order_count = packet->order_count;

    int structure = (int)parser->picture_structure;
    bool is_field = id == AV_CODEC_ID_H264 && (structure == AV_PICTURE_STRUCTURE_TOP_FIELD ||
                                               structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD);
    bool second_field = is_field && bitstream->first_field && bitstream->first_field != structure;
    bitstream->first_field = is_field && !second_field ? structure : 0;
    packet->hidden |= second_field;
    packet->key &= !second_field;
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
    bitstream->packets++;
}
