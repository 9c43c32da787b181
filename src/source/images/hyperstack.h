/* Descriptions of stacks whose pages step evenly through channels, slices and time: ImageJ's,
 * tifffile's and ScanImage's. The parsers take terminated text. */
#pragma once

#include "source/images/calibration.h"

typedef enum {
    ST_AXIS_CHANNEL,
    ST_AXIS_SLICE,
    ST_AXIS_TIME,
    ST_AXIS_POSITION,
    ST_AXIS_COUNT,
} StAxis;

typedef struct {
    int sizes[ST_AXIS_COUNT];    /* each 1 or more */
    StAxis order[ST_AXIS_COUNT]; /* from the one that varies fastest */
} StAxes;

/* One plane, in ImageJ's order. */
#define ST_SINGLE_PLANE \
    ((StAxes){{1, 1, 1, 1}, {ST_AXIS_CHANNEL, ST_AXIS_SLICE, ST_AXIS_TIME, ST_AXIS_POSITION}})

/* Saturates past ST_MAX_PLANES. */
int st_axes_planes(const StAxes *axes);
/* From a plane's number to its place along each axis, and back. */
void st_axes_place(const StAxes *axes, int64_t number, int place[ST_AXIS_COUNT]);
int64_t st_axes_number(const StAxes *axes, const int place[ST_AXIS_COUNT]);
/* Sets the order from letters, the fastest first, such as "XYZCT". */
void st_axes_set_order(StAxes *axes, const char *letters);
/* A size read from a file, kept from 1 to ST_MAX_PLANES. */
int st_axis_size(double number);

typedef struct {
    StAxes axes;
    bool guessed;                /* the axes have no names */
    double x_unit_um, y_unit_um; /* that the resolution tags count in; NaN where none is named */
    StCalibration calibration;   /* the interval alone */
} StHyperstack;

/* Each returns false, and leaves `stack` alone, if the text is of another kind. */
bool st_imagej_parse(const char *description, StHyperstack *stack);
/* `samples` is the first page's number of samples per pixel. */
bool st_shape_parse(const char *description, int samples, StHyperstack *stack);
bool st_scanimage_parse(const char *text, StHyperstack *stack);

#define ST_PLAIN_STACK ((StHyperstack){ST_SINGLE_PLANE, false, NAN, NAN, ST_NO_CALIBRATION})
