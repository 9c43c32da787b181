/* Each line is a setting or a region option: its name, a space and its value. */
#include "fuzz.h"

#include "project/request.h"

static void set_option(StSettings *settings, StRegionRequest *request, const char *name,
                       const char *value) {
    for (int i = 0; st_region_option(i); i++)
        if (g_str_equal(name, st_region_option(i)->name))
            st_region_request_add(request, name, value, NULL);
    st_settings_set(settings, name, value, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_auto(StSettings) settings, again;
    st_settings_init(&settings);
    st_settings_init(&again);
    g_autoptr(StRegionRequest) request = st_region_request_new();
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " ", 2);
        if (parts[0] && parts[1])
            set_option(&settings, request, parts[0], parts[1]);
    }
    StFramePlan plan;
    if (st_settings_plan(&settings, 100, &plan, NULL))
        g_assert_true(plan.first <= plan.reference_first && plan.reference_last <= plan.last);

    g_auto(GStrv) changes = st_settings_changes(&settings, ST_SETTINGS_ALL);
    for (char **change = changes; *change; change += 2)
        g_assert_true(st_settings_set(&again, change[0], change[1], NULL));
    g_assert_cmpfloat(again.source.interval_s, ==, settings.source.interval_s);
    g_assert_cmpfloat(again.source.pixel_size_um, ==, settings.source.pixel_size_um);
    g_assert_cmpfloat(again.track.min_score, ==, settings.track.min_score);
    return 0;
}
