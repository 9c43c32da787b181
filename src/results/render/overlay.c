#include "results/render/overlay.h"

#include "results/contrast.h"
#include "results/plot/layer.h"

#include <pango/pangocairo.h>

enum {
    MOST_LABELS = 50,
};

typedef struct {
    StTrackView view;
    StPoint centre;
    int colour;
    GPtrArray *outline;     /* rings around the centre */
    StPoint corner;         /* the top left of its box, from the centre */
    cairo_surface_t *label; /* a mask, or NULL */
} Mark;

struct StOverlay {
    GArray *marks;
    int zoom, trail;
    double line_width;
    float black, gain;
};

static void clear_mark(void *data) {
    Mark *mark = data;
    g_ptr_array_unref(mark->outline);
    cairo_surface_destroy(mark->label);
}

/* Set once, since Pango is slow and serves one thread. */
static cairo_surface_t *set_label(const StLabel *label, double size) {
    g_autofree char *text = st_label_text(label);
    cairo_surface_t *mask =
        cairo_image_surface_create(CAIRO_FORMAT_A8, (int)(10 * size), (int)(1.4 * size));
    cairo_t *cr = cairo_create(mask);
    g_autoptr(PangoLayout) layout = pango_cairo_create_layout(cr);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Sans Bold");
    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_text(layout, text, -1);
    pango_cairo_show_layout(cr, layout);
    cairo_destroy(cr);
    return mask;
}

static void set_outline(Mark *mark, const StRender *render, const StLabel *label) {
    int side = render->width > 0 ? render->width : ST_DEFAULT_BOX;
    StRect size = {0, 0, label->width > 0 ? label->width : side,
                   label->height > 0    ? label->height
                   : render->height > 0 ? render->height
                                        : side};
    g_autoptr(StRegion) plain = st_region_new(ST_SHAPE_RECTANGLE, size);
    bool known = render->regions && label->id < (int)render->regions->len;
    const StRegion *region = known ? render->regions->pdata[label->id] : plain;
    StPoint centre = st_region_centre(region);
    mark->corner = (StPoint){-region->box.width / 2.0, -region->box.height / 2.0};
    mark->outline = st_region_outline(region);
    for (guint i = 0; i < mark->outline->len; i++) {
        const GArray *ring = mark->outline->pdata[i];
        for (StPoint *point = (StPoint *)ring->data, *end = point + ring->len; point < end; point++)
            *point = (StPoint){point->x - centre.x, point->y - centre.y};
    }
}

static void set_contrast(StOverlay *overlay, const StBatch *picture) {
    StContrast levels = st_contrast_of(picture);
    overlay->black = (float)levels.black;
    overlay->gain = levels.white > levels.black ? (float)(240 / (levels.white - levels.black)) : 1;
}

StOverlay *st_overlay_new(const StRender *render, int first_frame, GError **error) {
    StFormat format = st_source_info(render->source)->format;
    g_autoptr(StOverlay) overlay = g_new(StOverlay, 1);
    *overlay = (StOverlay){.marks = g_array_new(FALSE, FALSE, sizeof(Mark)),
                           .zoom = MAX(render->zoom, 1),
                           .trail = render->trail,
                           .gain = 1};
    g_array_set_clear_func(overlay->marks, clear_mark);
    overlay->line_width = fmax(1.25, MAX(format.width, format.height) * overlay->zoom / 500.0);
    if (format.type != ST_SAMPLE_U8) {
        g_autoptr(StBatch) picture = st_source_read(render->source, first_frame, error);
        if (!picture)
            return NULL;
        set_contrast(overlay, picture);
    }
    int count = st_tracks_count(render->tracks);
    for (int i = 0; i < count; i++) {
        const StLabel *label = st_tracks_label(render->tracks, i);
        Mark mark = {.view = st_tracks_view(render->tracks, i),
                     .centre = label->centre,
                     .colour = label->id,
                     .label =
                         count <= MOST_LABELS ? set_label(label, 8.5 * overlay->line_width) : NULL};
        set_outline(&mark, render, label);
        g_array_append_val(overlay->marks, mark);
    }
    return g_steal_pointer(&overlay);
}

void st_overlay_free(StOverlay *overlay) {
    if (!overlay)
        return;
    g_array_unref(overlay->marks);
    g_free(overlay);
}

static StPoint place_at(const StOverlay *overlay, const Mark *mark, int position) {
    const StRecord *record = &mark->view.records[position];
    double x = (mark->centre.x + record->dx + 0.5) * overlay->zoom;
    double y = (mark->centre.y + record->dy + 0.5) * overlay->zoom;
    return (StPoint){CLAMP(x, -1e5, 1e5), CLAMP(y, -1e5, 1e5)};
}

static void trace_trail(cairo_t *cr, const StOverlay *overlay, const Mark *mark, int position) {
    StPoint last = {NAN, NAN};
    for (int i = position; i >= MAX(position - overlay->trail, 0); i--) {
        StPoint point = place_at(overlay, mark, i);
        if (!st_status_is_trusted(mark->view.records[i].status))
            point.x = NAN;
        else if (isnan(last.x))
            cairo_move_to(cr, point.x, point.y);
        else if (fabs(point.x - last.x) + fabs(point.y - last.y) < 1)
            continue;
        else
            cairo_line_to(cr, point.x, point.y);
        last = point;
    }
}

