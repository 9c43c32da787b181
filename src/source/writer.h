/* Writes frames as a TIFF stack, PNG or JPEG images, or a video, by the name's extension. */
#pragma once

#include "core/batch.h"

typedef struct {
    StFormat format;
    int frames;
    int channels;                     /* planes per frame; 0 counts as 1 */
    bool colour;                      /* the three planes are red, green and blue */
    double pixel_size_um, interval_s; /* NaN or 0 where unknown */
    const char *codec;                /* an FFmpeg encoder's name; NULL: chosen by the extension */
    const char *const *inputs;        /* files that must not be replaced; may be NULL */
} StWriterOptions;

typedef struct StWriter StWriter;

StWriter *st_writer_open(const char *path, const StWriterOptions *options, GError **error);
/* Adds a host batch's frames as planes; the channel varies fastest. */
bool st_writer_add(StWriter *writer, const StBatch *planes, GError **error);
/* Only now does the output appear. */
bool st_writer_finish(StWriter *writer, GError **error);
void st_writer_free(StWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StWriter, st_writer_free)
