#include "regions/curves.h"

#include <math.h>
#include <string.h>

enum {
    CURVE_STEPS = 16,
    SPLINE_SWEEPS = 40, /* each at least halves the error */
};

void st_ring_add_bezier(GArray *ring, const StPoint *controls, int count) {
    StPoint start = g_array_index(ring, StPoint, ring->len - 1);
    for (int step = 1; count > 1 && step < CURVE_STEPS; step++) {
        StPoint points[4] = {start};
        memcpy(points + 1, controls, count * sizeof *controls);
        double t = (double)step / CURVE_STEPS;
        for (int left = count; left > 0; left--)
            for (int i = 0; i < left; i++) {
                points[i].x += t * (points[i + 1].x - points[i].x);
                points[i].y += t * (points[i + 1].y - points[i].y);
            }
        g_array_append_val(ring, points[0]);
    }
    g_array_append_vals(ring, &controls[count - 1], 1);
}

void st_ring_add_rounded_box(GArray *ring, StRect box, int diameter) {
    StPoint centre = st_region_centre(&(StRegion){.box = box});
    double across = MIN(diameter, box.width) / 2.0, down = MIN(diameter, box.height) / 2.0;
    for (int corner = 0; corner < 4; corner++) {
        double x = centre.x + (corner == 0 || corner == 3 ? 1 : -1) * (box.width / 2.0 - across);
        double y = centre.y + (corner < 2 ? 1 : -1) * (box.height / 2.0 - down);
        for (int step = 0; step <= CURVE_STEPS; step++) {
            double angle = G_PI_2 * (corner + (double)step / CURVE_STEPS);
            StPoint point = {(float)(x + across * cos(angle)), (float)(y + down * sin(angle))};
            g_array_append_val(ring, point);
        }
    }
}

typedef struct {
    StPoint point, slope;
    double span; /* of the parameter, to the next knot */
} Knot;

/* The slope at which the curvature is the same on both sides of the knot. */
static StPoint balanced_slope(const Knot *before, const Knot *knot, const Knot *after) {
    double left = before->span, right = knot->span, scale = 0.5 / (left + right);
    StPoint from = before->point, at = knot->point, to = after->point;
    return (StPoint){
        scale * (right * (3 * (at.x - from.x) / left - before->slope.x) +
                 left * (3 * (to.x - at.x) / right - after->slope.x)),
        scale * (right * (3 * (at.y - from.y) / left - before->slope.y) +
                 left * (3 * (to.y - at.y) / right - after->slope.y)),
    };
}

static StPoint along_slope(const Knot *knot, double distance) {
    return (StPoint){knot->point.x + knot->slope.x * distance,
                     knot->point.y + knot->slope.y * distance};
}

void st_ring_fit_spline(GArray *ring) {
    guint count = ring->len;
    g_autofree Knot *knots = g_new0(Knot, count);
    for (guint i = 0; i < count; i++) {
        StPoint point = g_array_index(ring, StPoint, i);
        StPoint next = g_array_index(ring, StPoint, (i + 1) % count);
        knots[i].point = point;
        knots[i].span = fmax(sqrt(hypot(next.x - point.x, next.y - point.y)), 1e-3);
    }
    for (int sweep = 0; sweep < SPLINE_SWEEPS; sweep++)
        for (guint i = 0; i < count; i++)
            knots[i].slope =
                balanced_slope(&knots[(i + count - 1) % count], &knots[i], &knots[(i + 1) % count]);
    g_array_set_size(ring, MIN(count, 1));
    for (guint i = 0; i < count; i++) {
        const Knot *from = &knots[i], *to = &knots[(i + 1) % count];
        StPoint controls[] = {along_slope(from, from->span / 3), along_slope(to, -from->span / 3),
                              to->point};
        st_ring_add_bezier(ring, controls, 3);
    }
}
