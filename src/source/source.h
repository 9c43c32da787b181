/* A movie of any kind, as grey frames with their times and scale. */
#pragma once

#include "core/batch.h"

enum {
    ST_CHANNEL_DEFAULT = -1, /* luminance for colour, otherwise channel 0 */
    ST_SLICE_DEFAULT = -1,   /* slice 0; a stack with slices and no time axis plays its slices */
    ST_SLICE_MAXIMUM = -2,   /* the maximum projection */
};

typedef struct {
    int channel, slice, position;
    double pixel_size_um, interval_s; /* the user's; 0 leaves them to the file */
} StSourceOptions;

#define ST_SOURCE_OPTIONS_DEFAULT \
    ((StSourceOptions){.channel = ST_CHANNEL_DEFAULT, .slice = ST_SLICE_DEFAULT})

typedef enum {
    ST_TIME_NONE,
    ST_TIME_ACQUISITION,
    ST_TIME_PLAYBACK,
    ST_TIME_USER,
} StTimeSource;

typedef struct {
    StFormat format; /* of the frames delivered */
    int frames, bit_depth, channels, slices, positions;
    bool colour;          /* channels 0 to 2 are red, green and blue */
    float codec_variance; /* of the false shifts, in pixels, that predicting motion leaves */
    bool lossy;           /* a lossy codec or video's range has moved the levels */
    double pixel_size_um, pixel_height_um; /* along x and y; NaN where unknown */
    double pixel_aspect;                   /* a pixel's height over its width */
    double interval_s;                     /* the typical one; NaN where unknown */
    StTimeSource time_source;
    double read_cost_s; /* a rough guess of one core's time per frame, for choosing a device */
    bool suits_nvdec;   /* a GPU can help to decode it */
} StSourceInfo;

/* Once open, a source may be used from several threads at once. */
typedef struct StSource StSource;

/* `paths` is NULL-terminated: a video, an image, a stack, a folder, or several images. */
StSource *st_source_open(const char *const *paths, const StSourceOptions *options, GError **error);
void st_source_free(StSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StSource, st_source_free)

const StSourceInfo *st_source_info(const StSource *source);
/* Every file that the source reads, NULL-terminated: what an output must not replace. */
const char *const *st_source_files(const StSource *source);
/* What the user should know so far, such as a file cut short. Free with g_strfreev(). */
char **st_source_warnings(StSource *source);
/* Seconds from the first frame, or NaN. */
double st_source_time(const StSource *source, int frame);

/* One frame, as a host batch. Reading frames in rising order is cheap. */
StBatch *st_source_read(StSource *source, int frame, GError **error);

/* "acquisition", "playback", "user", or NULL. */
const char *st_time_source_name(StTimeSource time_source);
