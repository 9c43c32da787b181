/* Turns FFmpeg's decoded frames, of any pixel format, into upright grey ones. */
#pragma once

#include "source/ffmpeg.h"
#include "source/source.h"
#include "source/video/orientation.h"

typedef struct {
    StOrientation orientation;
    int channel; /* 0 to 2, or negative for luminance; a grey frame ignores it */
    int shift;   /* low bits that the decoder added to a grey frame's samples */
} StGreyOptions;

/* One thread's buffers. It starts zeroed. */
typedef struct {
    struct SwsContext *scaler;
    AVFrame *planes;
    uint8_t *stored;
    size_t stored_size;
} StGreyConverter;

void st_grey_converter_clear(StGreyConverter *converter);

/* The orientation that a display matrix asks for or, if that is NULL, the frame itself. */
StOrientation st_grey_orientation(const AVFrame *frame, const int32_t *display_matrix);

/* Sets `info`'s format, bit_depth, channels and colour. */
void st_grey_describe(const AVFrame *frame, const StGreyOptions *options, StSourceInfo *info);

/* Whether a frame with chroma planes shows a picture, yet no colour. */
bool st_grey_is_colourless(const AVFrame *frame);

/* Writes the frame in the format that st_grey_describe() gives. */
bool st_grey_convert(StGreyConverter *converter, const AVFrame *frame, const StGreyOptions *options,
                     uint8_t *pixels, size_t row_stride, GError **error);
