#include "filter/spline.h"

#include <math.h>

enum {
    SWEEPS = 12
};

/* Holds a control point that few samples bear on near its place. */
static const double INERTIA = 0.02;

/* Each cubic is kept as its four Bézier values. */
struct StSpan {
    double length;
    double shares[4][4]; /* of the four control points from the span's index less 3 */
    double x[4], y[4], top_speed;
};

double st_spline_knot(const StSpline *spline, int index) {
    int turns = (index >= spline->count) - (index < 0);
    return spline->knots[index - turns * spline->count] + turns * spline->period;
}

static int wrapped(const StSpline *spline, int index) {
    return index + ((index < 0) - (index >= spline->count)) * spline->count;
}

double st_spline_anchor(const StSpline *spline, int control) {
    return (st_spline_knot(spline, control + 1) + st_spline_knot(spline, control + 2) +
            st_spline_knot(spline, control + 3)) /
           3;
}

/* Cox and de Boor's recurrence with a place for each degree. A span's ends, taken in turn, give the
 * Bézier values. */
static void init_span(StSpline *spline, int index) {
    StSpan *span = &spline->spans[index];
    double from = st_spline_knot(spline, index), to = st_spline_knot(spline, index + 1);
    span->length = to - from;
    for (int value = 0; value < 4 && to > from; value++) {
        span->shares[0][value] = 1;
        for (int degree = 1; degree <= 3; degree++) {
            double carried = 0, place = degree <= value ? to : from;
            for (int i = 0; i < degree; i++) {
                double left = st_spline_knot(spline, index + 1 + i - degree);
                double right = st_spline_knot(spline, index + 1 + i);
                double part = span->shares[i][value] / (right - left);
                span->shares[i][value] = carried + (right - place) * part;
                carried = (place - left) * part;
            }
            span->shares[degree][value] = carried;
        }
    }
}

void st_spline_init(StSpline *spline, const GArray *knots, double period) {
    *spline = (StSpline){(int)knots->len,
                         period,
                         g_memdup2(knots->data, knots->len * sizeof(double)),
                         g_new0(StPoint, knots->len),
                         g_new0(StSpan, knots->len),
                         0};
    for (int i = 0; i < spline->count; i++)
        init_span(spline, i);
}

void st_spline_clear(StSpline *spline) {
    g_free(spline->knots);
    g_free(spline->controls);
    g_free(spline->spans);
}

/* Makes the place's span the recent one, and returns the share of it that lies before the place. */
static double locate(StSpline *spline, double place) {
    while (place >= spline->knots[0] + spline->period)
        place -= spline->period;
    while (place < spline->knots[0])
        place += spline->period;
    int span = spline->recent;
    if (place < spline->knots[span] || place >= st_spline_knot(spline, span + 1)) {
        span = 0;
        for (int left = spline->count; left > 1; left -= left / 2)
            span += spline->knots[span + left / 2] <= place ? left / 2 : 0;
    }
    spline->recent = span;
    return (place - spline->knots[span]) / spline->spans[span].length;
}

static double cubic(const double *values, double t) {
    double s = 1 - t;
    return s * s * (s * values[0] + 3 * t * values[1]) +
           t * t * (3 * s * values[2] + t * values[3]);
}

static double cubic_slope(const double *values, double t) {
    double s = 1 - t;
    return 3 * (s * s * (values[1] - values[0]) + 2 * s * t * (values[2] - values[1]) +
                t * t * (values[3] - values[2]));
}

static StPoint combine(const StSpline *spline, int first, const double *weights, int count) {
    StPoint sum = {0, 0};
    for (int i = 0; i < count; i++) {
        StPoint control = spline->controls[wrapped(spline, first + i)];
        sum.x += weights[i] * control.x, sum.y += weights[i] * control.y;
    }
    return sum;
}

static void shape_span(StSpline *spline, int index) {
    StSpan *span = &spline->spans[index];
    double longest = 0;
    for (int value = 0; value < 4; value++) {
        double shares[4];
        for (int i = 0; i < 4; i++)
            shares[i] = span->shares[i][value];
        StPoint point = combine(spline, index - 3, shares, 4);
        span->x[value] = point.x, span->y[value] = point.y;
        double dx = point.x - span->x[MAX(value - 1, 0)], dy = point.y - span->y[MAX(value - 1, 0)];
        longest = MAX(longest, dx * dx + dy * dy);
    }
    span->top_speed = span->length > 0 ? 3 * sqrt(longest) / span->length : 0;
}

/* Gauss-Seidel on the normal equations, which are a band that wraps around. */
void st_spline_fit(StSpline *spline, const StPoint *points, const double *places, int count) {
    typedef struct {
        double band[7];
        StPoint goal;
    } Equation;
    g_autofree Equation *equations = g_new0(Equation, spline->count);
    for (int i = 0; i < spline->count; i++) {
        equations[i].band[3] = INERTIA;
        equations[i].goal = combine(spline, i, &INERTIA, 1);
    }
    for (int sample = 0; sample < count; sample++) {
        double share = locate(spline, places[sample]), shares[4];
        const StSpan *span = &spline->spans[spline->recent];
        for (int i = 0; i < 4; i++)
            shares[i] = cubic(span->shares[i], share);
        for (int i = 0; i < 4; i++) {
            Equation *equation = &equations[wrapped(spline, spline->recent - 3 + i)];
            equation->goal.x += shares[i] * points[sample].x;
            equation->goal.y += shares[i] * points[sample].y;
            for (int j = 0; j < 4; j++)
                equation->band[3 + j - i] += shares[i] * shares[j];
        }
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < spline->count; i++) {
            StPoint now = combine(spline, i - 3, equations[i].band, 7);
            spline->controls[i].x += (equations[i].goal.x - now.x) / equations[i].band[3];
            spline->controls[i].y += (equations[i].goal.y - now.y) / equations[i].band[3];
        }
    for (int i = 0; i < spline->count; i++)
        shape_span(spline, i);
}

StSplinePoint st_spline_at(StSpline *spline, double place) {
    double t = locate(spline, place);
    const StSpan *span = &spline->spans[spline->recent];
    double pace = 1 / span->length;
    return (StSplinePoint){{cubic(span->x, t), cubic(span->y, t)},
                           {cubic_slope(span->x, t) * pace, cubic_slope(span->y, t) * pace},
                           spline->recent,
                           (1 - t) * span->length,
                           span->top_speed};
}

GArray *st_spline_to_beziers(const StSpline *spline) {
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(StPoint));
    for (const StSpan *span = spline->spans; span < spline->spans + spline->count; span++)
        for (int i = 0; i < 3 && span->length > 0; i++)
            g_array_append_vals(curves, &(StPoint){span->x[i], span->y[i]}, 1);
    return curves;
}
