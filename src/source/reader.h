/* Streams a source's frames in order, read ahead on several threads within a byte budget. */
#pragma once

#include "source/source.h"

typedef struct {
    int first, last, step; /* `last` is included; a negative step runs backwards */
    int threads;           /* 0: one per core */
    int batch_frames;      /* the most frames in a batch; 0: whatever suits the frame size */
    StGpu *gpu;            /* deliver into this card's memory; NULL: the host's */
    size_t budget_bytes;   /* for frames read ahead; 0: the budget in docs/video.md */
    GCancellable *cancellable;
} StReaderOptions;

typedef struct StReader StReader;

/* The source must outlive the reader. */
StReader *st_reader_new(StSource *source, const StReaderOptions *options, GError **error);
void st_reader_free(StReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StReader, st_reader_free)

/* No batch holds more frames than this. */
int st_reader_batch_frames(const StReader *reader);

/* How many frames NVDEC has decoded so far. */
int st_reader_hardware_frames(const StReader *reader);

/* The next batch, complete also on a GPU. It is the caller's, even to overwrite, until the next
 * call. Returns NULL at the end, and with `error` set on failure or cancellation. */
StBatch *st_reader_next(StReader *reader, GError **error);
