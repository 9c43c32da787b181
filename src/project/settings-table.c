/* The name, help, parser and printer of each setting. */
#include "project/settings.h"

#include "core/error.h"
#include "core/number.h"

#include <string.h>

static bool is_word(const char *text, const char *word) {
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return g_ascii_strcasecmp(bare, word) == 0;
}

static int find_word(const char *text, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (is_word(text, words[i]))
            return i;
    return -1;
}

static char *print_int(int value, int fallback) {
    return value == fallback ? NULL : g_strdup_printf("%d", value);
}

#define INT_SETTING(name, field, minimum, maximum, fallback)           \
    static bool parse_##name(StSettings *settings, const char *text) { \
        return st_parse_int(text, minimum, maximum, &settings->field); \
    }                                                                  \
    static char *print_##name(const StSettings *settings) {            \
        return print_int(settings->field, fallback);                   \
    }

/* The words are in the order of the field's values. */
#define WORD_SETTING(name, field, fallback, ...)                                               \
    static const char *const name##_words[] = {__VA_ARGS__, NULL};                             \
    static bool parse_##name(StSettings *settings, const char *text) {                         \
        int index = find_word(text, name##_words);                                             \
        if (index >= 0)                                                                        \
            settings->field = index;                                                           \
        return index >= 0;                                                                     \
    }                                                                                          \
    static char *print_##name(const StSettings *settings) {                                    \
        return settings->field == (fallback) ? NULL : g_strdup(name##_words[settings->field]); \
    }

#define TEXT_SETTING(name)                                             \
    static bool parse_##name(StSettings *settings, const char *text) { \
        char *copy = *text ? g_strdup(text) : NULL;                    \
        g_free(settings->name);                                        \
        settings->name = copy;                                         \
        return true;                                                   \
    }                                                                  \
    static char *print_##name(const StSettings *settings) {            \
        return g_strdup(settings->name);                               \
    }

// clang-format off
INT_SETTING(channel, source.channel, 0, G_MAXINT, ST_CHANNEL_DEFAULT)
INT_SETTING(position, source.position, 0, G_MAXINT, 0)
INT_SETTING(radius, track.radius, 1, ST_MAX_RADIUS, ST_DEFAULT_RADIUS)
INT_SETTING(mask_label, mask_label, 0, G_MAXINT, 0)
INT_SETTING(threads, threads, 0, ST_MAX_THREADS, 0)
WORD_SETTING(subpixel, track.whole_pixels, false, "fit", "none")
WORD_SETTING(template, track.template_mode, ST_TEMPLATE_AUTO, "auto", "fixed", "previous")
WORD_SETTING(motion, track.motion, ST_MOTION_TRANSLATION, "translation", "rigid", "affine")
WORD_SETTING(border, border, ST_UNSET, "inside", "replicate", "mirror", "wrap", "constant")
TEXT_SETTING(filter)
TEXT_SETTING(mask)
TEXT_SETTING(drift)
// clang-format on

static bool parse_slice(StSettings *settings, const char *text) {
    if (!is_word(text, "max") && !is_word(text, "maximum"))
        return st_parse_int(text, 0, G_MAXINT, &settings->source.slice);
    settings->source.slice = ST_SLICE_MAXIMUM;
    return true;
}

static char *print_slice(const StSettings *settings) {
    int slice = settings->source.slice;
    return slice == ST_SLICE_MAXIMUM ? g_strdup("max") : print_int(slice, ST_SLICE_DEFAULT);
}

static char *print_quantity(double value, const char *unit) {
    g_autofree char *number = st_format_double(value);
    return value > 0 ? g_strconcat(number, unit, NULL) : NULL;
}

static bool parse_pixel_size(StSettings *settings, const char *text) {
    return st_parse_quantity(text, st_length_units, &settings->source.pixel_size_um);
}

static char *print_pixel_size(const StSettings *settings) {
    return print_quantity(settings->source.pixel_size_um, "um");
}

static bool parse_interval(StSettings *settings, const char *text) {
    return st_parse_quantity(text, st_time_units, &settings->source.interval_s);
}

