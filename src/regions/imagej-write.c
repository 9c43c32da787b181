/* One region as an ImageJ .roi. */
#include "regions/formats.h"

#include "core/error.h"
#include "regions/imagej.h"

#include <math.h>
#include <string.h>

static void put(GByteArray *roi, size_t offset, size_t count, uint32_t value) {
    for (size_t i = count; i-- > 0; value >>= 8)
        roi->data[offset + i] = (uint8_t)value;
}

static void append(GByteArray *roi, size_t count, uint32_t value) {
    g_byte_array_set_size(roi, roi->len + count);
    put(roi, roi->len - count, count, value);
}

static void append_float(GByteArray *roi, double value) {
    float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    append(roi, 4, bits);
}

static size_t append_header(GByteArray *roi) {
    static const guint8 zeros[ROI_HEADER_SIZE];
    return g_byte_array_append(roi, zeros, sizeof zeros)->len - sizeof zeros;
}

static double corner_coordinate(const GArray *ring, guint index, int axis) {
    StPoint point = g_array_index(ring, StPoint, index);
    return (axis ? point.y : point.x) + 0.5;
}

static void append_vertices(GByteArray *roi, const GArray *ring, StRect box) {
    put(roi, ROI_POINT_COUNT, 2, ring->len);
    put(roi, ROI_OPTIONS, 2, ROI_OPTION_SUB_PIXEL);
    for (int axis = 0; axis < 2; axis++)
        for (guint i = 0; i < ring->len; i++)
            append(roi, 2, lrint(corner_coordinate(ring, i, axis)) - (axis ? box.y : box.x));
    for (int axis = 0; axis < 2; axis++)
        for (guint i = 0; i < ring->len; i++)
            append_float(roi, corner_coordinate(ring, i, axis));
}

static void append_path(GByteArray *roi, const GPtrArray *rings) {
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        for (guint i = 0; i < ring->len; i++) {
            append_float(roi, i ? ROI_LINE_TO : ROI_MOVE);
            append_float(roi, corner_coordinate(ring, i, 0));
            append_float(roi, corner_coordinate(ring, i, 1));
        }
        append_float(roi, ROI_CLOSE);
    }
    put(roi, ROI_PATH_LENGTH, 4, (roi->len - ROI_HEADER_SIZE) / 4);
}

static RoiType append_shape(GByteArray *roi, const StRegion *region) {
    if (region->shape != ST_SHAPE_POLYGON)
        return region->shape == ST_SHAPE_ELLIPSE ? ROI_OVAL : ROI_RECTANGLE;
    g_autoptr(GPtrArray) rings = st_region_outline(region);
    const GArray *first = rings->pdata[0];
    if (rings->len > 1 || first->len > G_MAXUINT16) {
        append_path(roi, rings);
        return ROI_RECTANGLE;
    }
    append_vertices(roi, first, region->box);
    return ROI_POLYGON;
}

static void append_name(GByteArray *roi, size_t second_header, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    glong length;
    g_autofree gunichar2 *units = g_utf8_to_utf16(valid, -1, NULL, &length, NULL);
    put(roi, second_header + ROI_NAME_OFFSET, 4, roi->len);
    put(roi, second_header + ROI_NAME_LENGTH, 4, length);
    for (glong i = 0; i < length; i++)
        append(roi, 2, units[i]);
}

GBytes *st_imagej_roi_write(const StRegion *region, GError **error) {
    StRect box = region->box;
    if (MIN(box.x, box.y) < ROI_LOWEST ||
        MAX(box.x + box.width, box.y + box.height) > ROI_HIGHEST) {
        g_set_error(error, ST_ERROR, ST_ERROR_OUTPUT,
                    _("The region at %d,%d lies too far out for an ImageJ file"), box.x, box.y);
        return NULL;
    }
    GByteArray *roi = g_byte_array_new();
    append_header(roi);
    memcpy(roi->data, "Iout", 4);
    put(roi, ROI_VERSION, 2, 228);
    put(roi, ROI_TOP, 2, box.y);
    put(roi, ROI_LEFT, 2, box.x);
    put(roi, ROI_BOTTOM, 2, box.y + box.height);
    put(roi, ROI_RIGHT, 2, box.x + box.width);
    put(roi, ROI_TYPE, 1, append_shape(roi, region));

    size_t second_header = append_header(roi);
    put(roi, ROI_SECOND_HEADER, 4, second_header);
    /* Both kinds of position, for plain stacks and for hyperstacks. */
    put(roi, ROI_POSITION, 4, region->start_frame + 1U);
    put(roi, second_header + ROI_FRAME, 4, region->start_frame + 1U);
    if (region->name)
        append_name(roi, second_header, region->name);
    return g_byte_array_free_to_bytes(roi);
}
