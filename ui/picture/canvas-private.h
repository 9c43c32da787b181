#pragma once

#include "picture/canvas.h"

typedef enum {
    ST_DRAG_NONE,
    ST_DRAG_PAN,
    ST_DRAG_DRAW, /* with the tool */
    ST_DRAG_SELECT,
    ST_DRAG_MOVE,
    ST_DRAG_RESIZE,
} StDrag;

/* The edges that a handle moves: -1 for the left or top, 1 for the other, 0 for neither. */
typedef struct {
    int x, y;
} StHandle;

/* Points are in the movie's pixels unless they are called screen points. */
struct _StCanvas {
    GtkWidget parent_instance;
    StSession *session;
    StTool tool;

    double zoom;
    StPoint centre, middle; /* the point in the middle, and the same as a screen point */
    bool fitted;
    bool drew_all_rows; /* up to the frame shown */

    StPoint screen_pointer; /* NaN while it is elsewhere */
    double pinch_zoom;

    StDrag drag;
    bool dragged; /* further than a click strays */
    StPoint from, to;
    StHandle handle;
    GArray *corners; /* of the polygon so far */
    bool freehand;

    StRegion *draft; /* being drawn or resized */
    StQuality draft_quality;
    bool draft_judged;
    int last_width, last_height;
};

StPoint st_canvas_to_screen(StCanvas *self, StPoint point);
StPoint st_canvas_to_movie(StCanvas *self, StPoint screen);
/* Keeps `screen` over the same place of the movie. */
void st_canvas_zoom_about(StCanvas *self, StPoint screen, double zoom);
void st_canvas_pan(StCanvas *self, double screen_x, double screen_y);
void st_canvas_changed(StCanvas *self);

/* The entry that shows handles, or NULL. */
StEntry *st_canvas_resizable(StCanvas *self);
StPoint st_canvas_handle_point(StCanvas *self, StRect box, StHandle handle);
/* How far the selection is being moved; whole pixels on a region's own frame. */
StPoint st_canvas_drag_shift(StCanvas *self, bool whole_pixels);

/* Takes the region, which may be NULL. */
void st_canvas_set_draft(StCanvas *self, StRegion *region);
void st_canvas_judge_draft(StCanvas *self);
void st_canvas_add_at(StCanvas *self, StPoint centre);
void st_canvas_finish_polygon(StCanvas *self);
/* Drops whatever is being drawn or dragged. Returns whether there was something. */
bool st_canvas_abort(StCanvas *self);

void st_canvas_add_pointer_controllers(StCanvas *self);
void st_canvas_add_key_controller(StCanvas *self);
void st_canvas_draw_overlay(StCanvas *self, cairo_t *cr);
