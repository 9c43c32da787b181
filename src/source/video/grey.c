#include "source/video/grey.h"

#include "core/error.h"
#include "core/portable.h"
#include "source/luminance.h"

enum {
    PALETTE_SIZE = 256,
    TILE_SIDE = 32, /* keeps a transposition within the cache */
};

typedef enum {
    ROUTE_LUMA,    /* the first component, unchanged */
    ROUTE_PALETTE, /* through a table */
    ROUTE_RGB,     /* whole samples of red, green and blue */
    ROUTE_SCALER,  /* libswscale makes such samples first */
} Route;

static StSampleType sample_type(const AVPixFmtDescriptor *layout) {
    return layout->flags & AV_PIX_FMT_FLAG_FLOAT ? ST_SAMPLE_F32
           : layout->comp[0].depth > 8           ? ST_SAMPLE_U16
                                                 : ST_SAMPLE_U8;
}

static bool is_byte_swapped(const AVPixFmtDescriptor *layout) {
    return layout->comp[0].depth > 8 &&
           !(layout->flags & AV_PIX_FMT_FLAG_BE) == (G_BYTE_ORDER == G_BIG_ENDIAN);
}

static Route choose_route(const AVPixFmtDescriptor *layout, int channel) {
    const AVComponentDescriptor *first = &layout->comp[0];
    int size = (int)st_sample_size(sample_type(layout));
    if (layout->flags & AV_PIX_FMT_FLAG_PAL)
        return ROUTE_PALETTE;
    if (layout->flags & (AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER) || first->depth < 8 ||
        first->step % size || (size == 4 && (first->depth < 32 || is_byte_swapped(layout))))
        return ROUTE_SCALER;
    if (layout->flags & AV_PIX_FMT_FLAG_RGB)
        return is_byte_swapped(layout) || first->shift || layout->comp[1].shift ? ROUTE_SCALER
                                                                                : ROUTE_RGB;
    return layout->nb_components < 3 || channel < 0 ? ROUTE_LUMA : ROUTE_SCALER;
}

static enum AVPixelFormat scaler_format(const AVPixFmtDescriptor *layout) {
    int depth = layout->comp[0].depth;
    if (layout->flags & AV_PIX_FMT_FLAG_FLOAT)
        return layout->nb_components < 3 ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GBRPF32;
    /* A mosaic's bits are listed as shared among its colours. */
    if (layout->flags & AV_PIX_FMT_FLAG_BAYER)
        return depth > 2 ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24;
    return depth <= 8    ? AV_PIX_FMT_GBRP
           : depth <= 10 ? AV_PIX_FMT_GBRP10
           : depth <= 12 ? AV_PIX_FMT_GBRP12
                         : AV_PIX_FMT_GBRP16;
}

void st_grey_converter_clear(StGreyConverter *converter) {
    g_clear_pointer(&converter->scaler, st_av.sws_freeContext);
    g_clear_pointer(&converter->planes, st_av_frame_free);
    g_clear_pointer(&converter->stored, g_free);
    converter->stored_size = 0;
}

StOrientation st_grey_orientation(const AVFrame *frame, const int32_t *display_matrix) {
    const AVFrameSideData *own = st_av.av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *m = display_matrix ? display_matrix : own ? (const int32_t *)own->data : NULL;
    if (!m)
        return (StOrientation){0};
    bool transpose = llabs(m[1]) > llabs(m[0]);
    return (StOrientation){transpose, m[transpose ? 3 : 0] < 0, m[transpose ? 1 : 4] < 0};
}

static void palette_to_grey(const AVFrame *frame, int channel, uint8_t table[PALETTE_SIZE]) {
    const uint8_t *entries = frame->data[1];
    bool bgra = G_BYTE_ORDER == G_LITTLE_ENDIAN;
    StColourRow row = {
        ST_SAMPLE_U8,
        {entries + (bgra ? 2 : 1), entries + (bgra ? 1 : 2), entries + (bgra ? 0 : 3)},
        4};
    st_colour_to_grey(&row, channel, PALETTE_SIZE, table);
}

static bool palette_has_colour(const AVFrame *frame) {
    uint8_t tables[3][PALETTE_SIZE];
    for (int channel = 0; channel < 3; channel++)
        palette_to_grey(frame, channel, tables[channel]);
    return memcmp(tables[0], tables[1], PALETTE_SIZE) != 0 ||
           memcmp(tables[0], tables[2], PALETTE_SIZE) != 0;
}

