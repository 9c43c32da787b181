#include "filter/preview.h"

#include "filter/filter.h"
#include "filter/mask.h"

struct StPreview {
    StSource *source;
    StChain *chain;
    StFilter *filter;
    StMask *mask;
};

StPreview *st_preview_new(StSource *source, const StSettings *settings, GError **error) {
    g_autoptr(StPreview) preview = g_new0(StPreview, 1);
    preview->source = source;
    preview->chain = st_chain_new(source, settings, &(StChainOptions){.hide_masked = true}, error);
    if (!preview->chain ||
        (settings->mask && !(preview->mask = st_mask_open(source, settings, NULL, error))))
        return NULL;
    preview->filter =
        st_filter_new(preview->chain, &(StFilterOptions){.threads = settings->threads}, error);
    return preview->filter ? g_steal_pointer(&preview) : NULL;
}

void st_preview_free(StPreview *preview) {
    if (!preview)
        return;
    st_mask_free(preview->mask);
    st_filter_free(preview->filter);
    st_chain_free(preview->chain);
    g_free(preview);
}

static StBatch *copy_picture(const StBatch *batch, GError **error) {
    /* The mask lives in a spare frame. */
    StBatch *copy = st_batch_new(batch->format, batch->mask ? 2 : 1, NULL, error);
    if (!copy)
        return NULL;
    copy->count = copy->capacity = 1;
    copy->frames[0] = batch->frames[0];
    memcpy(copy->pixels, batch->pixels, copy->frame_stride);
    if (batch->mask) {
        copy->mask = memcpy(st_batch_row(copy, 1, 0), batch->mask,
                            batch->mask_row_stride * batch->format.height);
        copy->mask_row_stride = batch->mask_row_stride;
    }
    return copy;
}

StBatch *st_preview_apply(StPreview *preview, const StBatch *frame, GError **error) {
    StBatch first = *frame;
    StFrameInfo info = frame->frames[0];
    first.count = 1;
    first.frames = &info;
    if (preview->mask && !st_mask_attach(preview->mask, &first, error))
        return NULL;
    const StBatch *filtered = st_filter_run(preview->filter, &first, error);
    return filtered ? copy_picture(filtered, error) : NULL;
}

StBatch *st_preview_read(StPreview *preview, int frame, GError **error) {
    g_autoptr(StBatch) picture = st_source_read(preview->source, frame, error);
    return picture ? st_preview_apply(preview, picture, error) : NULL;
}
