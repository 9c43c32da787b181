/* Every plane of a data set: the file and page that hold it, and its channel, slice, time and
 * position. Each file format fills a catalogue; stack.c makes a movie of it. */
#pragma once

#include "source/backend.h"
#include "source/images/hyperstack.h"
#include "source/images/tiff-page.h"

typedef struct {
    int file, page;
    int place[ST_AXIS_COUNT];
    double time_s; /* NaN where unknown */
} StPlane;

typedef struct {
    StBackend *backend; /* borrowed: it lists the files and takes the warnings */
    GArray *planes;     /* of StPlane */
    StCalibration calibration;
    int positions;           /* where there are more than the planes show */
    bool has_time_axis;      /* even if the planes show only one time */
    bool has_display_tables; /* the format uses palettes to tint measurements */
    bool one_page_each;      /* files were taken to be single images, without a look */

    GHashTable *file_numbers;
    GPtrArray *indexes;
    GMutex lock;
} StCatalogue;

void st_catalogue_init(StCatalogue *catalogue, StBackend *backend);
void st_catalogue_clear(StCatalogue *catalogue);

/* The file's number, which stays the same if it is added again. */
int st_catalogue_add_file(StCatalogue *catalogue, const char *path);
/* The file of that name in the same folder as another. */
char *st_catalogue_sibling(const StCatalogue *catalogue, int file, const char *name);
const char *st_catalogue_path(const StCatalogue *catalogue, int file);

bool st_catalogue_add_plane(StCatalogue *catalogue, StPlane plane, GError **error);
/* How far the planes from `first` on reach along each axis; at least 1. */
void st_catalogue_extent(const StCatalogue *catalogue, unsigned first, int sizes[ST_AXIS_COUNT]);

/* How many pages a TIFF file holds, and 0 for any other file. Warns if it is cut short. Pages
 * without a directory count up to `claimed`, if the file has room for them and this is the first
 * call for it. */
int st_catalogue_pages(StCatalogue *catalogue, int file, int claimed);

/* False if the page is missing or damaged. `tiff` is that file. Any thread may call this and
 * st_catalogue_pages(). */
bool st_catalogue_read_page(StCatalogue *catalogue, int file, const StTiffFile *tiff, int number,
                            StTiffPage *page);
