/* The user's edits. Each is one step of the history, and refers to the frame on the screen. */
#pragma once

#include "model/session.h"

/* Adds copies of regions that were marked on `frame`. The first regions of a document make their
 * frame the reference; later ones start on theirs. */
void st_session_add_regions(StSession *self, const GPtrArray *regions, int frame);
void st_session_add_region(StSession *self, const StRegion *region, int frame);
void st_session_delete_selection(StSession *self);

/* On the frame that a region was drawn on this moves it; on any other it corrects its track. */
void st_session_move_selection(StSession *self, StPoint shift, const char *gesture);
void st_session_resize(StSession *self, int index, StRect box, const char *gesture);
/* Those of the selected regions on this frame, or on every frame. */
void st_session_remove_corrections(StSession *self, bool all);
bool st_region_has_correction(const StRegion *region, int frame);

void st_session_rename(StSession *self, int index, const char *name);
/* Makes the selected regions references for the drift, or no longer. */
void st_session_set_references(StSession *self, bool is_reference);

/* As st_settings_set(); a value that the movie rules out is refused too. */
bool st_session_set_setting(StSession *self, const char *name, const char *value,
                            const char *gesture, GError **error);
