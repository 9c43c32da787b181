/* What a kind of input implements. source.c chooses among the kinds; the reader drives them. */
#pragma once

#include "source/source.h"

typedef struct StBackend StBackend;

typedef enum {
    ST_READ_OK,
    ST_READ_DAMAGED, /* no error is set and reading goes on; the caller clears the pixels */
    ST_READ_FAILED,  /* the error is set and the job ends, as for a frame of another size */
} StReadResult;

typedef struct {
    /* Frees the kind's own fields, even of a half-opened backend; not the struct itself. */
    void (*finalize)(StBackend *backend);

    /* A cursor is one thread's reading state. Several are made and used at once. `threads` is how
     * many cores this one may keep busy; most kinds ignore it. */
    void *(*cursor_new)(StBackend *backend, int threads, GError **error);
    void (*cursor_free)(void *cursor);

    /* Decodes any frame, in any order, into host rows of `info.format`. It may write anything
     * between the rows, up to `row_stride`. */
    StReadResult (*read)(void *cursor, int frame, uint8_t *pixels, size_t row_stride,
                         GError **error);

    /* Optional. The first frame of the run that holds `frame`: a cursor reaches a frame only by
     * decoding its run up to there. NULL where every frame stands alone. */
    int (*run_start)(const StBackend *backend, int frame);
} StBackendClass;

/* The first member of each kind's own struct. */
struct StBackend {
    const StBackendClass *class;

    /* As the file has it: source.c applies the user's pixel size and interval, and refuses a
     * channel, slice or position past these counts. It sets `pixel_height_um`, if NaN, to
     * `pixel_size_um`, and `interval_s`, if NaN, to the median step of `times`. */
    StSourceInfo info;
    /* Optional, from g_malloc(): every frame's time in seconds, from any origin. Without it,
     * frames are `info.interval_s` apart. */
    double *times;
    GPtrArray *files; /* of strings from g_malloc(): every file that is read */

    GMutex lock;
    GPtrArray *warnings;
};

/* A zeroed struct of `size` bytes that begins with a StBackend: one channel, slice and position,
 * no scale, no time, no files. */
void *st_backend_new(const StBackendClass *class, size_t size);
void st_backend_free(StBackend *backend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StBackend, st_backend_free)

/* Adds a sentence to st_source_warnings(), unless it is there already. Any thread may call it. */
void st_backend_warn(StBackend *backend, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Refuses a frame size that is empty or past core/limits.h. Call it before allocating frames. */
bool st_check_frame_size(const char *path, int64_t width, int64_t height, GError **error);

/* Reads exactly `size` bytes at a position in a file, from any thread. */
bool st_read_at(int fd, void *bytes, size_t size, int64_t position);

/* The median of the rising steps between `times`, or NaN if there is none. */
double st_median_step(const double *times, int count);

/* The kinds. `path` exists, is readable and is not empty. */

/* A file that begins with a TIFF or BigTIFF signature. */
StBackend *st_tiff_open(const char *path, const StSourceOptions *options, GError **error);
/* One folder, or two or more files (NULL-terminated). */
StBackend *st_sequence_open(const char *const *paths, const StSourceOptions *options,
                            GError **error);
/* Any other file, single pictures included. */
StBackend *st_video_open(const char *path, const StSourceOptions *options, GError **error);

/* For the reader. */
StBackend *st_source_backend(const StSource *source);
bool st_source_check_frame(const StSource *source, int frame, GError **error);
/* Reads a frame through a cursor into rows st_row_stride() apart, and describes it in `info`. */
bool st_source_fill(const StSource *source, void *cursor, int frame, uint8_t *pixels,
                    StFrameInfo *info, GError **error);
