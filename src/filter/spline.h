/* Closed cubic B-splines in the plane. */
#pragma once

#include "regions/region.h"

typedef struct {
    int count; /* of knots, spans and control points; at least 4 */
    double period;
    double *knots; /* rising, within one period */
    StPoint *controls;
} StSpline;

/* Copies a GArray of doubles. The caller sets the controls. */
void st_spline_init(StSpline *spline, const GArray *knots, double period);
void st_spline_clear(StSpline *spline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StSpline, st_spline_clear)

/* `index` may be up to a period out of range. */
double st_spline_knot(const StSpline *spline, int index);
/* The parameter at which a control point counts most. */
double st_spline_anchor(const StSpline *spline, int control);
/* The index of the last knot at or before `place`. */
int st_spline_span(const StSpline *spline, double place);
/* `slope` may be NULL. */
StPoint st_spline_at(const StSpline *spline, double place, StPoint *slope);

/* A step from `place` that stays within its span and moves the curve by at most `distance`. */
double st_spline_safe_step(const StSpline *spline, double place, double distance);

/* Moves the controls towards the least-squares fit of `points` at their `places`. */
void st_spline_fit(StSpline *spline, const StPoint *points, const double *places, int count);

/* As st_bezier_fit() returns them. */
GArray *st_spline_to_beziers(const StSpline *spline);
