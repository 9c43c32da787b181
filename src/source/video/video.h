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
    int profile; /* the codec's, as FFmpeg numbers it */
} StVideo;

/* NULL for a backend of another kind. */
const StVideo *st_backend_video(const StBackend *backend);
