#include "results/label.h"

#include "core/error.h"
#include "core/number.h"

static void clear_label(void *label) {
    g_free(((StLabel *)label)->name);
}

GArray *st_labels_new(void) {
    GArray *labels = g_array_new(FALSE, FALSE, sizeof(StLabel));
    g_array_set_clear_func(labels, clear_label);
    return labels;
}

StLabel st_label_of_region(const StRegion *region, int id) {
    return (StLabel){.id = id,
                     .name = region->name && *region->name ? g_strdup(region->name) : NULL,
                     .centre = st_region_centre(region),
                     .width = region->box.width,
                     .height = region->box.height,
                     .start_frame = region->start_frame};
}

GArray *st_labels_of_regions(const GPtrArray *regions) {
    GArray *labels = st_labels_new();
    for (guint i = 0; i < regions->len; i++) {
        StLabel label = st_label_of_region(regions->pdata[i], (int)i);
        g_array_append_val(labels, label);
    }
    return labels;
}

char *st_label_text(const StLabel *label) {
    return label->name ? g_strdup(label->name) : g_strdup_printf("%d", label->id);
}

static bool parse_ids(const char *word, int *first, int *last) {
    g_auto(GStrv) ends = g_strsplit(word, "-", 2);
    return ends[0] && st_parse_int(ends[0], 0, G_MAXINT, first) &&
           st_parse_int(ends[1] ? ends[1] : ends[0], 0, G_MAXINT, last);
}

/* Ids come before names, so that a list of ids means the same whatever the names are. */
static bool select_word(const GArray *labels, const char *word, GArray *chosen, bool *taken) {
    int first = 0, last = G_MAXINT;
    bool by_id = !word || parse_ids(word, &first, &last), found = false;
    for (int pass = by_id ? 0 : 1; pass < 2 && !found; pass++)
        for (int i = 0; i < (int)labels->len; i++) {
            const StLabel *label = &g_array_index(labels, StLabel, i);
            if (pass == 0 ? label->id < first || label->id > last
                          : !label->name || g_strcmp0(label->name, word) != 0)
                continue;
            if (!taken[i])
                g_array_append_val(chosen, i);
            taken[i] = found = true;
        }
    return found;
}

bool st_labels_means_all(const char *list) {
    return !list || g_ascii_strcasecmp(list, "all") == 0;
}

GArray *st_labels_select(const GArray *labels, const char *list, GError **error) {
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree bool *taken = g_new0(bool, labels->len + 1);
    bool all = st_labels_means_all(list);
    /* The whole list first, for a name with a comma in it. */
    if (select_word(labels, all ? NULL : list, chosen, taken) || all)
        return g_steal_pointer(&chosen);

    g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
    for (char **word = words; *word; word++)
        if (!select_word(labels, g_strstrip(*word), chosen, taken)) {
            g_set_error(error, ST_ERROR, ST_ERROR_USAGE,
                        _("No region has the id or name “%s”; ids count from 0"), *word);
            return NULL;
        }
    return g_steal_pointer(&chosen);
}
