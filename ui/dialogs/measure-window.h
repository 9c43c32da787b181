/* The library's measures of the session's tracks, kept up to date as those are edited. */
#pragma once

#include "widget.h"

#define ST_TYPE_MEASURE_WINDOW (st_measure_window_get_type())
G_DECLARE_FINAL_TYPE(StMeasureWindow, st_measure_window, ST, MEASURE_WINDOW, AdwWindow)

/* Closing it only hides it, so that it keeps its options; the parent destroys it. */
StMeasureWindow *st_measure_window_new(GtkWindow *parent, StSession *session);
