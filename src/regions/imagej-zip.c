/* The ROI Manager's archive: a ZIP file with a .roi for each shape. */
#include "regions/formats.h"

#include "core/error.h"
#include "core/limits.h"

#include <string.h>
#include <zip.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_source_t, zip_source_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(zip_error_t, zip_error_fini)

/* The archive takes a reference of its own to the source. */
static zip_t *open_archive(zip_source_t *source, int flags, zip_error_t *cause) {
    zip_t *archive = source ? zip_open_from_source(source, flags, cause) : NULL;
    if (archive)
        zip_source_keep(source);
    return archive;
}

/* macOS adds a "._" twin of each file. */
static bool stat_roi(zip_t *archive, zip_int64_t index, zip_stat_t *entry) {
    if (zip_stat_index(archive, index, 0, entry) != 0)
        return false;
    const char *slash = strrchr(entry->name, '/'), *dot = strrchr(entry->name, '.');
    return dot && g_ascii_strcasecmp(dot, ".roi") == 0 &&
           strncmp(slash ? slash + 1 : entry->name, "._", 2) != 0;
}

static bool check_contents(const StRegionReading *reading, zip_t *archive, GError **error) {
    guint64 bytes = 0, count = 0;
    zip_stat_t entry;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++)
        if (stat_roi(archive, i, &entry)) {
            bytes += MIN(entry.size, G_MAXUINT32);
            count++;
        }
    if (bytes > ST_MAX_REGION_FILE_BYTES || count > ST_MAX_REGIONS)
        return st_fail(error, ST_ERROR_LIMIT,
                       _("“%s” holds more than the limit of %d ROIs or %d MiB"), reading->name,
                       ST_MAX_REGIONS, ST_MAX_REGION_FILE_BYTES >> 20);
    return count || st_fail(error, ST_ERROR_INPUT,
                            _("“%s” holds no ImageJ ROIs. If it is a spreadsheet, save it as CSV"),
                            reading->name);
}

static bool fail_to_unpack(const StRegionReading *reading, zip_error_t *cause, GError **error) {
    return st_fail(error, ST_ERROR_INPUT, _("Cannot unpack “%s”: %s"), reading->name,
                   zip_error_code_zip(cause) ? zip_error_strerror(cause) : _("it is damaged"));
}

static bool read_entry(const StRegionReading *reading, zip_t *archive, const zip_stat_t *entry,
                       GError **error) {
    g_autoptr(zip_file_t) file = zip_fopen_index(archive, entry->index, 0);
    if (!file)
        return fail_to_unpack(reading, zip_get_error(archive), error);
    g_autofree char *bytes = g_malloc(entry->size + 1);
    /* The read that finds the end verifies the checksum. */
    if (zip_fread(file, bytes, entry->size) != (zip_int64_t)entry->size ||
        zip_fread(file, bytes + entry->size, 1) != 0)
        return fail_to_unpack(reading, zip_file_get_error(file), error);
    g_autoptr(GBytes) content = g_bytes_new_static(bytes, entry->size);
    return st_imagej_roi_read(reading, content, entry->name, error);
}

bool st_imagej_zip_read(const StRegionReading *reading, GBytes *content, GError **error) {
    g_auto(zip_error_t) cause;
    zip_error_init(&cause);
    g_autoptr(zip_source_t) source = zip_source_buffer_create(g_bytes_get_data(content, NULL),
                                                              g_bytes_get_size(content), 0, &cause);
    g_autoptr(zip_t) archive = open_archive(source, ZIP_RDONLY, &cause);
    if (!archive)
        return fail_to_unpack(reading, &cause, error);
    if (!check_contents(reading, archive, error))
        return false;
    zip_stat_t entry;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++)
        if (stat_roi(archive, i, &entry) && !read_entry(reading, archive, &entry, error))
            return false;
    return true;
}

/* The ROI Manager shows this. It is unique, and never a path. */
static char *name_entry(zip_t *archive, const StRegion *region, guint id) {
    g_autofree char *label = region->name && *region->name
                                 ? g_utf8_make_valid(region->name, strnlen(region->name, 200))
                                 : g_strdup_printf("%u", id);
    g_strdelimit(label, "/\\:", '_');
    if (*label == '.')
        *label = '_';
    char *name = g_strconcat(label, ".roi", NULL);
    for (guint suffix = id; zip_name_locate(archive, name, 0) >= 0; suffix++) {
        g_free(name);
        name = g_strdup_printf("%s-%u.roi", label, suffix);
    }
    return name;
}

static bool add_entry(zip_t *archive, const char *name, GBytes *content) {
    zip_source_t *source =
        zip_source_buffer(archive, g_bytes_get_data(content, NULL), g_bytes_get_size(content), 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0)
        zip_source_free(source);
    /* Setting up a compressor for a hundred bytes costs much and saves little. */
    return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0;
}

static GBytes *read_source(zip_source_t *source) {
    zip_stat_t file;
    if (zip_source_stat(source, &file) != 0 || zip_source_open(source) != 0)
        return NULL;
    g_autofree char *bytes = g_malloc(file.size);
    bool whole = zip_source_read(source, bytes, file.size) == (zip_int64_t)file.size;
    zip_source_close(source);
    return whole ? g_bytes_new_take(g_steal_pointer(&bytes), file.size) : NULL;
}

GBytes *st_imagej_zip_write(const GPtrArray *regions, GError **error) {
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(zip_source_t) source = zip_source_buffer_create(NULL, 0, 0, NULL);
    g_autoptr(zip_t) archive = open_archive(source, ZIP_TRUNCATE, NULL);
    bool packed = archive != NULL;
    for (guint i = 0; packed && i < regions->len; i++) {
        GBytes *content = st_imagej_roi_write(regions->pdata[i], error);
        if (!content)
            return NULL;
        g_ptr_array_add(contents, content);
        g_autofree char *name = name_entry(archive, regions->pdata[i], i);
        packed = add_entry(archive, name, content);
    }
    GBytes *bytes = NULL;
    if (packed && zip_close(archive) == 0) {
        archive = NULL;
        bytes = read_source(source);
    }
    if (!bytes)
        g_set_error(error, ST_ERROR, ST_ERROR_OUTPUT, _("Cannot pack the regions as a ZIP file"));
    return bytes;
}
