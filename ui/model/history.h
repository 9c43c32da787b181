/* The states that undo and redo move through. */
#pragma once

#include "model/state.h"

typedef struct StHistory StHistory;

StHistory *st_history_new(StState *first);
void st_history_free(StHistory *history);

/* Edits that follow each other quickly with the same `gesture` make one step, as the repeats of a
 * key do. NULL never merges. */
void st_history_push(StHistory *history, StState *state, const char *gesture);

/* `direction` is -1 to undo and 1 to redo. */
bool st_history_can_move(const StHistory *history, int direction);
StState *st_history_move(StHistory *history, int direction);
