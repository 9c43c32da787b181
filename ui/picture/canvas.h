/* The movie with its regions: to look at, zoom and draw on. */
#pragma once

#include "widget.h"

typedef enum {
    ST_TOOL_RECTANGLE,
    ST_TOOL_ELLIPSE,
    ST_TOOL_POLYGON,
    ST_TOOL_OUTLINE,
    ST_TOOL_GRID,
    ST_TOOL_RULER,
    ST_TOOL_COUNT,
} StTool;

#define ST_TYPE_CANVAS (st_canvas_get_type())
G_DECLARE_FINAL_TYPE(StCanvas, st_canvas, ST, CANVAS, GtkWidget)

/* The signal "changed" tells of the zoom, the pointer or the advice, and "menu" asks for the
 * context menu at a point. The grid's area and the ruler's length go to the actions win.grid and
 * win.calibrate. */
void st_canvas_bind(StCanvas *self, StSession *session);

void st_canvas_set_tool(StCanvas *self, StTool tool);

/* In screen pixels per pixel of the movie. */
double st_canvas_get_zoom(StCanvas *self);
void st_canvas_set_zoom(StCanvas *self, double zoom);
void st_canvas_fit(StCanvas *self);

/* The movie's pixel under the pointer, if there is one. */
bool st_canvas_get_pointer(StCanvas *self, int *x, int *y);
/* A sentence on what to do next or on the region being drawn, or NULL. */
const char *st_canvas_get_advice(StCanvas *self, bool *is_warning);

/* For the keyboard: adds a region in the middle of the view. */
void st_canvas_add_region(StCanvas *self);
