#include "source/images/catalogue.h"

#include "core/error.h"
#include "core/limits.h"

enum {
    MAX_PADDING = 16
};

/* Where a file's pages are. */
typedef struct {
    GArray *directories;
    int count;
    bool back_to_back; /* the planes follow the first page's, and need no directories */
} Index;

static void index_free(void *data) {
    Index *index = data;
    if (index && index->directories)
        g_array_unref(index->directories);
    g_free(index);
}

void st_catalogue_init(StCatalogue *catalogue, StBackend *backend) {
    *catalogue = (StCatalogue){
        .backend = backend,
        .planes = g_array_new(FALSE, FALSE, sizeof(StPlane)),
        .calibration = ST_NO_CALIBRATION,
        .file_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .indexes = g_ptr_array_new_with_free_func(index_free),
    };
    g_mutex_init(&catalogue->lock);
}

void st_catalogue_clear(StCatalogue *catalogue) {
    g_clear_pointer(&catalogue->planes, g_array_unref);
    g_hash_table_unref(catalogue->file_numbers);
    g_ptr_array_unref(catalogue->indexes);
    g_mutex_clear(&catalogue->lock);
}

int st_catalogue_add_file(StCatalogue *catalogue, const char *path) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(catalogue->file_numbers, path, NULL, &known))
        return GPOINTER_TO_INT(known);
    int file = (int)catalogue->indexes->len;
    char *copy = g_strdup(path);
    g_ptr_array_add(catalogue->backend->files, copy);
    g_ptr_array_add(catalogue->indexes, NULL);
    g_hash_table_insert(catalogue->file_numbers, copy, GINT_TO_POINTER(file));
    return file;
}

const char *st_catalogue_path(const StCatalogue *catalogue, int file) {
    return catalogue->backend->files->pdata[file];
}

char *st_catalogue_sibling(const StCatalogue *catalogue, int file, const char *name) {
    const char *path = st_catalogue_path(catalogue, file), *slash = strrchr(path, '/');
    while (g_str_has_prefix(name, "./"))
        name += 2;
    return g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

bool st_catalogue_add_plane(StCatalogue *catalogue, StPlane plane, GError **error) {
    if (catalogue->planes->len >= ST_MAX_PLANES)
        return st_fail(error, ST_ERROR_LIMIT, _("“%s” has more planes than the limit of %d"),
                       st_catalogue_path(catalogue, plane.file), ST_MAX_PLANES);
    g_array_append_val(catalogue->planes, plane);
    return true;
}

void st_catalogue_extent(const StCatalogue *catalogue, unsigned first, int sizes[ST_AXIS_COUNT]) {
    for (int axis = 0; axis < ST_AXIS_COUNT; axis++)
        sizes[axis] = 1;
    for (unsigned i = first; i < catalogue->planes->len; i++) {
        const StPlane *plane = &g_array_index(catalogue->planes, StPlane, i);
        for (int axis = 0; axis < ST_AXIS_COUNT; axis++)
            sizes[axis] = MAX(sizes[axis], plane->place[axis] + 1);
    }
}

static uint64_t plane_size(const StTiffPage *page) {
    return page->row_size * (uint64_t)page->format.height;
}

static bool read_listed_page(const Index *index, const StTiffFile *tiff, int number,
                             StTiffPage *page) {
    return (unsigned)number < index->directories->len &&
           st_tiff_page_read(tiff, g_array_index(index->directories, uint64_t, number), page);
}

/* ImageJ and tifffile put all planes back to back and the other directories after them, where a
 * cut takes them first. Past 4 GB they write none, and nor does MetaMorph. */
static int planes_back_to_back(const Index *index, const StTiffFile *tiff, int *claimed) {
    StTiffPage first;
    if (!read_listed_page(index, tiff, 0, &first) || !first.rows_offset || !plane_size(&first))
        return 0;
    /* The second directory's place, just after a whole number of planes, counts them too. */
    uint64_t span = first.directory.next - first.rows_offset, end = tiff->size;
    if (first.directory.next > first.rows_offset && span % plane_size(&first) < MAX_PADDING &&
        *claimed <= 1)
        *claimed = st_axis_size(floor((double)span / (double)plane_size(&first)));
    if (first.directory.offset > first.rows_offset)
        end = MIN(end, first.directory.offset);
    if (first.directory.next > first.rows_offset)
        end = MIN(end, first.directory.next);
    uint64_t room = end > first.rows_offset ? (end - first.rows_offset) / plane_size(&first) : 0;
    return (int)MIN(room, ST_MAX_PLANES);
}

static void fill_index(StCatalogue *catalogue, int file, const StTiffFile *tiff, int claimed) {
    Index *index = catalogue->indexes->pdata[file];
    bool broken = false;
    index->directories = st_tiff_file_pages(tiff, &broken);
    index->count = (int)index->directories->len;
    for (StTiffPage last; index->count > 0; index->count--, broken = true)
        if (read_listed_page(index, tiff, index->count - 1, &last) && st_tiff_page_is_whole(&last))
            break;
    int room = broken || claimed > index->count ? planes_back_to_back(index, tiff, &claimed) : 0;
    if (MIN(room, claimed) > index->count) {
        index->back_to_back = true;
        index->count = MIN(room, claimed);
        broken = broken && room < claimed;
    }
    if (broken)
        st_backend_warn(catalogue->backend,
                        _("“%s” is cut short or damaged; the pages that can be read number %d"),
                        st_catalogue_path(catalogue, file), index->count);
}

static const Index *get_index(StCatalogue *catalogue, int file, int claimed) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalogue->lock);
    (void)locker;
    if (!catalogue->indexes->pdata[file]) {
        catalogue->indexes->pdata[file] = g_new0(Index, 1);
        g_autoptr(StTiffFile) tiff = st_tiff_file_open(st_catalogue_path(catalogue, file), NULL);
        if (tiff)
            fill_index(catalogue, file, tiff, claimed);
    }
    return catalogue->indexes->pdata[file];
}

int st_catalogue_pages(StCatalogue *catalogue, int file, int claimed) {
    return get_index(catalogue, file, claimed)->count;
}

bool st_catalogue_read_page(StCatalogue *catalogue, int file, const StTiffFile *tiff, int number,
                            StTiffPage *page) {
    if (number == 0)
        return st_tiff_page_read(tiff, tiff->first_directory, page);
    const Index *index = get_index(catalogue, file, 0);
    if (!index->directories || number >= index->count)
        return false;
    if (!index->back_to_back)
        return read_listed_page(index, tiff, number, page);
    if (!read_listed_page(index, tiff, 0, page))
        return false;
    page->rows_offset += number * plane_size(page);
    return true;
}
