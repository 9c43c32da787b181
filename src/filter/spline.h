/* Closed cubic B-splines in the plane. A place is a value of their parameter. */
#pragma once

#include "regions/region.h"

typedef struct StSpan StSpan;

typedef struct {
    int count; /* of knots, spans and control points; at least 4 */
    double period;
    double *knots; /* rising, within one period */
    StPoint *controls;
    StSpan *spans;
    int recent; /* the span last asked for: places mostly come in order */
} StSpline;

/* Copies a GArray of doubles. The caller sets the controls, then calls st_spline_fit(). */
void st_spline_init(StSpline *spline, const GArray *knots, double period);
void st_spline_clear(StSpline *spline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StSpline, st_spline_clear)

/* `index` may be up to a period out of range. */
double st_spline_knot(const StSpline *spline, int index);
/* The place at which a control point counts most. */
double st_spline_anchor(const StSpline *spline, int control);

/* Moves the controls towards the least-squares fit of `points` at their `places`. */
void st_spline_fit(StSpline *spline, const StPoint *points, const double *places, int count);

typedef struct {
    StPoint point, slope;
    int span;         /* the index of the last knot at or before the place */
    double to_end;    /* from the place to that span's end */
    double top_speed; /* no slope in that span is longer */
} StSplinePoint;

StSplinePoint st_spline_at(StSpline *spline, double place);

/* As st_bezier_fit() returns them. */
GArray *st_spline_to_beziers(const StSpline *spline);
