/* Regions as the rows of a table. */
#include "regions/formats.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/table.h"
#include "regions/text.h"

#include <math.h>
#include <string.h>

#define X_NAMES "x|left"
#define Y_NAMES "y|top"
#define WIDTH_NAMES "width|w"
#define HEIGHT_NAMES "height|h"

typedef struct {
    const StRegionReading *reading;
    StTable *table;
    int box[4], name, shape, points, start_frame, manual; /* columns, or -1 */
    bool rounded;
} Rows;

static int first_column(const StTable *table, const char *preferred, const char *names) {
    int column = st_table_column(table, preferred);
    return column >= 0 ? column : st_table_column(table, names);
}

static void find_columns(Rows *rows) {
    /* In ImageJ's measurements, X and Y are the centroid, and BX and BY the corner. */
    rows->box[0] = first_column(rows->table, "bx", X_NAMES);
    rows->box[1] = first_column(rows->table, "by", Y_NAMES);
    rows->box[2] = st_table_column(rows->table, WIDTH_NAMES);
    rows->box[3] = st_table_column(rows->table, HEIGHT_NAMES);
    rows->name = st_table_column(rows->table, "name|label");
    rows->shape = st_table_column(rows->table, "shape");
    rows->points = st_table_column(rows->table, "points");
    rows->start_frame = st_table_column(rows->table, "start_frame");
    rows->manual = st_table_column(rows->table, "manual");
}

static bool read_numbers(const Rows *rows, int count, double *values, GError **error) {
    static const char *const names[] = {"x", "y", "width", "height"};
    for (int i = 0; i < count; i++) {
        if (!st_table_number(rows->table, rows->box[i], &values[i], error))
            return false;
        if (isnan(values[i]))
            return st_table_fail(rows->table, error, _("Column “%s” has no number"), names[i]);
        if (fabs(values[i]) > ST_MAX_COORDINATE || (i >= 2 && values[i] <= 0))
            return st_table_fail(rows->table, error, _("“%.40s” is not a possible %s"),
                                 st_table_text(rows->table, rows->box[i]), names[i]);
    }
    return true;
}

static bool read_box(Rows *rows, StRect *box, GError **error) {
    double values[4];
    int whole[4];
    if (!read_numbers(rows, 4, values, error))
        return false;
    for (int i = 0; i < 4; i++) {
        whole[i] = (int)floor(values[i] + 0.5);
        rows->rounded |= whole[i] != values[i];
    }
    *box = (StRect){whole[0], whole[1], whole[2], whole[3]};
    return true;
}

static StRegion *read_polygon(Rows *rows, GError **error) {
    g_autofree char *points = st_table_dup_label(rows->table, rows->points);
    g_autoptr(StRegion) region = st_polygon_from_text(points);
    if (!region) {
        st_table_fail(rows->table, error,
                      _("A polygon needs its corners in column “points”, such as “%s”"),
                      "10,10 40,12 25,38");
        return NULL;
    }
    StRect box = region->box;
    if (*st_table_text(rows->table, rows->box[2]) && !read_box(rows, &box, error))
        return NULL;
    st_region_set_box(region, box);
    return g_steal_pointer(&region);
}

static StRegion *read_shape(Rows *rows, GError **error) {
    const char *word = st_table_text(rows->table, rows->shape);
    bool has_corners = strchr(st_table_text(rows->table, rows->points), ',');
    StShape shape = has_corners ? ST_SHAPE_POLYGON : ST_SHAPE_RECTANGLE;
    if (*word && !st_shape_from_name(word, &shape)) {
        st_table_fail(rows->table, error,
                      _("“%.40s” is not a shape; use rectangle, ellipse or polygon"), word);
        return NULL;
    }
    if (shape == ST_SHAPE_POLYGON)
        return read_polygon(rows, error);
    if (rows->box[2] < 0 && rows->box[3] < 0) {
        double centre[2];
        return read_numbers(rows, 2, centre, error)
                   ? st_reading_point(rows->reading, shape, (StPoint){centre[0], centre[1]})
                   : NULL;
    }
    StRect box;
    return read_box(rows, &box, error) ? st_region_new(shape, box) : NULL;
}

static bool read_row(Rows *rows, GError **error) {
    StTable *table = rows->table;
    g_autoptr(StRegion) region = read_shape(rows, error);
    if (!region)
        return false;
    if (*st_table_text(table, rows->name))
        region->name = st_table_dup_label(table, rows->name);
    if (*st_table_text(table, rows->start_frame)) {
        if (!st_table_int(table, rows->start_frame, &region->start_frame, error))
            return false;
        if (region->start_frame < 0)
            return st_table_fail(table, error, _("Frames count from 0"));
    }
    const char *manual = st_table_text(table, rows->manual);
    if (*manual && !st_manual_from_text(region, manual))
        return st_table_fail(table, error, _("Column “manual” needs FRAME:X,Y, such as “%s”"),
                             "12:100.5,80 30:104,82");
    g_autoptr(GError) cause = NULL;
    return st_reading_add(rows->reading, g_steal_pointer(&region), &cause) ||
           st_table_fail(table, error, "%s", cause->message);
}

bool st_region_csv_read(const StRegionReading *reading, GBytes *content, GError **error) {
    /* With a size given, a table of centres will do. */
    const char *required[] = {X_NAMES "|bx", Y_NAMES "|by",
                              reading->options->point_width ? NULL : WIDTH_NAMES, HEIGHT_NAMES,
                              NULL};
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(content);
    g_autoptr(StTable) table = st_table_new(stream, reading->name, required, error);
    if (!table)
        return false;
    Rows rows = {.reading = reading, .table = table};
    find_columns(&rows);
    g_autoptr(GError) cause = NULL;
    while (st_table_next(table, &cause) && read_row(&rows, &cause))
        ;
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (rows.rounded)
        st_reading_warn(reading, _("The boxes of “%s” were rounded to whole pixels"),
                        reading->name);
    return true;
}

static void append_details(GString *csv, const StRegion *region) {
    g_string_append_printf(csv, ",%s,", st_shape_name(region->shape));
    if (region->start_frame != ST_START_AT_REFERENCE)
        g_string_append_printf(csv, "%d", region->start_frame);
    g_autofree char *points = region->shape == ST_SHAPE_POLYGON ? st_polygon_to_text(region) : NULL;
    g_autofree char *manual = st_manual_to_text(region);
    st_table_append_label(g_string_append_c(csv, ','), points);
    st_table_append_label(g_string_append_c(csv, ','), manual);
}

GBytes *st_region_csv_write(const GPtrArray *regions) {
    bool details = false;
    for (guint i = 0; i < regions->len; i++) {
        const StRegion *region = regions->pdata[i];
        details |= region->shape != ST_SHAPE_RECTANGLE || region->manual->len ||
                   region->start_frame != ST_START_AT_REFERENCE;
    }
    GString *csv = g_string_new("x,y,width,height,name");
    g_string_append(csv, details ? ",shape,start_frame,points,manual\n" : "\n");
    for (guint i = 0; i < regions->len; i++) {
        const StRegion *region = regions->pdata[i];
        StRect box = region->box;
        g_string_append_printf(csv, "%d,%d,%d,%d,", box.x, box.y, box.width, box.height);
        st_table_append_label(csv, region->name);
        if (details)
            append_details(csv, region);
        g_string_append_c(csv, '\n');
    }
    return g_string_free_to_bytes(csv);
}
