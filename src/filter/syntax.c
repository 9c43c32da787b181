#include "filter/syntax.h"

#include "core/error.h"
#include "filter/operation.h"

static const StStepHelp help[ST_STEP_KINDS] = {
    [ST_STEP_GAUSS] = {"gauss", "gauss=SIGMA", "gauss=1.5", N_("Gaussian blur, against noise")},
    [ST_STEP_BOX] = {"box", "box=N", "box=3", N_("Mean of a square")},
    [ST_STEP_SHARPEN] = {"sharpen", "sharpen", "sharpen", N_("Stronger fine detail")},
    [ST_STEP_BANDPASS] = {"bandpass", "bandpass=SMALL:LARGE", "bandpass=1:8",
                          N_("Removes both noise and uneven light")},
    [ST_STEP_KERNEL] = {"kernel", "kernel=FILE", "kernel=", N_("A square kernel from a text file")},
    [ST_STEP_MEDIAN] = {"median", "median=N", "median=3", N_("Median, against hot pixels")},
    [ST_STEP_ERODE] = {"erode", "erode=N|FILE", "erode=3", N_("Shrinks what is bright")},
    [ST_STEP_DILATE] = {"dilate", "dilate=N|FILE", "dilate=3", N_("Grows what is bright")},
    [ST_STEP_SOBEL] = {"sobel", "sobel", "sobel", N_("Strength of the gradient")},
    [ST_STEP_EDGES] = {"edges", "edges[=LEVEL]", "edges", N_("Thin white contours on black")},
    [ST_STEP_THRESHOLD] = {"threshold", "threshold[=LEVEL]", "threshold",
                           N_("White above a level, black elsewhere")},
    [ST_STEP_INVERT] = {"invert", "invert", "invert", N_("Swaps black and white")},
    [ST_STEP_SCALE] = {"scale", "scale=K", "scale=2", N_("Multiplies every level")},
    [ST_STEP_ADD] = {"add", "add=FILE", "add=", N_("Adds an image")},
    [ST_STEP_SUBTRACT] = {"subtract", "subtract=FILE", "subtract=", N_("Subtracts an image")},
    [ST_STEP_BACKGROUND] = {"background", "background[=FRAMES]", "background",
                            N_("Removes what stays still throughout the movie")},
};

enum {
    MAX_STEPS = 64,
    MAX_BACKGROUND_FRAMES = 1001,
};

const StStepHelp *st_step_help(StStepKind kind) {
    return &help[kind];
}

static void clear_step(void *data) {
    StStep *step = data;
    g_free(step->file);
    g_free(step->text);
}

static bool read_number(const char *text, double *number) {
    g_autofree char *bare = g_strstrip(g_strdup(text));
    char *end = NULL;
    double value = g_ascii_strtod(bare, &end);
    if (end == bare || *end || !isfinite((float)value))
        return false;
    *number = value;
    return true;
}

static bool misused(const StStep *step, GError **error) {
    return st_fail(error, ST_ERROR_USAGE, _("The filter step “%s” should have the form %s"),
                   step->text, help[step->kind].usage);
}

static bool check_sigma(const StStep *step, double sigma, GError **error) {
    return (sigma > 0 && sigma <= ST_MAX_SIGMA) ||
           st_fail(error, ST_ERROR_USAGE,
                   _("In the filter step “%s”, sigma must be above 0 and at most %d pixels"),
                   step->text, ST_MAX_SIGMA);
}

static bool check_width(const StStep *step, int most, GError **error) {
    double width = step->numbers[0];
    return (width >= 1 && width <= most && fmod(width, 2) == 1) ||
           st_fail(error, ST_ERROR_USAGE,
                   _("In the filter step “%s”, the width must be an odd number from 1 to %d"),
                   step->text, most);
}

static bool read_band(StStep *step, const char *argument, GError **error) {
    g_auto(GStrv) sigmas = g_strsplit(argument, ":", 0);
    if (g_strv_length(sigmas) != 2 || !read_number(sigmas[0], &step->numbers[0]) ||
        !read_number(sigmas[1], &step->numbers[1]))
        return misused(step, error);
    if (step->numbers[0] < 0 || step->numbers[0] >= step->numbers[1])
        return st_fail(error, ST_ERROR_USAGE,
                       _("In the filter step “%s”, SMALL must be at least 0 and below LARGE"),
                       step->text);
    return check_sigma(step, step->numbers[1], error);
}

static bool read_file_name(StStep *step, const char *argument, GError **error) {
    step->file = g_strdup(argument);
    return *argument || misused(step, error);
}

