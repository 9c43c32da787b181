/* Prints the processor seconds that the library takes for what regions.py compares.
 *   time-regions place IMAGE COUNT
 *   time-regions judge IMAGE SIDE
 *   time-regions table TRACKS.csv ROWS */
#include "core/table.h"
#include "regions/place.h"
#include "regions/quality.h"
#include "source/source.h"

#include <stdio.h>
#include <time.h>

static bool read_table(const char *path, int rows) {
    const char *names[] = {"track_id", "frame", "time_s",  "x",       "y", "dx",
                           "dy",       "score", "sigma_x", "sigma_y", NULL};
    g_autoptr(StTable) table = st_table_open(path, names, NULL);
    double value;
    for (; table && st_table_next(table, NULL); rows--)
        for (int column = 0; names[column]; column++)
            if (!st_table_number(table, column, &value, NULL))
                return false;
    return rows == 0;
}

static bool look_at(const StBatch *picture, const char *job, int number) {
    g_autoptr(GPtrArray) regions = st_region_list_new();
    if (g_str_equal(job, "place"))
        return st_regions_place(picture, &(StPlacement){.count = number, .threads = 1}, regions,
                                NULL);
    g_autoptr(StRegion) region = st_region_new(ST_SHAPE_ELLIPSE, (StRect){20, 20, number, number});
    return st_region_quality(picture, region, 16) == ST_QUALITY_GOOD;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    int number = (int)g_ascii_strtoll(argv[3], NULL, 10);
    bool is_table = g_str_equal(argv[1], "table");
    const char *paths[] = {argv[2], NULL};
    g_autoptr(StSource) source =
        is_table ? NULL : st_source_open(paths, &ST_SOURCE_OPTIONS_DEFAULT, NULL);
    g_autoptr(StBatch) picture = source ? st_source_read(source, 0, NULL) : NULL;
    clock_t start = clock();
    bool done =
        is_table ? read_table(argv[2], number) : picture && look_at(picture, argv[1], number);
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return !done;
}
