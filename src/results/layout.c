#include "results/layout.h"

#include "core/error.h"
#include "results/record.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* One row of the block. */
typedef struct {
    const StColumns *columns;
    const StRegionText *region;
    const StRow *row;
    size_t index;
    int frame;
    bool placed;
    int64_t dx, dy; /* in ten-thousandths */
} Row;

ALWAYS_INLINE char *comma(char *out) {
    *out = ',';
    return out + 1;
}

ALWAYS_INLINE char *end_line(char *out) {
    *out = '\n';
    return out + 1;
}

ALWAYS_INLINE char *put_text(char *out, const StFrameText *text) {
    memcpy(out, text->text, sizeof text->text);
    return out + text->length;
}

ALWAYS_INLINE char *put_id(char *out, const Row *row) {
    memcpy(out, row->region->id, sizeof row->region->id);
    return out + row->region->id_length;
}

ALWAYS_INLINE char *put_pair(char *out, bool known, int64_t x, int64_t y) {
    return known ? st_put_ten_thousandths(comma(st_put_ten_thousandths(out, x)), y) : comma(out);
}

ALWAYS_INLINE char *put_score(char *out, const Row *row) {
    int16_t score = st_score_encode(row->row->score);
    *out = '-';
    return score == ST_NO_SCORE ? out : st_put_few_ten_thousandths(out + (score < 0), ABS(score));
}

ALWAYS_INLINE char *put_sigma(char *out, float sigma) {
    int code = st_sigma_encode(sigma);
    if (G_LIKELY(code > ST_SIGMA_USUAL && code <= ST_SIGMA_LARGE))
        return st_put_few_ten_thousandths(out, code - ST_SIGMA_USUAL);
    return st_put_fixed(out, st_sigma_decode((uint16_t)code), code > ST_SIGMA_LARGE ? 1 : 6);
}

ALWAYS_INLINE char *put_status(char *out, const Row *row) {
    if (G_LIKELY(row->row->status == ST_STATUS_OK))
        return stpcpy(out, "ok");
    return stpcpy(out, st_status_name(row->row->status));
}

ALWAYS_INLINE char *put_flag(char *out, bool flag) {
    *out = flag ? '1' : '0';
    return out + 1;
}

/* From the printed pixels, so that a reader finds the pixel size again as their ratio. */
static char *put_micrometres(char *out, const StColumns *columns, bool known, int64_t x,
                             int64_t y) {
    if (!columns->calibrated)
        return out;
    if (!known)
        return comma(comma(out));
    int decimals = columns->um_decimals;
    out = st_put_fixed(comma(out), (double)x * 1e-4 * columns->pixel_size_um, decimals);
    return st_put_fixed(comma(out), (double)y * 1e-4 * columns->pixel_height_um, decimals);
}

/* The warp is a stretch followed by a turn. */
static char *put_warp(char *out, const Row *row) {
    const StWarp *warps = row->columns->block->warps;
    StWarp warp = row->placed && warps ? warps[row->index] : (StWarp){NAN, NAN, NAN, NAN};
    double cosine = (double)warp.xx + warp.yy, sine = (double)warp.yx - warp.xy;
    out = st_put_fixed(comma(out), atan2(sine, cosine) * (180 / G_PI), 4);
    if (row->columns->motion != ST_MOTION_AFFINE)
        return out;
    double length = sqrt(cosine * cosine + sine * sine);
    double scale_x = (cosine * warp.xx + sine * warp.yx) / length;
    double scale_y = (cosine * warp.yy - sine * warp.xy) / length;
    double skew = (cosine * warp.xy + sine * warp.yy) / length;
    out = st_put_fixed(comma(out), sqrt(fabs(scale_x * scale_y - skew * skew)), 6);
    out = st_put_fixed(comma(out), scale_x, 6);
    out = st_put_fixed(comma(out), scale_y, 6);
    return st_put_fixed(comma(out), 2 * skew, 6);
}

static bool get_drift(const Row *row, int64_t *x, int64_t *y) {
    StShift shift = row->columns->drift ? row->columns->shifts[row->index] : (StShift){0, 0};
    bool known = isfinite(shift.x);
    *x = known ? st_round(shift.x * 1e4) : 0;
    *y = known ? st_round(shift.y * 1e4) : 0;
    return known;
}

static char *put_drift(char *out, const Row *row) {
    int64_t x, y;
    bool known = get_drift(row, &x, &y);
    out = put_pair(comma(out), known, x, y);
    out = put_pair(comma(out), known && row->placed, row->dx - x, row->dy - y);
    return put_micrometres(out, row->columns, known && row->placed, row->dx - x, row->dy - y);
}

