#include "source/images/calibration.h"

#include "core/number.h"

enum {
    INCH_UM = 25400,
    CENTIMETRE_UM = 10000,
};

/* What files say, beside what people type. ImageJ escapes the characters past ASCII. */
static const StUnit stored_lengths[] = {
    {"\\u00b5m \\u03bcm", 1, 1},          {"pm", 1, 1e6},
    {"\\u00c5 \\u212b angstrom", 1, 1e4}, {"meter metre", 1e6, 1},
    {"in inch inches", INCH_UM, 1},       {0},
};
static const StUnit stored_times[] = {
    {"\\u00b5s \\u03bcs", 1, 1e6},
    {0},
};

static double unit_size(const char *unit, const StUnit *typed, const StUnit *stored) {
    g_autofree char *quantity = g_strconcat("1 ", unit, NULL);
    g_strdelimit(quantity + 2, quantity[2] == '\xb5' ? "\xb5" : "", 'u'); /* µ in Latin-1 */
    double size = NAN;
    if (*unit && !st_parse_quantity(quantity, typed, &size))
        st_parse_quantity(quantity, stored, &size);
    return size;
}

double st_length_unit_um(const char *unit) {
    return unit_size(unit, st_length_units, stored_lengths);
}

double st_time_unit_s(const char *unit) {
    return unit_size(unit, st_time_units, stored_times);
}

double st_believable_pixel_size(double size_um, double unit_um) {
    static const int usual_dpi[] = {72, 96, 120, 144, 150, 180, 200, 240, 300, 600, 1200, 2400};
    double dpi = INCH_UM / size_um;
    if (!(size_um > 0) || isinf(size_um) || (unit_um == INCH_UM && dpi < 1000) ||
        (unit_um == CENTIMETRE_UM && size_um == unit_um))
        return NAN;
    /* Converters carry 72 and 300 dpi over into any unit. */
    for (size_t i = 0; i < G_N_ELEMENTS(usual_dpi); i++)
        if (fabs(dpi / usual_dpi[i] - 1) < 5e-4 &&
            (unit_um >= CENTIMETRE_UM || usual_dpi[i] <= 96 || usual_dpi[i] == 300))
            return NAN;
    return size_um;
}

double st_leading_number(const char *text) {
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : NAN;
    return end != text && isfinite(number) ? number : NAN;
}
