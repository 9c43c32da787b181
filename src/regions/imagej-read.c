/* One ImageJ .roi, as regions. */
#include "regions/formats.h"

#include "core/error.h"
#include "core/limits.h"
#include "regions/curves.h"
#include "regions/imagej.h"

#include <string.h>

enum {
    MAX_NAME_LENGTH = 255 /* each of many points gets a copy */
};

typedef struct {
    const StRegionReading *reading;
    const uint8_t *bytes;
    size_t size;
    size_t second_header; /* 0 where there is none */
    bool damaged;         /* something lay past the end */
    const char *name;
} Roi;

static bool has_bytes(Roi *roi, size_t offset, size_t count) {
    roi->damaged |= offset > roi->size || count > roi->size - offset;
    return !roi->damaged;
}

static uint32_t get_unsigned(Roi *roi, size_t offset, size_t count) {
    uint32_t value = 0;
    for (size_t i = 0; i < count && has_bytes(roi, offset, count); i++)
        value = value << 8 | roi->bytes[offset + i];
    return value;
}

static int get_coordinate(Roi *roi, size_t offset) {
    int value = (int)get_unsigned(roi, offset, 2);
    return value > ROI_HIGHEST ? value - 65536 : value;
}

static double get_float(Roi *roi, size_t offset) {
    uint32_t bits = get_unsigned(roi, offset, 4);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int get_extra(Roi *roi, size_t field) {
    return roi->second_header ? (int)get_unsigned(roi, roi->second_header + field, 4) : 0;
}

static char *read_name(Roi *roi, const char *file_name) {
    int offset = get_extra(roi, ROI_NAME_OFFSET), length = get_extra(roi, ROI_NAME_LENGTH);
    char *name = NULL;
    if (offset > 0 && length > 0 && has_bytes(roi, offset, 2 * (size_t)length))
        name = g_convert((const char *)roi->bytes + offset, 2 * (gssize)length, "UTF-8", "UTF-16BE",
                         NULL, NULL, NULL);
    if (name)
        return name;
    g_autofree char *base = g_path_get_basename(file_name);
    const char *dot = strrchr(base, '.');
    return g_utf8_make_valid(base, dot ? dot - base : -1);
}

/* A plain position counts every plane, so channels and slices too. */
static int frame_of_position(const Roi *roi, int position) {
    const StSourceInfo *movie = roi->reading->options->movie;
    gint64 planes = movie ? (gint64)(movie->colour ? 1 : movie->channels) * movie->slices : 1;
    return position > 0 ? (int)((position - 1) / MAX(planes, 1)) : ST_START_AT_REFERENCE;
}

/* Old files keep the position only in the name that the ROI Manager gave: position-y-x. */
static int position_in_name(const char *name) {
    static const char digits[] = "0123456789";
    const char *part = name;
    for (int i = 0; i < 3; i++) {
        size_t length = strspn(part, digits);
        if (length < 4 || length > 7 || (i < 2 && part[length] != '-'))
            return 0;
        part += length + 1;
    }
    return (int)g_ascii_strtoll(name, NULL, 10);
}

static int drawn_frame(Roi *roi) {
    const StSourceInfo *movie = roi->reading->options->movie;
    int slice = get_extra(roi, ROI_SLICE), frame = get_extra(roi, ROI_FRAME);
    bool plays_slices = !movie || movie->slices <= 1;
    if (frame <= 1 && slice > 0 && plays_slices)
        return slice - 1;
    if (frame > 0 || slice > 0 || get_extra(roi, ROI_CHANNEL) > 0)
        return frame > 0 ? frame - 1 : ST_START_AT_REFERENCE;
    int position = (int)get_unsigned(roi, ROI_POSITION, 4);
    return frame_of_position(roi, position ? position : position_in_name(roi->name));
}

static bool add(const Roi *roi, StRegion *region, char *name, int frame, GError **error) {
    region->name = name;
    region->start_frame = frame == roi->reading->options->reference ? ST_START_AT_REFERENCE : frame;
    return st_reading_add(roi->reading, region, error);
}

static StRect read_box(Roi *roi) {
    int left = get_coordinate(roi, ROI_LEFT), top = get_coordinate(roi, ROI_TOP);
    return (StRect){left, top, get_coordinate(roi, ROI_RIGHT) - left,
                    get_coordinate(roi, ROI_BOTTOM) - top};
}

static bool has_option(Roi *roi, unsigned option) {
    return get_unsigned(roi, ROI_OPTIONS, 2) & option;
}

/* Whole coordinates from the box's corner come first, then the exact ones if there are any. */
static void read_vertices(Roi *roi, double shift, GArray *points) {
    size_t count = get_unsigned(roi, ROI_POINT_COUNT, 2);
    count = count ? count : get_unsigned(roi, ROI_LONG_POINT_COUNT, 4);
    bool exact = get_unsigned(roi, ROI_VERSION, 2) >= 222 && has_option(roi, ROI_OPTION_SUB_PIXEL);
    if (!has_bytes(roi, ROI_HEADER_SIZE, count * (exact ? 12 : 4)))
        return;
    StRect box = read_box(roi);
    /* One past the limits is enough to be refused. */
    for (size_t i = 0; i < MIN(count, ST_MAX_REGIONS + 1); i++) {
        StPoint point = {box.x + get_coordinate(roi, ROI_HEADER_SIZE + 2 * i),
                         box.y + get_coordinate(roi, ROI_HEADER_SIZE + 2 * (count + i))};
        if (exact)
            point = (StPoint){get_float(roi, ROI_HEADER_SIZE + 4 * (count + i)),
                              get_float(roi, ROI_HEADER_SIZE + 4 * (2 * count + i))};
        point = (StPoint){point.x + shift, point.y + shift};
        g_array_append_val(points, point);
    }
}

static void read_path(Roi *roi, size_t length, GPtrArray *rings) {
    GArray *ring = NULL;
    size_t total = 0, end = ROI_HEADER_SIZE + 4 * length;
    for (size_t at = ROI_HEADER_SIZE; at < end && !roi->damaged && total <= ST_MAX_RING_POINTS;) {
        double segment = get_float(roi, at);
        at += 4;
        if (segment == ROI_CLOSE)
            continue;
        if (segment != ROI_MOVE && !(ring && segment >= ROI_LINE_TO && segment <= ROI_CUBIC)) {
            roi->damaged = true;
            return;
        }
        StPoint points[3];
        int count = MAX((int)segment, 1);
        for (int i = 0; i < count; i++, at += 8)
            points[i] = (StPoint){get_float(roi, at) - 0.5, get_float(roi, at + 4) - 0.5};
        total += count;
        if (segment == ROI_MOVE)
            ring = g_array_append_vals(st_ring_list_add(rings), points, 1);
        else
            st_ring_add_bezier(ring, points, count);
    }
    for (guint r = rings->len; r-- > 0;)
        if (((GArray *)rings->pdata[r])->len < 3)
            g_ptr_array_remove_index(rings, r);
}

/* NULL where the file is damaged or the outline is past the limits. */
static StRegion *read_shape(Roi *roi, RoiType type) {
    StRect box = read_box(roi);
    int path_length = (int)get_unsigned(roi, ROI_PATH_LENGTH, 4);
    int diameter = (int)get_unsigned(roi, ROI_CORNER_DIAMETER, 2);
    g_autoptr(GPtrArray) rings = st_ring_list_new();
    if (box.width < 0 || box.height < 0)
        return NULL;
    if (path_length > 0)
        read_path(roi, path_length, rings);
    else if (type == ROI_OVAL || (type == ROI_RECTANGLE && !diameter))
        return st_region_new(type == ROI_OVAL ? ST_SHAPE_ELLIPSE : ST_SHAPE_RECTANGLE, box);
    else if (type == ROI_RECTANGLE)
        st_ring_add_rounded_box(st_ring_list_add(rings), box, diameter);
    else {
        GArray *ring = st_ring_list_add(rings);
        read_vertices(roi, -0.5, ring);
        if (has_option(roi, ROI_OPTION_SPLINE))
            st_ring_fit_spline(ring);
        /* A click with the freehand tool leaves one or two points. */
        if (ring->len > 0 && ring->len < 3)
            return st_region_new(ST_SHAPE_RECTANGLE, box);
    }
    return st_rings_are_valid(rings) ? st_region_new_polygon(rings) : NULL;
}

static bool fail_damaged(GError **error) {
    return st_fail(error, ST_ERROR_INPUT, _("It is damaged, or not an ImageJ ROI"));
}

static bool add_points(Roi *roi, GError **error) {
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(StPoint));
    read_vertices(roi, 0, points);
    int counters = get_extra(roi, ROI_COUNTERS_OFFSET), shared_frame = drawn_frame(roi);
    for (guint i = 0; i < points->len; i++) {
        StPoint point = g_array_index(points, StPoint, i);
        int position =
            counters > 0 ? (int)(get_unsigned(roi, counters + 4 * (size_t)i, 4) >> 8) : 0;
        if (!st_point_is_valid(point))
            return fail_damaged(error);
        if (!add(roi, st_reading_point(roi->reading, ST_SHAPE_RECTANGLE, point),
                 points->len > 1 ? g_strdup_printf("%s-%u", roi->name, i + 1) : g_strdup(roi->name),
                 position ? frame_of_position(roi, position) : shared_frame, error))
            return false;
    }
    return true;
}

