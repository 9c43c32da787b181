#include "source/images/glimpse.h"

#include "source/images/file-name.h"
#include "source/images/listing.h"
#include "source/images/stack.h"

static StBatch *read_first_frame(StBackend *backend) {
    g_autoptr(StBatch) batch = st_batch_new(backend->info.format, 1, NULL, NULL);
    void *cursor = backend->class->cursor_new(backend, 1, NULL);
    bool is_read = batch && backend->class->read(cursor, 0, batch->pixels, batch->row_stride,
                                                 NULL) == ST_READ_OK;
    backend->class->cursor_free(cursor);
    return is_read ? g_steal_pointer(&batch) : NULL;
}

StBatch *st_glimpse(const char *path) {
    g_autoptr(GPtrArray) images = st_list_images((const char *[]){path, NULL}, NULL);
    if (images) {
        st_sort_naturally(images);
        path = images->pdata[0];
    }
    g_autoptr(StTiffFile) tiff = st_tiff_file_open(path, NULL);
    if (!tiff)
        return NULL;
    g_autoptr(StStack) stack = st_stack_new();
    StPlane plane = {.file = st_catalogue_add_file(&stack->catalogue, path), .time_s = NAN};
    return st_catalogue_add_plane(&stack->catalogue, plane, NULL) &&
                   st_stack_select(stack, &ST_SOURCE_OPTIONS_DEFAULT, NULL)
               ? read_first_frame(&stack->backend)
               : NULL;
}
