#include "fuzz.h"

#include "project/project.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StProject) project = st_project_from_json((const char *)data, size, "/", &error);
    g_assert_true(!project != !error);
    if (!project)
        return 0;
    check_regions(project->regions);
    g_free(st_project_command(project, NULL));
    g_autofree char *json = st_project_to_json(project, "/", NULL);
    g_autoptr(StProject) again =
        json ? st_project_from_json(json, strlen(json), "/", &error) : NULL;
    g_assert_no_error(error);
    g_assert_true(!again || again->regions->len == project->regions->len);
    return 0;
}
