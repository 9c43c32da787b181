/* Regions in files: CSV, ImageJ's .roi and its ROI Manager's .zip. */
#pragma once

#include "regions/region.h"
#include "source/source.h"

enum {
    ST_DEFAULT_POINT_SIDE = 32,
    ST_MAX_REGION_FILE_BYTES = 1 << 27, /* also for what an archive unpacks to */
};

/* Zero is the default for each field. */
typedef struct {
    int point_width, point_height; /* of the box around a point */
    const StSourceInfo *movie;     /* tells which frame an ImageJ stack position means */
    int reference;                 /* a shape drawn on this frame gets no start frame of its own */
    GPtrArray *warnings;           /* receives a string for g_free() about each shape skipped */
} StRegionFileOptions;

/* Appends the file's regions, or on failure none. The kind of file is told by its content. */
bool st_regions_read(const char *path, const StRegionFileOptions *options, GPtrArray *regions,
                     GError **error);

/* The same from memory. `name` is for messages, and names a lone .roi that has none. */
bool st_regions_parse(GBytes *content, const char *name, const StRegionFileOptions *options,
                      GPtrArray *regions, GError **error);

/* The kind of file is told by the extension: .zip, .roi (one region only), or else CSV. ImageJ's
 * files cannot hold manual positions. `inputs` is as for st_output_open(). */
bool st_regions_write(const char *path, const GPtrArray *regions, const char *const *inputs,
                      GError **error);
