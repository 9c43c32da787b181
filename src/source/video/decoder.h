/* Decodes any frame of a video in software, to the pixels that decoding from the start gives.
 *
 * A frame is damaged if a packet is, from its keyframe up to its own. Only a single-threaded
 * decoder that starts at that keyframe makes this judgement, so it depends neither on the number
 * of threads nor on which frames were read before. */
#pragma once

#include "source/video/timeline.h"

typedef struct StDecoder StDecoder;

/* The packets and timeline must outlive the decoder, which serves one thread. */
StDecoder *st_decoder_new(const StPackets *packets, const StTimeline *timeline, int threads);
void st_decoder_free(StDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StDecoder, st_decoder_free)

/* The frame, until the next call. NULL if it is damaged or, with `error` set, if decoding is
 * impossible or the thread's current GCancellable is cancelled. Rising order is cheap. */
const AVFrame *st_decoder_read(StDecoder *decoder, int frame, GError **error);

/* For what the bitstream declares, once a frame has been read. */
const AVCodecContext *st_decoder_codec(const StDecoder *decoder);
