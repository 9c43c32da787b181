#include "model/picture.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLE_SIDE = 360,
    PIXELS_PER_OUTLIER = 4000,
    MAX_OUTLIERS = 4 * SAMPLE_SIDE * SAMPLE_SIDE / PIXELS_PER_OUTLIER + 1,
};

static bool is_masked(const StPicture *picture, int x, int y) {
    return picture->mask && !picture->mask[(size_t)y * picture->batch->mask_row_stride + x];
}

/* The values of evenly spread pixels that count. */
static GArray *sample_values(const StPicture *picture) {
    StFormat format = picture->batch->format;
    int step_x = MAX(format.width / SAMPLE_SIDE, 1), step_y = MAX(format.height / SAMPLE_SIDE, 1);
    GArray *values = g_array_new(false, false, sizeof(float));
    g_array_set_size(values, (format.width / step_x + 1) * (format.height / step_y + 1));
    guint count = 0;
    for (int y = 0; y < format.height; y += step_y)
        for (int x = 0; x < format.width; x += step_x) {
            float value = st_batch_sample(picture->batch, 0, x, y);
            if (isfinite(value) && !is_masked(picture, x, y))
                g_array_index(values, float, count++) = value;
        }
    return g_array_set_size(values, count);
}

/* Keeps the `count` lowest values seen, in rising order. */
static void keep_lowest(float *lowest, int count, float value) {
    int i = count - 1;
    if (value >= lowest[i])
        return;
    for (; i > 0 && lowest[i - 1] > value; i--)
        lowest[i] = lowest[i - 1];
    lowest[i] = value;
}

/* A few very bright objects must not leave everything else in the dark. */
static void favour_the_dim(StLevels *levels, const GArray *values) {
    int bins[256] = {0}, top = 255;
    float scale = 255 / (levels->white - levels->black);
    for (guint i = 0; i < values->len; i++) {
        float place = (g_array_index(values, float, i) - levels->black) * scale;
        bins[place > 0 ? (int)MIN(place, 255) : 0]++;
    }
    for (int brighter = bins[top]; top > 0 && brighter < (int)values->len / 200;)
        brighter += bins[--top];
    levels->white = fminf(levels->white, levels->black + 1.5f * (float)MAX(top, 32) / scale);
}

static void find_levels(StPicture *picture) {
    g_autoptr(GArray) values = sample_values(picture);
    int kept = MIN((int)values->len / PIXELS_PER_OUTLIER + 1, MAX_OUTLIERS);
    float lowest[MAX_OUTLIERS], negated_highest[MAX_OUTLIERS];
    for (int i = 0; i < MAX_OUTLIERS; i++)
        lowest[i] = negated_highest[i] = values->len ? INFINITY : 0;
    double sum = 0;
    for (guint i = 0; i < values->len; i++) {
        sum += g_array_index(values, float, i);
        keep_lowest(lowest, kept, g_array_index(values, float, i));
        keep_lowest(negated_highest, kept, -g_array_index(values, float, i));
    }
    picture->mean = (float)(sum / MAX(values->len, 1));
    picture->extremes = (StLevels){lowest[0], -negated_highest[0]};
    if (picture->extremes.white <= picture->extremes.black)
        picture->extremes.white = picture->extremes.black + MAX(fabsf(lowest[0]), 1);
    picture->automatic = (StLevels){lowest[kept - 1], -negated_highest[kept - 1]};
    if (picture->automatic.white <= picture->automatic.black)
        picture->automatic = picture->extremes;
    favour_the_dim(&picture->automatic, values);
}

StPicture *st_picture_new(const StBatch *batch, int frame, GError **error) {
    StFormat format = batch->format;
    StBatch *copy = st_batch_new(format, 1, NULL, error);
    if (!copy)
        return NULL;
    StPicture *picture = g_atomic_rc_box_new(StPicture);
    *picture = (StPicture){.frame = frame, .batch = copy};
    copy->count = 1;
    copy->frames[0] = batch->frames[0];
    for (int y = 0; y < format.height; y++)
        memcpy(st_batch_row(copy, 0, y), st_batch_row(batch, 0, y),
               format.width * st_sample_size(format.type));
    if (batch->mask) {
        copy->mask = picture->mask = g_malloc0(batch->mask_row_stride * format.height);
        copy->mask_row_stride = batch->mask_row_stride;
        memcpy(picture->mask, batch->mask,
               batch->mask_row_stride * (format.height - 1) + format.width);
    }
    find_levels(picture);
    return picture;
}

