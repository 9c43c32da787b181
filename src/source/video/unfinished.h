/* Finds pictures that a decoder left unfinished. FFmpeg's HEVC decoder stops in silence where
 * damage looks like the end of a slice, so each picture's last pixels are marked beforehand. */
#pragma once

#include "source/ffmpeg.h"

/* It starts zeroed. */
typedef struct {
    GMutex lock;
    GQueue pictures;
} StUnfinished;

/* Serves as a decoder's get_buffer2, on any of its threads. */
int st_unfinished_get_buffer(StUnfinished *unfinished, AVCodecContext *codec, AVFrame *frame,
                             int flags);

/* Checks and forgets the pictures up to this pts, whose decoding must have ended. Returns the pts
 * of the first unfinished one, or -1. */
int64_t st_unfinished_check(StUnfinished *unfinished, int64_t last_pts);

/* Forgets every picture, unseen. */
void st_unfinished_clear(StUnfinished *unfinished);
