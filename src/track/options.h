/* How regions are followed. Shared by host and device code. */
#pragma once

#include <stdbool.h>

typedef enum {
    ST_TEMPLATE_AUTO,  /* renew when the look has changed; measure against the oldest that fits */
    ST_TEMPLATE_FIXED, /* the reference only */
    ST_TEMPLATE_PREVIOUS, /* renew in every frame */
} StTemplateMode;

typedef enum {
    ST_MOTION_TRANSLATION,
    ST_MOTION_RIGID,
    ST_MOTION_AFFINE,
} StMotion;

enum {
    ST_DEFAULT_RADIUS = 16
};

typedef struct {
    int radius;        /* offsets -radius..radius-1 around the prediction */
    bool whole_pixels; /* --subpixel none */
    StTemplateMode template_mode;
    StMotion motion;
    float min_score;      /* a match that scores less is lost; -1 for no floor */
    float codec_variance; /* see StSourceInfo; the source sets it, not the user */
} StTrackOptions;

#define ST_TRACK_OPTIONS_DEFAULT ((StTrackOptions){.radius = ST_DEFAULT_RADIUS, .min_score = -1})

/* How a region's shape has changed: the point p from its centre has moved to matrix · p. */
typedef struct {
    float xx, xy, yx, yy;
} StWarp;
