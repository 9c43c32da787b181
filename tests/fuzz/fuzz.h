/* What the fuzz targets share. */
#pragma once

#include "regions/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever was accepted must be safe to use. */
static inline void check_regions(const GPtrArray *regions) {
    for (guint i = 0; i < MIN(regions->len, 8); i++) {
        const StRegion *region = regions->pdata[i];
        g_assert_true(st_region_check(region, NULL));
        g_autofree uint8_t *inside = g_malloc((size_t)region->box.width * region->box.height);
        st_region_rasterise(region, inside);
        g_bytes_unref(st_imagej_roi_write(region, NULL));
    }
}

/* Reads the bytes as a region file; what comes of it must survive being saved as CSV. */
static inline void fuzz_region_file(const uint8_t *data, size_t size, const char *name) {
    g_autoptr(GBytes) content = g_bytes_new_static(data, size);
    g_autoptr(GPtrArray) regions = st_region_list_new(), again = st_region_list_new();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    StRegionFileOptions options = {.point_width = size % 2 ? 9 : 0, .warnings = warnings};
    if (!st_regions_parse(content, name, &options, regions, &error)) {
        g_assert_nonnull(error);
        g_assert_cmpuint(regions->len, ==, 0);
        return;
    }
    check_regions(regions);
    g_autoptr(GBytes) saved = st_region_csv_write(regions);
    st_regions_parse(saved, "saved.csv", NULL, again, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->len, ==, regions->len);
}
