/* A video's frames in the order shown: the packet behind each, and its time. */
#pragma once

#include "source/video/packets.h"

typedef struct {
    int packet;    /* -1 for a frame that the file has lost */
    int key;       /* the packet at which decoding starts */
    int run_start; /* the first frame with that key */
} StVideoFrame;

typedef struct {
    StVideoFrame *frames;
    int count;
    double *times;     /* NULL where the packets have no stamps */
    double interval_s; /* NaN unless the rate is steady */
    int reorder_depth; /* the most pictures that a decoder must hold back */
    int undecodable;   /* packets before the first keyframe */
} StTimeline;

/* Also sets each packet's `frame` and `leading`. */
bool st_timeline_init(StTimeline *timeline, const StContainer *container, StPackets *packets,
                      GError **error);
void st_timeline_clear(StTimeline *timeline);
