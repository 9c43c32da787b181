#include "track/reference.h"

#include "core/error.h"
#include "track/image.h"
#include "track/kept-frame.h"

/* A pixel that counts in none of the frames is NaN. */
static void add_to_mean(StBatch *mean, const StImage *image, int *counts) {
    for (int y = 0; y < image->height; y++) {
        float *row = (float *)st_batch_row(mean, 0, y);
        for (int x = 0; x < image->width; x++, counts++) {
            float pixel = st_sample(image, x, y);
            if (*counts == 0)
                row[x] = pixel;
            if (!isnan(pixel))
                row[x] += (pixel - row[x]) / (float)++*counts;
        }
    }
}

static bool take_frame(StReference *reference, const StBatch *batch, int frame, int count,
                       GError **error) {
    StImage image = st_batch_image(batch, frame, ST_BORDER_INSIDE);
    StFormat format = batch->format;
    format.type = reference->averaged ? ST_SAMPLE_F32 : format.type;
    if (count == 1 && !(reference->picture = st_batch_new(format, 1, NULL, error)))
        return false;
    StBatch *picture = reference->picture;
    picture->count = 1;
    if (reference->averaged) {
        if (count == 1)
            reference->counts = g_new0(int, (size_t)format.width *(size_t)format.height);
        add_to_mean(picture, &image, reference->counts);
        return true;
    }
    reference->frame = batch->frames[frame].index;
    memcpy(picture->pixels, image.pixels, picture->frame_stride);
    if (!image.mask)
        return true;
    if (!(reference->mask = st_batch_new((StFormat){image.mask_stride, image.height, ST_SAMPLE_U8},
                                         1, NULL, error)))
        return false;
    picture->mask = memcpy(reference->mask->pixels, image.mask,
                           (size_t)image.mask_stride * (size_t)image.height);
    picture->mask_row_stride = batch->mask_row_stride;
    return true;
}

static bool read_range(StSource *source, const StSettings *settings, const StReaderOptions *range,
                       StReference *reference, GError **error) {
    g_autoptr(StFeed) feed = st_feed_new(source, settings, range, error);
    if (!feed)
        return false;
    GError *failure = NULL;
    int count = 0;
    for (const StBatch *batch; (batch = st_feed_next(feed, &failure));)
        for (int frame = 0; frame < batch->count; frame++) {
            if (!batch->frames[frame].damaged &&
                !take_frame(reference, batch, frame, ++count, error))
                return false;
            if (count > 0 && !reference->averaged)
                return true;
        }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

bool st_reference_read(StSource *source, const StSettings *settings, const StFramePlan *plan,
                       GCancellable *cancellable, StReference *reference, GError **error) {
    *reference = (StReference){.frame = plan->reference_first,
                               .averaged = plan->reference_last > plan->reference_first};
    StReaderOptions range = {plan->reference_first, plan->reference_last, plan->step,
                             .threads = reference->averaged ? settings->threads : 1,
                             .cancellable = cancellable};
    if (!read_range(source, settings, &range, reference, error))
        return false;
    range.last = plan->last;
    bool chosen = settings->reference_first != ST_UNSET;
    if (!reference->picture && !chosen && !read_range(source, settings, &range, reference, error))
        return false;
    if (reference->picture)
        return true;
    if (chosen)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The reference, frame %d, is damaged; choose another"),
                       plan->reference_first);
    return st_fail(error, ST_ERROR_INPUT, _("Every frame to track in “%s” is damaged"),
                   st_source_files(source)[0]);
}

void st_reference_clear(StReference *reference) {
    g_clear_pointer(&reference->picture, st_batch_free);
    g_clear_pointer(&reference->mask, st_batch_free);
    g_clear_pointer(&reference->counts, g_free);
}
