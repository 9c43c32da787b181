/* What a packet's own headers say. Containers can be wrong about keyframes, and some do not record
 * the order in which pictures are shown. */
#pragma once

#include "source/video/packets.h"

enum {
    ST_MAX_REORDER_DEPTH = 16
};

typedef struct {
    AVCodecContext *codec;
    AVCodecParserContext *parser; /* NULL for codecs without one */
    bool independent;             /* no picture needs another */
    bool may_reorder, reordered;
    bool packed;     /* DivX has put a B-picture into the packet before its own */
    int first_field; /* the structure of a field that waits for its pair, or 0 */
    int last_order_count, anchors, packets;
    int recent_counts[ST_MAX_REORDER_DEPTH], counts_since_key;
} StBitstream;

void st_bitstream_init(StBitstream *bitstream, const AVCodecParameters *codec);
void st_bitstream_clear(StBitstream *bitstream);

/* Call it for every packet in turn. `data` is followed by FFmpeg's padding. */
void st_bitstream_inspect(StBitstream *bitstream, const uint8_t *data, StPacket *packet);

/* Whether keyframes are recognised whatever the container says. */
bool st_bitstream_knows_keyframes(const StBitstream *bitstream);

/* Finds damage that decoders pass over in silence, above all blocks of zeros. */
bool st_bitstream_is_broken(const AVCodecParameters *codec, const uint8_t *data, int size);
