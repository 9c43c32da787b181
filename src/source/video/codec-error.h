/* A codec that predicts motion moves blocks by whole quarters or halves of a pixel, and corrects
 * what that misses only as far as its bits allow. No residual shows the rest. */
#pragma once

#include "source/source.h"
#include "source/video/packets.h"

/* The variance of those false shifts, in pixels. `decoder` has read a frame. */
float st_codec_variance(const StPackets *packets, const AVCodecContext *decoder, StFormat format);