static char *print_interval(const StSettings *settings) {
    return print_quantity(settings->source.interval_s, "s");
}

static bool parse_fps(StSettings *settings, const char *text) {
    double rate;
    if (!st_parse_quantity(text, st_rate_units, &rate))
        return false;
    settings->source.interval_s = 1 / rate;
    return true;
}

static char *print_fps(const StSettings *settings) {
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    if (settings->source.interval_s <= 0)
        return NULL;
    return g_strdup(g_ascii_formatd(rate, sizeof rate, "%.15g", 1 / settings->source.interval_s));
}

/* Up to `capacity` frame numbers parted by colons; a part left empty keeps its value. */
static int parse_range(const char *text, int *values, int capacity) {
    g_auto(GStrv) parts = g_strsplit(text, ":", capacity);
    int count = 0;
    for (; parts[count]; count++)
        if (!is_word(parts[count], "") && !st_parse_int(parts[count], 0, G_MAXINT, &values[count]))
            return 0;
    return count;
}

static bool parse_frames(StSettings *settings, const char *text) {
    int range[] = {0, ST_UNSET, 1}, count = parse_range(text, range, 3);
    if (count == 1)
        range[1] = range[0];
    if (!count || (range[1] != ST_UNSET && range[1] < range[0]) || range[2] < 1)
        return false;
    settings->first_frame = range[0];
    settings->last_frame = range[1];
    settings->frame_step = range[2];
    return true;
}

static char *print_frames(const StSettings *settings) {
    g_autofree char *last = print_int(settings->last_frame, ST_UNSET);
    g_autofree char *step = print_int(settings->frame_step, 1);
    if (!settings->first_frame && !last && !step)
        return NULL;
    return g_strdup_printf("%d:%s%s%s", settings->first_frame, last ? last : "", step ? ":" : "",
                           step ? step : "");
}

static bool parse_reference(StSettings *settings, const char *text) {
    int range[] = {ST_UNSET, ST_UNSET};
    if (parse_range(text, range, 2) == 1)
        range[1] = range[0];
    if (range[0] == ST_UNSET || range[1] < range[0])
        return false;
    settings->reference_first = range[0];
    settings->reference_last = range[1];
    return true;
}

static char *print_reference(const StSettings *settings) {
    if (settings->reference_last <= settings->reference_first)
        return print_int(settings->reference_first, ST_UNSET);
    return g_strdup_printf("%d:%d", settings->reference_first, settings->reference_last);
}

static bool parse_min_score(StSettings *settings, const char *text) {
    g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
    double score;
    if (!st_parse_double(with_point, &score) || score < -1 || score > 1)
        return false;
    settings->track.min_score = (float)score;
    return true;
}

static char *print_min_score(const StSettings *settings) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    float score = settings->track.min_score;
    g_ascii_formatd(text, sizeof text, "%g", score);
    if ((float)g_ascii_strtod(text, NULL) != score)
        g_ascii_formatd(text, sizeof text, "%.9g", score);
    return score > -1 ? g_strdup(text) : NULL;
}

static bool parse_device(StSettings *settings, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    int kind = parts[0] ? find_word(parts[0], (const char *[]){"auto", "cpu", "cuda", NULL}) : -1;
    if (kind < 0 || (parts[1] && kind != ST_DEVICE_CUDA))
        return false;
    StDeviceChoice device = {.kind = kind};
    if (!parts[1])
        device.gpu_count = kind == ST_DEVICE_CUDA;
    else if (!is_word(parts[1], "all"))
        device.gpu_count = st_parse_ints(parts[1], ",", device.gpus, ST_MAX_GPUS);
    if (device.gpu_count < 0)
        return false;
    for (int i = 0; i < device.gpu_count; i++)
        if (device.gpus[i] < 0)
            return false;
    settings->device = device;
    return true;
}

static char *print_device(const StSettings *settings) {
    const StDeviceChoice *device = &settings->device;
    if (device->kind != ST_DEVICE_CUDA)
        return device->kind == ST_DEVICE_CPU ? g_strdup("cpu") : NULL;
    GString *text = g_string_new(device->gpu_count ? "cuda" : "cuda:all");
    for (int i = 0; i < device->gpu_count; i++)
        g_string_append_printf(text, "%c%d", i ? ',' : ':', device->gpus[i]);
    return g_string_free(text, false);
}

