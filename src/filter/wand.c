/* Looks at ever larger windows around the click, since uneven light spoils a level that was found
 * far away. Of the contours that enclose the click, the one with the steepest edge wins. */
#include "filter/wand.h"

#include "core/error.h"
#include "core/number.h"
#include "filter/bezier.h"
#include "filter/contours.h"
#include "filter/filter.h"
#include "filter/levels.h"
#include "regions/curves.h"
#include "regions/plane.h"

enum {
    SMALLEST_REACH = 8,
    MARGIN = 2,
    LEAST_AREA = 3,
    EDGE_OVER_QUIET = 5, /* times the window's lower quartile of slopes */
};

static const double TOLERANCE = 0.5;
/* Of two equally steep edges, the outer one is the object's. */
static const double SIZE_PREFERENCE = 0.2;

typedef struct {
    GArray *ring; /* in the frame */
    double merit;
} Candidate;

static float *float_row(const StBatch *batch, int y) {
    return (float *)st_batch_row(batch, 0, CLAMP(y, 0, batch->format.height - 1));
}

static double slope_at(const StBatch *window, int x, int y) {
    int last = window->format.width - 1;
    x = CLAMP(x, 0, last);
    double slope =
        hypotf(float_row(window, y)[MIN(x + 1, last)] - float_row(window, y)[MAX(x - 1, 0)],
               float_row(window, y + 1)[x] - float_row(window, y - 1)[x]);
    return isfinite(slope) ? slope : 0;
}

