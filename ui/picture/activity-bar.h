/* The progress of whatever runs in the background, and a button to stop it. */
#pragma once

#include "widget.h"

#define ST_TYPE_ACTIVITY_BAR (st_activity_bar_get_type())
G_DECLARE_FINAL_TYPE(StActivityBar, st_activity_bar, ST, ACTIVITY_BAR, AdwBin)

void st_activity_bar_bind(StActivityBar *self, StSession *session);
