/* Marching squares: the walk follows the cracks between pixels, with the object on its right. */
#include "filter/contours.h"

#include "regions/plane.h"

#include <math.h>

enum {
    OBJECT = 1,
    TOP_WALKED = 2,
};

typedef struct {
    const StBatch *picture;
    float level;
    bool bright;
    int stride;
    uint8_t *flags; /* of pixel (0, 0); there is a margin of background */
} Tracing;

static float value_at(const StBatch *picture, int x, int y) {
    return st_picture_counts(picture, x, y) ? st_batch_sample(picture, 0, x, y) : NAN;
}

static bool objects_are_bright(const StBatch *picture, float level) {
    int width = picture->format.width, height = picture->format.height, balance = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += y == 0 || y == height - 1 ? 1 : MAX(width - 1, 1)) {
            float value = value_at(picture, x, y);
            balance += (value > level) - (value <= level);
        }
    return balance <= 0;
}

static bool is_object(const Tracing *tracing, int x, int y) {
    return tracing->flags[y * tracing->stride + x] & OBJECT;
}

/* Between an object's pixel and its neighbour at (dx, dy). */
static StPoint crossing(const Tracing *tracing, int x, int y, int dx, int dy) {
    double inner = value_at(tracing->picture, x, y);
    double share = (tracing->level - inner) / (value_at(tracing->picture, x + dx, y + dy) - inner);
    share = isnan(share) ? 0.5 : share;
    return (StPoint){x + share * dx, y + share * dy};
}

/* Two pixels that touch at a corner are joined if the picture there is on the object's side. */
static bool corner_joins(const Tracing *tracing, int x, int y, int dx, int dy) {
    const StBatch *picture = tracing->picture;
    float mean = (value_at(picture, x, y) + value_at(picture, x + dx, y + dy)) / 4 +
                 (value_at(picture, x + dx, y) + value_at(picture, x, y + dy)) / 4;
    return tracing->bright ? mean >= tracing->level : mean <= tracing->level;
}

static void walk(const Tracing *tracing, int start_x, int start_y, GArray *ring) {
    int x = start_x, y = start_y, out_x = 0, out_y = -1;
    do {
        StPoint point = crossing(tracing, x, y, out_x, out_y);
        g_array_append_val(ring, point);
        if (out_y < 0)
            tracing->flags[y * tracing->stride + x] |= TOP_WALKED;
        int on_x = -out_y, on_y = out_x, across_x = on_x + out_x, across_y = on_y + out_y;
        bool ahead = is_object(tracing, x + on_x, y + on_y);
        if (is_object(tracing, x + across_x, y + across_y) &&
            (ahead || corner_joins(tracing, x, y, across_x, across_y)))
            x += across_x, y += across_y, out_x = -on_x, out_y = -on_y;
        else if (ahead)
            x += on_x, y += on_y;
        else
            out_x = on_x, out_y = on_y;
    } while (x != start_x || y != start_y || out_y >= 0);
}

GPtrArray *st_contours_trace(const StBatch *picture, float level) {
    int width = picture->format.width, height = picture->format.height;
    g_autofree uint8_t *flags = g_malloc0((size_t)(width + 2) * (height + 2));
    Tracing tracing = {picture, level, objects_are_bright(picture, level), width + 2,
                       flags + width + 3};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float value = st_batch_sample(picture, 0, x, y);
            tracing.flags[y * tracing.stride + x] =
                (tracing.bright ? value > level : value <= level) &&
                st_picture_counts(picture, x, y);
        }
    GPtrArray *rings = st_ring_list_new();
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (tracing.flags[y * tracing.stride + x] == OBJECT && !is_object(&tracing, x, y - 1))
                walk(&tracing, x, y, st_ring_list_add(rings));
    return rings;
}

double st_ring_area(const GArray *ring) {
    const StPoint *points = (const StPoint *)ring->data;
    double twice = 0;
    for (guint i = 0, before = ring->len - 1; i < ring->len; before = i++)
        twice += (points[before].x - points[i].x) * (points[before].y + points[i].y);
    return fabs(twice) / 2;
}

bool st_ring_holds(const GArray *ring, StPoint point) {
    const StPoint *points = (const StPoint *)ring->data;
    bool inside = false;
    for (guint i = 0, before = ring->len - 1; i < ring->len; before = i++) {
        StPoint a = points[before], b = points[i];
        if ((a.y > point.y) != (b.y > point.y))
            inside ^= point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return inside;
}