#define TEXT_FORM(name) parse_##name, print_##name

static const StSetting table[] = {
    {"channel", "N", N_("The channel, counted from 0; colour gives its luminance by default"),
     ST_SETTINGS_SOURCE, "1", TEXT_FORM(channel)},
    {"slice", "N|max", N_("The slice of a z-stack, counted from 0, or the maximum projection"),
     ST_SETTINGS_SOURCE, "max", TEXT_FORM(slice)},
    {"position", "N", N_("The stage position, counted from 0"), ST_SETTINGS_SOURCE, "1",
     TEXT_FORM(position)},
    {"pixel-size", "LENGTH", N_("The width of a pixel in nm, um or mm, in place of the file's"),
     ST_SETTINGS_SOURCE, "0.16um", TEXT_FORM(pixel_size)},
    {"fps", "RATE", N_("Frames per second as recorded, in place of the file's times"),
     ST_SETTINGS_SOURCE, "24", TEXT_FORM(fps)},
    {"interval", "TIME", N_("The time between frames in ms, s, min or h, in place of the file's"),
     ST_SETTINGS_SOURCE, "5min", TEXT_FORM(interval)},
    {"frames", "FIRST:LAST[:STEP]", N_("The frames to use, counted from 0; LAST is included"),
     ST_SETTINGS_FRAMES, "0:299", TEXT_FORM(frames)},
    {"filter", "CHAIN", N_("Filters to apply to each frame first, joined by commas"),
     ST_SETTINGS_IMAGE, "median=3,gauss=1.5", TEXT_FORM(filter)},
    {"border", "MODE", N_("What lies past the edge: inside, replicate, mirror, wrap or constant"),
     ST_SETTINGS_IMAGE, "mirror", TEXT_FORM(border)},
    {"mask", "FILE", N_("An image or movie that is zero where pixels do not count"),
     ST_SETTINGS_IMAGE, "mask.tif", TEXT_FORM(mask)},
    {"mask-label", "N", N_("Keep only the pixels that have this value in the mask"),
     ST_SETTINGS_IMAGE, "3", TEXT_FORM(mask_label)},
    {"reference", "N|FIRST:LAST",
     N_("The frame that regions are marked on and measured from; a range is averaged"),
     ST_SETTINGS_TRACKING, "10", TEXT_FORM(reference)},
    {"radius", "N", N_("How far to search around the predicted place: 1 to 512 pixels (16)"),
     ST_SETTINGS_TRACKING, "32", TEXT_FORM(radius)},
    {"subpixel", "fit|none", N_("Fit fractions of a pixel, or keep whole pixels"),
     ST_SETTINGS_TRACKING, "none", TEXT_FORM(subpixel)},
    {"template", "auto|fixed|previous",
     N_("Renew the template when the look changes, never, or in every frame"), ST_SETTINGS_TRACKING,
     "fixed", TEXT_FORM(template)},
    {"min-score", "SCORE", N_("Count a match as lost below this score, from -1 to 1"),
     ST_SETTINGS_TRACKING, "0.6", TEXT_FORM(min_score)},
    {"motion", "translation|rigid|affine",
     N_("Fit a shift only, also an angle, or also scale and shear"), ST_SETTINGS_TRACKING, "rigid",
     TEXT_FORM(motion)},
    {"drift", "all|REGIONS",
     N_("Add columns corrected by the common motion of all regions, or of these ids or names"),
     ST_SETTINGS_DRIFT, "0,1,2", TEXT_FORM(drift)},
    {"device", "DEVICE", N_("Where to compute: auto, cpu, cuda, cuda:N,... or cuda:all"),
     ST_SETTINGS_PROCESSOR, "cuda:0", TEXT_FORM(device)},
    {"threads", "N", N_("How many threads to use, up to 256; 0 is one per core"),
     ST_SETTINGS_THREADS, "4", TEXT_FORM(threads)},
    {0},
};

const StSetting *st_settings_table(void) {
    return table;
}
