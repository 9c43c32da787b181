#include "results/measure/measurement.h"

double st_student_95(int degrees_of_freedom) {
    static const double exact[] = {NAN, 12.706, 4.303, 3.182, 2.776};
    if (degrees_of_freedom < (int)G_N_ELEMENTS(exact))
        return exact[MAX(degrees_of_freedom, 0)];
    /* The Cornish-Fisher series, good to 0.002 from here on. */
    double inverse = 1.0 / degrees_of_freedom;
    return 1.95996 + inverse * (2.37227 + inverse * (2.8225 + inverse * 2.5558));
}

StFinding *st_subject_find_mean(const StMeasurement *measurement, StSubject *subject,
                                const char *quantity, const double *values, size_t stride,
                                int count, const char *unit) {
    StLineFit moments = {0};
    for (int i = 0; i < count; i++)
        st_line_fit_add(&moments, *(const double *)((const char *)values + i * stride), 0);
    double used = moments.count, mean = used > 0 ? moments.mean_x : NAN;
    double reach = st_student_95((int)used - 1) * sqrt(moments.xx / (used - 1) / used);
    StFinding *finding = st_subject_find(measurement, subject, quantity, mean, unit);
    finding->low = mean - reach;
    finding->high = mean + reach;
    return finding;
}

void st_line_fit_add(StLineFit *fit, double x, double y) {
    if (!isfinite(x + y))
        return;
    double from_mean = x - fit->mean_x, share = 1 / ++fit->count;
    fit->mean_x += from_mean * share;
    fit->mean_y += (y - fit->mean_y) * share;
    fit->xx += from_mean * (x - fit->mean_x);
    fit->xy += from_mean * (y - fit->mean_y);
}

double st_line_fit_slope(const StLineFit *fit) {
    return fit->xx > 0 ? fit->xy / fit->xx : NAN;
}

double st_line_fit_at(const StLineFit *fit, double x) {
    return fit->mean_y + st_line_fit_slope(fit) * (x - fit->mean_x);
}
