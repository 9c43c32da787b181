/* A project as the shell command that does the same. */
#include "project/project.h"

#include "regions/text.h"

#include <string.h>

static void append_word(GString *command, const char *word) {
    bool plain = *word;
    for (const char *c = word; plain && *c; c++)
        plain = g_ascii_isalnum(*c) || strchr("-_./,:+", *c) || (*c == '=' && c > word);
    g_autofree char *quoted = plain ? NULL : g_shell_quote(word);
    g_string_append(command, plain ? word : quoted);
}

static void append_option(GString *command, const char *name, const char *value) {
    g_string_append_printf(command, " --%s%c", name, *value == '-' ? '=' : ' ');
    append_word(command, value);
}

static void append_region(GString *command, const StRegion *region) {
    StRect box = region->box;
    g_autofree char *shape =
        region->shape == ST_SHAPE_POLYGON
            ? st_polygon_to_text(region)
            : g_strdup_printf("%d,%d,%d,%d", box.x, box.y, box.width, box.height);
    append_option(
        command, region->shape == ST_SHAPE_RECTANGLE ? "roi" : st_shape_name(region->shape), shape);
    if (region->name && *region->name)
        append_option(command, "name", region->name);
    if (region->start_frame != ST_START_AT_REFERENCE)
        g_string_append_printf(command, " --start %d", region->start_frame);
    g_autofree char *manual = st_manual_to_text(region);
    if (*manual)
        append_option(command, "manual", manual);
}

char *st_project_command(const StProject *project, const char *output) {
    GString *command = g_string_new("spiraltrack track");
    for (char **input = project->inputs; *input; input++)
        append_word(g_string_append(command, **input == '-' ? " ./" : " "), *input);
    for (guint i = 0; i < project->regions->len; i++)
        append_region(command, project->regions->pdata[i]);
    g_auto(GStrv) changes = st_settings_changes(&project->settings, ST_SETTINGS_ALL);
    for (char **change = changes; *change; change += 2)
        if (project->settings.mask || !g_str_equal(change[0], "mask-label"))
            append_option(command, change[0], change[1]);
    if (output)
        append_word(g_string_append(command, *output == '-' && output[1] ? " -o ./" : " -o "),
                    output);
    return g_string_free(command, false);
}
