#include "source/images/hyperstack.h"

#include "core/limits.h"
#include "source/images/json-scan.h"

int st_axes_planes(const StAxes *axes) {
    int64_t planes = 1;
    for (int axis = 0; axis < ST_AXIS_COUNT; axis++)
        planes = MIN(planes * axes->sizes[axis], ST_MAX_PLANES + 1);
    return (int)planes;
}

void st_axes_place(const StAxes *axes, int64_t number, int place[ST_AXIS_COUNT]) {
    for (int i = 0; i < ST_AXIS_COUNT; i++) {
        StAxis axis = axes->order[i];
        place[axis] = (int)(number % axes->sizes[axis]);
        number /= axes->sizes[axis];
    }
}

int64_t st_axes_number(const StAxes *axes, const int place[ST_AXIS_COUNT]) {
    int64_t number = 0;
    for (int i = ST_AXIS_COUNT - 1; i >= 0; i--)
        number = MIN(number, G_MAXINT) * axes->sizes[axes->order[i]] + place[axes->order[i]];
    return number;
}

/* In the order of StAxis. */
static const char axis_letters[] = "CZTR";

void st_axes_set_order(StAxes *axes, const char *letters) {
    g_autofree char *all = g_strconcat(letters, axis_letters, NULL);
    int count = 0;
    for (const char *letter = all; *letter; letter++) {
        const char *known = strchr(axis_letters, *letter);
        if (known && strchr(all, *letter) == letter)
            axes->order[count++] = (StAxis)(known - axis_letters);
    }
}

int st_axis_size(double number) {
    return number >= 1 ? (int)MIN(number, ST_MAX_PLANES) : 1;
}

/* What follows `key` at the start of a line, or NULL. */
static char *line_value(const char *text, const char *key) {
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n' || at[-1] == '\r') {
            at += strlen(key);
            return g_strstrip(g_strndup(at, strcspn(at, "\r\n")));
        }
    return NULL;
}

static double line_number(const char *text, const char *key) {
    g_autofree char *value = line_value(text, key);
    return st_leading_number(value);
}

static void read_imagej_calibration(const char *text, StHyperstack *stack) {
    g_autofree char *unit = line_value(text, "unit=");
    g_autofree char *y_unit = line_value(text, "yunit=");
    g_autofree char *time_unit = line_value(text, "tunit=");
    stack->x_unit_um = unit ? st_length_unit_um(unit) : NAN;
    stack->y_unit_um = y_unit ? st_length_unit_um(y_unit) : stack->x_unit_um;
    double interval_s =
        line_number(text, "finterval=") * st_time_unit_s(time_unit ? time_unit : "s");
    double rate = line_number(text, "fps=");
    if (interval_s > 0) {
        stack->calibration.interval_s = interval_s;
    } else if (rate > 0) {
        stack->calibration.interval_s = 1 / rate;
        stack->calibration.playback = true;
    }
}

bool st_imagej_parse(const char *description, StHyperstack *stack) {
    if (!g_str_has_prefix(description, "ImageJ=") && !g_str_has_prefix(description, "SCIFIO="))
        return false;
    *stack = ST_PLAIN_STACK;
    int *sizes = stack->axes.sizes;
    sizes[ST_AXIS_CHANNEL] = st_axis_size(line_number(description, "channels="));
    sizes[ST_AXIS_SLICE] = st_axis_size(line_number(description, "slices="));
    sizes[ST_AXIS_TIME] = st_axis_size(line_number(description, "frames="));
    int images = st_axis_size(line_number(description, "images="));
    if (st_axes_planes(&stack->axes) == 1)
        sizes[ST_AXIS_TIME] = images;
    read_imagej_calibration(description, stack);
    return true;
}

enum {
    MAX_DIMENSIONS = 16
};

/* The sizes in a list such as "[3, 512, 512]" or "(3,512,512)". Returns how many. */
static int read_sizes(const char *list, int *sizes) {
    int count = 0;
    while (count < MAX_DIMENSIONS && *list && strchr("[(,;", *list)) {
        list += 1 + strspn(list + 1, " ");
        if (!g_ascii_isdigit(*list))
            break;
        sizes[count++] = st_axis_size(st_leading_number(list));
        list += strspn(list, "0123456789L ");
    }
    return count;
}

/* Gives each dimension of the stack a letter of `axis_letters`, or '-' if it lies within a page or
 * has no extent. Returns false if it had to guess. */
static bool name_dimensions(char *letters, const int *sizes, int count) {
    int unnamed = 0;
    for (int i = 0; i < count; i++) {
        if (sizes[i] == 1 || strchr("XYS", letters[i]))
            letters[i] = '-';
        else if (!strchr(axis_letters, letters[i]) || strchr(letters, letters[i]) < letters + i)
            letters[i] = '?';
        unnamed += letters[i] == '?';
    }
    bool certain = unnamed == 0 || (unnamed == 1 && !strchr(letters, 'T'));
    for (const char *guess = unnamed > 3 ? "RTZC" : unnamed > 2 ? "TZCR" : "TCZR"; *guess; guess++)
        if (!strchr(letters, *guess) && strchr(letters, '?'))
            *strchr(letters, '?') = *guess;
    return certain;
}

bool st_shape_parse(const char *description, int samples, StHyperstack *stack) {
    StSpan json = {description, description + strlen(description)};
    const char *list = g_str_has_prefix(description, "shape=") ? description + strlen("shape=")
                       : *description == '{' ? st_json_find(json, "shape", "[").start
                                             : "";
    int sizes[MAX_DIMENSIONS], count = read_sizes(list, sizes);
    if (count < 2)
        return false;
    char letters[MAX_DIMENSIONS + 1] = "";
    StSpan names = st_json_find(json, "axes", "\"");
    if (names.end - names.start >= count + 2 && names.start[count + 1] == '"') {
        for (int i = 0; i < count; i++)
            letters[i] = g_ascii_toupper(names.start[i + 1]);
    } else {
        memset(letters, '?', (size_t)count);
    }
    /* Whatever their names, the last dimensions are those of a page. */
    int in_page = 2 + (samples > 1 || (count > 2 && sizes[count - 1] == 1));
    for (int i = MAX(count - in_page, 0); i < count; i++)
        letters[i] = 'X';

    *stack = ST_PLAIN_STACK;
    stack->guessed = !name_dimensions(letters, sizes, count);
    for (int i = 0; i < count; i++)
        if (strchr(axis_letters, letters[i]))
            stack->axes.sizes[strchr(axis_letters, letters[i]) - axis_letters] = sizes[i];
    st_axes_set_order(&stack->axes, g_strreverse(letters));
    return true;
}

bool st_scanimage_parse(const char *text, StHyperstack *stack) {
    g_autofree char *saved = line_value(text, "SI.hChannels.channelSave =");
    if (!saved)
        saved = line_value(text, "scanimage.SI.hChannels.channelSave =");
    if (!saved)
        return false;
    int channels[MAX_DIMENSIONS];
    *stack = ST_PLAIN_STACK;
    stack->axes.sizes[ST_AXIS_CHANNEL] =
        st_axis_size(read_sizes(g_strdelimit(saved, " ", ';'), channels));
    return true;
}
