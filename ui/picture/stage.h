/* The canvas with the controls that float over it. */
#pragma once

#include "picture/canvas.h"

#define ST_TYPE_STAGE (st_stage_get_type())
G_DECLARE_FINAL_TYPE(StStage, st_stage, ST, STAGE, AdwBin)

void st_stage_bind(StStage *self, StSession *session);
StCanvas *st_stage_get_canvas(StStage *self);
