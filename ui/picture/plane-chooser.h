/* The channel, slice and stage position, for movies that have several. */
#pragma once

#include "widget.h"

#define ST_TYPE_PLANE_CHOOSER (st_plane_chooser_get_type())
G_DECLARE_FINAL_TYPE(StPlaneChooser, st_plane_chooser, ST, PLANE_CHOOSER, GtkBox)

void st_plane_chooser_bind(StPlaneChooser *self, StSession *session);
