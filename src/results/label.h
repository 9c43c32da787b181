/* What results need to know of a region, and how users refer to one. */
#pragma once

#include "regions/region.h"

typedef struct {
    int id;            /* the track_id */
    char *name;        /* may be NULL */
    StPoint centre;    /* NaN for a track in a CSV that never has a position */
    int width, height; /* 0 where unknown, as after reading a CSV */
    int start_frame;
} StLabel;

/* An empty array of StLabel that owns the names. */
GArray *st_labels_new(void);
GArray *st_labels_of_regions(const GPtrArray *regions);
StLabel st_label_of_region(const StRegion *region, int id);

/* The name, or else the id. */
char *st_label_text(const StLabel *label);

/* The indices, as int, of those that `list` refers to: ids, ranges of ids such as 4-9, and names,
 * joined by commas. "all" and NULL mean every one. They come in the order given, each once. */
GArray *st_labels_select(const GArray *labels, const char *list, GError **error);
bool st_labels_means_all(const char *list);
