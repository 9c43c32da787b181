/* Turns a batch's planes into packets, with one of FFmpeg's encoders. It serves one thread. */
#pragma once

#include "source/ffmpeg.h"
#include "source/writing/sink.h"

enum {
    ST_KEYFRAME_INTERVAL = 100
};

typedef struct {
    const StWriter *writer;
    AVCodecContext *context;
    AVFrame *frame;
    AVFrame *planes; /* the samples at the encoder's depth, where they need converting further */
    struct SwsContext *scaler;
} StEncoder;

/* Whether the codec needs the writer's samples rescaled. */
bool st_encoder_rescales(const StWriterOptions *options, const AVCodec *codec);

/* `flags` are AV_CODEC_FLAG_*; `threads` of 0 means one per core. */
StEncoder *st_encoder_new(const StWriter *writer, const AVCodec *codec, int flags, int threads,
                          GError **error);
void st_encoder_free(StEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StEncoder, st_encoder_free)

/* An array that frees its AVPackets. */
GPtrArray *st_packets_new(void);

/* Encodes frame number `frame`, from plane `at` on, and appends the packets that are ready. With
 * NULL planes, appends the rest. */
bool st_encoder_encode(StEncoder *encoder, const StBatch *planes, int at, int frame,
                       GPtrArray *packets, GError **error);

/* Whether `code`, from FFmpeg, means success. Otherwise sets an error about the writer's file. */
bool st_writer_check(const StWriter *writer, int code, GError **error);
