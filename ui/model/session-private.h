/* What the parts of the session share. Each `update` compares what is wanted with what there is,
 * and starts the activity that is missing; they run after every change. */
#pragma once

#include "model/session.h"

void st_session_notify(StSession *self, StChange change);

/* Passes on what the movie has found wrong with itself since the last time. */
void st_session_relay_warnings(StSession *self);

StEntry *st_entry_new(StMark *mark);
void st_entry_forget(StEntry *entry);
void st_entry_forget_rows(StEntry *entry);

/* Brings the entries and the table's tracks in line with the state's marks. */
void st_session_sync_entries(StSession *self);
void st_session_list_init(GListModelInterface *iface);
void st_session_selection_init(GtkSelectionModelInterface *iface);

/* Makes the settings describe the movie that is open, when it was not opened again as they say. */
void st_session_restore_source_options(StSession *self);

/* Cancels all but the activities that write files. */
void st_session_abandon_activities(StSession *self);
void st_session_drop_exports(StSession *self);

void st_session_update_picture(StSession *self);
void st_session_update_tracking(StSession *self);
void st_session_update_exports(StSession *self);
void st_session_update_checks(StSession *self);

/* Takes in the rows that have arrived, for a few milliseconds. Returns whether it caught up. */
bool st_session_scan_rows(StSession *self);
/* Starts looking for new rows and progress, until there are no more. */
void st_session_poll(StSession *self);
