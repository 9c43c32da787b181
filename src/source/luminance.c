#include "source/luminance.h"

#include "cpu/level.h"

ST_CPU_DECLARE(st_colour_to_grey, st_colour_row_to_grey);

void st_colour_to_grey(const StColourRow *row, int channel, int width, void *grey) {
    static gsize level_plus_one;
    if (g_once_init_enter(&level_plus_one))
        g_once_init_leave(&level_plus_one, st_cpu_level() + 1);
    StCpuLevel level = (StCpuLevel)(level_plus_one - 1);
    ST_CPU_PICK(st_colour_row_to_grey, level)(row, channel, width, grey);
}
