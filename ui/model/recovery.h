/* Keeps a copy of unsaved work on disk, to offer after a crash. */
#pragma once

#include "model/session.h"

#define ST_TYPE_RECOVERY (st_recovery_get_type())
G_DECLARE_FINAL_TYPE(StRecovery, st_recovery, ST, RECOVERY, GObject)

/* Follows the session from now on. */
StRecovery *st_recovery_new(StSession *session);
/* Deletes the copy, for good: the user has closed the window. */
void st_recovery_end(StRecovery *self);

/* A copy that a window which no longer runs has left behind. */
typedef struct {
    char *path;     /* a project file */
    char *name;     /* of the document */
    char *original; /* the project file that it was opened from, or NULL */
    int lock;
} StLeftover;

/* The newest one, or NULL. Nobody else is offered it until it is freed. */
StLeftover *st_leftover_find(void);
void st_leftover_delete(const StLeftover *leftover);
void st_leftover_free(StLeftover *leftover);

/* Makes the leftover this window's copy, so that there is no moment without one. */
void st_recovery_adopt(StRecovery *self, StLeftover *leftover);
