/* Movies made from a movie and its tracks. */
#pragma once

#include "results/tracks.h"

typedef enum {
    ST_RENDER_OVERLAY,    /* 8-bit colour, with boxes and trails */
    ST_RENDER_STABILISED, /* every channel at full depth, less the table's drift */
    ST_RENDER_FOLLOWING,  /* every channel at full depth, cropped around one region */
} StRenderMode;

enum {
    ST_DEFAULT_TRAIL = 30,
    ST_DEFAULT_BOX = 32,
};

typedef struct {
    StRenderMode mode;
    StSource *source;
    const char *const *paths;   /* as the source was opened, to reach its other channels */
    const StSettings *settings; /* for the source's options, the frames and the threads */
    StTracks *tracks;           /* stabilising one without drift sets its drift to "all" */

    const GPtrArray *regions; /* optional: StRegions by track_id, for their shapes and sizes */
    int width, height;        /* of the crop, or of boxes of unknown size; 0 for the default */
    int track;                /* to follow */
    int trail;                /* in frames */
    int zoom;                 /* of the overlay; 0 counts as 1 */

    const char *codec;         /* as for st_writer_open() */
    const char *const *inputs; /* files that must not be replaced; may be NULL */
    void (*progress)(int done, int total, void *data); /* optional */
    void *data;
    GCancellable *cancellable; /* optional */
} StRender;

typedef struct {
    StFormat format;
    int frames, channels;
    int guessed_frames; /* without a position, so placed between their neighbours */
    char *warning;      /* for the user, or NULL; free it */
} StRenderSummary;

/* Writes the tracked frames, of those that the settings choose. `summary` may be NULL. */
bool st_render(const StRender *render, const char *path, StRenderSummary *summary, GError **error);
