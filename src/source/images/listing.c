#include "source/images/listing.h"

#include "core/error.h"
#include "source/images/file-name.h"
#include "source/images/names.h"

#include <dirent.h>
#include <errno.h>

static bool list_folder(const char *folder, GPtrArray *paths, GError **error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return st_fail(error, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), folder, g_strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!st_is_image_name(entry->d_name))
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        if (entry->d_type == DT_REG || g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    closedir(listing);
    return true;
}

GPtrArray *st_list_images(const char *const *given, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (given[1]) {
        for (const char *const *path = given; *path; path++)
            if (st_is_image_name(*path) && g_file_test(*path, G_FILE_TEST_IS_REGULAR))
                g_ptr_array_add(paths, g_strdup(*path));
    } else {
        /* NDTiff 2 keeps its files one level down. */
        g_autofree char *inner = g_build_filename(given[0], "Full resolution", NULL);
        if (!list_folder(g_file_test(inner, G_FILE_TEST_IS_DIR) ? inner : given[0], paths, error))
            return NULL;
    }
    if (paths->len)
        return g_steal_pointer(&paths);
    if (given[1])
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("“%s” and the other files are not TIFF, PNG, JPEG or BMP images. To track "
                      "several movies, use “spiraltrack batch”"),
                    given[0]);
    else
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("The folder “%s” holds no TIFF, PNG, JPEG or BMP images"), given[0]);
    return NULL;
}
