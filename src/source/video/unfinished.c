#include "source/video/unfinished.h"

/* Short enough to lie within the smallest block, and like no picture's pixels. */
static const uint8_t mark[] = {0xF7, 0x09, 0xE3, 0x1D, 0x05, 0xFB, 0x2A, 0xD1};

static uint8_t *last_pixels(const AVFrame *frame) {
    int row_bytes = frame->width * st_av.av_pix_fmt_desc_get(frame->format)->comp[0].step;
    return frame->data[0] + (ptrdiff_t)(frame->height - 1) * frame->linesize[0] +
           MAX(row_bytes - (int)sizeof mark, 0);
}

int st_unfinished_get_buffer(StUnfinished *unfinished, AVCodecContext *codec, AVFrame *frame,
                             int flags) {
    int result = st_av.avcodec_default_get_buffer2(codec, frame, flags);
    AVFrame *picture = result < 0 ? NULL : st_av.av_frame_clone(frame);
    if (!picture)
        return result;
    memcpy(last_pixels(picture), mark, sizeof mark);
    g_mutex_lock(&unfinished->lock);
    g_queue_push_tail(&unfinished->pictures, picture);
    g_mutex_unlock(&unfinished->lock);
    return result;
}

int64_t st_unfinished_check(StUnfinished *unfinished, int64_t last_pts) {
    int64_t first = -1;
    g_mutex_lock(&unfinished->lock);
    for (AVFrame *picture;
         (picture = g_queue_peek_head(&unfinished->pictures)) && picture->pts <= last_pts;) {
        if (first < 0 && !memcmp(last_pixels(picture), mark, sizeof mark))
            first = picture->pts;
        st_av_frame_free(g_queue_pop_head(&unfinished->pictures));
    }
    g_mutex_unlock(&unfinished->lock);
    return first;
}

void st_unfinished_clear(StUnfinished *unfinished) {
    g_mutex_lock(&unfinished->lock);
    g_queue_clear_full(&unfinished->pictures, (GDestroyNotify)st_av_frame_free);
    g_mutex_unlock(&unfinished->lock);
}
