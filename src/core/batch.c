#include "core/batch.h"

#include "core/error.h"
#include "core/pages.h"

static size_t allocation_size(const StBatch *batch) {
    return batch->frame_stride * (size_t)batch->capacity + (size_t)4 * ST_ROW_ALIGNMENT;
}

static uint8_t *allocate_on_host(size_t size, GError **error) {
    uint8_t *memory = st_prefer_huge_pages(g_try_malloc0(size), size);
    if (!memory)
        g_set_error(error, ST_ERROR, ST_ERROR_LIMIT, _("Not enough memory for %zu MB of frames"),
                    size >> 20);
    return memory;
}

StBatch *st_batch_new(StFormat format, int capacity, StGpu *gpu, GError **error) {
    g_autoptr(StBatch) batch = g_new(StBatch, 1);
    *batch = (StBatch){
        .format = format,
        .capacity = capacity,
        .row_stride = st_row_stride(format),
        .frame_stride = st_row_stride(format) * (size_t)format.height,
        .gpu = gpu,
        .frames = g_new0(StFrameInfo, capacity),
    };
    size_t size = allocation_size(batch);
    batch->allocation = gpu ? st_gpu_alloc(gpu, size, error) : allocate_on_host(size, error);
    if (!batch->allocation)
        return NULL;
    size_t misalignment = (uintptr_t)batch->allocation % ST_ROW_ALIGNMENT;
    batch->pixels = batch->allocation + (size_t)2 * ST_ROW_ALIGNMENT - misalignment;
    return g_steal_pointer(&batch);
}

void st_batch_free(StBatch *batch) {
    if (!batch)
        return;
    if (batch->gpu)
        st_gpu_free(batch->gpu, batch->allocation);
    else
        g_free(batch->allocation);
    g_free(batch->frames);
    g_free(batch);
}
