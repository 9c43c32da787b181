/* The formats behind regions/files.h. Readers may leave regions behind when they fail. */
#pragma once

#include "regions/files.h"

typedef struct {
    const char *name; /* of the file */
    const StRegionFileOptions *options;
    GPtrArray *regions;
} StRegionReading;

/* Takes the region, grows it to the smallest size, checks it, and adds it to the list. */
bool st_reading_add(const StRegionReading *reading, StRegion *region, GError **error);
StRegion *st_reading_point(const StRegionReading *reading, StShape shape, StPoint centre);
void st_reading_warn(const StRegionReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool st_region_csv_read(const StRegionReading *reading, GBytes *content, GError **error);
GBytes *st_region_csv_write(const GPtrArray *regions);

/* `file_name` names a shape that has no name of its own. */
bool st_imagej_roi_read(const StRegionReading *reading, GBytes *content, const char *file_name,
                        GError **error);
GBytes *st_imagej_roi_write(const StRegion *region, GError **error);

bool st_imagej_zip_read(const StRegionReading *reading, GBytes *content, GError **error);
GBytes *st_imagej_zip_write(const GPtrArray *regions, GError **error);
