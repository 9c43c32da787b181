#include "results/plot/raster.h"

static const uint32_t OPAQUE = 0xff000000;

static StAxis in_pixels(const StAxis *axis, double origin, double resolution) {
    StAxis pixels = *axis;
    pixels.offset = (axis->offset - origin) * resolution;
    pixels.scale = axis->scale * resolution;
    return pixels;
}

bool st_raster_begin(StRaster *raster, const StCanvas *canvas) {
    *raster = (StRaster){
        .width = (int)ceil(canvas->area.width * canvas->resolution),
        .height = (int)ceil(canvas->area.height * canvas->resolution),
        .x = in_pixels(canvas->x, canvas->area.x, canvas->resolution),
        .y = in_pixels(canvas->y, canvas->area.y, canvas->resolution),
        .line_width = (float)(canvas->line_width * canvas->resolution),
    };
    raster->image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, raster->width, raster->height);
    raster->pixels = (uint32_t *)cairo_image_surface_get_data(raster->image);
    if (!raster->pixels) {
        cairo_surface_destroy(raster->image);
        return false;
    }
    raster->stride = (size_t)cairo_image_surface_get_stride(raster->image) / sizeof(uint32_t);
    raster->words = raster->height / 64 + 1;
    raster->opaque = g_new0(uint64_t, (size_t)raster->width * raster->words);
    return true;
}

void st_raster_end(StRaster *raster, const StCanvas *canvas, double alpha) {
    cairo_t *cr = canvas->cr;
    cairo_surface_mark_dirty(raster->image);
    cairo_save(cr);
    cairo_translate(cr, canvas->area.x, canvas->area.y);
    cairo_scale(cr, 1 / canvas->resolution, 1 / canvas->resolution);
    cairo_set_source_surface(cr, raster->image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
    cairo_paint_with_alpha(cr, alpha);
    cairo_restore(cr);
    cairo_surface_destroy(raster->image);
    g_free(raster->opaque);
}

static uint32_t pack(StColour colour) {
    return OPAQUE | (uint32_t)lround(colour.red * 255) << 16 |
           (uint32_t)lround(colour.green * 255) << 8 | (uint32_t)lround(colour.blue * 255);
}

/* `coverage` runs to 256. */
static inline void paint_behind(uint32_t *pixel, uint32_t colour, uint32_t coverage) {
    uint32_t clear = 255 - (*pixel >> 24), share = (clear + (clear > 0)) * coverage >> 8;
    *pixel += ((colour & 0xff00ff) * share >> 8 & 0xff00ff) |
              ((colour >> 8 & 0xff00ff) * share & 0xff00ff00);
}

/* From `top` to `bottom`, in 256ths of a pixel within the image. */
static inline void paint_column(StRaster *raster, int x, int top, int bottom, uint32_t colour) {
    uint64_t *opaque = &raster->opaque[(size_t)x * raster->words];
    int first = top >> 8, last = (bottom - 1) >> 8;
    for (int word = first >> 6; word <= last >> 6; word++) {
        uint64_t open = ~opaque[word];
        if (word == first >> 6)
            open &= ~UINT64_C(0) << (first & 63);
        if (word == last >> 6)
            open &= ~UINT64_C(0) >> (63 - (last & 63));
        for (; open; open &= open - 1) {
            int y = word * 64 + __builtin_ctzll(open);
            uint32_t *pixel = &raster->pixels[(size_t)y * raster->stride + x];
            paint_behind(pixel, colour, MIN(bottom, y * 256 + 256) - MAX(top, y * 256));
            if (*pixel >> 24 >= 250)
                opaque[word] |= UINT64_C(1) << (y & 63);
        }
    }
}

void st_raster_spans(StRaster *raster, const StSpan *spans, StColour colour) {
    uint32_t packed = pack(colour);
    /* A steep line is as wide as a level one is thick. */
    int thickness = MAX((int)raster->line_width, 1);
    float reach = raster->line_width * 128, limit = (float)raster->height * 256;
    const StAxis axis = raster->y;
    for (int x = 0; x < raster->width; x++) {
        StSpan span = spans[x];
        for (int i = MAX(x - thickness / 2, 0);
             thickness > 1 && i < MIN(x + (thickness + 1) / 2, raster->width); i++)
            span = st_span_join(span, spans[i]);
        float a = (float)st_axis_to_screen(&axis, span.low) * 256;
        float b = (float)st_axis_to_screen(&axis, span.high) * 256;
        float top = MIN(a, b) - reach, bottom = MAX(a, b) + reach;
        if (top < limit - 1 && bottom > 1)
            paint_column(raster, x, (int)MAX(top, 0), (int)MIN(bottom, limit), packed);
    }
}

/* Narrows the part of a segment, as fractions of it, to where a coordinate is in 0..size. */
static void clip(float start, float change, int size, StSpan *part) {
    if (change == 0) {
        part->high = start < 0 || start > (float)size ? -1 : part->high;
        return;
    }
    float a = -start / change, b = ((float)size - start) / change;
    part->low = MAX(part->low, MIN(a, b));
    part->high = MIN(part->high, MAX(a, b));
}

static inline void stamp(StRaster *raster, float x, float y, int side, uint32_t colour) {
    int left = (int)x - side / 2, top = (int)y - side / 2;
    for (int row = MAX(top, 0); row < MIN(top + side, raster->height); row++)
        for (int column = MAX(left, 0); column < MIN(left + side, raster->width); column++) {
            uint32_t *pixel = &raster->pixels[(size_t)row * raster->stride + column];
            *pixel = *pixel ? *pixel : colour;
        }
}

void st_raster_polyline(StRaster *raster, const float *x, const float *y, int count,
                        StColour colour) {
    uint32_t packed = pack(colour);
    int side = MAX((int)(0.75f * raster->line_width), 1);
    for (int i = 0; i < count; i++) {
        if (isnan(x[i] + y[i]))
            continue;
        int from = i > 0 && !isnan(x[i - 1] + y[i - 1]) ? i - 1 : i;
        float across = x[i] - x[from], down = y[i] - y[from];
        StSpan part = {0, 1};
        clip(x[from], across, raster->width, &part);
        clip(y[from], down, raster->height, &part);
        if (!(part.low <= part.high))
            continue;
        float length = MAX(fabsf(across), fabsf(down)) * (part.high - part.low);
        int steps = (int)MIN(length, (float)(raster->width + raster->height)) + 1;
        float step = (part.high - part.low) / (float)steps;
        for (int j = 1; j <= steps; j++) {
            float along = part.low + step * (float)j;
            if (side == 1)
                stamp(raster, x[from] + along * across, y[from] + along * down, 1, packed);
            else
                stamp(raster, x[from] + along * across, y[from] + along * down, side, packed);
        }
    }
}
