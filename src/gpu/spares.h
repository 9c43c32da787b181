/* Keeps the driver's objects for the next job. Making one takes as long as tracking a short movie,
 * and freeing one waits for all work on the card, other jobs' too. Any thread may call these. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Set the first two fields, and leave the rest zero. */
typedef struct {
    size_t limit; /* of the weights kept; past it, the oldest objects are released */
    GDestroyNotify release;

    GMutex lock;
    GQueue kept;
    size_t weight;
} StSpares;

/* An object that was kept under `key`, or NULL. */
void *st_spares_take(StSpares *spares, size_t key);
void st_spares_keep(StSpares *spares, void *object, size_t key, size_t weight);
/* Releases all, and returns whether there were any. */
bool st_spares_release(StSpares *spares);
size_t st_spares_weight(StSpares *spares);
