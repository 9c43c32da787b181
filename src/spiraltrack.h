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
