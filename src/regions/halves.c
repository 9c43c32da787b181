#include "regions/halves.h"

#include "track/run.h"

#include <math.h>

enum {
    MIN_HALF_SIDE = 7, /* a thinner half says more about its own cut than about the region */
    LASTING_FRAMES = 3,
    REGIONS_PER_RUN = ST_MAX_REGIONS / 4,
};

/* A gap counts from this many sigmas, and this share of the motion, within these pixels. */
static const double least_sigmas = 5, least_share = 0.4, least_gap = 0.2, certain_gap = 1.5;

typedef struct {
    guint region;
    StPoint spacing; /* from the first half's centre to the second's */
    double recent[LASTING_FRAMES];
    int frames;
    double gap, motion; /* the largest that lasted, and the largest displacement */
} Pair;

static double *along(StPoint *point, bool vertical) {
    return vertical ? &point->y : &point->x;
}

/* Adds what of `ring` lies before (-1) or past (1) the line at `cut`, unless that is nothing. */
static void clip_ring(const GArray *ring, bool vertical, double cut, int side, GPtrArray *rings) {
    GArray *kept = st_ring_list_add(rings);
    for (guint i = 0; i < ring->len; i++) {
        StPoint from = g_array_index(ring, StPoint, i);
        StPoint to = g_array_index(ring, StPoint, (i + 1) % ring->len);
        double start = side * (*along(&from, vertical) - cut);
        double end = side * (*along(&to, vertical) - cut);
        if (start >= 0)
            g_array_append_val(kept, from);
        if (start * end < 0) {
            double share = start / (start - end);
            StPoint crossing = {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
            g_array_append_val(kept, crossing);
        }
    }
    if (kept->len < 3)
        g_ptr_array_remove_index(rings, rings->len - 1);
}

/* NULL where too little is left. */
static StRegion *cut_half(const StRegion *region, bool vertical, int side) {
    StRect box = region->box;
    double cut = floor(vertical ? box.y + box.height / 2.0 : box.x + box.width / 2.0) - 0.5;
    g_autoptr(GPtrArray) outline = st_region_outline(region);
    g_autoptr(GPtrArray) rings = st_ring_list_new();
    for (guint i = 0; i < outline->len; i++)
        clip_ring(outline->pdata[i], vertical, cut, side, rings);
    g_autoptr(StRegion) clipped = rings->len ? st_region_new_polygon(rings) : NULL;
    if (!clipped || MIN(clipped->box.width, clipped->box.height) < MIN_HALF_SIDE)
        return NULL;
    StRegion *half = region->shape == ST_SHAPE_RECTANGLE
                         ? st_region_new(ST_SHAPE_RECTANGLE, clipped->box)
                         : g_steal_pointer(&clipped);
    half->start_frame = region->start_frame;
    StPoint whole = st_region_centre(region), part = st_region_centre(half);
    for (guint i = 0; i < region->manual->len; i++) {
        StManualPosition manual = g_array_index(region->manual, StManualPosition, i);
        st_region_set_manual(
            half, manual.frame,
            (StPoint){manual.centre.x + part.x - whole.x, manual.centre.y + part.y - whole.y});
    }
    return half;
}

static void add_pair(const GPtrArray *regions, guint index, bool vertical, GPtrArray *halves,
                     GArray *pairs) {
    g_autoptr(StRegion) first = cut_half(regions->pdata[index], vertical, -1);
    g_autoptr(StRegion) second = cut_half(regions->pdata[index], vertical, 1);
    if (!first || !second)
        return;
    StPoint from = st_region_centre(first), to = st_region_centre(second);
    Pair pair = {.region = index, .spacing = {to.x - from.x, to.y - from.y}};
    g_array_append_val(pairs, pair);
    g_ptr_array_add(halves, g_steal_pointer(&first));
    g_ptr_array_add(halves, g_steal_pointer(&second));
}

static void compare_rows(Pair *pair, const StRow *rows, const StWarp *warps) {
    if (rows[0].status != ST_STATUS_OK || rows[1].status != ST_STATUS_OK)
        return;
    StPoint gap = {rows[1].dx - rows[0].dx, rows[1].dy - rows[0].dy}, spacing = pair->spacing;
    for (int i = 0; warps && i < 2; i++) {
        gap.x -= ((warps[i].xx - 1) * spacing.x + warps[i].xy * spacing.y) / 2;
        gap.y -= (warps[i].yx * spacing.x + (warps[i].yy - 1) * spacing.y) / 2;
    }
    bool is_noise = fabs(gap.x) <= least_sigmas * hypotf(rows[0].sigma_x, rows[1].sigma_x) &&
                    fabs(gap.y) <= least_sigmas * hypotf(rows[0].sigma_y, rows[1].sigma_y);
    pair->recent[pair->frames++ % LASTING_FRAMES] = is_noise ? 0 : hypot(gap.x, gap.y);
    double lasting = INFINITY;
    for (int i = 0; i < LASTING_FRAMES; i++)
        lasting = fmin(lasting, pair->recent[i]);
    pair->gap = fmax(pair->gap, lasting);
    for (int i = 0; i < 2; i++)
        pair->motion = fmax(pair->motion, hypotf(rows[i].dx, rows[i].dy));
}

static bool compare_block(const StRowBlock *block, void *data, G_GNUC_UNUSED GError **error) {
    GArray *pairs = data;
    for (int frame = 0; frame < block->frame_count; frame++)
        for (guint i = 0; i < pairs->len; i++) {
            size_t first = (size_t)frame * block->region_count + 2 * (size_t)i;
            compare_rows(&g_array_index(pairs, Pair, i), block->rows + first,
                         block->warps ? block->warps + first : NULL);
        }
    return true;
}

bool st_regions_compare_halves(StSource *source, const GPtrArray *regions,
                               const StSettings *settings, GCancellable *cancellable, bool *differ,
                               GError **error) {
    for (guint first = 0; first < regions->len; first += REGIONS_PER_RUN) {
        g_autoptr(GPtrArray) halves = st_region_list_new();
        g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
        for (guint i = first; i < MIN(regions->len, first + REGIONS_PER_RUN); i++) {
            differ[i] = false;
            add_pair(regions, i, false, halves, pairs);
            add_pair(regions, i, true, halves, pairs);
        }
        StRun run = {.source = source,
                     .regions = halves,
                     .settings = settings,
                     .sink = compare_block,
                     .data = pairs,
                     .cancellable = cancellable};
        if (pairs->len && !st_run(&run, NULL, error))
            return false;
        for (guint i = 0; i < pairs->len; i++) {
            const Pair *pair = &g_array_index(pairs, Pair, i);
            differ[pair->region] |=
                pair->gap > CLAMP(least_share * pair->motion, least_gap, certain_gap);
        }
    }
    return true;
}
