#include "core/error.h"
#include "project/settings.h"

#include <string.h>

static void test_values_as_people_type_them(void) {
    const char *cases[][3] = {
        {"pixel-size", "160nm", "0.16um"},
        {"pixel-size", "0,16 µm/px", "0.16um"},
        {"pixel-size", "0.16μm", "0.16um"},
        {"pixel-size", "100/400um", "0.25um"},
        {"pixel-size", "0.002MM", "2um"},
        {"interval", "5min", "300s"},
        {"interval", "20 ms", "0.02s"},
        {"interval", "1/4", "0.25s"},
        {"fps", "29.97", "29.97"},
        {"fps", "2kHz", "2000"},
        {"frames", "10:", "10:"},
        {"frames", ":9:3", "0:9:3"},
        {"frames", "7", "7:7"},
        {"reference", "3:3", "3"},
        {"slice", "MAX", "max"},
        {"device", "CUDA", "cuda:0"},
        {"device", "cuda:0,1", "cuda:0,1"},
        {"device", "cuda:all", "cuda:all"},
        {"min-score", "0,6", "0.6"},
        {"radius", "16", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(StSettings) settings;
        st_settings_init(&settings);
        g_assert_true(st_settings_set(&settings, cases[i][0], cases[i][1], NULL));
        g_autofree char *printed = st_settings_get(&settings, cases[i][0]);
        g_assert_cmpstr(printed, ==, cases[i][2]);
    }
}

static void test_bad_values_change_nothing(void) {
    const char *cases[][2] = {
        {"pixel-size", "0"}, {"pixel-size", "1,500nm"}, {"pixel-size", "5s"}, {"pixel-size", "nan"},
        {"interval", "5m"},  {"interval", "1/0"},       {"fps", "-3"},        {"frames", "9:3"},
        {"frames", "0:9:0"}, {"frames", "1:2:3:4"},     {"reference", "4:"},  {"radius", "513"},
        {"radius", "2.5"},   {"radius", "0x10"},        {"device", "cpu:0"},  {"device", "cuda:"},
        {"device", ""},      {"motion", "bendy"},       {"min-score", "80"},  {"channel", "-1"},
    };
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(st_settings_set(&settings, cases[i][0], cases[i][1], &error));
        g_assert_error(error, ST_ERROR, ST_ERROR_USAGE);
        g_assert_nonnull(strstr(error->message, "For example"));
    }
    g_auto(GStrv) changes = st_settings_changes(&settings, ST_SETTINGS_ALL);
    g_assert_null(changes[0]);
}

static void test_each_example_is_set_and_restored(void) {
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    for (const StSetting *setting = st_settings_table(); setting->name; setting++) {
        g_assert_true(st_settings_set(&settings, setting->name, setting->example, NULL));
        g_auto(GStrv) changes = st_settings_changes(&settings, setting->group);
        g_assert_cmpuint(g_strv_length(changes), ==, 2);
        g_assert_cmpstr(changes[0], ==, setting->name);
        g_assert_true(st_settings_set(&settings, setting->name, NULL, NULL));
        g_assert_null(st_settings_get(&settings, setting->name));
    }
}

static void test_plan_follows_the_step(void) {
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    st_settings_set(&settings, "frames", "2:500:4", NULL);
    st_settings_set(&settings, "reference", "6:17", NULL);
    StFramePlan plan, expected = {2, 18, 4, 5, 6, 14};
    g_assert_true(st_settings_plan(&settings, 21, &plan, NULL));
    g_assert_cmpmem(&plan, sizeof plan, &expected, sizeof expected);
    g_assert_false(st_settings_plan(&settings, 17, &plan, NULL));
    g_assert_false(st_settings_plan(&settings, 2, &plan, NULL));
    st_settings_set(&settings, "reference", "7", NULL);
    g_assert_false(st_settings_plan(&settings, 21, &plan, NULL));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/settings/typed", test_values_as_people_type_them);
    g_test_add_func("/settings/bad", test_bad_values_change_nothing);
    g_test_add_func("/settings/examples", test_each_example_is_set_and_restored);
    g_test_add_func("/settings/plan", test_plan_follows_the_step);
    return g_test_run();
}
