#include "regions/text.h"

#include "core/limits.h"
#include "core/number.h"

#include <math.h>
#include <string.h>

/* The numbers of `text`, in `*groups` groups of `size`; NULL if they do not come out even. */
static double *parse_groups(const char *text, const char *separators, int size, int *groups) {
    int capacity = (int)strlen(text) / 2 + 1;
    g_autofree double *values = g_new(double, capacity);
    int count = st_parse_doubles(text, separators, values, capacity);
    *groups = count / size;
    return count > 0 && count % size == 0 ? g_steal_pointer(&values) : NULL;
}

StRegion *st_polygon_from_text(const char *text) {
    g_autoptr(GPtrArray) rings = st_ring_list_new();
    g_auto(GStrv) parts = g_strsplit(text, "/", ST_MAX_RING_POINTS);
    for (char **part = parts; *part; part++) {
        int count;
        g_autofree double *values = parse_groups(*part, ",; ", 2, &count);
        if (!values || count < 3)
            return NULL;
        g_array_append_vals(st_ring_list_add(rings), values, count);
    }
    return st_rings_are_valid(rings) ? st_region_new_polygon(rings) : NULL;
}

static void append_point(GString *text, StPoint point) {
    st_append_double(text, point.x);
    st_append_double(g_string_append_c(text, ','), point.y);
}

char *st_polygon_to_text(const StRegion *region) {
    g_autoptr(GPtrArray) rings = st_region_outline(region);
    GString *text = g_string_new(NULL);
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        for (guint i = 0; i < ring->len; i++)
            append_point(g_string_append(text, i   ? " "
                                               : r ? " / "
                                                   : ""),
                         g_array_index(ring, StPoint, i));
    }
    return g_string_free(text, false);
}

bool st_manual_from_text(StRegion *region, const char *text) {
    int count;
    g_autofree double *values = parse_groups(text, ":,; ", 3, &count);
    if (!values)
        return false;
    for (const double *value = values; count--; value += 3) {
        StPoint centre = {value[1], value[2]};
        if (value[0] < 0 || value[0] > G_MAXINT || value[0] != rint(value[0]) ||
            !st_point_is_valid(centre))
            return false;
        st_region_set_manual(region, (int)value[0], centre);
    }
    return true;
}

char *st_manual_to_text(const StRegion *region) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < region->manual->len; i++) {
        StManualPosition position = g_array_index(region->manual, StManualPosition, i);
        g_string_append_printf(text, "%s%d:", i ? " " : "", position.frame);
        append_point(text, position.centre);
    }
    return g_string_free(text, false);
}
