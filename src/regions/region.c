#include "regions/region.h"

#include "core/error.h"
#include "core/limits.h"

#include <math.h>
#include <string.h>

static const char *const shape_names[] = {"rectangle", "ellipse", "polygon"};

const char *st_shape_name(StShape shape) {
    return shape_names[shape];
}

bool st_shape_from_name(const char *name, StShape *shape) {
    static const char *const other_names[] = {"rect", "oval", "freehand"};
    for (size_t i = 0; i < G_N_ELEMENTS(shape_names); i++)
        if (g_ascii_strcasecmp(name, shape_names[i]) == 0 ||
            g_ascii_strcasecmp(name, other_names[i]) == 0) {
            *shape = (StShape)i;
            return true;
        }
    return false;
}

GPtrArray *st_ring_list_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

GArray *st_ring_list_add(GPtrArray *rings) {
    GArray *ring = g_array_new(false, false, sizeof(StPoint));
    g_ptr_array_add(rings, ring);
    return ring;
}

bool st_point_is_valid(StPoint point) {
    return fabs(point.x) <= ST_MAX_COORDINATE && fabs(point.y) <= ST_MAX_COORDINATE;
}

bool st_rings_are_valid(const GPtrArray *rings) {
    size_t total = 0;
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        total += ring->len;
        if (ring->len < 3)
            return false;
        for (guint i = 0; i < ring->len; i++)
            if (!st_point_is_valid(g_array_index(ring, StPoint, i)))
                return false;
    }
    return total > 0 && total <= ST_MAX_RING_POINTS;
}

StRect st_box_around(StPoint centre, int width, int height) {
    return (StRect){(int)ceil(centre.x - width / 2.0), (int)ceil(centre.y - height / 2.0), width,
                    height};
}

/* A copy in which each point p has become p · scale + shift. */
static GPtrArray *map_rings(const GPtrArray *rings, StPoint scale, StPoint shift) {
    GPtrArray *mapped = st_ring_list_new();
    for (guint r = 0; r < rings->len; r++) {
        GArray *ring = g_array_copy(rings->pdata[r]);
        for (guint i = 0; i < ring->len; i++) {
            StPoint *point = &g_array_index(ring, StPoint, i);
            *point = (StPoint){point->x * scale.x + shift.x, point->y * scale.y + shift.y};
        }
        g_ptr_array_add(mapped, ring);
    }
    return mapped;
}

static GPtrArray *shift_rings(const GPtrArray *rings, double x, double y) {
    return map_rings(rings, (StPoint){1, 1}, (StPoint){x, y});
}

static void find_bounds(const GPtrArray *rings, StPoint *low, StPoint *high) {
    *low = (StPoint){INFINITY, INFINITY};
    *high = (StPoint){-INFINITY, -INFINITY};
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        for (guint i = 0; i < ring->len; i++) {
            StPoint point = g_array_index(ring, StPoint, i);
            *low = (StPoint){MIN(low->x, point.x), MIN(low->y, point.y)};
            *high = (StPoint){MAX(high->x, point.x), MAX(high->y, point.y)};
        }
    }
}

StRegion *st_region_new(StShape shape, StRect box) {
    StRegion *region = g_new(StRegion, 1);
    *region = (StRegion){
        .shape = shape,
        .box = box,
        .rings = shape == ST_SHAPE_POLYGON ? st_ring_list_new() : NULL,
        .start_frame = ST_START_AT_REFERENCE,
        .manual = g_array_new(false, false, sizeof(StManualPosition)),
    };
    return region;
}

static void take_rings(StRegion *region, GPtrArray *rings) {
    g_ptr_array_unref(region->rings);
    region->rings = rings;
}

StRegion *st_region_new_polygon(const GPtrArray *rings) {
    StPoint low, high;
    find_bounds(rings, &low, &high);
    int x = (int)ceil(low.x), y = (int)ceil(low.y);
    StRect box = {x, y, (int)floor(high.x) - x + 1, (int)floor(high.y) - y + 1};
    StRegion *region = st_region_new(ST_SHAPE_POLYGON, box);
    take_rings(region, shift_rings(rings, -x, -y));
    return region;
}

StRegion *st_region_copy(const StRegion *region) {
    StRegion *copy = g_memdup2(region, sizeof *region);
    copy->name = g_strdup(region->name);
    copy->rings = region->rings ? shift_rings(region->rings, 0, 0) : NULL;
    copy->manual = g_array_copy(region->manual);
    return copy;
}

void st_region_free(StRegion *region) {
    if (!region)
        return;
    g_free(region->name);
    g_clear_pointer(&region->rings, g_ptr_array_unref);
    g_array_unref(region->manual);
    g_free(region);
}

GPtrArray *st_region_list_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)st_region_free);
}

GPtrArray *st_region_list_copy(const GPtrArray *regions) {
    GPtrArray *copy = st_region_list_new();
    for (guint i = 0; i < regions->len; i++)
        g_ptr_array_add(copy, st_region_copy(regions->pdata[i]));
    return copy;
}

StPoint st_region_centre(const StRegion *region) {
    StRect box = region->box;
    return (StPoint){box.x + (box.width - 1) / 2.0, box.y + (box.height - 1) / 2.0};
}

