#include "core/batch.h"

#include "core/error.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

static size_t allocation_size(const StBatch *batch) {
    return batch->frame_stride * (size_t)batch->capacity + (size_t)4 * ST_ROW_ALIGNMENT;
}

/* Touching small pages for the first time costs more than reading frames into them. */
static void ask_for_huge_pages(uint8_t *memory, size_t size) {
    size_t before = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (size >= before + HUGE_PAGE_BYTES)
        madvise(memory + before, (size - before) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
}

static uint8_t *allocate_on_host(size_t size, GError **error) {
    uint8_t *memory = g_try_malloc0(size);
    if (memory)
        ask_for_huge_pages(memory, size);
    else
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
