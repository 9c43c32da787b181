#include "regions/files.h"

#include "core/error.h"
#include "core/input.h"
#include "core/output.h"
#include "regions/formats.h"

#include <string.h>

bool st_reading_add(const StRegionReading *reading, StRegion *region, GError **error) {
    st_region_grow_to_minimum(region);
    g_ptr_array_add(reading->regions, region);
    return st_region_check(region, error) && st_region_list_check_room(reading->regions, 0, error);
}

StRegion *st_reading_point(const StRegionReading *reading, StShape shape, StPoint centre) {
    int width = reading->options->point_width, height = reading->options->point_height;
    return st_region_new(shape, st_box_around(centre, width ? width : ST_DEFAULT_POINT_SIDE,
                                              height ? height : ST_DEFAULT_POINT_SIDE));
}

void st_reading_warn(const StRegionReading *reading, const char *format, ...) {
    if (!reading->options->warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(reading->options->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static bool starts_with(GBytes *content, const char *magic) {
    size_t size;
    const void *bytes = g_bytes_get_data(content, &size);
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

bool st_regions_parse(GBytes *content, const char *name, const StRegionFileOptions *options,
                      GPtrArray *regions, GError **error) {
    StRegionReading reading = {name, options ? options : &(StRegionFileOptions){0}, regions};
    guint before = regions->len;
    bool done;
    if (starts_with(content, "PK\3\4") || has_extension(name, ".zip"))
        done = st_imagej_zip_read(&reading, content, error);
    else if (starts_with(content, "Iout") || has_extension(name, ".roi"))
        done = st_imagej_roi_read(&reading, content, name, error);
    else
        done = st_region_csv_read(&reading, content, error);
    if (!done)
        g_ptr_array_set_size(regions, (int)before);
    return done;
}

bool st_regions_read(const char *path, const StRegionFileOptions *options, GPtrArray *regions,
                     GError **error) {
    g_autoptr(GBytes) content = st_input_read(path, ST_MAX_REGION_FILE_BYTES, error);
    return content && st_regions_parse(content, path, options, regions, error);
}

static GBytes *encode(const char *path, const GPtrArray *regions, GError **error) {
    if (has_extension(path, ".zip"))
        return st_imagej_zip_write(regions, error);
    if (!has_extension(path, ".roi"))
        return st_region_csv_write(regions);
    if (regions->len == 1)
        return st_imagej_roi_write(regions->pdata[0], error);
    g_set_error(error, ST_ERROR, ST_ERROR_USAGE,
                _("A .roi file holds one region, but there are %u; save them as .zip"),
                regions->len);
    return NULL;
}

bool st_regions_write(const char *path, const GPtrArray *regions, const char *const *inputs,
                      GError **error) {
    if (!regions->len)
        return st_fail(error, ST_ERROR_USAGE, _("There are no regions to save"));
    g_autoptr(GBytes) content = encode(path, regions, error);
    g_autoptr(StOutput) output = content ? st_output_open(path, inputs, error) : NULL;
    return output &&
           st_output_write(output, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                           error) &&
           st_output_commit(output, error);
}
