/* Which pixels a shape holds: those whose centres lie inside it, with ties broken as in ImageJ. */
#include "regions/region.h"

#include <math.h>
#include <string.h>

static void fill_ellipse(int width, int height, uint8_t *inside) {
    gint64 width2 = (gint64)width * width, height2 = (gint64)height * height;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            gint64 across = 2 * x + 1 - width, down = 2 * y + 1 - height;
            inside[y * width + x] =
                across * across * height2 + down * down * width2 <= width2 * height2;
        }
}

/* Toggles, in each row that the edge crosses, the first pixel to its right. */
static void mark_edge(StPoint a, StPoint b, int width, int height, uint8_t *inside) {
    StPoint top = a.y < b.y ? a : b, bottom = a.y < b.y ? b : a;
    int first = (int)fmax(floor(top.y) + 1, 0), last = (int)fmin(floor(bottom.y), height - 1);
    for (int y = first; y <= last; y++) {
        double crossing = top.x + (y - top.y) * (bottom.x - top.x) / (bottom.y - top.y);
        double x = fmax(floor(crossing + 1e-8) + 1, 0);
        if (x < width)
            inside[y * width + (int)x] ^= 1;
    }
}

static void fill_polygon(const GPtrArray *rings, int width, int height, uint8_t *inside) {
    memset(inside, 0, (size_t)width * height);
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        for (guint i = 0; i < ring->len; i++)
            mark_edge(g_array_index(ring, StPoint, i),
                      g_array_index(ring, StPoint, (i + 1) % ring->len), width, height, inside);
    }
    for (int y = 0; y < height; y++)
        for (int x = 1; x < width; x++)
            inside[y * width + x] ^= inside[y * width + x - 1];
}

void st_region_rasterise(const StRegion *region, uint8_t *inside) {
    int width = region->box.width, height = region->box.height;
    if (region->shape == ST_SHAPE_POLYGON)
        fill_polygon(region->rings, width, height, inside);
    else if (region->shape == ST_SHAPE_ELLIPSE)
        fill_ellipse(width, height, inside);
    else
        memset(inside, 1, (size_t)width * height);
}
