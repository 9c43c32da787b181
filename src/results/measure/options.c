/* The measures' names and options. */
#include "core/error.h"
#include "core/number.h"
#include "results/measure/measurement.h"
#include "results/measure/simplex.h"

enum {
    MOST_LAGS = 10000,
    MOST_STATES = ST_MOST_WEIGHTS,
    LEAST_SEGMENT = 8,
    MOST_SEGMENT = 1 << 22,
};

static const char *const names[ST_MEASURE_COUNT] = {"velocity", "distance", "beats",
                                                    "msd",      "spectrum", "states"};

static const StUnit stiffness_units[] = {
    {"un/um µn/µm μn/μm n/m mn/mm nn/nm", 1, 1},
    {"nn/um nn/µm nn/μm pn/nm un/mm µn/mm μn/mm mn/m", 1, 1e3},
    {"pn/um pn/µm pn/μm un/m µn/m μn/m", 1, 1e6},
    {0},
};

const char *st_measure_name(StMeasureKind kind) {
    return names[kind];
}

bool st_measure_parse(const char *name, StMeasureKind *kind, GError **error) {
    for (int i = 0; i < ST_MEASURE_COUNT; i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0) {
            *kind = (StMeasureKind)i;
            return true;
        }
    return st_fail(
        error, ST_ERROR_USAGE,
        _("“%s” is no measure; choose velocity, distance, beats, msd, spectrum or states"), name);
}

static bool parse_lags(const char *text, StMeasureSettings *settings) {
    int lags[2];
    int count = st_parse_ints(text, ":", lags, 2);
    if (count < 1)
        return false;
    settings->first_lag = count == 2 ? lags[0] : 1;
    settings->last_lag = lags[count - 1];
    return settings->first_lag >= 1 && settings->first_lag < settings->last_lag &&
           settings->last_lag <= MOST_LAGS;
}

static void clear_key_frame(void *key) {
    g_free(((StKeyFrame *)key)->name);
}

static bool parse_states(const char *text, StMeasureSettings *settings) {
    settings->states = g_array_new(FALSE, FALSE, sizeof(StKeyFrame));
    g_array_set_clear_func(settings->states, clear_key_frame);
    g_auto(GStrv) words = g_strsplit(text, ",", MOST_STATES + 1);
    for (char **word = words; *word; word++) {
        char *equals = strrchr(*word, '=');
        StKeyFrame key;
        if (!equals || !st_parse_int(equals + 1, 0, G_MAXINT, &key.frame))
            return false;
        *equals = '\0';
        g_strstrip(*word);
        for (char **earlier = words; earlier < word; earlier++)
            if (g_str_equal(*earlier, *word))
                return false;
        if (!**word)
            return false;
        key.name = g_utf8_make_valid(*word, -1);
        g_array_append_val(settings->states, key);
    }
    return settings->states->len >= 2 && settings->states->len <= MOST_STATES;
}

bool st_measure_settings_parse(StMeasureKind kind, const StMeasureOptions *options,
                               StMeasureSettings *settings, GError **error) {
    if (options->stiffness &&
        !st_parse_quantity(options->stiffness, stiffness_units, &settings->stiffness))
        return st_fail(error, ST_ERROR_USAGE,
                       _("“%s” is no stiffness; write it like 2.5uN/um, 40nN/um or 0.1N/m"),
                       options->stiffness);
    if (options->lags && !parse_lags(options->lags, settings))
        return st_fail(error, ST_ERROR_USAGE,
                       _("“%s” is no range of lags; write it like 1:10, from 1 to %d frames"),
                       options->lags, MOST_LAGS);
    if (options->segment &&
        !st_parse_int(options->segment, LEAST_SEGMENT, MOST_SEGMENT, &settings->segment))
        return st_fail(error, ST_ERROR_USAGE, _("A segment has from %d to %d frames, not “%s”"),
                       LEAST_SEGMENT, MOST_SEGMENT, options->segment);
    if ((options->states || kind == ST_MEASURE_STATES) &&
        !parse_states(options->states ? options->states : "", settings))
        return st_fail(error, ST_ERROR_USAGE,
                       _("Give from 2 to %d key frames different names, as in "
                         "--states relaxed=0,contracted=8"),
                       MOST_STATES);
    return true;
}

void st_measure_settings_clear(StMeasureSettings *settings) {
    g_clear_pointer(&settings->states, g_array_unref);
}

bool st_measure_check(StMeasureKind kind, const StMeasureOptions *options, GError **error) {
    g_auto(StMeasureSettings) settings = {0};
    return st_measure_settings_parse(kind, options, &settings, error);
}
