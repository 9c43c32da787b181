/* NDTiff, and Micro-Manager's stacks when their OME-XML is of no use: each page tells its place. */
#include "core/error.h"
#include "core/parallel.h"
#include "source/images/file-name.h"
#include "source/images/layouts.h"
#include "source/images/micromanager-json.h"

typedef struct {
    StPlaneNote note;
    int file, page;
    bool placed;
} Page;

typedef struct {
    StCatalogue *catalogue;
    const StTiffFile *tiff;
    Page *pages;
} FileReading;

static StSpan whole(const char *text) {
    return (StSpan){text, text + strlen(text)};
}

static bool read_note(const StTiffPage *page, StPlaneNote *note) {
    g_autofree char *json = st_tiff_text(&page->directory, ST_TAG_MICRO_MANAGER);
    return st_plane_note_parse(whole(json), note);
}

bool st_is_micromanager(const StTiffPage *first) {
    StPlaneNote note;
    bool placed = read_note(first, &note);
    st_plane_note_clear(&note);
    return placed;
}

static void read_page(void *data, int number, G_GNUC_UNUSED int worker) {
    const FileReading *reading = data;
    Page *page = &reading->pages[number];
    StTiffPage stored;
    page->placed =
        st_catalogue_read_page(reading->catalogue, page->file, reading->tiff, number, &stored) &&
        read_note(&stored, &page->note);
}

static void read_file(StCatalogue *catalogue, int file, StWorkers *workers, GArray *pages) {
    g_autoptr(StTiffFile) tiff = st_tiff_file_open(st_catalogue_path(catalogue, file), NULL);
    int count = tiff ? st_catalogue_pages(catalogue, file, 0) : 0;
    if (!count) {
        st_backend_warn(catalogue->backend, _("“%s” is damaged or not a TIFF file"),
                        st_catalogue_path(catalogue, file));
        return;
    }
    for (int number = 0; number < count; number++)
        g_array_append_vals(pages, &(Page){.file = file, .page = number}, 1);
    FileReading reading = {catalogue, tiff, &g_array_index(pages, Page, pages->len - count)};
    st_workers_run(workers, count, read_page, &reading);
}

/* A data set goes on in further files past 4 GB, and may keep a file for each position. */
static GPtrArray *list_files(const StCatalogue *catalogue, int file) {
    g_autoptr(GRegex) pattern =
        g_regex_new("^(.*(?:NDTiffStack(?=(?:_\\d+)?\\.)|_MMStack))[^/]*\\.tiff?$",
                    G_REGEX_RAW | G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT, NULL);
    const char *path = st_catalogue_path(catalogue, file);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *own_name = g_path_get_basename(path);
    g_auto(GStrv) own = g_regex_split(pattern, own_name, G_REGEX_MATCH_DEFAULT);
    g_autoptr(GDir) listing = own[0] && own[1] ? g_dir_open(folder, 0, NULL) : NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (!listing)
        g_ptr_array_add(paths, g_strdup(path));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_auto(GStrv) parts = g_regex_split(pattern, name, G_REGEX_MATCH_DEFAULT);
        if (parts[1] && g_str_equal(parts[1], own[1]))
            g_ptr_array_add(paths, st_catalogue_sibling(catalogue, file, name));
    }
    st_sort_naturally(paths);
    return paths;
}

/* Named channels and positions count in the order of their first planes. Numbers count from the
 * lowest, as slices may be negative. */
static void number_axis(GArray *pages, StAxis axis) {
    g_autoptr(GHashTable) ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool named = false;
    int lowest = G_MAXINT;
    for (unsigned i = 0; i < pages->len; i++) {
        const Page *page = &g_array_index(pages, Page, i);
        named |= page->placed && page->note.names[axis];
        lowest = page->placed ? MIN(lowest, page->note.numbers[axis]) : lowest;
    }
    for (unsigned i = 0; i < pages->len; i++) {
        Page *page = &g_array_index(pages, Page, i);
        int *number = &page->note.numbers[axis];
        if (!page->placed)
            continue;
        *number -= lowest;
        if (!named)
            continue;
        const char *name = page->note.names[axis];
        char *label = g_strdup_printf("%d;%s", *number, name ? name : "");
        void *rank = GUINT_TO_POINTER(g_hash_table_size(ranks));
        void *known = NULL;
        rank = g_hash_table_lookup_extended(ranks, label, NULL, &known) ? known : rank;
        g_hash_table_insert(ranks, label, rank);
        *number = GPOINTER_TO_INT(rank);
    }
}

static void clear_page(void *page) {
    st_plane_note_clear(&((Page *)page)->note);
}

bool st_catalogue_add_micromanager(StCatalogue *catalogue, int file, const StTiffPage *first,
                                   GError **error) {
    g_autoptr(GPtrArray) paths = list_files(catalogue, file);
    g_autoptr(StWorkers) workers = st_workers_new(0);
    g_autoptr(GArray) pages = g_array_new(FALSE, FALSE, sizeof(Page));
    g_array_set_clear_func(pages, clear_page);
    for (unsigned i = 0; i < paths->len; i++)
        read_file(catalogue, st_catalogue_add_file(catalogue, paths->pdata[i]), workers, pages);
    for (StAxis axis = 0; axis < ST_AXIS_COUNT; axis++)
        number_axis(pages, axis);
    for (unsigned i = 0; i < pages->len; i++) {
        const Page *page = &g_array_index(pages, Page, i);
        StPlane plane = {.file = page->file, .page = page->page, .time_s = page->note.time_s};
        memcpy(plane.place, page->note.numbers, sizeof plane.place);
        if (!page->placed)
            st_backend_warn(catalogue->backend, _("Page %d of “%s” is damaged"), page->page,
                            st_catalogue_path(catalogue, page->file));
        else if (!st_catalogue_add_plane(catalogue, plane, error))
            return false;
    }
    g_autofree char *json = st_tiff_text(&first->directory, ST_TAG_MICRO_MANAGER);
    catalogue->calibration = ST_NO_CALIBRATION;
    catalogue->calibration.pixel_size_um = st_micromanager_pixel_size(whole(json));
    catalogue->has_display_tables = true;
    return true;
}

void st_catalogue_add_micromanager_times(StCatalogue *catalogue) {
    g_autofree char *path = st_catalogue_sibling(catalogue, 0, "metadata.txt");
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    const char *text = file ? g_mapped_file_get_contents(file) : NULL;
    if (!text)
        return;
    StSpan json = {text, text + g_mapped_file_get_length(file)};
    g_autoptr(GHashTable) times = st_micromanager_file_times(json);
    if (!g_hash_table_size(times))
        return;
    st_catalogue_add_file(catalogue, path);
    for (unsigned i = 0; i < catalogue->planes->len; i++) {
        StPlane *plane = &g_array_index(catalogue->planes, StPlane, i);
        g_autofree char *name = g_path_get_basename(st_catalogue_path(catalogue, plane->file));
        const double *time_s = g_hash_table_lookup(times, name);
        plane->time_s = time_s ? *time_s : NAN;
    }
    catalogue->calibration.pixel_size_um = st_micromanager_pixel_size(json);
    catalogue->calibration.pixel_height_um = NAN;
}
