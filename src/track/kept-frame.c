#include "track/kept-frame.h"

#include <string.h>

StImage st_batch_image(const StBatch *batch, int frame, StBorder border) {
    return (StImage){
        .pixels = st_batch_row(batch, frame, 0),
        .mask = batch->mask ? batch->mask + (size_t)frame * batch->mask_frame_stride : NULL,
        .stride = (int)batch->row_stride,
        .mask_stride = (int)batch->mask_row_stride,
        .width = batch->format.width,
        .height = batch->format.height,
        .type = batch->format.type,
        .border = border,
    };
}

StImage st_last_image(const StBatch *batch, StBorder border) {
    return batch->frames[batch->count - 1].damaged
               ? (StImage){0}
               : st_batch_image(batch, batch->count - 1, border);
}

/* The rows are kept as bytes, so that they keep their stride. */
static const uint8_t *keep_plane(const StKeptFrame *kept, StBatch **copy, const uint8_t *plane,
                                 StFormat bytes, GError **error) {
    if (!*copy || (*copy)->format.width != bytes.width || (*copy)->format.height != bytes.height) {
        st_batch_free(*copy);
        if (!(*copy = st_batch_new(bytes, 1, kept->gpu, error)))
            return NULL;
    }
    size_t size = (size_t)bytes.width * (size_t)bytes.height;
    if (kept->stream)
        st_gpu_copy(kept->stream, (*copy)->pixels, plane, size);
    else
        memcpy((*copy)->pixels, plane, size);
    return (*copy)->pixels;
}

bool st_kept_frame_set(StKeptFrame *kept, StImage image, GError **error) {
    kept->image = image;
    if (!image.pixels)
        return true;
    StFormat pixels = {image.stride, image.height, ST_SAMPLE_U8};
    StFormat mask = {image.mask_stride, image.height, ST_SAMPLE_U8};
    return (kept->image.pixels = keep_plane(kept, &kept->pixels, image.pixels, pixels, error)) &&
           (!image.mask ||
            (kept->image.mask = keep_plane(kept, &kept->mask, image.mask, mask, error)));
}

void st_kept_frame_clear(StKeptFrame *kept) {
    g_clear_pointer(&kept->pixels, st_batch_free);
    g_clear_pointer(&kept->mask, st_batch_free);
}
