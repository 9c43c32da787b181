/* Finds frames whose pixels equal those of the frame before, on the host or on a GPU. */
#pragma once

#include "core/batch.h"

typedef struct StRepeats StRepeats;

/* `frames_module` is cuda/frames.cu on `gpu`, or NULL with it. It must outlive the result. */
StRepeats *st_repeats_new(StFormat format, int batch_frames, StGpu *gpu, StGpuModule *frames_module,
                          GError **error);
void st_repeats_free(StRepeats *repeats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StRepeats, st_repeats_free)

/* Sets `repeated` in a batch that follows the one given last. */
bool st_repeats_mark(StRepeats *repeats, StBatch *batch, GError **error);
