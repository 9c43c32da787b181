#include "project/settings.h"

#include "core/error.h"

#include <string.h>

void st_settings_init(StSettings *settings) {
    *settings = (StSettings){
        .source = ST_SOURCE_OPTIONS_DEFAULT,
        .last_frame = ST_UNSET,
        .frame_step = 1,
        .reference_first = ST_UNSET,
        .reference_last = ST_UNSET,
        .track = ST_TRACK_OPTIONS_DEFAULT,
        .border = ST_UNSET,
    };
}

void st_settings_clear(StSettings *settings) {
    g_clear_pointer(&settings->filter, g_free);
    g_clear_pointer(&settings->mask, g_free);
    g_clear_pointer(&settings->drift, g_free);
}

void st_settings_copy(StSettings *to, const StSettings *from) {
    StSettings copy = *from;
    copy.filter = g_strdup(from->filter);
    copy.mask = g_strdup(from->mask);
    copy.drift = g_strdup(from->drift);
    st_settings_clear(to);
    *to = copy;
}

static const StSetting *find_setting(const char *name) {
    for (const StSetting *setting = st_settings_table(); setting->name; setting++)
        if (g_str_equal(setting->name, name))
            return setting;
    return NULL;
}

/* Sets everything but `dropped` on the defaults. */
static void restore_default(StSettings *settings, const StSetting *dropped) {
    bool time_base = g_str_equal(dropped->name, "fps") || g_str_equal(dropped->name, "interval");
    g_auto(StSettings) others;
    st_settings_init(&others);
    for (const StSetting *setting = st_settings_table(); setting->name; setting++) {
        g_autofree char *value = setting->print(settings);
        if (value && setting != dropped)
            setting->parse(&others, value);
    }
    others.source.interval_s = time_base ? 0 : settings->source.interval_s;
    st_settings_copy(settings, &others);
}

bool st_settings_set(StSettings *settings, const char *name, const char *value, GError **error) {
    const StSetting *setting = find_setting(name);
    if (!setting)
        return st_fail(error, ST_ERROR_USAGE, _("There is no setting called “%s”"), name);
    if (!value)
        restore_default(settings, setting);
    else if (!setting->parse(settings, value))
        return st_fail(error, ST_ERROR_USAGE,
                       _("“%s” is not a value for --%s %s. %s. For example: --%s %s"), value, name,
                       setting->placeholder, _(setting->help), name, setting->example);
    return true;
}

bool st_settings_set_all(StSettings *settings, const char *const *pairs, GError **error) {
    for (; *pairs; pairs += 2)
        if (!st_settings_set(settings, pairs[0], pairs[1], error))
            return false;
    return true;
}

char *st_settings_get(const StSettings *settings, const char *name) {
    const StSetting *setting = find_setting(name);
    g_return_val_if_fail(setting, NULL);
    return setting->print(settings);
}

/* `fps` and `interval` are one value: keep the shorter, if it gives that value exactly. */
static const char *redundant_time_setting(const StSettings *settings) {
    g_autofree char *rate = st_settings_get(settings, "fps");
    g_autofree char *interval = st_settings_get(settings, "interval");
    bool by_rate = rate && strlen(rate) < strlen(interval) &&
                   1 / g_ascii_strtod(rate, NULL) == settings->source.interval_s;
    return by_rate ? "interval" : "fps";
}

char **st_settings_changes(const StSettings *settings, StSettingGroup groups) {
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    const char *redundant = redundant_time_setting(settings);
    for (const StSetting *setting = st_settings_table(); setting->name; setting++) {
        g_autofree char *value = setting->print(settings);
        if (value && (setting->group & groups) && !g_str_equal(setting->name, redundant))
            g_strv_builder_add_many(changes, setting->name, value, NULL);
    }
    return g_strv_builder_end(changes);
}

bool st_plan_has_frame(const StFramePlan *plan, int frame) {
    return frame >= plan->first && frame <= plan->last && (frame - plan->first) % plan->step == 0;
}

bool st_settings_plan(const StSettings *settings, int frames, StFramePlan *plan, GError **error) {
    int first = settings->first_frame, step = settings->frame_step;
    if (first >= frames)
        return st_fail(error, ST_ERROR_USAGE,
                       _("--frames starts at %d, but the movie's frames are 0 to %d"), first,
                       frames - 1);
    /* A range may run past the end, so that one set of options suits movies of any length. */
    int end = settings->last_frame == ST_UNSET ? frames - 1 : MIN(settings->last_frame, frames - 1);
    int count = (end - first) / step + 1;
    *plan = (StFramePlan){first, first + (count - 1) * step, step, count, first, first};
    if (settings->reference_first == ST_UNSET)
        return true;

    int from = settings->reference_first, to = MAX(settings->reference_last, from);
    if (!st_plan_has_frame(plan, from) || to > end)
        return st_fail(error, ST_ERROR_USAGE,
                       _("The reference frame %d is not among those tracked: %d to %d, in steps of "
                         "%d"),
                       st_plan_has_frame(plan, from) ? to : from, plan->first, plan->last, step);
    plan->reference_first = from;
    plan->reference_last = to - (to - from) % step;
    return true;
}
