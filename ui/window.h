/* One movie and the work on it. */
#pragma once

#include "widget.h"

#define ST_TYPE_WINDOW (st_window_get_type())
G_DECLARE_FINAL_TYPE(StWindow, st_window, ST, WINDOW, AdwApplicationWindow)

StWindow *st_window_new(GtkApplication *application);
StSession *st_window_get_session(StWindow *self);

/* A project, a movie, a folder or several images; or, onto an open movie, a file of regions. Asks
 * first about unsaved work. `files` is a list of GFiles. */
void st_window_open_files(StWindow *self, GListModel *files);

/* Offers the unsaved work of a window that crashed, if there is any. */
void st_window_offer_recovery(StWindow *self);