static bool read_argument(StStep *step, const char *argument, GError **error) {
    bool numeric = read_number(argument, &step->numbers[0]);
    double number = step->numbers[0];
    switch (step->kind) {
    case ST_STEP_GAUSS:
        return numeric ? check_sigma(step, number, error) : misused(step, error);
    case ST_STEP_BANDPASS:
        return read_band(step, argument, error);
    case ST_STEP_BOX:
        return numeric ? check_width(step, ST_MAX_LINE_WIDTH, error) : misused(step, error);
    case ST_STEP_MEDIAN:
        return numeric ? check_width(step, ST_MAX_WINDOW_WIDTH, error) : misused(step, error);
    case ST_STEP_ERODE:
    case ST_STEP_DILATE:
        return numeric ? check_width(step, ST_MAX_LINE_WIDTH, error)
                       : read_file_name(step, argument, error);
    case ST_STEP_KERNEL:
    case ST_STEP_ADD:
    case ST_STEP_SUBTRACT:
        return read_file_name(step, argument, error);
    case ST_STEP_EDGES:
    case ST_STEP_THRESHOLD:
        return numeric || !*argument || !g_ascii_strcasecmp(argument, "auto") ||
               misused(step, error);
    case ST_STEP_SCALE:
        return numeric || misused(step, error);
    case ST_STEP_BACKGROUND:
        return !*argument || (number >= 3 && number <= MAX_BACKGROUND_FRAMES && !fmod(number, 1)) ||
               st_fail(error, ST_ERROR_USAGE,
                       _("In the filter step “%s”, FRAMES must be a whole number from 3 to %d"),
                       step->text, MAX_BACKGROUND_FRAMES);
    default:
        return !*argument || misused(step, error);
    }
}

static bool unknown_step(const char *name, GError **error) {
    double number = 0;
    if (read_number(name, &number))
        return st_fail(error, ST_ERROR_USAGE,
                       _("“%s” is no filter step. Commas part the steps, so write numbers with a "
                         "point, as in gauss=1.5"),
                       name);
    g_autoptr(GString) names = g_string_new(help[0].usage);
    for (int kind = 1; kind < ST_STEP_KINDS; kind++)
        g_string_append_printf(names, ", %s", help[kind].usage);
    return st_fail(error, ST_ERROR_USAGE, _("There is no filter step “%s”. The steps are: %s"),
                   name, names->str);
}

static bool add_step(GArray *steps, const char *text, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    const char *name = g_strstrip(parts[0]);
    int kind = 0;
    while (kind < ST_STEP_KINDS && g_ascii_strcasecmp(name, help[kind].name) != 0)
        kind++;
    if (kind == ST_STEP_KINDS)
        return unknown_step(name, error);
    if (steps->len == MAX_STEPS)
        return st_fail(error, ST_ERROR_USAGE, _("A filter chain has at most %d steps"), MAX_STEPS);
    StStep step = {.kind = kind, .numbers = {NAN, NAN}, .text = g_strdup(text)};
    bool valid = read_argument(&step, parts[1] ? g_strstrip(parts[1]) : "", error);
    g_array_append_val(steps, step);
    return valid;
}

/* Takes the text up to the next comma. `\,` is a comma within a file's name. */
static char *take_step(const char **text) {
    GString *step = g_string_new(NULL);
    const char *at = *text;
    for (; *at && *at != ','; at++) {
        at += at[0] == '\\' && at[1] == ',';
        g_string_append_c(step, *at);
    }
    *text = *at ? at + 1 : at;
    return g_strstrip(g_string_free(step, FALSE));
}

GArray *st_chain_parse(const char *text, GError **error) {
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(StStep));
    g_array_set_clear_func(steps, clear_step);
    while (text && *text) {
        g_autofree char *step = take_step(&text);
        if (*step && !add_step(steps, step, error))
            return NULL;
    }
    return g_steal_pointer(&steps);
}

bool st_chain_check(const char *text, GError **error) {
    g_autoptr(GArray) steps = st_chain_parse(text, error);
    return steps != NULL;
}

char **st_chain_files(const char *text) {
    g_autoptr(GArray) steps = st_chain_parse(text, NULL);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (guint i = 0; steps && i < steps->len; i++)
        if (g_array_index(steps, StStep, i).file)
            g_strv_builder_add(files, g_array_index(steps, StStep, i).file);
    return g_strv_builder_end(files);
}

char *st_chain_rename_files(const char *text, char *(*rename)(const char *file, void *data),
                            void *data) {
    g_autoptr(GArray) steps = st_chain_parse(text, NULL);
    if (!steps || !steps->len)
        return g_strdup(text);
    GString *chain = g_string_new(NULL);
    for (guint i = 0; i < steps->len; i++) {
        const StStep *step = &g_array_index(steps, StStep, i);
        g_autofree char *file = step->file ? rename(step->file, data) : NULL;
        g_autoptr(GString) renamed = g_string_new(step->text);
        if (file)
            g_string_printf(renamed, "%s=%s", help[step->kind].name, file);
        g_string_replace(renamed, ",", "\\,", 0);
        g_string_append_printf(chain, "%s%s", i ? "," : "", renamed->str);
    }
    return g_string_free(chain, FALSE);
}
