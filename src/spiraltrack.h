/* libspiraltrack: follow regions through frames that the caller pushes from memory.
 *
 * Units: pixels, counted from 0, x to the right and y down; pixel centres are whole numbers.
 * Errors: a function that can fail returns NULL or false and sets a GError, which the caller frees.
 * Threads: use a tracker from one thread at a time; different trackers are independent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct _GError GError; // NOLINT(bugprone-reserved-identifier): GLib's own tag

typedef enum {
    ST_SAMPLE_U8,
    ST_SAMPLE_U16,
    ST_SAMPLE_F32, /* NaN marks a pixel that does not count */
} StSampleType;

/* The size and depth of grey frames, in the machine's byte order. */
typedef struct {
    int width, height;
    StSampleType type;
} StFormat;

typedef struct {
    int x, y, width, height;
} StRect;

typedef enum {
    ST_STATUS_OK,         /* the same feature as in the reference, within a pixel */
    ST_STATUS_MANUAL,     /* placed by the user */
    ST_STATUS_AMBIGUOUS,  /* a best guess; the statuses below have no position */
    ST_STATUS_LOST,       /* no match */
    ST_STATUS_OUTSIDE,    /* too little of the region is in the frame */
    ST_STATUS_FLAT,       /* the template holds nothing to track */
    ST_STATUS_UNREADABLE, /* the frame is damaged */
    ST_STATUS_PENDING,    /* the region has not started */
} StStatus;

/* One region in one frame. The numbers are NaN where the status has no position. */
typedef struct {
    float dx, dy;           /* displacement from the reference frame */
    float score;            /* zero-mean normalised cross-correlation, -1 to 1 */
    float sigma_x, sigma_y; /* one standard deviation of dx and dy */
    StStatus status;
} StRow;

typedef enum {
    ST_TRACKER_CPU,
    ST_TRACKER_CUDA,
} StTrackerDevice;

/* A field left at zero takes its default. */
typedef struct {
    StFormat format;
    int region_count;
    const StRect *regions; /* 5 to 512 pixels a side, on the first frame pushed; copied */
    int radius; /* offsets -radius..radius-1 around the prediction are searched; default 16 */
    StTrackerDevice device;
    int gpu;     /* the card's number, with ST_TRACKER_CUDA */
    int threads; /* with ST_TRACKER_CPU; default one per core */
} StTrackerOptions;

typedef struct StTracker StTracker;

#define ST_PUBLIC __attribute__((visibility("default")))

ST_PUBLIC StTracker *st_tracker_new(const StTrackerOptions *options, GError **error);
/* Does nothing for NULL. */
ST_PUBLIC void st_tracker_free(StTracker *tracker);

/* Tracks one frame, whose rows lie `stride` bytes apart, and writes one row for each region. The
 * first frame is the reference. The pixels stay the caller's, and are not needed after the call. */
ST_PUBLIC bool st_tracker_push(StTracker *tracker, const void *pixels, size_t stride, StRow *rows,
                               GError **error);

/* The word that the CSV uses, such as "ok". The string is static. */
ST_PUBLIC const char *st_status_name(StStatus status);
