/* What Micro-Manager and NDTiff record with each plane. */
#pragma once

#include "source/images/hyperstack.h"
#include "source/images/json-scan.h"

typedef struct {
    /* Along each axis, a number or else a name. Axes that we do not know, such as the rows and
     * columns of a mosaic, become part of the position's name. */
    int numbers[ST_AXIS_COUNT];
    char *names[ST_AXIS_COUNT];
    double time_s; /* NaN where unknown */
} StPlaneNote;

/* False if the text gives the plane no place. Clear the note either way. */
bool st_plane_note_parse(StSpan json, StPlaneNote *note);
void st_plane_note_clear(StPlaneNote *note);

double st_micromanager_pixel_size(StSpan json);

/* From a metadata.txt: each image's file name, without folders, to its time as a double. */
GHashTable *st_micromanager_file_times(StSpan json);
