#include "filter/spline.h"

#include <math.h>

enum {
    SWEEPS = 12
};

/* Holds a control point that few samples bear on near its place. */
static const double INERTIA = 0.02;

/* The four control points that bear on a span, from the span's index less 3, and their shares. */
typedef struct {
    int first;
    double shares[4], slopes[4];
} Blend;

void st_spline_init(StSpline *spline, const GArray *knots, double period) {
    *spline =
        (StSpline){(int)knots->len, period, g_memdup2(knots->data, knots->len * sizeof(double)),
                   g_new0(StPoint, knots->len)};
}

void st_spline_clear(StSpline *spline) {
    g_free(spline->knots);
    g_free(spline->controls);
}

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

static double within_period(const StSpline *spline, double place) {
    double start = spline->knots[0];
    while (place >= start + spline->period)
        place -= spline->period;
    while (place < start)
        place += spline->period;
    return place;
}

int st_spline_span(const StSpline *spline, double place) {
    place = within_period(spline, place);
    int low = 0;
    for (int left = spline->count; left > 1; left -= left / 2)
        low += spline->knots[low + left / 2] <= place ? left / 2 : 0;
    return low;
}

/* Cox and de Boor's recurrence with a parameter for each degree. Three equal ones give the curve's
 * point, and a span's ends in turn give its Bézier controls. */
static Blend blend(const StSpline *spline, int span, const double *places) {
    Blend result = {span - 3, {1}, {0}};
    double knots[6];
    for (int i = 0; i < 6; i++)
        knots[i] = st_spline_knot(spline, span - 2 + i);
    for (int degree = 1; degree <= 3; degree++) {
        double carried = 0, place = places[degree - 1];
        for (int i = 0; i < degree; i++) {
            double left = knots[3 + i - degree], right = knots[3 + i];
            double part = result.shares[i] / (right - left);
            result.shares[i] = carried + (right - place) * part;
            carried = (place - left) * part;
            if (degree == 3)
                result.slopes[i] -= 3 * part, result.slopes[i + 1] = 3 * part;
        }
        result.shares[degree] = carried;
    }
    return result;
}

static Blend blend_at(const StSpline *spline, double place) {
    place = within_period(spline, place);
    return blend(spline, st_spline_span(spline, place), (double[]){place, place, place});
}

static StPoint combine(const StSpline *spline, int first, const double *weights, int count) {
    StPoint sum = {0, 0};
    for (int i = 0; i < count; i++) {
        StPoint control = spline->controls[wrapped(spline, first + i)];
        sum.x += weights[i] * control.x, sum.y += weights[i] * control.y;
    }
    return sum;
}

StPoint st_spline_at(const StSpline *spline, double place, StPoint *slope) {
    Blend mixed = blend_at(spline, place);
    if (slope)
        *slope = combine(spline, mixed.first, mixed.slopes, 4);
    return combine(spline, mixed.first, mixed.shares, 4);
}

double st_spline_safe_step(const StSpline *spline, double place, double distance) {
    int span = st_spline_span(spline, place);
    double step = st_spline_knot(spline, span + 1) - within_period(spline, place);
    for (int control = span - 2; control <= span; control++) {
        StPoint leg = combine(spline, control - 1, (double[]){-1, 1}, 2);
        double speed = 3 * sqrt(leg.x * leg.x + leg.y * leg.y) /
                       (st_spline_knot(spline, control + 3) - st_spline_knot(spline, control));
        step = speed * step > distance ? distance / speed : step;
    }
    return step;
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
        Blend mixed = blend_at(spline, places[sample]);
        for (int i = 0; i < 4; i++) {
            Equation *equation = &equations[wrapped(spline, mixed.first + i)];
            equation->goal.x += mixed.shares[i] * points[sample].x;
            equation->goal.y += mixed.shares[i] * points[sample].y;
            for (int j = 0; j < 4; j++)
                equation->band[3 + j - i] += mixed.shares[i] * mixed.shares[j];
        }
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < spline->count; i++) {
            StPoint now = combine(spline, i - 3, equations[i].band, 7);
            spline->controls[i].x += (equations[i].goal.x - now.x) / equations[i].band[3];
            spline->controls[i].y += (equations[i].goal.y - now.y) / equations[i].band[3];
        }
}

GArray *st_spline_to_beziers(const StSpline *spline) {
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(StPoint));
    for (int span = 0; span < spline->count; span++) {
        double from = st_spline_knot(spline, span), to = st_spline_knot(spline, span + 1);
        const double ends[] = {from, from, from, to, to};
        for (int i = 0; i < 3 && to > from; i++) {
            Blend mixed = blend(spline, span, ends + i);
            StPoint control = combine(spline, mixed.first, mixed.shares, 4);
            g_array_append_val(curves, control);
        }
    }
    return curves;
}
