/* What the user should know of each region: where it is, and whether to trust it. */
#pragma once

#include "model/session.h"

typedef struct {
    StPoint centre; /* without a position, the last one known */
    StWarp warp;
    StRow row;
    bool tracked; /* there is a row for the frame */
    bool placed;  /* the centre is this frame's */
    bool at_home; /* this is the frame that the region was drawn on */
} StPlace;

StPlace st_session_place(const StSession *self, const StEntry *entry, int frame);
int st_session_home_frame(const StSession *self, const StRegion *region);

bool st_status_is_doubtful(StStatus status);
/* In the user's language. */
const char *st_status_text(StStatus status);
/* A sentence on what is wrong with the region, or NULL. */
const char *st_entry_warning(const StEntry *entry);
/* Whether the warning is of more than look-alikes, which the tracker mostly tells apart. */
bool st_entry_is_poor(const StEntry *entry);
char *st_entry_title(const StEntry *entry);

/* Goes to the next (1) or previous (-1) place where a region's trouble begins, and selects that
 * region. Returns false if there is no trouble at all. */
bool st_session_go_to_trouble(StSession *self, int direction);
