/* Single frames as the tracker sees them, in any order, on the CPU. */
#pragma once

#include "project/settings.h"

typedef struct StPreview StPreview;

/* Reads what the settings' chain and mask need, which for `background` is many frames. The source
 * must outlive the preview. Use a preview from one thread at a time. */
StPreview *st_preview_new(StSource *source, const StSettings *settings, GError **error);
void st_preview_free(StPreview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StPreview, st_preview_free)

/* Filters the first frame of a host batch that came from the source. The caller frees the result,
 * which holds its own copy of the frame's mask. */
StBatch *st_preview_apply(StPreview *preview, const StBatch *frame, GError **error);

/* Reads one frame and filters it. */
StBatch *st_preview_read(StPreview *preview, int frame, GError **error);
