/* Loops shared among threads. */
#pragma once

#include <glib.h>

typedef struct StWorkers StWorkers;

/* `worker` is below st_workers_count(), and no two running tasks share one. */
typedef void (*StTask)(void *data, int index, int worker);

/* `threads` of 0 means one per core. Threads start when first needed. */
StWorkers *st_workers_new(int threads);
void st_workers_free(StWorkers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StWorkers, st_workers_free)

int st_workers_count(const StWorkers *workers);

/* Runs `task` for each index in 0..count-1 and returns when all are done. The calling thread takes
 * part. Each worker's indices rise, as an encoder's frames must. One call at a time. */
void st_workers_run(StWorkers *workers, int count, StTask task, void *data);
