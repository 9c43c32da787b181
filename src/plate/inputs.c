/* The movies that the inputs name. A folder is one movie if it can be, and else a plate of them. */
#include "plate/movie.h"

#include <string.h>

static const char *const movie_extensions[] = {".tif", ".tiff", ".btf", ".tf8", ".avi", ".mp4",
                                               ".m4v", ".mov", ".mkv", ".webm", ".mpg", ".mpeg",
                                               ".mts", ".wmv", ".cine",
                                               /* To be told how to convert them. */
                                               ".nd2", ".czi", ".lif", ".seq", NULL};

static bool is_movie(const StPlate *plate, const char *path) {
    g_autoptr(StSource) source =
        st_source_open((const char *[]){path, NULL}, &plate->shared->settings.source, NULL);
    return source && st_source_info(source)->frames > 1;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The files that may be movies or, if there are none, the folders. */
static GPtrArray *list_entries(const StPlate *plate, const char *folder) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *results = g_canonicalize_filename(plate->options->folder, NULL);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *whole = g_canonicalize_filename(path, NULL),
                        *extension = st_plate_extension(name);
        if (name[0] == '.' || g_str_equal(whole, results))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_steal_pointer(&path));
        else if (g_strv_contains(movie_extensions, extension))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
    GPtrArray *entries = g_ptr_array_ref(files->len ? files : folders);
    g_ptr_array_sort(entries, compare_names);
    return entries;
}

/* NULL unless `input` is a folder of movies. One of stills with a fault stays one bad movie. */
static GPtrArray *movies_within(const StPlate *plate, const char *input) {
    if (!g_file_test(input, G_FILE_TEST_IS_DIR) || is_movie(plate, input))
        return NULL;
    g_autoptr(GPtrArray) entries = list_entries(plate, input);
    for (unsigned i = 0; i < entries->len; i++)
        if (is_movie(plate, entries->pdata[i]))
            return g_steal_pointer(&entries);
    return NULL;
}

static void add_movie(StPlate *plate, GHashTable *seen, const char *input) {
    g_autofree char *path = g_canonicalize_filename(input, NULL);
    if (g_hash_table_contains(seen, path))
        return;
    StPlateMovie *movie = g_new(StPlateMovie, 1);
    *movie =
        (StPlateMovie){.plate = plate, .input = g_strdup(input), .path = g_steal_pointer(&path)};
    g_hash_table_add(seen, movie->path);
    g_ptr_array_add(plate->movies, movie);
}

void st_plate_list_movies(StPlate *plate) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *input = plate->options->inputs; *input; input++) {
        g_autoptr(GPtrArray) within = movies_within(plate, *input);
        if (!within)
            add_movie(plate, seen, *input);
        for (unsigned i = 0; within && i < within->len; i++)
            add_movie(plate, seen, within->pdata[i]);
    }
}
