#include "regions/grid.h"

#include "core/error.h"

bool st_regions_grid(StRect area, int size, int step, GPtrArray *regions, GError **error) {
    g_return_val_if_fail(step > 0, false);
    if (!st_region_check(&(StRegion){.box = {area.x, area.y, size, size}}, error))
        return false;
    if (size > area.width || size > area.height)
        return st_fail(error, ST_ERROR_USAGE, _("No square of %d pixels fits in %d×%d pixels"),
                       size, area.width, area.height);
    int columns = (area.width - size) / step + 1, rows = (area.height - size) / step + 1;
    if (!st_region_list_check_room(regions, (gint64)columns * rows, error))
        return false;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            StRect box = {area.x + column * step, area.y + row * step, size, size};
            g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, box));
        }
    return true;
}
