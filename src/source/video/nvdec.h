/* Decodes H.264 and HEVC on a GPU's video engines, straight into device memory.
 *
 * It drives NVDEC itself, because FFmpeg's wrappers never ask the engine whether a picture was
 * damaged. It only ever adds speed: whatever it cannot do exactly is left to software. */
#pragma once

#include "source/backend.h"

typedef struct StNvdec StNvdec;

/* Whether the input is a video of a kind that NVDEC decodes to the same pixels as software. */
bool st_nvdec_suits(const StBackend *backend);

/* A decoder for one thread, or NULL. The first for a video must reproduce a frame of software's.
 * `frames_module` is cuda/frames.cu. */
StNvdec *st_nvdec_new(const StSource *source, StGpu *gpu, StGpuModule *frames_module,
                      bool is_first);
void st_nvdec_free(StNvdec *nvdec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StNvdec, st_nvdec_free)

/* Decodes `count` frames, `step` apart, to device addresses with rows st_row_stride() apart.
 * Returns false on any sign of damage or failure. Either way, the GPU has finished. */
bool st_nvdec_read(StNvdec *nvdec, int first, int step, int count, uint8_t *const *destinations);
/* Whether the last read failed because the engine reported a damaged picture. */
bool st_nvdec_found_damage(const StNvdec *nvdec);
