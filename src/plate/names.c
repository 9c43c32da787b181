/* A movie's outputs take its own name, with as many of its folders' as keep them apart. */
#include "plate/movie.h"

#include <stdlib.h>

char *st_plate_stem(const char *path) {
    char *name = g_path_get_basename(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return name;
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    dot = strrchr(name, '.');
    if (dot && dot != name && g_ascii_strcasecmp(dot, ".ome") == 0)
        *dot = '\0';
    return name;
}

char *st_plate_extension(const char *name) {
    const char *dot = strrchr(name, '.');
    return g_ascii_strdown(dot ? dot : "", -1);
}

static char *output_path(const StPlate *plate, const char *subfolder, const char *name,
                         const char *suffix) {
    g_autofree char *file = g_strconcat(name, suffix, NULL);
    return g_build_filename(plate->options->folder, subfolder, file, NULL);
}

char *st_plate_output(const StPlateMovie *movie, const char *subfolder, const char *suffix) {
    return output_path(movie->plate, subfolder, movie->name, suffix);
}

/* Results are often copied to file systems that ignore case. */
static char *fold(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_utf8_casefold(valid, -1);
}

static int tally(GHashTable *counts, const char *name, int more) {
    char *key = fold(name);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + more;
    g_hash_table_insert(counts, key, GINT_TO_POINTER(count));
    return count;
}

static GHashTable *new_counts(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* The real path of the movie that a project uses, if both exist. */
static char *movie_of(const char *path) {
    g_autoptr(StProject) project =
        g_file_test(path, G_FILE_TEST_EXISTS) ? st_project_load(path, NULL) : NULL;
    return project && project->inputs[0] ? realpath(project->inputs[0], NULL) : NULL;
}

typedef enum {
    NAME_FREE,
    NAME_OWN,     /* an earlier run gave it to this movie */
    NAME_FOREIGN, /* or to another that is still there, whose results must stay */
} NameUse;

static NameUse earlier_use(const StPlateMovie *movie, const char *name) {
    g_autofree char *saved =
        output_path(movie->plate, ST_PLATE_PROJECT_FOLDER, name, ST_PROJECT_EXTENSION);
    g_autofree char *owner = movie_of(saved);
    if (!owner)
        return NAME_FREE;
    g_autofree char *own =
        st_project_is_file(movie->path) ? movie_of(movie->path) : realpath(movie->path, NULL);
    return g_strcmp0(own, owner) == 0 ? NAME_OWN : NAME_FOREIGN;
}

/* A1, then plate1_A1, then monday_plate1_A1, and past the root a number. Where one folder holds
 * A1.tif and A1.avi, the extension comes first. */
static char *candidate(const StPlateMovie *movie, int depth, GHashTable *stems, unsigned number) {
    g_autofree char *stem = st_plate_stem(movie->path), *folder = g_path_get_dirname(movie->path);
    g_autofree char *placed = g_build_filename(folder, stem, NULL);
    g_auto(GStrv) parts = g_strsplit(movie->path + 1, "/", 0);
    int count = (int)g_strv_length(parts);
    if (depth > 0 && tally(stems, placed, 0) > 1)
        depth--;
    else if (count) {
        g_free(parts[count - 1]);
        parts[count - 1] = g_strdup(stem);
    }
    if (depth >= count)
        return g_strdup_printf("%s_%u", stem, number + (unsigned)(depth - count));
    return g_strjoinv("_", parts + count - 1 - depth);
}

void st_plate_name_movies(StPlate *plate) {
    g_autoptr(GHashTable) stems = new_counts();
    g_autoptr(GHashTable) taken = new_counts();
    tally(taken, ST_PLATE_SUMMARY, 1);
    GPtrArray *movies = plate->movies;
    for (unsigned i = 0; i < movies->len; i++) {
        const char *path = ((StPlateMovie *)movies->pdata[i])->path;
        g_autofree char *stem = st_plate_stem(path), *folder = g_path_get_dirname(path);
        g_autofree char *placed = g_build_filename(folder, stem, NULL);
        tally(stems, placed, 1);
    }
    for (unsigned depth = 0, named = 0; named < movies->len; depth++) {
        g_autoptr(GHashTable) wanted = new_counts();
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        for (unsigned i = 0; i < movies->len; i++) {
            const StPlateMovie *movie = movies->pdata[i];
            g_ptr_array_add(names, movie->name ? NULL : candidate(movie, (int)depth, stems, 2 * i));
            if (names->pdata[i])
                tally(wanted, names->pdata[i], 1);
        }
        for (unsigned i = 0; i < movies->len; i++) {
            StPlateMovie *movie = movies->pdata[i];
            const char *name = names->pdata[i];
            if (!name || tally(taken, name, 0))
                continue;
            NameUse use = earlier_use(movie, name);
            if (use == NAME_FOREIGN || (use == NAME_FREE && tally(wanted, name, 0) > 1))
                continue;
            movie->name = g_strdup(name);
            tally(taken, name, 1);
            named++;
        }
    }
}
