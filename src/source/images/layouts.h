/* The kinds of TIFF data set. Each adds its planes and files to a catalogue, and sets its
 * calibration to that of `position`. */
#pragma once

#include "source/images/catalogue.h"

/* Tells which kind a file belongs to, and adds the whole data set. */
bool st_catalogue_add_tiff(StCatalogue *catalogue, int file, int position, GError **error);

/* `xml` is the description of `first`, the file's first page. */
bool st_catalogue_add_ome(StCatalogue *catalogue, int file, const StTiffPage *first,
                          const char *xml, int position, GError **error);

bool st_is_micromanager(const StTiffPage *first);
bool st_catalogue_add_micromanager(StCatalogue *catalogue, int file, const StTiffPage *first,
                                   GError **error);
/* Times and scale for a folder of single images, from the metadata.txt beside them, if any. */
void st_catalogue_add_micromanager_times(StCatalogue *catalogue);
