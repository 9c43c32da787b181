/* What a kind of output implements. writer.c chooses among the kinds and feeds them whole frames.
 */
#pragma once

#include "core/output.h"
#include "core/parallel.h"
#include "source/writer.h"

typedef struct {
    /* Frees the kind's own state, even if half opened. */
    void (*free)(void *state);
    /* Takes `frames` frames, from plane `at` of the batch on. */
    bool (*add)(StWriter *writer, const StBatch *planes, int at, int frames, GError **error);
    bool (*finish)(StWriter *writer, GError **error);

    /* Where `run_frames` is set: encodes a run of frames by itself, on any thread, and later
     * appends the result, as often as it occurs. */
    GPtrArray *(*encode_run)(const StWriter *writer, const StPainter *painter, int first,
                             int frames, StBatch *scratch, GError **error);
    bool (*append_run)(StWriter *writer, const GPtrArray *run, GError **error);
} StSinkClass;

struct StWriter {
    const StSinkClass *class;
    void *state;
    char *path;
    StWriterOptions options; /* `channels` is 1 or more; `codec` is the writer's own copy */
    StOutput *output;
    int frames_added;
    int run_frames;
    bool rescales;    /* the kind cannot hold the samples as they are */
    bool range_found; /* black and white came from the first frame */
    StBatch *partial; /* the planes of a frame that is not yet whole */
};

/* Each sets the class and the state. `extension` is in lower case, with its dot. */
bool st_tiff_sink_open(StWriter *writer, GError **error);
bool st_picture_sink_open(StWriter *writer, const char *extension, GError **error);
bool st_video_sink_open(StWriter *writer, const char *extension, GError **error);