/* A best guess is dashed; a region without a position has no box. */
static void draw_mark(cairo_t *cr, const StOverlay *overlay, const Mark *mark, int position) {
    StPoint centre = place_at(overlay, mark, position);
    st_set_colour(cr, st_track_colour(mark->colour, true), 1);
    cairo_set_dash(cr, NULL, 0, 0);
    trace_trail(cr, overlay, mark, position);
    cairo_stroke(cr);
    if (isnan(centre.x))
        return;
    StWarp warp = mark->view.warps ? mark->view.warps[position] : (StWarp){1, 0, 0, 1};
    for (guint i = 0; i < mark->outline->len; i++) {
        const GArray *ring = mark->outline->pdata[i];
        cairo_new_sub_path(cr);
        for (guint j = 0; j < ring->len; j++) {
            StPoint point = g_array_index(ring, StPoint, j);
            cairo_line_to(cr, centre.x + (warp.xx * point.x + warp.xy * point.y) * overlay->zoom,
                          centre.y + (warp.yx * point.x + warp.yy * point.y) * overlay->zoom);
        }
        cairo_close_path(cr);
    }
    if (!st_status_is_trusted(mark->view.records[position].status))
        cairo_set_dash(cr, &(double){3 * overlay->line_width}, 1, 0);
    cairo_stroke(cr);
    if (!mark->label)
        return;
    double top =
        centre.y + mark->corner.y * overlay->zoom - cairo_image_surface_get_height(mark->label);
    double left = round(fmax(centre.x + mark->corner.x * overlay->zoom, 0));
    /* The shadow keeps it legible on a bright frame. */
    for (int shadow = 1; shadow >= 0; shadow--) {
        st_set_colour(cr, shadow ? (StColour){0, 0, 0} : st_track_colour(mark->colour, true), 1);
        cairo_mask_surface(cr, mark->label, left + shadow, round(fmax(top, 0)) + shadow);
    }
}

/* Gives 8-bit levels: the plane's own, or else ones made in `scratch`. */
static const uint8_t *levels_of(const StOverlay *overlay, StPlane plane, int y, uint8_t *scratch) {
    if (plane.batch->frames[plane.frame].damaged)
        return memset(scratch, 0, plane.batch->format.width);
    if (plane.batch->format.type == ST_SAMPLE_U8)
        return st_batch_row(plane.batch, plane.frame, y);
    const StBatch batch = *plane.batch;
    float black = overlay->black, gain = overlay->gain;
    for (int x = 0; x < batch.format.width; x++) {
        float level = (st_batch_sample(&batch, plane.frame, x, y) - black) * gain;
        scratch[x] = (uint8_t)MIN(MAX(level, 0.0f), 255.0f);
    }
    return scratch;
}

enum {
    LANES = 16 /* compilers vectorise loops of a fixed length; rows have room to spare */
};

static void interleave(const uint8_t *restrict red, const uint8_t *restrict green,
                       const uint8_t *restrict blue, uint32_t *restrict pixels) {
    for (int i = 0; i < LANES; i++)
        pixels[i] = (uint32_t)red[i] << 16 | (uint32_t)green[i] << 8 | blue[i];
}

static void extract(const uint32_t *restrict pixels, int shift, uint8_t *restrict plane) {
    for (int i = 0; i < LANES; i++)
        plane[i] = (uint8_t)(pixels[i] >> shift);
}

static void paint_frame(const StOverlay *overlay, const StPlane *planes, int count,
                        uint32_t *pixels, size_t stride) {
    StFormat format = planes->batch->format;
    size_t zoom = (size_t)overlay->zoom;
    g_autofree uint8_t *scratch = g_malloc0(3 * stride);
    for (int y = 0; y < format.height; y++) {
        const uint8_t *levels[3];
        for (int i = 0; i < 3; i++)
            levels[i] = i < MAX(count, 1) ? levels_of(overlay, planes[i], y, scratch + i * stride)
                                          : levels[0];
        uint32_t *row = pixels + y * zoom * stride;
        for (int x = 0; x < format.width; x += LANES)
            interleave(levels[0] + x, levels[1] + x, levels[2] + x, row + x);
        for (size_t x = format.width * zoom; zoom > 1 && x-- > 0;)
            row[x] = row[x / zoom];
        for (size_t copy = 1; copy < zoom; copy++)
            memcpy(row + copy * stride, row, sizeof *row * stride);
    }
}

void st_overlay_draw(const StOverlay *overlay, int position, const StPlane *planes, int count,
                     StBatch *to, int out) {
    int width = to->format.width, height = to->format.height;
    size_t stride = to->row_stride;
    g_autofree uint32_t *pixels = g_new(uint32_t, stride * height);
    paint_frame(overlay, planes, count, pixels, stride);

    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (uint8_t *)pixels, CAIRO_FORMAT_RGB24, width, height, (int)(stride * sizeof *pixels));
    cairo_t *cr = cairo_create(surface);
    cairo_set_line_width(cr, overlay->line_width);
    cairo_set_miter_limit(cr, 2);
    for (guint i = 0; i < overlay->marks->len; i++)
        draw_mark(cr, overlay, &g_array_index(overlay->marks, Mark, i), position);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);

    for (int y = 0; y < height; y++)
        for (int channel = 0; channel < 3; channel++) {
            uint8_t *row = st_batch_row(to, out + channel, y);
            for (int x = 0; x < width; x += LANES)
                extract(&pixels[y * stride + x], 16 - 8 * channel, row + x);
        }
}
