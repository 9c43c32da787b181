/* The selected region: its name, its template, its match and its scores. */
#pragma once

#include "widget.h"

#define ST_TYPE_INSPECTOR (st_inspector_get_type())
G_DECLARE_FINAL_TYPE(StInspector, st_inspector, ST, INSPECTOR, AdwBin)

void st_inspector_bind(StInspector *self, StSession *session);
void st_inspector_start_renaming(StInspector *self);
