/* A video file, open in FFmpeg's demuxer. The demuxer sees that one file and can open nothing
 * else, so no playlist or reference reaches other files or the network. */
#pragma once

#include "source/ffmpeg.h"

typedef struct {
    const char *path; /* borrowed */
    char *kind;       /* the demuxer's first name */
    int fd;
    int64_t size, position;
    AVIOContext *io;
    AVFormatContext *demuxer;
    AVStream *stream; /* the video */
    int complaints;   /* ST_COMPLAINT_* */
} StContainer;

StContainer *st_container_open(const char *path, GError **error);
void st_container_free(StContainer *container);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StContainer, st_container_free)

/* Whether the demuxer has one of these names, joined by commas. */
bool st_container_is(const StContainer *container, const char *names);

/* The video's display matrix, or NULL. */
const int32_t *st_container_display_matrix(const StContainer *container);

/* Sets the error for a file that holds no usable video, and returns false. */
bool st_container_refuse(const StContainer *container, GError **error);