/* The columns that follow where they apply, each after its comma. */
ALWAYS_INLINE char *put_extras(char *out, const Row *row) {
    const StColumns *columns = row->columns;
    if (columns->calibrated)
        out = put_micrometres(out, columns, row->placed, row->dx, row->dy);
    if (columns->motion != ST_MOTION_TRANSLATION)
        out = put_warp(out, row);
    return columns->drift ? put_drift(out, row) : out;
}

static void list_extras(const StColumns *columns, GString *names) {
    if (columns->calibrated)
        g_string_append(names, ",dx_um,dy_um");
    if (columns->motion != ST_MOTION_TRANSLATION)
        g_string_append(names, ",angle_deg");
    if (columns->motion == ST_MOTION_AFFINE)
        g_string_append(names, ",scale,scale_x,scale_y,shear");
    if (columns->drift)
        g_string_append(names, ",drift_x,drift_y,dx_corrected,dy_corrected");
    if (columns->drift && columns->calibrated)
        g_string_append(names, ",dx_corrected_um,dy_corrected_um");
}

ALWAYS_INLINE char *put_tracks_row(char *out, const Row *row) {
    const StColumns *columns = row->columns;
    out = put_text(put_id(out, row), &columns->frames[row->frame]);
    out = comma(put_pair(out, row->placed, row->region->x + row->dx, row->region->y + row->dy));
    out = comma(put_pair(out, row->placed, row->dx, row->dy));
    out = comma(put_score(out, row));
    out = comma(put_sigma(out, row->row->sigma_x));
    out = comma(put_sigma(out, row->row->sigma_y));
    out = put_flag(comma(put_status(out, row)), columns->block->frames[row->frame].repeated);
    if (columns->named)
        out = mempcpy(comma(out), row->region->name, (size_t)row->region->name_length);
    out = put_extras(out, row);
    if (columns->references)
        out = put_flag(comma(out), row->region->is_reference);
    return end_line(put_text(out, &columns->time_source));
}

static void append_tracks_header(const StColumns *columns, GString *header) {
    g_string_append(header,
                    "track_id,frame,time_s,x,y,dx,dy,score,sigma_x,sigma_y,status,repeated");
    g_string_append(header, columns->named ? ",name" : "");
    list_extras(columns, header);
    g_string_append(header, columns->references ? ",drift_reference" : "");
    g_string_append(header, columns->time_source.length ? ",time_source" : "");
}

ALWAYS_INLINE char *put_wide_row(char *out, const Row *row) {
    const StColumns *columns = row->columns;
    if (row->region == columns->regions)
        out = put_flag(put_text(out, &columns->frames[row->frame]),
                       columns->block->frames[row->frame].repeated);
    out = put_extras(put_pair(comma(out), row->placed, row->dx, row->dy), row);
    out = put_status(comma(out), row);
    return row->region == &columns->regions[columns->labels->len - 1] ? end_line(out) : out;
}

static void append_wide_header(const StColumns *columns, GString *header) {
    g_autoptr(GString) list = g_string_new("dx,dy");
    list_extras(columns, list);
    g_auto(GStrv) quantities = g_strsplit(g_string_append(list, ",status")->str, ",", -1);
    g_string_append(header, "frame,time_s,repeated");
    for (guint i = 0; i < columns->labels->len; i++) {
        const StLabel *label = &g_array_index(columns->labels, StLabel, i);
        /* The id keeps equal names apart. */
        for (char **quantity = quantities; *quantity; quantity++) {
            g_autofree char *name =
                g_strdup_printf("%s_%d%s%s", *quantity, label->id, label->name ? "_" : "",
                                label->name ? label->name : "");
            g_autofree char *cell = st_cell_quote(name);
            g_string_append_printf(header, ",%s", cell);
        }
    }
}

/* Other programs know no statuses, so they get only trusted positions, less any drift. */
static bool get_trusted_place(const Row *row, int64_t *x, int64_t *y) {
    bool known = get_drift(row, x, y);
    *x = row->region->x + row->dx - *x;
    *y = row->region->y + row->dy - *y;
    return known && row->placed && st_status_is_trusted(row->row->status);
}

ALWAYS_INLINE char *put_frame(char *out, const Row *row) {
    return comma(st_put_count(out, (uint64_t)row->columns->block->frames[row->frame].index));
}

