/* A file that appears whole or not at all. Everything that the product writes goes through this. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <sys/uio.h>

typedef struct StOutput StOutput;

/* `path` of NULL or "-" is standard output. Refuses a path that is one of the NULL-terminated
 * `inputs` (which may be NULL), under any of its names, or that another open output will take. */
StOutput *st_output_open(const char *path, const char *const *inputs, GError **error);

/* Whether these files could all be opened: to fail before a long run. NULLs are passed over. */
bool st_output_check(const char *const *paths, int count, const char *const *inputs,
                     GError **error);

/* Writes a whole file. */
bool st_output_save(const char *path, const char *const *inputs, const void *bytes, size_t size,
                    GError **error);

/* For libraries that write by themselves. The output keeps ownership. */
int st_output_fd(const StOutput *output);

bool st_output_write(StOutput *output, const void *bytes, size_t size, GError **error);

/* The two halves of that, for two threads. Writing changes `pieces`. Starting the disk on what was
 * written leaves little for the final sync. */
bool st_output_write_pieces(StOutput *output, struct iovec *pieces, int count, GError **error);
void st_output_start_disk(StOutput *output, size_t written);

/* Syncs the file and gives it its name. */
bool st_output_commit(StOutput *output, GError **error);

/* Reports `code`, an errno, and returns false. A closed pipe is G_IO_ERROR_BROKEN_PIPE. */
bool st_output_fail(const char *name, int code, GError **error);

/* For a process that is about to die: removes every uncommitted file, and blocks further ones. */
void st_output_discard_all(void);

/* Discards whatever was not committed. */
void st_output_free(StOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StOutput, st_output_free)
