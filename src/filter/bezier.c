/* A closed cubic B-spline is fitted by least squares, and gains knots where it strays most. A
 * corner is a triple knot. Each span between knots is one Bézier curve. */
#include "filter/bezier.h"

#include "core/number.h"
#include "filter/spline.h"

#include <math.h>

static const double CORNER_TURN = 0.75; /* radians */
static const double CORNER_GROWTH =
    1.5;                           /* a bend's turn doubles with the distance; a corner's stays */
static const double SAFETY = 0.93; /* for the curve between the points that are checked */
static const double STRETCH = 1.6; /* of the parameter against the length, either way */

enum {
    FITS_PER_ROUND = 3,
    FEWEST_SPANS = 4,
    HOPELESS = 4, /* tolerances: no neighbour's knot cures that */
    DROP_ONE_IN = 3,
    DROP_ATTEMPTS = 4,
    DROP_ROUNDS = 6,
};

/* The contour, closed by a copy of its first point. */
typedef struct {
    int count;
    StPoint *points;
    double *lengths; /* along it, from the first point */
    double *places;  /* the points' parameters on the spline, which start as those lengths */
} Samples;

static double distance(StPoint a, StPoint b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static StPoint mix(StPoint a, StPoint b, double share) {
    return (StPoint){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

static Samples sample_ring(const GArray *ring, double spacing) {
    GArray *points = g_array_new(FALSE, FALSE, sizeof(StPoint));
    for (guint i = 0; i < ring->len; i++) {
        StPoint from = g_array_index(ring, StPoint, i);
        StPoint to = g_array_index(ring, StPoint, (i + 1) % ring->len);
        int parts = (int)ceil(distance(from, to) / spacing - 1e-6);
        for (int part = 0; part < parts; part++) {
            StPoint point = mix(from, to, (double)part / parts);
            g_array_append_val(points, point);
        }
    }
    Samples samples = {.count = (int)points->len};
    StPoint first = g_array_index(points->len ? points : ring, StPoint, 0);
    g_array_append_val(points, first);
    samples.points = (StPoint *)g_array_free(points, FALSE);
    samples.lengths = g_new0(double, samples.count + 1);
    for (int i = 1; i <= samples.count; i++)
        samples.lengths[i] =
            samples.lengths[i - 1] + distance(samples.points[i - 1], samples.points[i]);
    samples.places = g_memdup2(samples.lengths, (samples.count + 1) * sizeof(double));
    return samples;
}

/* The contour's point at `place`, by a rising list of the samples' `places`. */
static StPoint point_at(const Samples *samples, const double *places, double place) {
    double period = samples->lengths[samples->count];
    place -= period * floor((place - places[0]) / period);
    int low = 0, high = samples->count;
    while (high - low > 1)
        *(places[(low + high) / 2] <= place ? &low : &high) = (low + high) / 2;
    double step = places[high] - places[low];
    return mix(samples->points[low], samples->points[high],
               step > 0 ? (place - places[low]) / step : 0);
}

static double turn_at(const Samples *samples, int i, double reach) {
    StPoint at = samples->points[i];
    StPoint before = point_at(samples, samples->lengths, samples->lengths[i] - reach);
    StPoint after = point_at(samples, samples->lengths, samples->lengths[i] + reach);
    StPoint in = {at.x - before.x, at.y - before.y}, out = {after.x - at.x, after.y - at.y};
    return fabs(atan2(in.x * out.y - in.y * out.x, in.x * out.x + in.y * out.y));
}

static void add_corners(const Samples *samples, double reach, GArray *knots) {
    int count = samples->count;
    double period = samples->lengths[count];
    if (period < 6 * reach)
        return;
    g_autofree double *turns = g_new(double, count);
    for (int i = 0; i < count; i++)
        turns[i] = turn_at(samples, i, reach);
    for (int i = 0; i < count; i++) {
        bool sharpest = turns[i] > CORNER_TURN;
        for (int step = -1; step <= 1; step += 2)
            for (int j = (i + step + count) % count;
                 sharpest &&
                 fabs(remainder(samples->lengths[j] - samples->lengths[i], period)) < reach;
                 j = (j + step + count) % count)
                sharpest = turns[j] < turns[i] || (turns[j] == turns[i] && j > i);
        if (sharpest && turn_at(samples, i, 2 * reach) < CORNER_GROWTH * turns[i])
            for (int copy = 0; copy < 3; copy++)
                g_array_append_val(knots, samples->lengths[i]);
    }
}

static GArray *first_knots(const Samples *samples, double tolerance) {
    GArray *knots = g_array_new(FALSE, FALSE, sizeof(double));
    add_corners(samples, MAX(3, 4 * tolerance), knots);
    double period = samples->lengths[samples->count];
    double start = knots->len ? g_array_index(knots, double, 0) : 0;
    for (int i = knots->len / 3, corners = i; corners < 2 && i < FEWEST_SPANS; i++) {
        double knot = fmod(start + period * i / FEWEST_SPANS, period);
        g_array_append_val(knots, knot);
    }
    g_array_sort(knots, st_compare_doubles);
    return knots;
}

/* Slides each sample's parameter towards the spline's nearest point. Samples that bunched up would
 * let the curve shoot out between the bunches. */
static void adjust_places(StSpline *spline, Samples *samples) {
    double *places = samples->places, period = spline->period;
    for (int i = 0; i < samples->count; i++) {
        StSplinePoint now = st_spline_at(spline, places[i]);
        StPoint slope = now.slope, at = now.point, goal = samples->points[i];
        double speed = slope.x * slope.x + slope.y * slope.y;
        places[i] += ((goal.x - at.x) * slope.x + (goal.y - at.y) * slope.y) / MAX(speed, 1);
    }
    double end = places[samples->count] = places[0] + period;
    for (int i = 1; i < samples->count; i++) {
        double step = samples->lengths[i] - samples->lengths[i - 1];
        double left = period - samples->lengths[i];
        places[i] =
            CLAMP(places[i], places[i - 1] + step / STRETCH, places[i - 1] + step * STRETCH);
        places[i] = CLAMP(places[i], end - left * STRETCH, end - left / STRETCH);
    }
}

static double distance_to_segment(StPoint point, StPoint a, StPoint b) {
    double along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) /
                   ((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
    return distance(point, mix(a, b, CLAMP(along, 0, 1)));
}

/* The furthest that each span strays: at the samples, and at short steps between them. */
static void measure(StSpline *spline, const Samples *samples, double step, double *errors) {
    for (int i = 0; i < samples->count; i++) {
        double place = samples->places[i], end = samples->places[i + 1];
        for (bool between = false; place < end; between = true) {
            StSplinePoint at = st_spline_at(spline, place);
            double error =
                between ? distance_to_segment(at.point, samples->points[i], samples->points[i + 1])
                        : distance(at.point, samples->points[i]);
            errors[at.span] = MAX(errors[at.span], error);
            place += MAX(MIN(step / at.top_speed, at.to_end), 1e-6);
        }
    }
}

/* Halves the spans that stray too far and further than their neighbours, which that may cure too.
 */
static bool add_knots(const StSpline *spline, const double *errors, double limit, GArray *knots) {
    int count = spline->count;
    for (int span = 0; span < count; span++) {
        double knot = fmod((st_spline_knot(spline, span) + st_spline_knot(spline, span + 1)) / 2,
                           spline->period);
        double rival = MAX(errors[(span + 1) % count], errors[(span + count - 1) % count]);
        if (errors[span] > limit && (errors[span] >= rival || errors[span] > HOPELESS * limit))
            g_array_append_val(knots, knot);
    }
    g_array_sort(knots, st_compare_doubles);
    return (int)knots->len > count;
}

/* The contour's own straight pieces, which are within any tolerance. */
static GArray *as_polygon(const GArray *ring) {
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(StPoint));
    for (guint i = 0; i < 3 * ring->len; i++) {
        StPoint point = mix(g_array_index(ring, StPoint, i / 3),
                            g_array_index(ring, StPoint, (i / 3 + 1) % ring->len), i % 3 / 3.0);
        g_array_append_val(curves, point);
    }
    return curves;
}

/* Returns how far each span strays, for g_free(). */
static double *fit_knots(StSpline *spline, const GArray *knots, Samples *samples,
                         double tolerance) {
    st_spline_init(spline, knots, samples->lengths[samples->count]);
    for (int i = 0; i < spline->count; i++)
        spline->controls[i] = point_at(samples, samples->places, st_spline_anchor(spline, i));
    for (int round = 0; round < FITS_PER_ROUND; round++) {
        st_spline_fit(spline, samples->points, samples->places, samples->count);
        adjust_places(spline, samples);
    }
    double *errors = g_new0(double, spline->count);
    measure(spline, samples, MIN(tolerance, 1), errors);
    return errors;
}

/* NULL where knots do not help. */
static GArray *fit_by_adding(GArray *knots, Samples *samples, double tolerance) {
    while ((int)knots->len <= samples->count + FEWEST_SPANS) {
        g_auto(StSpline) spline;
        g_autofree double *errors = fit_knots(&spline, knots, samples, tolerance);
        if (!add_knots(&spline, errors, SAFETY * tolerance, knots))
            return st_spline_to_beziers(&spline);
    }
    return NULL;
}

/* Halving leaves more knots than are needed. This tries without every third plain one, from `first`
 * on, and puts back those that are missed. Returns the curves, or NULL if no knot can go. */
static GArray *fit_by_dropping(GArray *knots, int first, Samples *samples, double tolerance) {
    const double *all = (const double *)knots->data;
    int count = (int)knots->len;
    g_autofree bool *dropped = g_new0(bool, count);
    for (int i = first, left = count; i < count && left > FEWEST_SPANS; i += DROP_ONE_IN)
        left -= dropped[i] =
            all[i] != all[(i + 1) % count] && all[i] != all[(i + count - 1) % count];
    for (int attempt = 0; attempt < DROP_ATTEMPTS; attempt++) {
        g_autoptr(GArray) fewer = g_array_new(FALSE, FALSE, sizeof(double));
        for (int i = 0; i < count; i++)
            g_array_append_vals(fewer, &all[i], !dropped[i]);
        if ((int)fewer->len == count)
            break;
        g_auto(StSpline) spline;
        g_autofree double *errors = fit_knots(&spline, fewer, samples, tolerance);
        bool fits = true;
        for (int i = 0; i < count; i++) {
            if (errors[st_spline_at(&spline, all[i]).span] <= SAFETY * tolerance)
                continue;
            fits = false;
            for (int near = -attempt; near <= attempt; near++)
                dropped[(i + near + count) % count] = false;
        }
        if (fits) {
            g_array_append_vals(g_array_set_size(knots, 0), fewer->data, fewer->len);
            return st_spline_to_beziers(&spline);
        }
    }
    return NULL;
}

static GArray *fit(Samples *samples, double tolerance) {
    g_autoptr(GArray) knots = first_knots(samples, tolerance);
    GArray *curves = fit_by_adding(knots, samples, tolerance);
    for (int round = 0; curves && round < DROP_ROUNDS; round++) {
        GArray *fewer = fit_by_dropping(knots, round % DROP_ONE_IN, samples, tolerance);
        if (fewer) {
            g_array_unref(curves);
            curves = fewer;
        }
    }
    return curves;
}

GArray *st_bezier_fit(const GArray *ring, double tolerance) {
    Samples samples = sample_ring(ring, MIN(1.5 * tolerance, 1));
    GArray *curves = samples.count >= FEWEST_SPANS ? fit(&samples, tolerance) : NULL;
    g_free(samples.points);
    g_free(samples.lengths);
    g_free(samples.places);
    return curves ? curves : as_polygon(ring);
}
