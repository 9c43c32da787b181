#include "source/images/micromanager-json.h"

#include "core/limits.h"

static int as_index(double number) {
    return isnan(number) ? 0 : (int)CLAMP(number, -ST_MAX_PLANES, ST_MAX_PLANES);
}

static void extend_name(char **name, StSpan part) {
    g_autofree char *before = *name;
    *name = g_strdup_printf("%.200s%.*s;", before ? before : "", (int)(part.end - part.start),
                            part.start);
}

static void read_axes(StSpan axes, StPlaneNote *note) {
    static const char *const known[ST_AXIS_COUNT] = {"channel", "z", "time", "position"};
    for (StSpan name, value; st_json_next_member(&axes, &name, &value);) {
        while (value.end - value.start > 1 && g_ascii_isspace(value.end[-1]))
            value.end--;
        int axis = 0;
        while (axis < ST_AXIS_COUNT && !st_span_is(name, known[axis]))
            axis++;
        if (st_span_is(name, "t") || st_span_is(name, "frame"))
            axis = ST_AXIS_TIME;
        if (axis == ST_AXIS_COUNT)
            extend_name(&note->names[ST_AXIS_POSITION], value);
        else if (*value.start == '"' && axis != ST_AXIS_TIME)
            extend_name(&note->names[axis], value);
        else
            note->numbers[axis] = as_index(st_json_number(value));
    }
}

static double elapsed_s(StSpan json) {
    return st_json_find_number(json, "ElapsedTime-ms") / 1000;
}

bool st_plane_note_parse(StSpan json, StPlaneNote *note) {
    static const char *const keys[ST_AXIS_COUNT] = {"ChannelIndex", "SliceIndex", "FrameIndex",
                                                    "PositionIndex"};
    *note = (StPlaneNote){.time_s = elapsed_s(json)};
    StSpan axes = st_json_find(json, "Axes", "{");
    if (axes.start < axes.end) {
        read_axes(axes, note);
        return true;
    }
    bool placed = false;
    for (int axis = 0; axis < ST_AXIS_COUNT; axis++) {
        double number = st_json_find_number(json, keys[axis]);
        if (isnan(number) && axis == ST_AXIS_TIME)
            number = st_json_find_number(json, "Frame");
        note->numbers[axis] = as_index(number);
        placed |= !isnan(number);
    }
    return placed;
}

void st_plane_note_clear(StPlaneNote *note) {
    for (int axis = 0; axis < ST_AXIS_COUNT; axis++)
        g_clear_pointer(&note->names[axis], g_free);
}

double st_micromanager_pixel_size(StSpan json) {
    double size_um = st_json_find_number(json, "PixelSizeUm");
    if (isnan(size_um))
        size_um = st_json_find_number(json, "PixelSize_um");
    return size_um > 0 ? size_um : NAN;
}

GHashTable *st_micromanager_file_times(StSpan json) {
    GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (StSpan key, plane; st_json_next_member(&json, &key, &plane);) {
        StSpan path = st_json_find(plane, "FileName", "\"");
        double time_s = elapsed_s(plane);
        if (path.start == path.end || isnan(time_s))
            continue;
        const char *end = memrchr(path.start, '"', (size_t)(path.end - path.start)), *name = end;
        while (name > path.start && !strchr("\"/\\", name[-1]))
            name--;
        g_hash_table_insert(times, g_strndup(name, (size_t)(end - name)),
                            g_memdup2(&time_s, sizeof time_s));
    }
    return times;
}
