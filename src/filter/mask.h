/* Which pixels count: a mask for the whole movie, or one for each frame. */
#pragma once

#include "project/settings.h"
#include "source/reader.h"

typedef struct StMask StMask;

/* Opens the settings' mask, and refuses one whose size or length is not the movie's. With `reading`
 * the masks are read ahead for a reader with those options, whose `batch_frames` must be set; with
 * NULL they are for single host frames in any order. */
StMask *st_mask_open(StSource *movie, const StSettings *settings, const StReaderOptions *reading,
                     GError **error);
void st_mask_free(StMask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StMask, st_mask_free)

/* Gives the reader's next batch its masks of 0 and 1, which last until the next call. A frame whose
 * mask is damaged becomes damaged. */
bool st_mask_attach(StMask *mask, StBatch *batch, GError **error);
