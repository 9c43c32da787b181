/* What the user marks: a shape on one frame, and where it was put by hand on others. */
#pragma once

#include "spiraltrack.h"

#include <glib.h>

typedef enum {
    ST_SHAPE_RECTANGLE,
    ST_SHAPE_ELLIPSE, /* fills the box */
    ST_SHAPE_POLYGON, /* one or more closed rings; a pixel inside an odd number of them counts */
} StShape;

typedef struct {
    double x, y;
} StPoint;

typedef struct {
    int frame;
    StPoint centre;
} StManualPosition;

enum {
    ST_START_AT_REFERENCE = -1
};

typedef struct {
    char *name; /* may be NULL */
    StShape shape;
    StRect box;       /* may reach past the frame */
    GPtrArray *rings; /* for polygons: GArrays of StPoint, relative to the box's first pixel */
    int start_frame;  /* where the box was drawn; a frame number makes earlier rows pending */
    GArray *manual;   /* StManualPosition, by rising frame; never NULL */
} StRegion;

StRegion *st_region_new(StShape shape, StRect box);
StRegion *st_region_copy(const StRegion *region);
void st_region_free(StRegion *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StRegion, st_region_free)

/* An empty list that owns the StRegions added to it. A region's index is its track_id. */
GPtrArray *st_region_list_new(void);

StPoint st_region_centre(const StRegion *region);

/* Writes box.width × box.height bytes: 1 inside the shape, 0 outside. */
void st_region_rasterise(const StRegion *region, uint8_t *inside);
