/* INPUT: a movie, a list of images or a project. */
#include "cli/cli.h"
#include "track/device.h"

const char *const *cli_input_files(const CliInput *input) {
    return (const char *const *)input->files->pdata;
}

void cli_input_protect(CliInput *input, const char *path) {
    if (path)
        g_ptr_array_add(input->files, g_strdup(path));
}

static void protect_all(CliInput *input, const char *const *paths) {
    for (; paths && *paths; paths++)
        cli_input_protect(input, *paths);
}

void cli_input_warn(CliInput *input) {
    g_auto(GStrv) warnings = st_source_warnings(input->source);
    for (unsigned count = warnings ? g_strv_length(warnings) : 0; input->warnings_shown < count;)
        cli_warn("%s", warnings[input->warnings_shown++]);
}

static StProject *load_project(const char *const *paths, GError **error) {
    if (!paths[1] && st_project_is_file(paths[0]))
        return st_project_load(paths[0], error);
    StProject *project = st_project_new();
    st_project_set_inputs(project, paths);
    return project;
}

static bool place_regions(const CliCall *call, CliInput *input, GError **error) {
    if (!call->regions || st_region_request_is_empty(call->regions))
        return true;
    protect_all(input, st_region_request_files(call->regions));
    StProject *project = input->project;
    g_ptr_array_set_size(project->regions, 0);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool placed = st_region_request_resolve(call->regions, input->source, &project->settings,
                                            project->regions, warnings, error);
    for (unsigned i = 0; i < warnings->len; i++)
        cli_warn("%s", (char *)warnings->pdata[i]);
    return placed;
}

/* Only as an option: a project may keep the label of a mask that was removed. */
static bool check_mask_label(const CliCall *call, const StSettings *settings, GError **error) {
    for (unsigned i = 0; !settings->mask && i < call->settings->len; i += 2)
        if (g_str_equal(call->settings->pdata[i], "mask-label") && settings->mask_label)
            return st_fail(error, ST_ERROR_USAGE, _("--mask-label has an effect only with --mask"));
    return true;
}

CliInput *cli_input_open(const CliCall *call, const char *const *paths, GError **error) {
    g_autoptr(CliInput) input = g_new0(CliInput, 1);
    input->files = g_ptr_array_new_null_terminated(8, g_free, true);
    StProject *project = input->project = load_project(paths, error);
    if (!project || !cli_apply_settings(call, &project->settings, error) ||
        !check_mask_label(call, &project->settings, error))
        return NULL;
    if (call->command->settings & ST_SETTINGS_PROCESSOR)
        input->opening_gpus = st_devices_open_ahead(&project->settings.device);
    input->source =
        st_source_open((const char *const *)project->inputs, &project->settings.source, error);
    if (!input->source)
        return NULL;
    cli_input_warn(input);

    protect_all(input, paths);
    protect_all(input, st_source_files(input->source));
    g_auto(GStrv) project_files = st_project_files(project);
    protect_all(input, (const char *const *)project_files);
    return place_regions(call, input, error) ? g_steal_pointer(&input) : NULL;
}

void cli_input_free(CliInput *input) {
    if (!input)
        return;
    g_clear_pointer(&input->opening_gpus, g_thread_join);
    if (input->source)
        cli_input_warn(input);
    g_clear_pointer(&input->source, st_source_free);
    g_clear_pointer(&input->project, st_project_free);
    g_ptr_array_unref(input->files);
    g_free(input);
}
