/* A reader's frames one at a time, to keep several movies in step whatever their batches' sizes. */
#pragma once

#include "source/reader.h"

typedef struct {
    StReader *reader; /* owned */
    const StBatch *batch;
    int next;
} StCursor;

/* Sets `frame` to a view of the next frame, which lasts until the next call. Returns false at the
 * end, and with `error` set on failure. */
static inline bool st_cursor_next(StCursor *cursor, StBatch *frame, GError **error) {
    while (!cursor->batch || cursor->next == cursor->batch->count) {
        cursor->next = 0;
        if (!(cursor->batch = st_reader_next(cursor->reader, error)))
            return false;
    }
    *frame = *cursor->batch;
    frame->count = frame->capacity = 1;
    frame->pixels = st_batch_row(cursor->batch, cursor->next, 0);
    frame->frames += cursor->next++;
    return true;
}
