/* Velocity: central differences on uneven times, one-sided beside a gap. */
#include "core/error.h"
#include "results/measure/measurement.h"

/* The mean velocity since the sample before, or NaN across a gap. */
static StPoint step_velocity(const StMeasurement *measurement, const StSubject *subject,
                             int sample) {
    const StTimeline *line = &measurement->timeline;
    if (sample >= line->count || !line->joined[sample])
        return (StPoint){NAN, NAN};
    StPoint from = st_subject_at(measurement, subject, sample - 1);
    StPoint to = st_subject_at(measurement, subject, sample);
    double rate = 1 / (line->times[sample] - line->times[sample - 1]);
    return (StPoint){(to.x - from.x) * rate, (to.y - from.y) * rate};
}

static int velocity_at(const StMeasurement *measurement, const StSubject *subject, int sample,
                       double *values) {
    StPoint before = step_velocity(measurement, subject, sample);
    StPoint after = step_velocity(measurement, subject, sample + 1);
    StPoint velocity = isnan(before.x) ? after : before;
    if (isnan(velocity.x))
        return 0;
    if (!isnan(before.x + after.x)) {
        const double *time = &measurement->timeline.times[sample];
        double share = (time[0] - time[-1]) / (time[1] - time[-1]);
        velocity.x += share * (after.x - before.x);
        velocity.y += share * (after.y - before.y);
    }
    values[0] = velocity.x;
    values[1] = velocity.y;
    values[2] = st_length(velocity);
    return 3;
}

static void each(const StMeasurement *measurement, StSubject *subject) {
    double sums[3] = {0}, values[3], fastest = NAN, count = 0;
    for (int i = 0; i < measurement->timeline.count; i++) {
        if (!velocity_at(measurement, subject, i, values))
            continue;
        for (int j = 0; j < 3; j++)
            sums[j] += values[j];
        fastest = MAX(fastest, values[2]);
        count++;
    }
    static const char *const means[] = {"mean_vx", "mean_vy", "mean_speed"};
    for (int j = 0; j < 3; j++)
        st_subject_find(measurement, subject, means[j], count > 0 ? sums[j] / count : NAN,
                        "{L}/{T}");
    st_subject_find(measurement, subject, "max_speed", fastest, "{L}/{T}");
}

static bool write_rows(const StMeasurement *measurement, StSpool *spool, GError **error) {
    return st_measurement_write_samples(
        measurement, "vx_{L}_per_{T},vy_{L}_per_{T},speed_{L}_per_{T}", velocity_at, spool, error);
}

static StPlot *plot(const StMeasurement *measurement) {
    return st_measurement_plot_samples(measurement, velocity_at, 2, _("Speed"), "{L}/{T}");
}

const StMeasure st_velocity_measure = {.each = each, .write = write_rows, .plot = plot};
