/* Where each of a video's compressed packets lies, so that any thread can fetch any of them.
 * FFmpeg's own seeking is never used: it is inexact in many containers. */
#pragma once

#include "source/video/container.h"

typedef struct {
    int64_t position; /* in the video or, if `spooled`, in a temporary file */
    int64_t stamp;    /* in the stream's time base, or AV_NOPTS_VALUE */
    int size;
    int order_count; /* by the bitstream: greater for what is shown later, between keyframes */
    int frame;       /* the first one that shows it, or -1; set by the timeline */
    bool spooled : 1;
    bool key : 1;        /* decoding can start here */
    bool hidden : 1;     /* decoded, but no frame of the movie */
    bool trimmed : 1;    /* left out by an edit list */
    bool untyped : 1;    /* its header is unreadable, so its place in the order is a guess */
    bool zero_tail : 1;  /* ends in zeros: damage, unless the encoder pads its packets */
    bool corrupt : 1;    /* known to be damaged without decoding it */
    bool after_loss : 1; /* packets before it may be missing */
    bool leading : 1;    /* follows a keyframe, but is shown before it; set by the timeline */
} StPacket;

typedef struct {
    StPacket *items; /* in decoding order */
    int count;
    AVCodecParameters *codec;
    bool independent;     /* no picture needs another */
    bool changes_headers; /* packets bring new codec headers */
    bool reordered;       /* the bitstream shows pictures out of their decoding order */
    bool cut_short;       /* the file ends early */
    int trailing_gaps;    /* empty AVI frames after the last packet */

    int fd, spool_fd;
    GArray *settings; /* palettes and codec headers that packets bring with them */
} StPackets;

StPackets *st_packets_index(StContainer *container, GError **error);
void st_packets_free(StPackets *packets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StPackets, st_packets_free)

/* Fills an empty packet, whose pts becomes `index`. With `starting`, it also brings the settings
 * of earlier packets. Returns false where the bytes are missing or plainly damaged. */
bool st_packets_fetch(const StPackets *packets, int index, bool starting, AVPacket *packet);
