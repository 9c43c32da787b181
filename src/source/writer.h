/* Writes frames as a TIFF stack, PNG, JPEG or BMP images, or a video, by the name's extension.
 * Several images are numbered: OUT.png becomes OUT_0000.png and so on. */
#pragma once

#include "core/batch.h"

typedef struct {
    StFormat format;
    int frames;                       /* exactly as many must be added */
    int channels;                     /* planes per frame; 0 counts as 1 */
    bool colour;                      /* the three planes are red, green and blue */
    double pixel_size_um, interval_s; /* NaN or 0 where unknown */
    double pixel_height_um;           /* NaN or 0: as wide */
    bool playback;                    /* the interval is only a playback rate */
    /* Where the file cannot hold the samples as they are, these become black and white. If they
     * are equal, the first frame's extremes do. */
    double black, white;
    const char *codec;         /* an FFmpeg encoder's name; NULL: chosen by the extension */
    int crf;                   /* a lossy video's constant rate factor; 0: high quality */
    int threads;               /* 0: one per core */
    const char *const *inputs; /* files that must not be replaced; may be NULL */
} StWriterOptions;

typedef struct StWriter StWriter;

/* Whether `path` would be a TIFF, which holds any samples as they are. */
bool st_writer_is_stack(const char *path);

StWriter *st_writer_open(const char *path, const StWriterOptions *options, GError **error);
/* Adds a host batch's frames as planes; the channel varies fastest. */
bool st_writer_add(StWriter *writer, const StBatch *planes, GError **error);

/* Frames that can be made in any order, on many threads at once. */
typedef struct {
    /* Fills the planes of one frame, from plane `at` of the batch on. */
    void (*draw)(void *data, int frame, StBatch *planes, int at);
    /* Optional. Called by one thread at a time. */
    void (*progress)(void *data, int frames_done);
    void *data;
    GCancellable *cancellable;
    int period; /* if the frames repeat after so many, which may spare encoding them again */
} StPainter;

/* In place of st_writer_add(): draws and encodes all the frames, on all cores. */
bool st_writer_paint(StWriter *writer, const StPainter *painter, GError **error);

/* A sentence for the user if samples had to be rescaled, or NULL. Free it. */
char *st_writer_warning(const StWriter *writer);

/* Only now does the output appear. */
bool st_writer_finish(StWriter *writer, GError **error);
void st_writer_free(StWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StWriter, st_writer_free)