void st_grey_describe(const AVFrame *frame, const StGreyOptions *options, StSourceInfo *info) {
    const AVPixFmtDescriptor *layout = st_av.av_pix_fmt_desc_get(frame->format);
    Route route = choose_route(layout, options->channel);
    info->colour = route == ROUTE_PALETTE ? palette_has_colour(frame) : layout->nb_components >= 3;
    info->channels = info->colour ? 3 : 1;
    info->lossy = layout->nb_components >= 3 && !(layout->flags & AV_PIX_FMT_FLAG_RGB);
    if (route == ROUTE_SCALER)
        layout = st_av.av_pix_fmt_desc_get(scaler_format(layout));
    info->bit_depth = layout->comp[0].depth - (route == ROUTE_LUMA ? options->shift : 0);
    bool transpose = options->orientation.transpose;
    info->format = (StFormat){transpose ? frame->height : frame->width,
                              transpose ? frame->width : frame->height, sample_type(layout)};
}

static const uint8_t *component_row(const AVFrame *frame, const AVComponentDescriptor *component,
                                    int y) {
    return frame->data[component->plane] + (ptrdiff_t)y * frame->linesize[component->plane] +
           component->offset;
}

/* Whether a component of whole samples has one value everywhere, and that value. */
static bool is_uniform(const AVFrame *frame, const AVPixFmtDescriptor *layout, int index,
                       uint16_t *value) {
    const AVComponentDescriptor *component = &layout->comp[index];
    int width = index ? AV_CEIL_RSHIFT(frame->width, layout->log2_chroma_w) : frame->width;
    int height = index ? AV_CEIL_RSHIFT(frame->height, layout->log2_chroma_h) : frame->height;
    const uint8_t *first = component_row(frame, component, 0);
    ptrdiff_t last_byte = component->depth > 8;
    *value = last_byte ? *(const uint16_t *)first >> component->shift : *first;
    for (int y = 0; y < height; y++) {
        const uint8_t *sample = component_row(frame, component, y);
        for (int x = 0; x < width; x++, sample += component->step)
            if (sample[0] != first[0] || sample[last_byte] != first[last_byte])
                return false;
    }
    return true;
}

bool st_grey_is_colourless(const AVFrame *frame) {
    const AVPixFmtDescriptor *layout = st_av.av_pix_fmt_desc_get(frame->format);
    if (layout->nb_components < 3 || choose_route(layout, -1) != ROUTE_LUMA)
        return false;
    uint16_t value = 0;
    for (int chroma = 1; chroma <= 2; chroma++)
        if (!is_uniform(frame, layout, chroma, &value) || value != 1 << (layout->comp[0].depth - 1))
            return false;
    return !is_uniform(frame, layout, 0, &value);
}

ST_INLINE void copy_words(const uint16_t *restrict from, ptrdiff_t step, bool swap, int shift,
                          int width, uint16_t *restrict to) {
    for (int x = 0; x < width; x++) {
        uint16_t word = from[x * step];
        to[x] = (uint16_t)(swap ? word << 8 | word >> 8 : word) >> shift;
    }
}

static void copy_luma_row(const uint8_t *from, const AVPixFmtDescriptor *layout, int shift,
                          int width, uint8_t *to) {
    StSampleType type = sample_type(layout);
    int step = layout->comp[0].step >> type;
    bool swap = is_byte_swapped(layout);
    shift += layout->comp[0].shift;
    if (step == 1 && !swap && !shift)
        memcpy(to, from, (size_t)width << type);
    else if (type != ST_SAMPLE_U16)
        st_colour_to_grey(&(StColourRow){type, {from, from, from}, step}, 0, width, to);
    else if (step == 1) /* apart, so that it is vectorised */
        copy_words((const uint16_t *)from, 1, swap, shift, width, (uint16_t *)to);
    else
        copy_words((const uint16_t *)from, step, swap, shift, width, (uint16_t *)to);
}

static void convert_rows(const AVFrame *frame, const StGreyOptions *options, uint8_t *pixels,
                         size_t row_stride) {
    const AVPixFmtDescriptor *layout = st_av.av_pix_fmt_desc_get(frame->format);
    Route route = choose_route(layout, options->channel);
    StSampleType type = sample_type(layout);
    int width = frame->width;
    uint8_t table[PALETTE_SIZE];
    bool identity = route == ROUTE_PALETTE;
    if (route == ROUTE_PALETTE)
        palette_to_grey(frame, options->channel, table);
    for (int i = 0; identity && i < PALETTE_SIZE; i++)
        identity = table[i] == i;

    for (int y = 0; y < frame->height; y++, pixels += row_stride) {
        const uint8_t *first = component_row(frame, &layout->comp[0], y);
        if (route == ROUTE_LUMA || identity) {
            copy_luma_row(first, layout, options->shift, width, pixels);
        } else if (route == ROUTE_PALETTE) {
            for (int x = 0; x < width; x++)
                pixels[x] = table[first[x]];
        } else {
            StColourRow row = {
                .type = type,
                .rgb = {first, component_row(frame, &layout->comp[1], y),
                        component_row(frame, &layout->comp[2], y)},
                .step = layout->comp[0].step >> type,
            };
            st_colour_to_grey(&row, options->channel, width, pixels);
        }
    }
}

