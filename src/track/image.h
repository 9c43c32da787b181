/* Single pixels of a frame, for host and device code. */
#pragma once

#include "core/sample.h"
#include "track/numbers.h"

/* Some programs write the largest float, or one near it, for a pixel without data. */
#define ST_NO_DATA 1e37F

ST_INLINE float st_raw_sample(const StImage *image, int x, int y, StSampleType type) {
    return st_row_sample(ST_GLOBAL(image->pixels) + (ptrdiff_t)y * image->stride, x, type);
}

ST_INLINE void st_set_sample(void *row, int x, StSampleType type, float value) {
    if (type == ST_SAMPLE_U8)
        ((uint8_t *)row)[x] = (uint8_t)value;
    else if (type == ST_SAMPLE_U16)
        ((uint16_t *)row)[x] = (uint16_t)value;
    else
        ((float *)row)[x] = value;
}

/* NaN where the pixel does not count. */
ST_INLINE float st_sample_within(const StImage *image, int x, int y) {
    if (image->mask && !ST_GLOBAL(image->mask)[(ptrdiff_t)y * image->mask_stride + x])
        return NAN;
    return st_raw_sample(image, x, y, image->type);
}

/* The same anywhere, by the image's border. */
ST_INLINE float st_sample(const StImage *image, int x, int y) {
    x = st_border_index(image->border, x, image->width);
    y = st_border_index(image->border, y, image->height);
    if (x < 0 || y < 0)
        return image->border == ST_BORDER_CONSTANT ? 0 : NAN;
    return st_sample_within(image, x, y);
}

ST_INLINE bool st_image_holds(const StImage *image, StRect rect) {
    return rect.x >= 0 && rect.y >= 0 && rect.x + rect.width <= image->width &&
           rect.y + rect.height <= image->height;
}

ST_INLINE float st_mirrored_sample(const StImage *image, int x, int y, StSampleType type) {
    return st_raw_sample(image, st_border_index(ST_BORDER_MIRROR, x, image->width),
                         st_border_index(ST_BORDER_MIRROR, y, image->height), type);
}

/* What to use instead of a hot, dead or infinite pixel, or else the pixel itself.
 *
 * The highest and lowest neighbours are set aside, since hot pixels also come in pairs. The pixel
 * must stand out from the other six by more than `floor`, and by five times their range. A spot
 * that came through a lens and is sharp enough for that still has shoulders on all four sides. */
ST_INLINE float st_despeckled(const StImage *image, int x, int y, StSampleType type, float floor) {
    float pixel = st_raw_sample(image, x, y, type);
    if (type == ST_SAMPLE_F32 && !(fabsf(pixel) < ST_NO_DATA))
        return NAN;
    float lowest = INFINITY, low = INFINITY, highest = -INFINITY, high = -INFINITY;
    for (int i = 0, alike = 0; i < 8; i++) {
        int place = (i + 5) % 9;
        float other = st_mirrored_sample(image, x + place % 3 - 1, y + place / 3 - 1, type);
        if (isnan(other) || (!(fabsf(pixel - other) > floor) && ++alike == 2))
            return pixel;
        low = st_min(st_max(other, lowest), low);
        lowest = st_min(other, lowest);
        high = st_max(st_min(other, highest), high);
        highest = st_max(other, highest);
    }
    if (!(st_max(pixel - high, low - pixel) > st_max(5 * (high - low), floor)))
        return pixel;
    float shoulders = -2 * low;
    for (int across = 0; across < 2; across++)
        shoulders += st_min(st_mirrored_sample(image, x - across, y - 1 + across, type),
                            st_mirrored_sample(image, x + across, y + 1 - across, type));
    if (pixel > high && shoulders > st_max(0.1F * (pixel - high), floor))
        return pixel;
    return type == ST_SAMPLE_F32 ? 0.5F * (low + high) : floorf(0.5F * (low + high));
}

ST_INLINE float st_line_sample(const StImage *image, bool vertical, int line, int along) {
    return st_raw_sample(image, vertical ? line : along, vertical ? along : line, image->type);
}

ST_INLINE int st_line_length(const StImage *image, StBadLine line) {
    return line.vertical ? image->height : image->width;
}

/* Replaces a bad line's pixels at one place along it by a cubic through two on each side. */
ST_INLINE void st_mend_line(const StImage *image, StBadLine line, int along) {
    float beside[4], span = (float)(line.width + 1);
    for (int i = 0; i < 4; i++)
        beside[i] = st_line_sample(image, line.vertical,
                                   line.first - 2 + i + (i < 2 ? 0 : line.width), along);
    float rise = (beside[2] - beside[1]) / span;
    float bend_before = (rise - (beside[1] - beside[0])) / (span + 1);
    float bend_after = (beside[3] - beside[2] - rise) / (span + 1);
    for (int i = 0; i < line.width; i++) {
        float at = (float)(i + 1);
        float bend = bend_before + (bend_after - bend_before) * (at + 1) / (span + 2);
        float value = beside[1] + at * (rise + (at - span) * bend);
        if (image->type != ST_SAMPLE_F32)
            value = st_clamp(value + 0.5F, 0, image->type == ST_SAMPLE_U8 ? UINT8_MAX : UINT16_MAX);
        int x = line.vertical ? line.first + i : along, y = line.vertical ? along : line.first + i;
        st_set_sample((uint8_t *)image->pixels + (ptrdiff_t)y * image->stride, x, image->type,
                      value);
    }
}
