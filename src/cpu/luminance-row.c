/* Colour to grey, in loops that the compiler vectorises for each instruction set. */
#include "core/portable.h"
#include "cpu/level.h"
#include "source/luminance.h"

/* Rec. 601 in 16 fractional bits. They add up to one, so grey stays as it is. */
enum {
    RED = 19595,
    GREEN = 38470,
    BLUE = 7471,
    HALF = 1 << 15,
};

#define INTEGER_MIX(r, g, b) \
    ((RED * (uint32_t)(r) + GREEN * (uint32_t)(g) + BLUE * (uint32_t)(b) + HALF) >> 16)
#define FLOAT_MIX(r, g, b) (0.299 * (r) + 0.587 * (g) + 0.114 * (b))

/* Interleaved pixels are read through one pointer at constant offsets, which lets the compiler
 * load them whole and shuffle. */
#define DEFINE_CONVERSION(name, Sample, MIX)                                             \
    typedef Sample name##_sample;                                                        \
    ST_INLINE void name##_packed(const name##_sample *restrict pixel, int step, int red, \
                                 int width, name##_sample *restrict grey) {              \
        for (int x = 0; x < width; x++, pixel += step)                                   \
            grey[x] = (Sample)MIX(pixel[red], pixel[1], pixel[2 - red]);                 \
    }                                                                                    \
    static void name(const StColourRow *row, int channel, int width,                     \
                     name##_sample *restrict grey) {                                     \
        const name##_sample *r = row->rgb[0], *g = row->rgb[1], *b = row->rgb[2];        \
        ptrdiff_t step = row->step;                                                      \
        bool rgb = g == r + 1 && b == g + 1, bgr = g == b + 1 && r == g + 1;             \
        if (channel >= 0)                                                                \
            for (int x = 0; x < width; x++)                                              \
                grey[x] = ((const name##_sample *)row->rgb[channel])[x * step];          \
        else if (step == 1)                                                              \
            for (int x = 0; x < width; x++)                                              \
                grey[x] = (Sample)MIX(r[x], g[x], b[x]);                                 \
        else if (step == 3 && rgb)                                                       \
            name##_packed(r, 3, 0, width, grey);                                         \
        else if (step == 3 && bgr)                                                       \
            name##_packed(b, 3, 2, width, grey);                                         \
        else if (step == 4 && rgb)                                                       \
            name##_packed(r, 4, 0, width, grey);                                         \
        else if (step == 4 && bgr)                                                       \
            name##_packed(b, 4, 2, width, grey);                                         \
        else                                                                             \
            for (int x = 0; x < width; x++)                                              \
                grey[x] = (Sample)MIX(r[x * step], g[x * step], b[x * step]);            \
    }

DEFINE_CONVERSION(convert_u8, uint8_t, INTEGER_MIX)
DEFINE_CONVERSION(convert_u16, uint16_t, INTEGER_MIX)
DEFINE_CONVERSION(convert_f32, float, FLOAT_MIX)

ST_CPU_DECLARE(st_colour_to_grey, st_colour_row_to_grey);

void ST_CPU_NAME(st_colour_row_to_grey)(const StColourRow *row, int channel, int width,
                                        void *grey) {
    if (row->type == ST_SAMPLE_U8)
        convert_u8(row, channel, width, grey);
    else if (row->type == ST_SAMPLE_U16)
        convert_u16(row, channel, width, grey);
    else
        convert_f32(row, channel, width, grey);
}
