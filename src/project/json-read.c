#include "project/project.h"

#include "core/error.h"
#include "core/number.h"
#include "project/paths.h"
#include "regions/text.h"

#include <json-glib/json-glib.h>
#include <string.h>

enum {
    MAX_DEPTH = 16,
    MAX_VALUES = 10 * ST_MAX_REGIONS,
};

/* The parser recurses at each bracket and allocates for each value, so bound both first. Single
 * quotes and comments, which it would take, could hide brackets from this count; it would also
 * take text after the object. */
static bool check_extent(const char *json, size_t size, GError **error) {
    int depth = 0, values = 0, objects = 0, line = 1;
    bool quoted = false;
    for (size_t i = 0; i < size; i++) {
        char c = json[i];
        line += c == '\n';
        quoted ^= c == '"';
        i += quoted && c == '\\';
        if (quoted)
            continue;
        bool stray = depth == 0 && !g_ascii_isspace(c) && (c != '{' || objects > 0);
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        values += c == ',' || c == '[';
        objects += c == '{';
        if (depth > MAX_DEPTH || stray || strchr("'/#", c))
            return st_fail(error, ST_ERROR_INPUT, _("Line %d is damaged, or this is not a project"),
                           line);
        if (values > MAX_VALUES || objects > ST_MAX_REGIONS + 2)
            return st_fail(error, ST_ERROR_LIMIT,
                           _("There are more than %d regions, which is the limit"), ST_MAX_REGIONS);
    }
    return true;
}

/* A string's text, or a number's; NULL for anything else. */
static char *node_text(JsonNode *node) {
    if (!node || !JSON_NODE_HOLDS_VALUE(node))
        return NULL;
    GType type = json_node_get_value_type(node);
    if (type == G_TYPE_STRING)
        return g_utf8_make_valid(json_node_get_string(node), -1);
    return type == G_TYPE_BOOLEAN ? NULL : st_format_double(json_node_get_double(node));
}

static char *member_text(JsonObject *object, const char *name) {
    return node_text(json_object_get_member(object, name));
}

static bool fail_member(const char *name, GError **error) {
    return st_fail(error, ST_ERROR_INPUT, _("“%s” is missing or not valid"), name);
}

static bool read_int(JsonObject *object, const char *name, int minimum, int *value,
                     GError **error) {
    g_autofree char *text = member_text(object, name);
    return (text && st_parse_int(text, minimum, G_MAXINT, value)) || fail_member(name, error);
}

static bool is_given(JsonObject *object, const char *name) {
    JsonNode *node = json_object_get_member(object, name);
    return node && !JSON_NODE_HOLDS_NULL(node);
}

/* A misspelt name would otherwise change the run in silence. */
static bool check_members(JsonObject *object, const char *const *known, GError **error) {
    g_autoptr(GList) names = json_object_get_members(object);
    for (const GList *name = names; name; name = name->next)
        if (!g_strv_contains(known, name->data))
            return st_fail(error, ST_ERROR_INPUT, _("“%s” is not part of a project"),
                           (char *)name->data);
    return true;
}

static StRegion *read_shape(JsonObject *object, GError **error) {
    StShape shape = ST_SHAPE_RECTANGLE;
    g_autofree char *word = member_text(object, "shape");
    if (is_given(object, "shape") && !(word && st_shape_from_name(word, &shape))) {
        fail_member("shape", error);
        return NULL;
    }
    if (shape == ST_SHAPE_POLYGON) {
        g_autofree char *points = member_text(object, "points");
        StRegion *region = points ? st_polygon_from_text(points) : NULL;
        if (!region)
            fail_member("points", error);
        else
            st_region_grow_to_minimum(region);
        return region;
    }
    StRect box;
    bool valid = read_int(object, "x", -G_MAXINT, &box.x, error) &&
                 read_int(object, "y", -G_MAXINT, &box.y, error) &&
                 read_int(object, "width", 0, &box.width, error) &&
                 read_int(object, "height", 0, &box.height, error);
    return valid ? st_region_new(shape, box) : NULL;
}

static bool read_region(JsonNode *node, GPtrArray *regions, GError **error) {
    static const char *const members[] = {"name",  "shape",  "points",      "x",      "y",
                                          "width", "height", "start_frame", "manual", NULL};
    if (!JSON_NODE_HOLDS_OBJECT(node))
        return fail_member("regions", error);
    JsonObject *object = json_node_get_object(node);
    StRegion *region = read_shape(object, error);
    if (!region)
        return false;
    g_ptr_array_add(regions, region);
    region->name = member_text(object, "name");
    g_autofree char *manual = member_text(object, "manual");
    if (is_given(object, "manual") && !(manual && st_manual_from_text(region, manual)))
        return fail_member("manual", error);
    return (!is_given(object, "start_frame") ||
            read_int(object, "start_frame", 0, &region->start_frame, error)) &&
           check_members(object, members, error) && st_region_check(region, error);
}

