#include "project/project.h"

#include "config.h"
#include "core/error.h"
#include "project/paths.h"
#include "regions/text.h"

#include <json-glib/json-glib.h>
#include <string.h>

static void add_text(JsonBuilder *builder, const char *name, const char *text) {
    json_builder_add_string_value(json_builder_set_member_name(builder, name), text);
}

static void add_int(JsonBuilder *builder, const char *name, int value) {
    json_builder_add_int_value(json_builder_set_member_name(builder, name), value);
}

static void add_region(JsonBuilder *builder, const StRegion *region) {
    json_builder_begin_object(builder);
    if (region->name)
        add_text(builder, "name", region->name);
    if (region->shape != ST_SHAPE_RECTANGLE)
        add_text(builder, "shape", st_shape_name(region->shape));
    if (region->shape == ST_SHAPE_POLYGON) {
        g_autofree char *points = st_polygon_to_text(region);
        add_text(builder, "points", points);
    } else {
        add_int(builder, "x", region->box.x);
        add_int(builder, "y", region->box.y);
        add_int(builder, "width", region->box.width);
        add_int(builder, "height", region->box.height);
    }
    if (region->start_frame != ST_START_AT_REFERENCE)
        add_int(builder, "start_frame", region->start_frame);
    if (region->manual->len) {
        g_autofree char *manual = st_manual_to_text(region);
        add_text(builder, "manual", manual);
    }
    json_builder_end_object(builder);
}

static void add_paths_and_settings(JsonBuilder *builder, const StProject *project,
                                   const char *folder) {
    g_autoptr(StProject) stored = st_project_new();
    st_project_set_inputs(stored, (const char *const *)project->inputs);
    st_settings_copy(&stored->settings, &project->settings);
    st_project_paths_relative_to(stored, folder);

    json_builder_begin_array(json_builder_set_member_name(builder, "movie"));
    for (char **input = stored->inputs; *input; input++)
        json_builder_add_string_value(builder, *input);
    json_builder_end_array(builder);

    /* The device changes no result, and the next machine may not have it. */
    g_auto(GStrv) changes =
        st_settings_changes(&stored->settings, ST_SETTINGS_ALL & ~ST_SETTINGS_DEVICE);
    json_builder_begin_object(json_builder_set_member_name(builder, "settings"));
    for (char **change = changes; *change; change += 2)
        add_text(builder, change[0], change[1]);
    json_builder_end_object(builder);
}

char *st_project_to_json(const StProject *project, const char *folder, GError **error) {
    /* Never write what cannot be opened again. */
    for (guint i = 0; i < project->regions->len; i++)
        if (!st_region_check(project->regions->pdata[i], error))
            return NULL;
    g_autoptr(JsonBuilder) builder = json_builder_new();
    json_builder_begin_object(builder);
    add_text(builder, "format", ST_PROJECT_FORMAT);
    add_int(builder, "version", ST_PROJECT_VERSION);
    add_text(builder, "written_by", "Spiraltrack " ST_VERSION);
    add_paths_and_settings(builder, project, folder);
    json_builder_begin_array(json_builder_set_member_name(builder, "regions"));
    for (guint i = 0; i < project->regions->len; i++)
        add_region(builder, project->regions->pdata[i]);
    json_builder_end_object(json_builder_end_array(builder));

    g_autoptr(JsonNode) root = json_builder_get_root(builder);
    g_autofree char *json = json_to_string(root, true);
    if (!g_utf8_validate(json, -1, NULL))
        g_set_error(error, ST_ERROR, ST_ERROR_OUTPUT,
                    _("A project cannot hold a file name that is not UTF-8; rename the file"));
    else if (strlen(json) >= ST_MAX_PROJECT_BYTES)
        g_set_error(error, ST_ERROR, ST_ERROR_LIMIT,
                    _("The project is larger than the limit of %d MiB"),
                    ST_MAX_PROJECT_BYTES >> 20);
    else
        return g_strconcat(json, "\n", NULL);
    return NULL;
}
