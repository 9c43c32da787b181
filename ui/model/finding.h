/* Regions that the library finds or reads in the background, and that are then added. */
#pragma once

#include "model/session.h"

/* A `size` of 0 suits the features. */
void st_session_place_regions(StSession *self, int count, int size);
void st_session_find_alike(StSession *self, const StEntry *model, double min_score);
void st_session_outline_object(StSession *self, StPoint pixel);
void st_session_import_regions(StSession *self, const char *path);