static bool add_regions(Roi *roi, GError **error) {
    RoiType type = get_unsigned(roi, ROI_TYPE, 1);
    unsigned subtype = get_unsigned(roi, ROI_SUBTYPE, 2);
    if (roi->damaged || memcmp(roi->bytes, "Iout", 4) != 0 || type > ROI_POINTS)
        return fail_damaged(error);
    if (type == ROI_POINTS)
        return add_points(roi, error);
    if ((type >= ROI_LINE && type <= ROI_NONE) || type == ROI_ANGLE) {
        st_reading_warn(roi->reading, _("Skipped “%s” in “%s”: a line has no area to track"),
                        roi->name, roi->reading->name);
        return true;
    }
    if (subtype == ROI_SUBTYPE_TEXT || subtype == ROI_SUBTYPE_IMAGE) {
        st_reading_warn(roi->reading, _("Skipped “%s” in “%s”: it is a caption or a picture"),
                        roi->name, roi->reading->name);
        return true;
    }
    StRegion *region = read_shape(roi, type);
    if (!region)
        return st_fail(error, ST_ERROR_INPUT, _("Its outline is damaged, or has over %d points"),
                       ST_MAX_RING_POINTS);
    return add(roi, region, g_strdup(roi->name), drawn_frame(roi), error);
}

bool st_imagej_roi_read(const StRegionReading *reading, GBytes *content, const char *file_name,
                        GError **error) {
    Roi roi = {.reading = reading};
    roi.bytes = g_bytes_get_data(content, &roi.size);
    size_t second_header = get_unsigned(&roi, ROI_SECOND_HEADER, 4);
    if (get_unsigned(&roi, ROI_VERSION, 2) >= 218)
        roi.second_header = second_header;
    g_autofree char *name = read_name(&roi, file_name);
    if (g_utf8_strlen(name, -1) > MAX_NAME_LENGTH)
        *g_utf8_offset_to_pointer(name, MAX_NAME_LENGTH) = '\0';
    roi.name = name;
    g_autoptr(GError) cause = NULL;
    if (add_regions(&roi, &cause) && (!roi.damaged || fail_damaged(&cause)))
        return true;
    return st_fail(error, ST_ERROR_INPUT, _("Cannot use the ROI “%s” in “%s”. %s"), name,
                   reading->name, cause->message);
}
