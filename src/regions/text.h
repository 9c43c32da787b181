/* Polygons and manual positions as text, the same in commands, CSV cells and projects. */
#pragma once

#include "regions/region.h"

/* "X,Y X,Y X,Y" in the frame's coordinates; a slash starts another ring. NULL if it is not that. */
StRegion *st_polygon_from_text(const char *text);
char *st_polygon_to_text(const StRegion *region);

/* Sets the positions of "FRAME:X,Y FRAME:X,Y". Returns false if the text is not that. */
bool st_manual_from_text(StRegion *region, const char *text);
char *st_manual_to_text(const StRegion *region);