static double quiet_slope(const StBatch *window) {
    enum {
        SIDE = 32
    };
    double slopes[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        slopes[i] = slope_at(window, i % SIDE * window->format.width / SIDE,
                             i / SIDE * window->format.height / SIDE);
    qsort(slopes, G_N_ELEMENTS(slopes), sizeof *slopes, st_compare_doubles);
    return slopes[SIDE * SIDE / 4];
}

static void shift_ring(GArray *ring, int dx, int dy) {
    for (guint i = 0; i < ring->len; i++)
        g_array_index(ring, StPoint, i).x += dx, g_array_index(ring, StPoint, i).y += dy;
}

/* The median slope along a ring, or 0 where the window, rather than the frame, cuts it off. */
static double steepness(const GArray *ring, const StBatch *window, StRect area, StFormat frame) {
    g_autofree double *slopes = g_new(double, ring->len);
    for (guint i = 0; i < ring->len; i++) {
        StPoint point = g_array_index(ring, StPoint, i);
        if ((point.x < 0 && area.x > 0) || (point.y < 0 && area.y > 0) ||
            (point.x > area.width - 1 && area.x + area.width < frame.width) ||
            (point.y > area.height - 1 && area.y + area.height < frame.height))
            return 0;
        slopes[i] = slope_at(window, (int)lround(point.x), (int)lround(point.y));
    }
    qsort(slopes, ring->len, sizeof *slopes, st_compare_doubles);
    return slopes[ring->len / 2];
}

static bool look_in(const StBatch *picture, StRect area, StPoint click, Candidate *best,
                    GError **error) {
    StFormat format = {area.width, area.height, ST_SAMPLE_F32};
    StSettings smoothing = {.filter = (char *)"gauss=1", .border = ST_BORDER_MIRROR};
    g_autoptr(StChain) chain =
        st_chain_new(NULL, &smoothing, &(StChainOptions){.fragment = &format}, error);
    g_autoptr(StFilter) filter =
        chain ? st_filter_new(chain, &(StFilterOptions){.threads = 1}, error) : NULL;
    g_autoptr(StBatch) cut = filter ? st_batch_new(format, 1, NULL, error) : NULL;
    if (!cut)
        return false;
    cut->count = 1;
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            float_row(cut, y)[x] = st_picture_counts(picture, area.x + x, area.y + y)
                                       ? st_batch_sample(picture, 0, area.x + x, area.y + y)
                                       : NAN;
    const StBatch *window = st_filter_run(filter, cut, error);
    g_autoptr(StWorkers) alone = st_workers_new(1);
    float level = 0;
    st_find_levels(window, alone, &level);
    g_autoptr(GPtrArray) rings = st_contours_trace(window, level);
    double least = EDGE_OVER_QUIET * quiet_slope(window);
    for (guint i = 0; i < rings->len; i++) {
        GArray *ring = rings->pdata[i];
        if (st_ring_area(ring) < LEAST_AREA ||
            !st_ring_holds(ring, (StPoint){click.x - area.x, click.y - area.y}))
            continue;
        double slope = steepness(ring, window, area, picture->format);
        double merit = slope * pow(ring->len, SIZE_PREFERENCE);
        if (slope <= least || merit <= best->merit)
            continue;
        shift_ring(ring, area.x, area.y);
        g_array_append_vals(g_array_set_size(best->ring, 0), ring->data, ring->len);
        best->merit = merit;
    }
    return true;
}

/* The outer contour of the distance from the ring. */
static GArray *widen(const GArray *ring, StRect bounds, GError **error) {
    const int reach = MARGIN + 2;
    StRect area = {bounds.x - 2 * reach, bounds.y - 2 * reach, bounds.width + 4 * reach,
                   bounds.height + 4 * reach};
    g_autoptr(StBatch) nearness =
        st_batch_new((StFormat){area.width, area.height, ST_SAMPLE_F32}, 1, NULL, error);
    if (!nearness)
        return NULL;
    for (guint i = 0; i < ring->len; i++) {
        StPoint point = g_array_index(ring, StPoint, i);
        point.x -= area.x, point.y -= area.y;
        for (int y = (int)point.y - reach; y <= point.y + reach; y++)
            for (int x = (int)point.x - reach; x <= point.x + reach; x++)
                float_row(nearness, y)[x] = fmaxf(float_row(nearness, y)[x],
                                                  (float)(reach - hypot(x - point.x, y - point.y)));
    }
    g_autoptr(GPtrArray) rings = st_contours_trace(nearness, reach - MARGIN);
    shift_ring(rings->pdata[0], area.x, area.y);
    return g_ptr_array_steal_index(rings, 0);
}

static StRegion *region_along(const GArray *ring, bool smooth) {
    g_autoptr(GPtrArray) rings = st_ring_list_new();
    GArray *corners = st_ring_list_add(rings);
    g_autoptr(GArray) curves = smooth ? st_bezier_fit(ring, TOLERANCE) : NULL;
    g_array_append_vals(corners, (smooth ? curves : ring)->data, smooth ? 1 : ring->len);
    for (guint i = 0; smooth && i < curves->len; i += 3) {
        const StPoint *at = (const StPoint *)curves->data;
        st_ring_add_bezier(corners, (StPoint[]){at[i + 1], at[i + 2], at[(i + 3) % curves->len]},
                           3);
    }
    for (StPoint *point = (StPoint *)corners->data, *end = point + corners->len; point < end;
         point++)
        *point = (StPoint){round(100 * point->x) / 100, round(100 * point->y) / 100};
    return st_region_new_polygon(rings);
}

StRegion *st_region_from_object(const StBatch *picture, int x, int y, GError **error) {
    StRect frame = {0, 0, picture->format.width, picture->format.height}, area = {0};
    g_autoptr(GArray) ring = g_array_new(FALSE, FALSE, sizeof(StPoint));
    Candidate best = {ring, 0};
    bool within = x >= 0 && y >= 0 && x < frame.width && y < frame.height;
    for (int reach = SMALLEST_REACH; within && reach < 3 * ST_MAX_REGION_SIDE / 2 &&
                                     (area.width < frame.width || area.height < frame.height);
         reach += reach / 2) {
        area =
            st_rect_intersect((StRect){x - reach, y - reach, 2 * reach + 1, 2 * reach + 1}, frame);
        if (!look_in(picture, area, (StPoint){x, y}, &best, error))
            return NULL;
    }
    if (!ring->len) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("No object stands out at %d, %d"), x, y);
        return NULL;
    }
    g_autoptr(StRegion) tight = region_along(ring, false);
    g_autoptr(GArray) wide = widen(ring, tight->box, error);
    g_autoptr(StRegion) region = wide ? region_along(wide, true) : NULL;
    return region && st_region_check(region, error) ? g_steal_pointer(&region) : NULL;
}
