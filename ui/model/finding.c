#include "model/finding.h"

#include "core/error.h"
#include "filter/alike.h"
#include "filter/wand.h"
#include "model/edits.h"
#include "model/review.h"
#include "model/viewing.h"
#include "regions/files.h"
#include "regions/place.h"

#include <math.h>

typedef struct Search Search;

struct Search {
    bool (*find)(Search *search, GError **error);
    int frame;
    int count, size, model;
    double min_score;
    StPoint pixel;
    char *path;

    StMovie *movie;
    StReel *reel;
    StPicture *picture;
    GPtrArray *present; /* the regions so far, as they lie on the frame */
    GPtrArray *found, *warnings;
};

static bool place(Search *search, GError **error) {
    guint before = search->present->len;
    StPlacement placement = {.count = search->count, .width = search->size, .height = search->size};
    if (!st_regions_place(search->picture->batch, &placement, search->present, error))
        return false;
    for (guint i = before; i < search->present->len; i++)
        g_ptr_array_add(search->found, st_region_copy(search->present->pdata[i]));
    return true;
}

static bool is_marked(const GPtrArray *regions, const StRegion *candidate) {
    StPoint centre = st_region_centre(candidate);
    for (guint i = 0; i < regions->len; i++) {
        StPoint other = st_region_centre(regions->pdata[i]);
        if (fabs(other.x - centre.x) < candidate->box.width / 4.0 &&
            fabs(other.y - centre.y) < candidate->box.height / 4.0)
            return true;
    }
    return false;
}

static bool find_alike(Search *search, GError **error) {
    g_autoptr(GPtrArray) matches = st_find_alike(
        search->picture->batch, search->present->pdata[search->model], search->min_score, 0, error);
    if (!matches)
        return false;
    for (guint i = 0; i < matches->len; i++)
        if (!is_marked(search->present, matches->pdata[i]))
            g_ptr_array_add(search->found, st_region_copy(matches->pdata[i]));
    return search->found->len ||
           st_fail(error, ST_ERROR_INPUT,
                   _("Nothing unmarked on this frame is that much like the region. Try a lower "
                     "likeness, or a tighter box."));
}

static bool outline(Search *search, GError **error) {
    StRegion *region = st_region_from_object(search->picture->batch, (int)round(search->pixel.x),
                                             (int)round(search->pixel.y), error);
    if (region)
        g_ptr_array_add(search->found, region);
    return region;
}

static bool import(Search *search, GError **error) {
    StRegionFileOptions options = {
        .movie = search->movie->info, .reference = search->frame, .warnings = search->warnings};
    return st_regions_read(search->path, &options, search->found, error);
}

static bool run_search(StActivity *activity, void *data, GError **error) {
    Search *search = data;
    search->picture = st_reel_read(search->reel, search->frame, error);
    return search->picture && search->find(search, error);
}

static void add_found(void *self, void *data) {
    Search *search = data;
    guint count = search->found->len;
    if (count > 1)
        st_session_say(self,
                       g_dngettext(GETTEXT_PACKAGE, "Added %u region", "Added %u regions", count),
                       count);
    st_session_add_regions(self, search->found, search->frame);
    if (search->warnings->len) {
        g_autofree char *text = g_strjoinv("\n", (char **)search->warnings->pdata);
        st_session_warn(self, text);
    }
}

static void free_search(void *data) {
    Search *search = data;
    g_free(search->path);
    st_movie_unref(search->movie);
    st_reel_unref(search->reel);
    g_clear_pointer(&search->picture, st_picture_unref);
    g_ptr_array_unref(search->present);
    g_ptr_array_unref(search->found);
    g_ptr_array_unref(search->warnings);
    g_free(search);
}

static void start_search(StSession *self, Search search) {
    static const StActivityKind kind = {run_search, add_found, NULL, free_search, false};
    search.movie = st_movie_ref(self->movie);
    search.reel = st_reel_ref(self->reel);
    search.present = st_region_list_new();
    search.found = st_region_list_new();
    search.warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    for (int i = 0; i < st_session_count(self); i++) {
        const StEntry *entry = st_session_entry(self, i);
        StRegion *region = st_region_copy(entry->mark->region);
        StPoint from = st_region_centre(region);
        StPoint to = st_session_place(self, entry, search.frame).centre;
        region->box.x += (int)round(to.x - from.x);
        region->box.y += (int)round(to.y - from.y);
        region->start_frame = ST_START_AT_REFERENCE;
        g_ptr_array_add(search.present, region);
    }
    st_session_start(self, &kind, self, g_memdup2(&search, sizeof search), _("Adding regions…"));
}

void st_session_place_regions(StSession *self, int count, int size) {
    start_search(self, (Search){place, st_session_shown_frame(self), .count = count, .size = size});
}

void st_session_find_alike(StSession *self, const StEntry *model, double min_score) {
    int home = st_session_home_frame(self, model->mark->region);
    st_session_set_frame(self, home);
    start_search(self, (Search){find_alike, home, .model = model->index, .min_score = min_score});
}

void st_session_outline_object(StSession *self, StPoint pixel) {
    start_search(self, (Search){outline, st_session_shown_frame(self), .pixel = pixel});
}

void st_session_import_regions(StSession *self, const char *path) {
    st_session_set_frame(self, self->plan.reference_first);
    start_search(self, (Search){import, self->plan.reference_first, .path = g_strdup(path)});
}