static JsonArray *read_array(JsonObject *object, const char *name, GError **error) {
    JsonNode *node = json_object_get_member(object, name);
    if (node && JSON_NODE_HOLDS_ARRAY(node))
        return json_node_get_array(node);
    fail_member(name, error);
    return NULL;
}

static bool read_regions(JsonObject *root, GPtrArray *regions, GError **error) {
    JsonArray *array = read_array(root, "regions", error);
    for (guint i = 0; array && i < json_array_get_length(array); i++)
        if (!read_region(json_array_get_element(array, i), regions, error)) {
            g_prefix_error(error, _("Region %u: "), i);
            return false;
        }
    return array && st_region_list_check_room(regions, 0, error);
}

static bool read_movie(JsonObject *root, StProject *project, GError **error) {
    JsonArray *array = read_array(root, "movie", error);
    if (!array)
        return false;
    guint count = json_array_get_length(array);
    g_strfreev(project->inputs);
    project->inputs = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        project->inputs[i] = node_text(json_array_get_element(array, i));
        if (!project->inputs[i] || !*project->inputs[i])
            return fail_member("movie", error);
    }
    return true;
}

static bool read_settings(JsonObject *root, StSettings *settings, GError **error) {
    if (!is_given(root, "settings"))
        return true;
    if (!JSON_NODE_HOLDS_OBJECT(json_object_get_member(root, "settings")))
        return fail_member("settings", error);
    JsonObject *object = json_object_get_object_member(root, "settings");
    g_autoptr(GList) names = json_object_get_members(object);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *value = member_text(object, name->data);
        if (!value && is_given(object, name->data))
            return fail_member(name->data, error);
        if (value && !st_settings_set(settings, name->data, value, error))
            return false;
    }
    return true;
}

static bool read_project(JsonNode *node, StProject *project, GError **error) {
    static const char *const members[] = {"format",   "version", "written_by", "movie",
                                          "settings", "regions", NULL};
    JsonObject *root = node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
    g_autofree char *format = root ? member_text(root, "format") : NULL;
    if (g_strcmp0(format, ST_PROJECT_FORMAT) != 0)
        return st_fail(error, ST_ERROR_INPUT, _("It is not a Spiraltrack project"));
    int version;
    if (!read_int(root, "version", 1, &version, error))
        return false;
    if (version > ST_PROJECT_VERSION)
        return st_fail(
            error, ST_ERROR_INPUT,
            _("It is from a newer Spiraltrack: its version is %d, and this one reads up to "
              "%d. Update Spiraltrack to open it"),
            version, ST_PROJECT_VERSION);
    return check_members(root, members, error) && read_movie(root, project, error) &&
           read_settings(root, &project->settings, error) &&
           read_regions(root, project->regions, error);
}

static bool parse(JsonParser *parser, const char *json, size_t size, GError **error) {
    if (size >= 3 && memcmp(json, "\uFEFF", 3) == 0) {
        json += 3;
        size -= 3;
    }
    if (!size)
        return st_fail(error, ST_ERROR_INPUT, _("It is empty"));
    if (!g_utf8_validate_len(json, size, NULL))
        return st_fail(error, ST_ERROR_INPUT, _("It is not UTF-8 text"));
    g_autoptr(GError) cause = NULL;
    return check_extent(json, size, error) &&
           (json_parser_load_from_data(parser, json, (gssize)size, &cause) ||
            st_fail(error, ST_ERROR_INPUT, _("Its JSON is damaged at line %s"),
                    cause->message + strspn(cause->message, "<data>:")));
}

StProject *st_project_from_json(const char *json, size_t size, const char *folder, GError **error) {
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(StProject) project = st_project_new();
    g_autoptr(GError) cause = NULL;
    if (parse(parser, json, size, &cause) &&
        read_project(json_parser_get_root(parser), project, &cause)) {
        st_project_paths_resolve_from(project, folder);
        return g_steal_pointer(&project);
    }
    /* A bad value in a file is not a mistake on the command line. */
    g_assert(cause);
    g_set_error_literal(error, ST_ERROR, ST_ERROR_INPUT, cause->message);
    return NULL;
}
