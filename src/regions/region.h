/* What the user marks: a shape on one frame, and where it was put by hand on others. */
#pragma once

#include "core/rect.h"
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

/* Whether both mark the same pixels on the same frames, and so give the same track. */
bool st_region_same_track(const StRegion *a, const StRegion *b);

/* "rectangle", "ellipse" or "polygon". */
const char *st_shape_name(StShape shape);
bool st_shape_from_name(const char *name, StShape *shape);

/* An empty list that owns the rings added to it: GArrays of StPoint. */
GPtrArray *st_ring_list_new(void);
GArray *st_ring_list_add(GPtrArray *rings);

/* Whether these are within the limits; a ring needs three points. */
bool st_point_is_valid(StPoint point);
bool st_rings_are_valid(const GPtrArray *rings);

/* The box of this size whose centre is nearest to `centre`. */
StRect st_box_around(StPoint centre, int width, int height);

/* A polygon from valid rings in the frame's coordinates, which are copied. Its box holds the pixel
 * centres within the rings' bounds; make polygons with this, so that files and commands repeat
 * them exactly. */
StRegion *st_region_new_polygon(const GPtrArray *rings);

/* The shape as rings in the frame's coordinates; for drawing, and for formats that lack a shape. */
GPtrArray *st_region_outline(const StRegion *region);

/* Moves and resizes the region. A polygon is stretched to fill the new box. */
void st_region_set_box(StRegion *region, StRect box);

/* Grows a side under ST_MIN_REGION_SIDE to that, about its centre. */
void st_region_grow_to_minimum(StRegion *region);

/* Adds a manual position, or replaces that frame's. */
void st_region_set_manual(StRegion *region, int frame, StPoint centre);
void st_region_remove_manual(StRegion *region, int frame);

/* Checks the box against the limits. */
bool st_region_check(const StRegion *region, GError **error);

/* Checks that `regions` has room for `more`. */
bool st_region_list_check_room(const GPtrArray *regions, gint64 more, GError **error);

GPtrArray *st_region_list_copy(const GPtrArray *regions);
