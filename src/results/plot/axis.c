#include "results/plot/axis.h"

#define MINUS_SIGN "\u2212"

static double warp(const StAxis *axis, double value) {
    return axis->logarithmic ? log10(value) : value;
}

static double unwarp(const StAxis *axis, double value) {
    return axis->logarithmic ? pow(10, value) : value;
}

void st_axis_fit(StAxis *axis, StRange data) {
    double low = warp(axis, data.low), high = warp(axis, data.high);
    if (!isfinite(high - low)) {
        low = 0;
        high = 1;
    }
    double margin = high - low <= 1e-7 * fabs(high) ? fmax(0.5, 1e-3 * fabs(high))
                    : axis->tight                   ? 0
                                                    : 0.05 * (high - low);
    StRange fitted = {unwarp(axis, low - margin), unwarp(axis, high + margin)};
    StRange range = {isfinite(warp(axis, axis->wanted.low)) ? axis->wanted.low : fitted.low,
                     isfinite(warp(axis, axis->wanted.high)) ? axis->wanted.high : fitted.high};
    axis->range = range.high - range.low > 1e-12 * fabs(range.high) ? range : fitted;
}

void st_axis_place(StAxis *axis, double start, double end) {
    double low = warp(axis, axis->range.low), high = warp(axis, axis->range.high);
    axis->scale = (axis->reversed ? start - end : end - start) / (high - low);
    axis->offset = (axis->reversed ? end : start) - axis->scale * low;
}

double st_axis_to_data(const StAxis *axis, double screen) {
    return unwarp(axis, (screen - axis->offset) / axis->scale);
}

double st_round_step(double value) {
    double power = pow(10, floor(log10(value))), digits = value / power * (1 - 1e-9);
    return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

static void add_tick(GArray *ticks, double value, const char *format) {
    StTick tick = {.value = value};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (format)
        g_snprintf(tick.label, sizeof tick.label, "%s%s", value < 0 ? MINUS_SIGN : "",
                   g_ascii_formatd(digits, sizeof digits, format, fabs(value)));
    g_array_append_val(ticks, tick);
}

static void add_even_ticks(GArray *ticks, const StAxis *axis, double room) {
    StRange range = axis->range;
    double step = fmax(st_round_step((range.high - range.low) / room), axis->whole ? 1 : 0);
    /* One label alone gives no scale. */
    if (floor(range.high / step) <= ceil(range.low / step) && !(axis->whole && step == 1))
        step = st_round_step(0.4 * step);
    char format[16] = "%.8g";
    if (step >= 1e-6 && step < 1e9)
        g_snprintf(format, sizeof format, "%%.%df", (int)fmax(ceil(-log10(step) - 1e-9), 0));
    double first = ceil(range.low / step - 1e-9);
    for (int i = 0; i <= room + 1 && (first + i - 1e-9) * step <= range.high; i++)
        add_tick(ticks, (first + i) * step, format);
}

static void label_power(StTick *tick, int power) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    int size = ABS(power);
    g_snprintf(tick->label, sizeof tick->label, "10%s%s%s%s", power < 0 ? "⁻" : "",
               size >= 100 ? raised[size / 100] : "", size >= 10 ? raised[size / 10 % 10] : "",
               raised[size % 10]);
}

static void add_decade_ticks(GArray *ticks, StRange range, double room) {
    double decades = log10(range.high / range.low);
    int every = (int)ceil(decades / room);
    bool plain = range.low > 5e-4 && range.high < 5e4;
    for (int power = (int)floor(log10(range.low)); power <= log10(range.high); power++)
        for (int digit = 1; digit < (every > 1 ? 2 : 10); digit++) {
            double value = digit * pow(10, power);
            if (value < range.low * (1 - 1e-9) || value > range.high * (1 + 1e-9))
                continue;
            bool labelled =
                digit == 1 ? power % every == 0 : decades < 2 && (digit == 2 || digit == 5);
            add_tick(ticks, value, labelled ? "%g" : NULL);
            StTick *tick = &g_array_index(ticks, StTick, ticks->len - 1);
            if (labelled && !plain && decades >= 2)
                label_power(tick, power);
        }
}

GArray *st_axis_ticks(const StAxis *axis, double room) {
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(StTick));
    room = CLAMP(room, 3, 40);
    if (axis->logarithmic && axis->range.high > 6 * axis->range.low)
        add_decade_ticks(ticks, axis->range, room);
    else
        add_even_ticks(ticks, axis, room);
    return ticks;
}
