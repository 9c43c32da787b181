#include "project/project.h"

#include "core/error.h"
#include "core/input.h"
#include "core/output.h"
#include "filter/syntax.h"

#include <stdlib.h>
#include <string.h>

StProject *st_project_new(void) {
    StProject *project = g_new0(StProject, 1);
    project->inputs = g_new0(char *, 1);
    project->regions = st_region_list_new();
    st_settings_init(&project->settings);
    return project;
}

StProject *st_project_copy(const StProject *project) {
    StProject *copy = g_new0(StProject, 1);
    copy->inputs = g_strdupv(project->inputs);
    copy->regions = st_region_list_copy(project->regions);
    st_settings_copy(&copy->settings, &project->settings);
    return copy;
}

void st_project_free(StProject *project) {
    if (!project)
        return;
    g_strfreev(project->inputs);
    g_clear_pointer(&project->regions, g_ptr_array_unref);
    st_settings_clear(&project->settings);
    g_free(project);
}

void st_project_set_inputs(StProject *project, const char *const *inputs) {
    char **copy = g_strdupv((char **)inputs);
    g_strfreev(project->inputs);
    project->inputs = copy;
}

bool st_project_is_file(const char *path) {
    /* Reading from a pipe would take its bytes away from the movie. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ST_PROJECT_EXTENSION))
        return true;
    char start[4096] = "";
    size_t size;
    g_autoptr(GInputStream) stream = st_input_open(path, NULL);
    if (stream)
        g_input_stream_read_all(stream, start, sizeof start - 1, &size, NULL, NULL);
    /* No movie starts as a JSON object does; the loader says whether it is ours. */
    const char *text = start + strspn(start, "\uFEFF \t\r\n");
    return *text == '{' && text[1 + strspn(text + 1, " \t\r\n")] == '"';
}

/* Where the file really is, if `path` is a link. */
static char *folder_of(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_path_get_dirname(real ? real : path);
}

StProject *st_project_load(const char *path, GError **error) {
    g_autoptr(GBytes) content = st_input_read(path, ST_MAX_PROJECT_BYTES, error);
    if (!content)
        return NULL;
    g_autofree char *folder = folder_of(path);
    StProject *project = st_project_from_json(g_bytes_get_data(content, NULL),
                                              g_bytes_get_size(content), folder, error);
    if (!project)
        g_prefix_error(error, _("Cannot open the project “%s”. "), path);
    return project;
}

char **st_project_files(const StProject *project) {
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_auto(GStrv) filter_files = st_chain_files(project->settings.filter);
    g_strv_builder_addv(files, (const char **)project->inputs);
    g_strv_builder_addv(files, (const char **)filter_files);
    g_strv_builder_add_many(files, project->settings.mask, NULL);
    return g_strv_builder_end(files);
}

bool st_project_save(const StProject *project, const char *path, GError **error) {
    g_autofree char *folder = folder_of(path);
    g_autofree char *json = st_project_to_json(project, folder, error);
    g_auto(GStrv) files = st_project_files(project);
    g_autoptr(StOutput) output =
        json ? st_output_open(path, (const char *const *)files, error) : NULL;
    return output && st_output_write(output, json, strlen(json), error) &&
           st_output_commit(output, error);
}
