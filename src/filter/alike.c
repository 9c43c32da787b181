#include "filter/alike.h"

#include "core/error.h"
#include "filter/finder.h"

static int compare_places(const void *first, const void *second) {
    const StMatch *a = first, *b = second;
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

GPtrArray *st_find_alike(const StBatch *picture, const StRegion *model, double min_score,
                         int threads, GError **error) {
    StRect box = model->box;
    StSearch search = {.min_score = min_score,
                       .area = {0, 0, picture->format.width - box.width + 1,
                                picture->format.height - box.height + 1}};
    g_autoptr(GPtrArray) copies = st_region_list_new();
    if (search.area.width < 1 || search.area.height < 1)
        return g_steal_pointer(&copies);
    g_autoptr(StFinder) finder = st_finder_new(picture, model, &search, NULL, threads, error);
    StBatch first = *picture;
    first.count = 1;
    g_autoptr(GPtrArray) lists = finder ? st_finder_search(finder, &first, error) : NULL;
    GArray *matches = lists ? lists->pdata[0] : NULL;
    if (!matches || !st_region_list_check_room(copies, matches->len, error))
        return NULL;
    g_array_sort(matches, compare_places);
    for (guint i = 0; i < matches->len; i++) {
        StMatch match = g_array_index(matches, StMatch, i);
        if (2 * abs(match.x - box.x) < box.width && 2 * abs(match.y - box.y) < box.height)
            continue;
        StRegion *copy = st_region_copy(model);
        copy->box.x = match.x, copy->box.y = match.y;
        g_clear_pointer(&copy->name, g_free);
        g_array_set_size(copy->manual, 0);
        g_ptr_array_add(copies, copy);
    }
    return g_steal_pointer(&copies);
}
