/* The sidebar's page of filters and the mask. The canvas previews each change. */
#pragma once

#include "widget.h"

#define ST_TYPE_FILTER_EDITOR (st_filter_editor_get_type())
G_DECLARE_FINAL_TYPE(StFilterEditor, st_filter_editor, ST, FILTER_EDITOR, AdwBin)

void st_filter_editor_bind(StFilterEditor *self, StSession *session);