ALWAYS_INLINE char *put_trackpy_row(char *out, const Row *row) {
    int64_t x, y;
    if (!get_trusted_place(row, &x, &y))
        return out;
    out = comma(put_pair(put_frame(put_id(out, row), row), true, x, y));
    /* From the printed sigmas, which are all that a table keeps. */
    StRecord record = st_record_pack(row->row);
    return end_line(
        put_sigma(out, (st_sigma_decode(record.sigma_x) + st_sigma_decode(record.sigma_y)) / 2));
}

ALWAYS_INLINE char *put_napari_row(char *out, const Row *row) {
    int64_t x, y;
    if (!get_trusted_place(row, &x, &y))
        return out;
    return end_line(put_pair(put_frame(put_id(out, row), row), true, y, x));
}

/* TrackMate works in the image's physical units. */
ALWAYS_INLINE char *put_trackmate_row(char *out, const Row *row) {
    const StColumns *columns = row->columns;
    int64_t x, y;
    if (!get_trusted_place(row, &x, &y))
        return out;
    const StLabel *label = &g_array_index(columns->labels, StLabel, row->region - columns->regions);
    double size = columns->calibrated ? columns->pixel_size_um : 1;
    out = comma(st_put_count(out, columns->rows_before + row->index));
    out = put_frame(put_id(out, row), row) - 1;
    out = columns->calibrated ? put_micrometres(out, columns, true, x, y)
                              : put_pair(comma(out), true, x, y);
    out = comma(put_flag(comma(out), 0));
    out = isnan(row->row->score) ? put_flag(out, 1) : put_score(out, row);
    return end_line(st_put_number(comma(out), (label->width + label->height) / 4.0 * size));
}

ALWAYS_INLINE char *print_rows(const StColumns *shared, size_t first, size_t count, char *out,
                               char *(*put_row)(char *, const Row *)) {
    /* Stores through `out` could alias anything but a local copy. */
    const StColumns columns = *shared;
    const StRow *rows = columns.block->rows;
    size_t region_count = (size_t)columns.block->region_count, region = first % region_count;
    int frame = (int)(first / region_count);
    for (size_t index = first; index < first + count; index++) {
        StRow values = rows[index];
        bool placed =
            st_status_has_position(values.status) && fabsf(values.dx) + fabsf(values.dy) < 1e9f;
        Row row = {&columns,
                   &columns.regions[region],
                   &values,
                   index,
                   frame,
                   placed,
                   placed ? st_round(values.dx * 1e4) : 0,
                   placed ? st_round(values.dy * 1e4) : 0};
        out = put_row(out, &row);
        if (++region == region_count) {
            region = 0;
            frame++;
        }
    }
    return out;
}

#define DEFINE_PRINTER(name)                                                                \
    static char *print_##name(const void *columns, size_t first, size_t count, char *out) { \
        return print_rows(columns, first, count, out, put_##name##_row);                    \
    }

DEFINE_PRINTER(tracks)
DEFINE_PRINTER(wide)
DEFINE_PRINTER(trackpy)
DEFINE_PRINTER(napari)
DEFINE_PRINTER(trackmate)

static const struct {
    const char *name;
    StPrinter printer;
    void (*append_header)(const StColumns *columns, GString *header);
    const char *fixed_header;
} layouts[] = {
    [ST_LAYOUT_TRACKS] = {"tracks", print_tracks, append_tracks_header, NULL},
    [ST_LAYOUT_WIDE] = {"wide", print_wide, append_wide_header, NULL},
    [ST_LAYOUT_TRACKPY] = {"trackpy", print_trackpy, NULL, "particle,frame,x,y,ep"},
    [ST_LAYOUT_NAPARI] = {"napari", print_napari, NULL, "track_id,axis-0,axis-1,axis-2"},
    [ST_LAYOUT_TRACKMATE] = {"trackmate", print_trackmate, NULL,
                             "ID,TRACK_ID,FRAME,POSITION_X,POSITION_Y,POSITION_Z,QUALITY,RADIUS"},
};

bool st_layout_parse(const char *name, StLayout *layout, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (g_ascii_strcasecmp(name, layouts[i].name) == 0) {
            *layout = (StLayout)i;
            return true;
        }
    return st_fail(error, ST_ERROR_USAGE,
                   _("“%s” is no layout; choose tracks, wide, trackpy, napari or trackmate"), name);
}

void st_layout_append_header(StLayout layout, const StColumns *columns, GString *header) {
    if (layouts[layout].append_header)
        layouts[layout].append_header(columns, header);
    else
        g_string_append(header, layouts[layout].fixed_header);
    g_string_append_c(header, '\n');
}

StPrinter st_layout_printer(StLayout layout) {
    return layouts[layout].printer;
}
