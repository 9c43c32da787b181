/* OME-TIFF, in one file or many. */
#include "core/error.h"
#include "source/images/layouts.h"
#include "source/images/ome-xml.h"

#include <unistd.h>

enum {
    MISSING = -1,
    NOT_LOOKED_FOR = -2,
};

typedef struct {
    StCatalogue *catalogue;
    StOme *ome;
    int opened;    /* the file that the user chose */
    int owner;     /* the one that holds the XML */
    int *files;    /* the catalogue's number for each of the XML's names */
    bool one_file; /* then it is the one opened, however that has been renamed */
    int page_samples;
    int next_page; /* for images that name no pages */
} Reading;

static StOme *parse(const char *path, const char *xml, GError **error) {
    g_autoptr(GError) reason = NULL;
    StOme *ome = st_ome_parse(xml, strlen(xml), &reason);
    if (!ome)
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("The OME-XML of “%s” is damaged: %s"), path,
                    reason->message);
    return ome;
}

/* The XML in a companion file, or in the set's main TIFF. */
static char *read_metadata_file(const char *path) {
    g_autoptr(StTiffFile) tiff = st_tiff_file_open(path, NULL);
    StTiffDirectory directory;
    if (tiff && st_tiff_directory_read(tiff, tiff->first_directory, &directory))
        return st_tiff_text(&directory, ST_TAG_DESCRIPTION);
    char *xml = NULL;
    if (!tiff && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &xml, NULL, NULL);
    return xml;
}

static StOme *load(Reading *reading, const char *xml, GError **error) {
    const char *path = st_catalogue_path(reading->catalogue, reading->opened);
    g_autoptr(StOme) ome = parse(path, xml, error);
    if (!ome || ome->images->len || !ome->metadata_file)
        return g_steal_pointer(&ome);
    g_autofree char *other =
        st_catalogue_sibling(reading->catalogue, reading->opened, ome->metadata_file);
    g_autofree char *other_xml = read_metadata_file(other);
    if (!other_xml) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("“%s” is described by “%s”, which is missing or unreadable"), path, other);
        return NULL;
    }
    reading->owner = st_catalogue_add_file(reading->catalogue, other);
    return parse(other, other_xml, error);
}

static bool is_one_file(const StOme *ome) {
    for (unsigned i = 0; i < ome->images->len; i++) {
        const GArray *runs = g_array_index(ome->images, StOmeImage, i).runs;
        for (unsigned j = 0; j < runs->len; j++)
            if (g_array_index(runs, StOmeRun, j).file != 0)
                return false;
    }
    return true;
}

static int find_file(Reading *reading, int name) {
    if (name == ST_OME_OWN_FILE)
        return reading->owner;
    if (reading->one_file)
        return reading->opened;
    if (reading->files[name] == NOT_LOOKED_FOR) {
        g_autofree char *path = st_catalogue_sibling(reading->catalogue, reading->opened,
                                                     reading->ome->files->pdata[name]);
        bool exists = access(path, F_OK) == 0;
        reading->files[name] = exists ? st_catalogue_add_file(reading->catalogue, path) : MISSING;
    }
    return reading->files[name];
}

/* Each plane's number to its StOmeTime. */
static GHashTable *index_times(const StOmeImage *image) {
    GHashTable *times = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < image->times->len; i++) {
        StOmeTime *time = &g_array_index(image->times, StOmeTime, i);
        g_hash_table_insert(times, GSIZE_TO_POINTER(st_axes_number(&image->axes, time->place)),
                            time);
    }
    return times;
}

static bool add_run(Reading *reading, const StOmeImage *image, int position, const StOmeRun *run,
                    GHashTable *times, GError **error) {
    int file = find_file(reading, run->file);
    int64_t first = st_axes_number(&image->axes, run->first), count = run->count;
    if (file == MISSING)
        return true;
    /* Opening each of many one-page files would be slow, and reading will show what they hold. */
    if (count != 1 || file == reading->opened) {
        int pages = st_catalogue_pages(reading->catalogue, file, 0) - run->page;
        count = count == ST_OME_ALL_PAGES ? pages : MIN(count, pages);
    }
    count = MIN(count, st_axes_planes(&image->axes) - first);
    for (int i = 0; i < count; i++) {
        const StOmeTime *time = g_hash_table_lookup(times, GSIZE_TO_POINTER(first + i));
        StPlane plane = {.file = file, .page = run->page + i, .time_s = time ? time->time_s : NAN};
        st_axes_place(&image->axes, first + i, plane.place);
        plane.place[ST_AXIS_POSITION] = position;
        if (!st_catalogue_add_plane(reading->catalogue, plane, error))
            return false;
        reading->next_page = plane.page + 1;
    }
    return true;
}

