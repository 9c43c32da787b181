#include "source/reading/repeats.h"

enum {
    BLOCK_THREADS = 256,
    BLOCK_BYTES = 1 << 18, /* of a frame */
};

struct StRepeats {
    StBatch *previous; /* a copy, since the caller may overwrite the batch that held it */
    StGpuStream *stream;
    StGpuKernel *kernel;
    int *differs; /* pinned; one per frame */
};

StRepeats *st_repeats_new(StFormat format, int batch_frames, StGpu *gpu, StGpuModule *frames_module,
                          GError **error) {
    g_autoptr(StRepeats) repeats = g_new0(StRepeats, 1);
    repeats->previous = st_batch_new(format, 1, gpu, error);
    if (!repeats->previous)
        return NULL;
    repeats->previous->frames[0].damaged = true;
    if (!gpu)
        return g_steal_pointer(&repeats);
    repeats->stream = st_gpu_stream_new(gpu, error);
    if (repeats->stream)
        repeats->kernel = st_gpu_module_kernel(frames_module, "compare_frames", error);
    if (repeats->kernel)
        repeats->differs = st_gpu_alloc_pinned(gpu, batch_frames * sizeof(int), error);
    return repeats->differs ? g_steal_pointer(&repeats) : NULL;
}

void st_repeats_free(StRepeats *repeats) {
    if (!repeats)
        return;
    st_gpu_stream_free(repeats->stream);
    if (repeats->differs)
        st_gpu_free_pinned(repeats->previous->gpu, repeats->differs);
    st_batch_free(repeats->previous);
    g_free(repeats);
}

static void compare_on_host(StRepeats *repeats, StBatch *batch, int row_bytes) {
    for (int i = 0; i < batch->count; i++) {
        const StBatch *before = i ? batch : repeats->previous;
        int y = 0;
        while (
            y < batch->format.height &&
            !memcmp(st_batch_row(batch, i, y), st_batch_row(before, MAX(i - 1, 0), y), row_bytes))
            y++;
        batch->frames[i].repeated = y == batch->format.height;
    }
    memcpy(repeats->previous->pixels, st_batch_row(batch, batch->count - 1, 0),
           batch->frame_stride);
}

static bool compare_on_gpu(StRepeats *repeats, StBatch *batch, int row_bytes, GError **error) {
    memset(repeats->differs, 0, batch->count * sizeof(int));
    StGpuSize grid = {.x = batch->count, .y = (unsigned)(batch->frame_stride / BLOCK_BYTES)};
    void *arguments[] = {&batch->pixels,       &repeats->previous->pixels,
                         &batch->frame_stride, &batch->row_stride,
                         &row_bytes,           &repeats->differs};
    st_gpu_launch(repeats->stream, repeats->kernel, grid, (StGpuSize){.x = BLOCK_THREADS}, 0,
                  arguments);
    st_gpu_copy(repeats->stream, repeats->previous->pixels,
                st_batch_row(batch, batch->count - 1, 0), batch->frame_stride);
    if (!st_gpu_stream_wait(repeats->stream, error))
        return false;
    for (int i = 0; i < batch->count; i++)
        batch->frames[i].repeated = !repeats->differs[i];
    return true;
}

bool st_repeats_mark(StRepeats *repeats, StBatch *batch, GError **error) {
    int row_bytes = batch->format.width << batch->format.type;
    if (!batch->gpu)
        compare_on_host(repeats, batch, row_bytes);
    else if (!compare_on_gpu(repeats, batch, row_bytes, error))
        return false;
    StFrameInfo *before = repeats->previous->frames;
    for (int i = 0; i < batch->count; i++) {
        batch->frames[i].repeated &= !batch->frames[i].damaged && !before->damaged;
        *before = batch->frames[i];
    }
    return true;
}
