/* ROI files that lie beside a movie. */
#include "core/table.h"
#include "plate/movie.h"

/* After the movie's name, with or without its extension, in any letter case. */
static const char *const suffixes[] = {
    ".roi",        ".zip",      ".roi.zip",  ".rois.zip", ".roiset.zip", "_roiset.zip",
    "-roiset.zip", "_rois.zip", ".rois.csv", "_rois.csv", "-rois.csv",   ".csv",
};

/* What ImageJ's ROI Manager proposes. */
#define UNNAMED_SET "roiset.zip"

typedef struct {
    GHashTable *files;      /* paths, by their names in lower case */
    GHashTable *extensions; /* how many files have each */
} Listing;

static void free_listing(Listing *listing) {
    g_hash_table_unref(listing->files);
    g_hash_table_unref(listing->extensions);
    g_free(listing);
}

static const Listing *list_folder(GHashTable *listings, const char *folder) {
    Listing *listing = g_hash_table_lookup(listings, folder);
    if (listing)
        return listing;
    listing = g_new(Listing, 1);
    listing->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing->extensions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(listings, g_strdup(folder), listing);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (name[0] == '.')
            continue;
        g_hash_table_insert(listing->files, g_ascii_strdown(name, -1),
                            g_build_filename(folder, name, NULL));
        char *extension = st_plate_extension(name);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(listing->extensions, extension));
        g_hash_table_insert(listing->extensions, extension, GINT_TO_POINTER(count + 1));
    }
    return listing;
}

/* NAME.csv is more often a table of results. */
static bool lists_regions(const char *path) {
    g_autoptr(StTable) table = st_table_open(
        path, (const char *[]){"x|bx|left", "y|by|top", "width|w", "height|h", NULL}, NULL);
    return table != NULL;
}

static void add_named(const Listing *listing, const char *base, GPtrArray *found) {
    g_autofree char *lower = g_ascii_strdown(base, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *name = g_strconcat(lower, suffixes[i], NULL);
        const char *path = g_hash_table_lookup(listing->files, name);
        if (path && (!g_str_equal(suffixes[i], ".csv") || lists_regions(path)))
            g_ptr_array_add(found, g_strdup(path));
    }
}

/* A set with no movie's name in it belongs to a movie that has its folder to itself. */
static const char *unnamed_set(GHashTable *listings, const char *movie, const Listing *beside,
                               const char *name) {
    if (g_file_test(movie, G_FILE_TEST_IS_DIR))
        return g_hash_table_lookup(list_folder(listings, movie)->files, UNNAMED_SET);
    g_autofree char *extension = st_plate_extension(name);
    bool alone = GPOINTER_TO_INT(g_hash_table_lookup(beside->extensions, extension)) == 1;
    return alone ? g_hash_table_lookup(beside->files, UNNAMED_SET) : NULL;
}

void st_plate_find_roi_files(StPlate *plate) {
    g_autoptr(GHashTable) listings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)free_listing);
    for (unsigned i = 0; i < plate->movies->len; i++) {
        StPlateMovie *movie = plate->movies->pdata[i];
        g_autofree char *folder = g_path_get_dirname(movie->path);
        g_autofree char *name = g_path_get_basename(movie->path),
                        *stem = st_plate_stem(movie->path);
        g_autofree char *ome = g_strconcat(stem, ".ome", NULL);
        const Listing *beside = list_folder(listings, folder);
        GPtrArray *found = g_ptr_array_new();
        add_named(beside, stem, found);
        add_named(beside, ome, found);
        if (!g_str_equal(name, stem))
            add_named(beside, name, found);
        if (!found->len)
            g_ptr_array_add(found, g_strdup(unnamed_set(listings, movie->path, beside, name)));
        g_ptr_array_add(found, NULL);
        movie->roi_files = (char **)g_ptr_array_free(found, false);
    }
}