static bool fail_on_memory(GError **error) {
    return st_fail(error, ST_ERROR_LIMIT, _("Not enough memory to convert a frame"));
}

static bool run_scaler(StGreyConverter *converter, const AVFrame *frame, GError **error) {
    const AVPixFmtDescriptor *layout = st_av.av_pix_fmt_desc_get(frame->format);
    enum AVPixelFormat format = scaler_format(layout);
    AVFrame *planes = converter->planes;
    if (!planes || planes->format != format || planes->width != frame->width ||
        planes->height != frame->height) {
        g_clear_pointer(&converter->planes, st_av_frame_free);
        g_autoptr(AVFrame) fresh = st_av.av_frame_alloc();
        fresh->format = format;
        fresh->width = frame->width;
        fresh->height = frame->height;
        if (st_av.av_frame_get_buffer(fresh, 0) < 0)
            return fail_on_memory(error);
        planes = converter->planes = g_steal_pointer(&fresh);
    }
    converter->scaler = st_av.sws_getCachedContext(
        converter->scaler, frame->width, frame->height, frame->format, frame->width, frame->height,
        format, SWS_BILINEAR | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND | SWS_BITEXACT, NULL, NULL,
        NULL);
    if (!converter->scaler)
        return st_fail(error, ST_ERROR_INPUT, _("Pixels of the kind “%s” cannot be read"),
                       layout->name);
    const int *matrix = st_av.sws_getCoefficients(frame->colorspace);
    st_av.sws_setColorspaceDetails(converter->scaler, matrix,
                                   frame->color_range == AVCOL_RANGE_JPEG, matrix, 1, 0, 1 << 16,
                                   1 << 16);
    st_av.sws_scale(converter->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                    frame->height, planes->data, planes->linesize);
    return true;
}

ST_INLINE void turn(const uint8_t *from, StPixelWalk walk, size_t size, StFormat shown, uint8_t *to,
                    size_t row_stride) {
    for (int top = 0; top < shown.height; top += TILE_SIDE)
        for (int left = 0; left < shown.width; left += TILE_SIDE)
            for (int y = top; y < MIN(top + TILE_SIDE, shown.height); y++)
                for (int x = left; x < MIN(left + TILE_SIDE, shown.width); x++)
                    memcpy(to + y * row_stride + x * size,
                           from + walk.origin + x * walk.x_step + y * walk.y_step, size);
}

bool st_grey_convert(StGreyConverter *converter, const AVFrame *frame, const StGreyOptions *options,
                     uint8_t *pixels, size_t row_stride, GError **error) {
    if (choose_route(st_av.av_pix_fmt_desc_get(frame->format), options->channel) == ROUTE_SCALER) {
        if (!run_scaler(converter, frame, error))
            return false;
        frame = converter->planes;
    }
    StOrientation orientation = options->orientation;
    if (!orientation.transpose && !orientation.flip_x && !orientation.flip_y) {
        convert_rows(frame, options, pixels, row_stride);
        return true;
    }

    StSourceInfo shown;
    st_grey_describe(frame, options, &shown);
    size_t size = st_sample_size(shown.format.type), stored_stride = size * frame->width;
    if (converter->stored_size < stored_stride * frame->height) {
        g_free(converter->stored);
        converter->stored = g_try_malloc(stored_stride * frame->height);
        converter->stored_size = converter->stored ? stored_stride * frame->height : 0;
        if (!converter->stored)
            return fail_on_memory(error);
    }
    convert_rows(frame, options, converter->stored, stored_stride);
    StPixelWalk walk = st_pixel_walk(orientation, shown.format.width, shown.format.height,
                                     (ptrdiff_t)size, (ptrdiff_t)stored_stride);
    if (size == 1)
        turn(converter->stored, walk, 1, shown.format, pixels, row_stride);
    else if (size == 2)
        turn(converter->stored, walk, 2, shown.format, pixels, row_stride);
    else
        turn(converter->stored, walk, 4, shown.format, pixels, row_stride);
    return true;
}
