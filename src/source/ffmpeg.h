/* FFmpeg, loaded on first use: its hundred-odd libraries take 30 ms to start, which a TIFF job
 * should not pay. Call its functions through `st_av`, once st_ffmpeg_load() has succeeded. */
#pragma once

#include <gio/gio.h>
#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libavutil/tx.h>
#include <libswscale/swscale.h>
#include <stdbool.h>

#define ST_FFMPEG_FUNCTIONS(X)          \
    X(av_bsf_alloc)                     \
    X(av_bsf_free)                      \
    X(av_bsf_get_by_name)               \
    X(av_bsf_init)                      \
    X(av_bsf_receive_packet)            \
    X(av_bsf_send_packet)               \
    X(av_dict_free)                     \
    X(av_dict_set)                      \
    X(av_d2q)                           \
    X(av_find_best_stream)              \
    X(av_frame_alloc)                   \
    X(av_frame_clone)                   \
    X(av_frame_free)                    \
    X(av_frame_get_buffer)              \
    X(av_frame_get_side_data)           \
    X(av_frame_make_writable)           \
    X(av_frame_ref)                     \
    X(av_frame_unref)                   \
    X(av_free)                          \
    X(av_get_pix_fmt)                   \
    X(av_guess_format)                  \
    X(av_interleaved_write_frame)       \
    X(av_log_set_callback)              \
    X(av_malloc)                        \
    X(av_match_name)                    \
    X(av_new_packet)                    \
    X(av_opt_set)                       \
    X(av_packet_alloc)                  \
    X(av_packet_clone)                  \
    X(av_packet_free)                   \
    X(av_packet_get_side_data)          \
    X(av_packet_new_side_data)          \
    X(av_packet_rescale_ts)             \
    X(av_packet_unref)                  \
    X(av_parser_close)                  \
    X(av_parser_init)                   \
    X(av_parser_parse2)                 \
    X(av_pix_fmt_desc_get)              \
    X(av_probe_input_buffer2)           \
    X(av_read_frame)                    \
    X(av_seek_frame)                    \
    X(av_strerror)                      \
    X(av_tx_init)                       \
    X(av_tx_uninit)                     \
    X(av_write_trailer)                 \
    X(avcodec_alloc_context3)           \
    X(avcodec_default_get_buffer2)      \
    X(avcodec_descriptor_get)           \
    X(avcodec_descriptor_get_by_name)   \
    X(avcodec_find_decoder)             \
    X(avcodec_find_encoder)             \
    X(avcodec_find_encoder_by_name)     \
    X(avcodec_flush_buffers)            \
    X(avcodec_free_context)             \
    X(avcodec_get_class)                \
    X(avcodec_get_name)                 \
    X(avcodec_open2)                    \
    X(avcodec_parameters_alloc)         \
    X(avcodec_parameters_copy)          \
    X(avcodec_parameters_free)          \
    X(avcodec_parameters_from_context)  \
    X(avcodec_parameters_to_context)    \
    X(avcodec_receive_frame)            \
    X(avcodec_receive_packet)           \
    X(avcodec_send_frame)               \
    X(avcodec_send_packet)              \
    X(avformat_alloc_context)           \
    X(avformat_alloc_output_context2)   \
    X(avformat_close_input)             \
    X(avformat_find_stream_info)        \
    X(avformat_free_context)            \
    X(avformat_get_class)               \
    X(avformat_index_get_entries_count) \
    X(avformat_index_get_entry)         \
    X(avformat_new_stream)              \
    X(avformat_open_input)              \
    X(avformat_write_header)            \
    X(avio_alloc_context)               \
    X(avio_context_free)                \
    X(avio_flush)                       \
    X(avio_seek)                        \
    X(sws_freeContext)                  \
    X(sws_getCachedContext)             \
    X(sws_getCoefficients)              \
    X(sws_getContext)                   \
    X(sws_scale)                        \
    X(sws_setColorspaceDetails)

#define ST_FFMPEG_DECLARE(name) __typeof__(name) *(name);
typedef struct {
    ST_FFMPEG_FUNCTIONS(ST_FFMPEG_DECLARE)
} StFfmpeg;
extern StFfmpeg st_av;

/* Any thread may call it, any number of times. FFmpeg then prints nothing. */
bool st_ffmpeg_load(GError **error);

/* FFmpeg's words for one of its error codes. */
char *st_ffmpeg_reason(int code);

/* Some damage shows only in FFmpeg's log. Where a decoder's or demuxer's `opaque` is set, it must
 * point to an int, to which these bits are added atomically. */
enum {
    ST_COMPLAINT_DAMAGE = 1,
    ST_COMPLAINT_NO_REFERENCE = 2, /* harmless in the packet at which decoding starts */
};

static inline void st_av_frame_free(AVFrame *frame) {
    st_av.av_frame_free(&frame);
}

static inline void st_av_packet_free(AVPacket *packet) {
    st_av.av_packet_free(&packet);
}

static inline void st_av_codec_free(AVCodecContext *codec) {
    st_av.avcodec_free_context(&codec);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFrame, st_av_frame_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVPacket, st_av_packet_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVCodecContext, st_av_codec_free)
