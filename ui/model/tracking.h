/* Runs the library's tracker in the background, on the regions that lack rows. */
#pragma once

#include "model/session.h"

/* From now until st_session_stop(), also after each edit. */
void st_session_track(StSession *self);
bool st_session_is_tracking(const StSession *self);
/* Whether there are regions, and each has all of its rows. */
bool st_session_is_tracked(const StSession *self);
/* Whether there are rows to plot, or soon will be. */
bool st_session_has_rows(const StSession *self);
