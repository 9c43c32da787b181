/* The layout of an ImageJ .roi file, which is big-endian.
 *
 * ImageJ puts whole numbers on pixel corners for shapes, so theirs are ours plus a half; for points
 * they are on pixel centres, as ours. Its stack positions count from 1, and 0 means none. */
#pragma once

enum {
    ROI_HEADER_SIZE = 64, /* both the first and the second */

    ROI_VERSION = 4,
    ROI_TYPE = 6,
    ROI_TOP = 8,
    ROI_LEFT = 10,
    ROI_BOTTOM = 12,
    ROI_RIGHT = 14,
    ROI_POINT_COUNT = 16,
    ROI_LONG_POINT_COUNT = 18,
    ROI_PATH_LENGTH = 36, /* in floats; above 0 for a composite shape */
    ROI_SUBTYPE = 48,
    ROI_OPTIONS = 50,
    ROI_CORNER_DIAMETER = 54,
    ROI_POSITION = 56,
    ROI_SECOND_HEADER = 60,

    /* From the second header. */
    ROI_CHANNEL = 4,
    ROI_SLICE = 8,
    ROI_FRAME = 12,
    ROI_NAME_OFFSET = 16,
    ROI_NAME_LENGTH = 20,
    ROI_COUNTERS_OFFSET = 48, /* an int per point: its stack position times 256, plus a counter */

    ROI_SUBTYPE_TEXT = 1,
    ROI_SUBTYPE_IMAGE = 4,
    ROI_OPTION_SPLINE = 1,
    ROI_OPTION_SUB_PIXEL = 128,

    /* 16-bit coordinates below the lowest are read as unsigned. */
    ROI_LOWEST = -5000,
    ROI_HIGHEST = 65535 + ROI_LOWEST,
};

typedef enum {
    ROI_POLYGON,
    ROI_RECTANGLE,
    ROI_OVAL,
    ROI_LINE,
    ROI_FREE_LINE,
    ROI_POLYLINE,
    ROI_NONE,
    ROI_FREEHAND,
    ROI_TRACED,
    ROI_ANGLE,
    ROI_POINTS,
} RoiType;

/* In a composite's path, each of these is followed by its points. */
typedef enum {
    ROI_MOVE,
    ROI_LINE_TO,
    ROI_QUADRATIC,
    ROI_CUBIC,
    ROI_CLOSE,
} RoiSegment;