StPicture *st_picture_ref(StPicture *picture) {
    return g_atomic_rc_box_acquire(picture);
}

static void clear_picture(void *data) {
    StPicture *picture = data;
    st_batch_free(picture->batch);
    g_free(picture->mask);
}

void st_picture_unref(StPicture *picture) {
    g_atomic_rc_box_release_full(picture, clear_picture);
}

size_t st_picture_bytes(const StPicture *picture) {
    const StBatch *batch = picture->batch;
    return batch->frame_stride + batch->mask_row_stride * batch->format.height;
}

void st_picture_histogram(const StPicture *picture, int *bins, int count) {
    g_autoptr(GArray) values = sample_values(picture);
    double low = picture->extremes.black, scale = count / (picture->extremes.white - low);
    memset(bins, 0, count * sizeof *bins);
    for (guint i = 0; i < values->len; i++)
        bins[MIN((int)((g_array_index(values, float, i) - low) * scale), count - 1)]++;
}

/* Adds the row's values at `columns` to `sums`. */
static void gather(const StBatch *batch, int y, const int *columns, int count, float *sums) {
    const void *row = st_batch_row(batch, 0, y);
    if (batch->format.type == ST_SAMPLE_U8)
        for (int i = 0; i < count; i++)
            sums[i] += ((const uint8_t *)row)[columns[i]];
    else if (batch->format.type == ST_SAMPLE_U16)
        for (int i = 0; i < count; i++)
            sums[i] += ((const uint16_t *)row)[columns[i]];
    else
        for (int i = 0; i < count; i++)
            sums[i] += ((const float *)row)[columns[i]];
}

static void shade(const float *sums, int count, float black, float gain, uint32_t *pixels) {
    for (int i = 0; i < count; i++) {
        float grey = (sums[i] - black) * gain + 0.5f;
        grey = grey > 0 ? grey : 0;
        pixels[i] = 0xff000000u | (uint32_t)(int)(grey < 255 ? grey : 255) * 0x010101u;
    }
}

static uint32_t tint(uint32_t pixel) {
    return ((pixel >> 2) & 0x3f3f3fu) + 0xff581830u;
}

/* The pixel under one of the `taps` points that are spread over a device pixel. */
static int source_index(int device, int tap, int taps, double corner, double zoom, int size) {
    int index = (int)((device + (tap + 0.5) / taps - corner) / zoom);
    return CLAMP(index, 0, size - 1);
}

void st_picture_paint(const StPicture *picture, StLevels levels, StPoint corner, double zoom,
                      cairo_surface_t *surface) {
    StFormat format = picture->batch->format;
    int left = (int)fmax(round(corner.x), 0), top = (int)fmax(round(corner.y), 0);
    double right = fmin(corner.x + format.width * zoom, cairo_image_surface_get_width(surface));
    double bottom = fmin(corner.y + format.height * zoom, cairo_image_surface_get_height(surface));
    int count = (int)round(right) - left, taps = zoom < 1 ? 2 : 1;
    if (count <= 0)
        return;
    g_autofree int *columns = g_new0(int, (size_t)taps *count);
    g_autofree float *sums = g_new(float, count);
    for (int i = 0; i < taps * count; i++)
        columns[i] = source_index(left + i % count, i / count, taps, corner.x, zoom, format.width);

    cairo_surface_flush(surface);
    uint8_t *data = cairo_image_surface_get_data(surface);
    int stride = cairo_image_surface_get_stride(surface), previous = -1;
    float gain = 255 / (levels.white - levels.black) / (float)(taps * taps);
    for (int y = top; y < round(bottom); y++) {
        uint32_t *pixels = (uint32_t *)(data + (size_t)y * stride) + left;
        int row = source_index(y, 0, taps, corner.y, zoom, format.height);
        if (row == previous) {
            memcpy(pixels, (uint8_t *)pixels - stride, count * sizeof *pixels);
            continue;
        }
        previous = row;
        memset(sums, 0, count * sizeof *sums);
        for (int tap = 0; tap < taps * taps; tap++)
            gather(picture->batch, source_index(y, tap / taps, taps, corner.y, zoom, format.height),
                   columns + tap % taps * count, count, sums);
        shade(sums, count, levels.black * (float)(taps * taps), gain, pixels);
        if (picture->mask || format.type == ST_SAMPLE_F32)
            for (int i = 0; i < count; i++)
                if (isnan(sums[i]) || is_masked(picture, columns[i], row))
                    pixels[i] = tint(pixels[i]);
    }
    cairo_surface_mark_dirty(surface);
}
