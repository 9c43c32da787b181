/* What an empty window shows while a movie opens: its first page, if that takes long. */
#pragma once

#include "widget.h"

#define ST_TYPE_OPENING_PAGE (st_opening_page_get_type())
G_DECLARE_FINAL_TYPE(StOpeningPage, st_opening_page, ST, OPENING_PAGE, GtkBox)

/* `path` is a movie or a project, or NULL for nothing to show. */
void st_opening_page_begin(StOpeningPage *self, StSession *session, const char *path);
bool st_opening_page_has_picture(StOpeningPage *self);