static bool add_image(Reading *reading, int position, GError **error) {
    StOmeImage *image = &g_array_index(reading->ome->images, StOmeImage, position);
    int *channels = &image->axes.sizes[ST_AXIS_CHANNEL];
    *channels = MAX(*channels / (image->samples ? image->samples : reading->page_samples), 1);
    if (!image->runs->len) {
        StOmeRun run = {ST_OME_OWN_FILE, reading->next_page, ST_OME_ALL_PAGES, {0}};
        g_array_append_val(image->runs, run);
    }
    g_autoptr(GHashTable) times = index_times(image);
    for (unsigned i = 0; i < image->runs->len; i++)
        if (!add_run(reading, image, position, &g_array_index(image->runs, StOmeRun, i), times,
                     error))
            return false;
    return true;
}

static const char *first_missing_file(const Reading *reading, const StOmeImage *image) {
    for (unsigned i = 0; i < image->runs->len; i++) {
        int name = g_array_index(image->runs, StOmeRun, i).file;
        if (name != ST_OME_OWN_FILE && reading->files[name] == MISSING)
            return reading->ome->files->pdata[name];
    }
    return NULL;
}

static bool choose_image(const Reading *reading, int position, int planes, GError **error) {
    StCatalogue *catalogue = reading->catalogue;
    const char *path = st_catalogue_path(catalogue, reading->opened);
    const StOmeImage *image = &g_array_index(reading->ome->images, StOmeImage, position);
    const char *missing = first_missing_file(reading, image);
    if (missing && !planes)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” keeps position %d in “%s”, which is missing"),
                       path, position, missing);
    if (missing)
        st_backend_warn(catalogue->backend, _("“%s” is missing from the data set of “%s”"), missing,
                        path);
    else if (planes < st_axes_planes(&image->axes) && planes > 1)
        st_backend_warn(catalogue->backend,
                        _("“%s” holds only %d of the %d planes that its header counts"), path,
                        planes, st_axes_planes(&image->axes));
    catalogue->calibration = image->calibration;
    catalogue->has_time_axis |= image->axes.sizes[ST_AXIS_TIME] > 1;
    catalogue->has_display_tables = true;
    return true;
}

static bool add_images(Reading *reading, int wanted, GError **error) {
    StCatalogue *catalogue = reading->catalogue;
    const char *path = st_catalogue_path(catalogue, reading->opened);
    int images = (int)reading->ome->images->len, present = 0, last_present = 0;
    unsigned start = catalogue->planes->len;
    g_autofree int *planes = g_new0(int, images + 1);
    for (int position = 0; position < images; position++) {
        unsigned before = catalogue->planes->len;
        if (!add_image(reading, position, error))
            return false;
        planes[position] = (int)(catalogue->planes->len - before);
        present += planes[position] > 0;
        last_present = planes[position] ? position : last_present;
    }
    bool uses_opened = false;
    for (unsigned i = start; i < catalogue->planes->len; i++)
        uses_opened |= g_array_index(catalogue->planes, StPlane, i).file == reading->opened;
    if (!uses_opened)
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” holds none of the planes that its OME-XML lists. If it belongs to a "
                         "set of files, give them back their original names"),
                       path);
    /* One position's file, copied away from the others, is a movie of its own. */
    if (present == 1 && images > 1 && wanted == 0) {
        for (unsigned i = start; i < catalogue->planes->len; i++)
            g_array_index(catalogue->planes, StPlane, i).place[ST_AXIS_POSITION] = 0;
        st_backend_warn(catalogue->backend,
                        _("Of the %d positions that “%s” lists, only position %d is there"), images,
                        path, last_present);
        return choose_image(reading, last_present, planes[last_present], error);
    }
    catalogue->positions = images;
    int position = wanted < images ? wanted : last_present;
    return choose_image(reading, position, planes[position], error);
}

bool st_catalogue_add_ome(StCatalogue *catalogue, int file, const StTiffPage *first,
                          const char *xml, int position, GError **error) {
    Reading reading = {catalogue, .opened = file, .owner = file, .page_samples = first->samples};
    g_autoptr(StOme) ome = load(&reading, xml, error);
    if (!ome)
        return false;
    g_autofree int *files = g_new(int, ome->files->len + 1);
    for (unsigned i = 0; i < ome->files->len; i++)
        files[i] = NOT_LOOKED_FOR;
    reading.ome = ome;
    reading.one_file = is_one_file(ome);
    reading.files = files;
    return add_images(&reading, position, error);
}
