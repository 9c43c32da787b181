/* What an OME-XML document says about its images' planes. */
#pragma once

#include "source/images/hyperstack.h"

enum {
    ST_OME_OWN_FILE = -1,
    ST_OME_ALL_PAGES = -1,
};

/* A run of pages: a TiffData element. */
typedef struct {
    int file; /* in StOme's `files`, or ST_OME_OWN_FILE */
    int page;
    int count;                /* or ST_OME_ALL_PAGES */
    int first[ST_AXIS_COUNT]; /* the first page's place */
} StOmeRun;

typedef struct {
    int place[ST_AXIS_COUNT];
    double time_s;
} StOmeTime;

/* A stage position. */
typedef struct {
    StAxes axes;  /* its channels count each sample of a page */
    int samples;  /* per pixel; 0 where not stated */
    GArray *runs; /* of StOmeRun */
    GArray *times;
    StCalibration calibration;
} StOmeImage;

typedef struct {
    GArray *images;      /* of StOmeImage */
    GPtrArray *files;    /* their names, each once */
    char *metadata_file; /* if set, the images are described there */
} StOme;

bool st_is_ome(const char *text);

/* Fails with a GMarkupError. */
StOme *st_ome_parse(const char *text, size_t size, GError **error);
void st_ome_free(StOme *ome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StOme, st_ome_free)