static bool same_point(StPoint a, StPoint b) {
    return a.x == b.x && a.y == b.y;
}

static bool same_rings(const GPtrArray *a, const GPtrArray *b) {
    bool same = a->len == b->len;
    for (guint r = 0; same && r < a->len; r++) {
        const GArray *one = a->pdata[r], *other = b->pdata[r];
        same = one->len == other->len;
        for (guint i = 0; same && i < one->len; i++)
            same = same_point(g_array_index(one, StPoint, i), g_array_index(other, StPoint, i));
    }
    return same;
}

bool st_region_same_track(const StRegion *a, const StRegion *b) {
    bool same = a->shape == b->shape && memcmp(&a->box, &b->box, sizeof a->box) == 0 &&
                a->start_frame == b->start_frame && a->manual->len == b->manual->len;
    for (guint i = 0; same && i < a->manual->len; i++) {
        StManualPosition one = g_array_index(a->manual, StManualPosition, i);
        StManualPosition other = g_array_index(b->manual, StManualPosition, i);
        same = one.frame == other.frame && same_point(one.centre, other.centre);
    }
    return same && (a->shape != ST_SHAPE_POLYGON || same_rings(a->rings, b->rings));
}

GPtrArray *st_region_outline(const StRegion *region) {
    if (region->shape == ST_SHAPE_POLYGON)
        return shift_rings(region->rings, region->box.x, region->box.y);
    GPtrArray *rings = st_ring_list_new();
    GArray *ring = st_ring_list_add(rings);
    StPoint centre = st_region_centre(region);
    bool round = region->shape == ST_SHAPE_ELLIPSE;
    for (int i = 0, count = round ? 72 : 4; i < count; i++) {
        double angle = 2 * G_PI * (i + (round ? 0 : 0.5)) / count;
        double x = round ? cos(angle) : copysign(1, cos(angle));
        double y = round ? sin(angle) : copysign(1, sin(angle));
        StPoint point = {centre.x + x * region->box.width / 2,
                         centre.y + y * region->box.height / 2};
        g_array_append_val(ring, point);
    }
    return rings;
}

/* Maps low..high to the outer edges of `side` pixels. */
static void stretch(double low, double high, int side, double *scale, double *shift) {
    *scale = side / MAX(high - low, 1e-6);
    *shift = (side - 1) / 2.0 - (low + high) / 2 * *scale;
}

void st_region_set_box(StRegion *region, StRect box) {
    if (region->shape == ST_SHAPE_POLYGON) {
        StPoint low, high, scale = {1, 1}, shift = {0, 0};
        find_bounds(region->rings, &low, &high);
        if (box.width != region->box.width)
            stretch(low.x, high.x, box.width, &scale.x, &shift.x);
        if (box.height != region->box.height)
            stretch(low.y, high.y, box.height, &scale.y, &shift.y);
        take_rings(region, map_rings(region->rings, scale, shift));
    }
    region->box = box;
}

void st_region_grow_to_minimum(StRegion *region) {
    StRect box = region->box;
    int wider = MAX(ST_MIN_REGION_SIDE - box.width, 0);
    int taller = MAX(ST_MIN_REGION_SIDE - box.height, 0);
    if (wider || taller)
        st_region_set_box(region, (StRect){box.x - wider / 2, box.y - taller / 2, box.width + wider,
                                           box.height + taller});
}

/* The index of the first manual position on or after `frame`. */
static guint find_manual(const StRegion *region, int frame) {
    guint low = 0, high = region->manual->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(region->manual, StManualPosition, middle).frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void st_region_remove_manual(StRegion *region, int frame) {
    guint index = find_manual(region, frame);
    if (index < region->manual->len &&
        g_array_index(region->manual, StManualPosition, index).frame == frame)
        g_array_remove_index(region->manual, index);
}

void st_region_set_manual(StRegion *region, int frame, StPoint centre) {
    st_region_remove_manual(region, frame);
    StManualPosition position = {frame, centre};
    g_array_insert_val(region->manual, find_manual(region, frame), position);
}

bool st_region_check(const StRegion *region, GError **error) {
    StRect box = region->box;
    if (MIN(box.width, box.height) < ST_MIN_REGION_SIDE ||
        MAX(box.width, box.height) > ST_MAX_REGION_SIDE)
        return st_fail(error, ST_ERROR_USAGE,
                       _("A region is %d to %d pixels a side, but this one is %d×%d"),
                       ST_MIN_REGION_SIDE, ST_MAX_REGION_SIDE, box.width, box.height);
    if (MIN(box.x, box.y) < -ST_MAX_COORDINATE || MAX(box.x, box.y) > ST_MAX_COORDINATE)
        return st_fail(error, ST_ERROR_USAGE, _("The region at %d,%d is far outside any frame"),
                       box.x, box.y);
    return true;
}

bool st_region_list_check_room(const GPtrArray *regions, gint64 more, GError **error) {
    if (regions->len + more <= ST_MAX_REGIONS)
        return true;
    return st_fail(error, ST_ERROR_LIMIT, _("There are more than %d regions, which is the limit"),
                   ST_MAX_REGIONS);
}
