/* The backend for every file that FFmpeg reads. */
#pragma once

#include "source/backend.h"
#include "source/video/grey.h"
#include "source/video/timeline.h"

typedef struct {
    StBackend backend;
    StPackets *packets;
    StTimeline timeline;
    StGreyOptions grey;
    enum AVPixelFormat pixel_format; /* of the first frame */
} StVideo;

/* NULL for a backend of another kind. */
const StVideo *st_backend_video(const StBackend *backend);
