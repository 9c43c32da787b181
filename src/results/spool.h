/* Prints long texts on several threads, in order, while another writes what is done. */
#pragma once

#include "core/output.h"

typedef struct StSpool StSpool;

/* `path` and `inputs` are as for st_output_open(). `threads` of 0 means one per core. */
StSpool *st_spool_open(const char *path, const char *const *inputs, int threads, GError **error);
/* Discards a file that was not finished. */
void st_spool_free(StSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StSpool, st_spool_free)

/* Prints `count` items from `first` at `out`, and returns the end. Runs on any thread. */
typedef char *(*StPrinter)(const void *data, size_t first, size_t count, char *out);

/* Returns once `data` is no longer needed. A failure to write may show only in a later call. */
bool st_spool_print(StSpool *spool, size_t count, size_t most_bytes_each, StPrinter printer,
                    const void *data, GError **error);
bool st_spool_add(StSpool *spool, const char *text, GError **error);

/* Writes the rest and commits the output. */
bool st_spool_finish(StSpool *spool, GError **error);
