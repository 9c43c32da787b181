/* Brightness and contrast of the picture, which do not affect tracking. */
#pragma once

#include "widget.h"

#define ST_TYPE_LEVELS_POPOVER (st_levels_popover_get_type())
G_DECLARE_FINAL_TYPE(StLevelsPopover, st_levels_popover, ST, LEVELS_POPOVER, GtkPopover)

void st_levels_popover_bind(StLevelsPopover *self, StSession *session);
