/* The movie's frames along the plots' time axis: where we are, and where the trouble is. */
#pragma once

#include "widget.h"

#define ST_TYPE_TIMELINE (st_timeline_get_type())
G_DECLARE_FINAL_TYPE(StTimeline, st_timeline, ST, TIMELINE, GtkWidget)

void st_timeline_bind(StTimeline *self, StSession *session);

/* Left and right of the time axis, here and in the plots. */
enum {
    ST_TIME_MARGIN_LEFT = 68,
    ST_TIME_MARGIN_RIGHT = 16,
};
