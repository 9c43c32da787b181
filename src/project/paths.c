#include "project/paths.h"

#include "filter/syntax.h"

#include <stdlib.h>
#include <string.h>

/* Without links, so that ".." leads where it seems to. */
static char *real_folder(const char *folder) {
    char *real = realpath(folder, NULL);
    return real ? real : g_canonicalize_filename(folder, NULL);
}

/* The file itself may stay a link: its name is the one that the user chose. */
static char *in_real_folder(const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real = real_folder(parent);
    return g_canonicalize_filename(name, real);
}

static char *relative_path(const char *path, const char *folder) {
    g_auto(GStrv) to = g_strsplit(path, "/", -1);
    g_auto(GStrv) from = g_strsplit(folder[1] ? folder : "", "/", -1);
    int shared = 0;
    while (to[shared] && from[shared] && g_str_equal(to[shared], from[shared]))
        shared++;
    GString *relative = g_string_new(NULL);
    for (int i = shared; from[i]; i++)
        g_string_append(relative, "../");
    for (int i = MAX(shared, 1); to[i]; i++)
        g_string_append_printf(relative, "%s/", to[i]);
    if (!relative->len)
        g_string_append(relative, "./");
    return g_string_free(g_string_truncate(relative, relative->len - 1), false);
}

static char *make_relative(const char *path, void *folder) {
    /* A path that leads down from the folder keeps its links: they move with the project. */
    g_autofree char *as_given = g_canonicalize_filename(path, NULL);
    g_autofree char *below = relative_path(as_given, folder);
    if (!strstr(path, "..") && !g_str_has_prefix(below, ".."))
        return g_steal_pointer(&below);
    g_autofree char *real = in_real_folder(path);
    return relative_path(real, folder);
}

static char *make_absolute(const char *path, void *folder) {
    return g_canonicalize_filename(path, folder);
}

static void replace(char **text, char *replacement) {
    g_free(*text);
    *text = replacement;
}

static void rename_paths(StProject *project, char *(*rename)(const char *path, void *folder),
                         const char *folder) {
    g_autofree char *real = real_folder(folder);
    StSettings *settings = &project->settings;
    for (char **input = project->inputs; *input; input++)
        replace(input, rename(*input, real));
    if (settings->mask)
        replace(&settings->mask, rename(settings->mask, real));
    if (settings->filter)
        replace(&settings->filter, st_chain_rename_files(settings->filter, rename, real));
}

void st_project_paths_relative_to(StProject *project, const char *folder) {
    rename_paths(project, make_relative, folder);
}

void st_project_paths_resolve_from(StProject *project, const char *folder) {
    rename_paths(project, make_absolute, folder);
}
