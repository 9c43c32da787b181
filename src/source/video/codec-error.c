#include "source/video/codec-error.h"

/* Reads an Exp-Golomb number from the top of `bits`. */
static unsigned take_number(uint32_t *bits) {
    int length = MIN(2 * __builtin_clz(*bits | 1) + 1, 31);
    unsigned number = (*bits >> (32 - length)) - 1;
    *bits <<= length;
    return number;
}

/* Whether the bytes hold an H.264 sequence parameter set that bypasses the transform. */
static bool declares_lossless(const uint8_t *bytes, int size) {
    for (int i = 0; i + 8 <= size; i++) {
        if ((bytes[i] & 0x9f) != 7 || bytes[i + 1] != FF_PROFILE_H264_HIGH_444_PREDICTIVE)
            continue;
        uint32_t bits = (uint32_t)bytes[i + 4] << 24 | (uint32_t)bytes[i + 5] << 16 |
                        (uint32_t)bytes[i + 6] << 8 | bytes[i + 7];
        take_number(&bits);          /* the set's own */
        if (take_number(&bits) == 3) /* the chroma format, which then brings a flag */
            bits <<= 1;
        take_number(&bits); /* the depths of luma and chroma */
        take_number(&bits);
        return bits >> 31;
    }
    return false;
}

/* FFmpeg does not tell. Where the container keeps no parameters, the first packet starts with them.
 */
static bool is_lossless_h264(const StPackets *packets) {
    const AVCodecParameters *codec = packets->codec;
    if (codec->codec_id != AV_CODEC_ID_H264)
        return false;
    if (codec->extradata_size > 0)
        return declares_lossless(codec->extradata, codec->extradata_size);
    AVPacket *first = st_av.av_packet_alloc();
    bool lossless = st_packets_fetch(packets, 0, true, first) &&
                    declares_lossless(first->data, MIN(first->size, 32));
    st_av.av_packet_free(&first);
    return lossless;
}

/* From the bits per pixel, by a curve measured on H.264, HEVC and MPEG-4. */
float st_codec_variance(const StPackets *packets, const AVCodecContext *decoder, StFormat format) {
    const AVCodecDescriptor *kind = st_av.avcodec_descriptor_get(packets->codec->codec_id);
    if (!kind || !(kind->props & AV_CODEC_PROP_LOSSY) ||
        decoder->properties & FF_CODEC_PROPERTY_LOSSLESS || is_lossless_h264(packets))
        return 0;
    const double transparent_bits = 2.5, most = 0.06 * 0.06;
    double bytes = 0;
    bool predicted = false;
    for (int i = 0; i < packets->count; i++) {
        bytes += packets->items[i].size;
        predicted |= !packets->items[i].key;
    }
    double bits = 8 * bytes / packets->count / format.width / format.height;
    double scale = packets->codec->codec_id == AV_CODEC_ID_H264 ? 1.5e-4 : 6e-4;
    return predicted ? (float)CLAMP(scale * (1 / bits - 1 / transparent_bits), 0, most) : 0;
}
