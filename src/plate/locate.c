/* First the shift of the whole arrangement, from a few regions sought everywhere; then each region
 * near where that shift puts it. Sought alone, two like pillars would land on the better one. */
#include "plate/locate.h"

#include "core/error.h"
#include "regions/quality.h"
#include "results/label.h"
#include "results/median.h"
#include "track/scores.h"

#include <math.h>

enum {
    MAX_ANCHORS = 8,
    SURE_ANCHORS = 3, /* so many that agree, and have no look-alikes, spare the search for more */
    KEPT_PEAKS = 32,  /* of an anchor's best, and as many of its nearest */
};

#define PEAK_FLOOR 0.3f
/* Of the distance to the nearest region: under half, so that no two can claim one feature. */
#define REACH_SHARE 0.45
/* What a region's score loses for lying a whole reach from where the others put it. */
#define STRAIN_COST 0.05
#define LEAST_CLEAR_LEAD 0.04
#define LEAST_SURE_LEAD 0.25

typedef struct {
    int frame;
    bool featureless; /* cannot be sought, so follows the others */
    int neighbour;    /* the nearest region, or -1 */
    double spacing;   /* to that one */
    double reach;     /* how far from the common shift it may lie */
} Mark;

struct StLocator {
    GPtrArray *regions;
    Mark *marks;
    GHashTable *pictures; /* the project's frames, by number */
};

typedef struct {
    StPoint shift;
    double score;
} Match;

/* One way to lay the anchors on the movie. */
typedef struct {
    Match match;
    int peaks[MAX_ANCHORS]; /* each anchor's, or -1 */
} Arrangement;

typedef struct {
    const StLocator *locator;
    StSource *movie;
    int threads;
    GHashTable *pictures; /* the movie's */
    int anchor_count, anchors[MAX_ANCHORS];
    GPtrArray *peaks; /* per anchor, a GArray of Match */
} Search;

static double distance(StPoint a, StPoint b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static double length(StPoint shift) {
    return distance(shift, (StPoint){0});
}

/* The lowest score that could be the true match beside this best one. The closer the best is to
 * perfect, the less room it leaves. */
static double plausible_floor(double best) {
    return best - MIN(1.02 - best, 0.12);
}

static GHashTable *new_pictures(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)st_batch_free);
}

static const StBatch *read_picture(GHashTable *pictures, StSource *source, int frame,
                                   GError **error) {
    StBatch *picture = g_hash_table_lookup(pictures, GINT_TO_POINTER(frame));
    if (picture)
        return picture;
    picture = st_source_read(source, frame, error);
    if (picture)
        g_hash_table_insert(pictures, GINT_TO_POINTER(frame), picture);
    return picture;
}

static int compare_centres(const void *a, const void *b, void *regions) {
    const GPtrArray *list = regions;
    double left = st_region_centre(list->pdata[*(const int *)a]).x;
    double right = st_region_centre(list->pdata[*(const int *)b]).x;
    return (left > right) - (left < right);
}

static void find_neighbours(StLocator *locator) {
    GPtrArray *regions = locator->regions;
    int count = (int)regions->len;
    g_autofree int *by_x = g_new(int, count);
    for (int i = 0; i < count; i++)
        by_x[i] = i;
    qsort_r(by_x, count, sizeof *by_x, compare_centres, regions);
    for (int i = 0; i < count; i++) {
        Mark *mark = &locator->marks[by_x[i]];
        StPoint centre = st_region_centre(regions->pdata[by_x[i]]);
        for (int step = -1; step <= 1; step += 2)
            for (int j = i + step; j >= 0 && j < count; j += step) {
                StPoint other = st_region_centre(regions->pdata[by_x[j]]);
                if (fabs(other.x - centre.x) >= mark->spacing)
                    break;
                if (fabs(other.y - centre.y) < mark->spacing &&
                    distance(other, centre) < mark->spacing) {
                    mark->spacing = distance(other, centre);
                    mark->neighbour = by_x[j];
                }
            }
        mark->reach = mark->neighbour < 0 ? ST_DEFAULT_RADIUS
                                          : MAX(REACH_SHARE * mark->spacing, ST_DEFAULT_RADIUS);
    }
}

StLocator *st_locator_new(const StProject *project, StSource *marked, GError **error) {
    StFramePlan plan;
    if (!st_settings_plan(&project->settings, st_source_info(marked)->frames, &plan, error))
        return NULL;
    g_autoptr(StLocator) locator = g_new0(StLocator, 1);
    locator->regions = g_ptr_array_ref(project->regions);
    locator->marks = g_new0(Mark, project->regions->len);
    locator->pictures = new_pictures();
    for (unsigned i = 0; i < project->regions->len; i++) {
        const StRegion *region = project->regions->pdata[i];
        int frame = region->start_frame == ST_START_AT_REFERENCE ? plan.reference_first
                                                                 : region->start_frame;
        const StBatch *picture = read_picture(locator->pictures, marked, frame, error);
        if (!picture)
            return NULL;
        locator->marks[i] = (Mark){
            .frame = frame,
            .featureless = st_region_quality(picture, region, 1) == ST_QUALITY_FEATURELESS,
            .neighbour = -1,
            .spacing = INFINITY,
        };
    }
    find_neighbours(locator);
    return g_steal_pointer(&locator);
}

void st_locator_free(StLocator *locator) {
    if (!locator)
        return;
    g_ptr_array_unref(locator->regions);
    g_hash_table_unref(locator->pictures);
    g_free(locator->marks);
    g_free(locator);
}

/* How far a box may reach past the frame. What little is left of one further out fits anywhere. */
static double overhang(int start, int size, int frame_size) {
    return MAX(size / 4.0, MAX(-start, start + size - frame_size) + 2);
}

/* The Matches in `to` of what `region` covers in `from`, within `reach` of a shift; best first. */
static GArray *find_matches(const Search *search, const StBatch *from, const StBatch *to,
                            const StRegion *region, StPoint shift, double reach, float floor,
                            GError **error) {
    g_autoptr(StScorer) scorer = st_scorer_new(from, region, NULL, search->threads, error);
    if (!scorer)
        return NULL;

    /* The margin keeps a slope at the area's edge from passing for a peak. */
    StRect box = region->box;
    double x = box.x + shift.x, y = box.y + shift.y, margin = reach + 2;
    double over_x = overhang(box.x, box.width, from->format.width);
    double over_y = overhang(box.y, box.height, from->format.height);
    int left = (int)fmax(x - margin, -over_x), top = (int)fmax(y - margin, -over_y);
    int right = (int)fmin(x + margin, to->format.width - box.width + over_x);
    int bottom = (int)fmin(y + margin, to->format.height - box.height + over_y);
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Match));
    if (right < left || bottom < top)
        return g_steal_pointer(&matches);
    StRect area = {left, top, right - left + 1, bottom - top + 1};
    g_autoptr(GArray) peaks = st_scorer_peaks(scorer, to, 0, area, floor, error);
    if (!peaks)
        return NULL;
    for (unsigned i = 0; i < peaks->len; i++) {
        StScorePeak peak = g_array_index(peaks, StScorePeak, i);
        Match match = {{peak.x - box.x, peak.y - box.y}, peak.score};
        if (distance(match.shift, shift) <= reach)
            g_array_append_val(matches, match);
    }
    return g_steal_pointer(&matches);
}

static const StBatch *picture_of(const Search *search, GHashTable *pictures, int index) {
    return g_hash_table_lookup(pictures, GINT_TO_POINTER(search->locator->marks[index].frame));
}

static GArray *seek(const Search *search, int index, StPoint shift, double reach, float floor,
                    GError **error) {
    const StLocator *locator = search->locator;
    const StBatch *picture =
        read_picture(search->pictures, search->movie, locator->marks[index].frame, error);
    return picture ? find_matches(search, picture_of(search, locator->pictures, index), picture,
                                  locator->regions->pdata[index], shift, reach, floor, error)
                   : NULL;
}

static int compare_lengths(const void *a, const void *b) {
    double left = length(((const Match *)a)->shift), right = length(((const Match *)b)->shift);
    return (left > right) - (left < right);
}

/* On a lattice the best few are a random draw, so the nearest good ones are kept too. */
static void thin_out(GArray *matches) {
    if (matches->len <= KEPT_PEAKS)
        return;
    Match *all = (Match *)matches->data;
    unsigned good = KEPT_PEAKS;
    while (good < matches->len && all[good].score >= plausible_floor(all[0].score))
        good++;
    qsort(all + KEPT_PEAKS, good - KEPT_PEAKS, sizeof *all, compare_lengths);
    g_array_set_size(matches, MIN(good, 2 * KEPT_PEAKS));
}

static bool anchors_are_sure(const Search *search) {
    for (unsigned a = 0; a < search->peaks->len; a++) {
        const GArray *list = search->peaks->pdata[a], *first = search->peaks->pdata[0];
        const Match *matches = (const Match *)list->data;
        double rival = list->len > 1 ? matches[1].score : PEAK_FLOOR;
        if (!list->len || matches[0].score - rival < LEAST_SURE_LEAD ||
            distance(matches[0].shift, g_array_index(first, Match, 0).shift) >
                ST_DEFAULT_RADIUS / 2.0)
            return false;
    }
    return true;
}

static bool seek_anchors(Search *search, GError **error) {
    const StLocator *locator = search->locator;
    g_autoptr(GArray) usable = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < (int)locator->regions->len; i++)
        if (!locator->marks[i].featureless)
            g_array_append_val(usable, i);
    if (!usable->len)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The project's regions hold nothing to find them by"));
    search->anchor_count = (int)MIN(usable->len, MAX_ANCHORS);
    for (int a = 0, count = search->anchor_count; a < search->anchor_count; a++) {
        /* Of a full set, the first three come from the list's start, middle and end. */
        int turn = count == MAX_ANCHORS ? 3 * a % count : a;
        search->anchors[a] = g_array_index(usable, int, (2 * turn + 1) * usable->len / (2 * count));
        GArray *matches =
            seek(search, search->anchors[a], (StPoint){0}, INFINITY, PEAK_FLOOR, error);
        if (!matches)
            return false;
        thin_out(matches);
        g_ptr_array_add(search->peaks, matches);
        if (count == MAX_ANCHORS && a + 1 == SURE_ANCHORS && anchors_are_sure(search))
            search->anchor_count = SURE_ANCHORS;
    }
    return true;
}

/* Lays one anchor on one of its peaks, and the others on their best within reach of that. */
static Arrangement arrange(const Search *search, int leader, int peak) {
    StPoint lead = g_array_index((GArray *)search->peaks->pdata[leader], Match, peak).shift;
    Arrangement arrangement = {0};
    double xs[MAX_ANCHORS], ys[MAX_ANCHORS];
    int placed = 0;
    for (int a = 0; a < search->anchor_count; a++) {
        const GArray *matches = search->peaks->pdata[a];
        double reach = search->locator->marks[search->anchors[a]].reach, best = 0;
        arrangement.peaks[a] = -1;
        for (int i = 0; i < (int)matches->len; i++) {
            Match match = g_array_index(matches, Match, i);
            double strain = distance(match.shift, lead) / reach;
            double score = match.score - STRAIN_COST * strain;
            if (a == leader ? i != peak : strain > 1 || score <= best)
                continue;
            best = score;
            arrangement.peaks[a] = i;
            xs[placed] = match.shift.x;
            ys[placed] = match.shift.y;
        }
        placed += arrangement.peaks[a] >= 0;
        arrangement.match.score += best / search->anchor_count;
    }
    arrangement.match.shift = (StPoint){st_median(xs, placed), st_median(ys, placed)};
    return arrangement;
}

static bool share_a_peak(const Search *search, const Arrangement *a, const Arrangement *b) {
    for (int i = 0; i < search->anchor_count; i++)
        if (a->peaks[i] >= 0 && a->peaks[i] == b->peaks[i])
            return true;
    return false;
}

/* Of the plausible arrangements, the least shifted. It is in doubt unless its rivals lie twice as
 * far. */
static StPoint common_shift(const Search *search, bool *in_doubt) {
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Arrangement));
    double best = 0;
    for (int a = 0; a < search->anchor_count; a++)
        for (int peak = 0; peak < (int)((GArray *)search->peaks->pdata[a])->len; peak++) {
            Arrangement arrangement = arrange(search, a, peak);
            best = MAX(best, arrangement.match.score);
            g_array_append_val(list, arrangement);
        }
    g_array_sort(list, compare_lengths);
    const Arrangement *chosen = NULL;
    for (unsigned i = 0; i < list->len; i++) {
        const Arrangement *next = &g_array_index(list, Arrangement, i);
        if (next->match.score < plausible_floor(best))
            continue;
        if (!chosen)
            chosen = next;
        else if (!share_a_peak(search, chosen, next))
            *in_doubt |= length(next->match.shift) < 2 * length(chosen->match.shift);
    }
    return chosen ? chosen->match.shift : (StPoint){0};
}

static Match nearest_plausible(const GArray *matches, StPoint expected) {
    if (!matches->len)
        return (Match){expected, 0};
    const Match *all = (const Match *)matches->data;
    Match chosen = all[0];
    for (unsigned i = 1; i < matches->len && all[i].score >= plausible_floor(all[0].score); i++)
        if (distance(all[i].shift, expected) < distance(chosen.shift, expected))
            chosen = all[i];
    return chosen;
}

static char *name_of(const GPtrArray *regions, int index) {
    const StRegion *region = regions->pdata[index];
    return st_label_text(&(StLabel){.id = index, .name = region->name});
}

static bool is_marked(const StLocator *locator, StPoint place) {
    for (unsigned i = 0; i < locator->regions->len; i++) {
        const StRegion *region = locator->regions->pdata[i];
        if (distance(st_region_centre(region), place) <=
            MIN(region->box.width, region->box.height) / 4.0)
            return true;
    }
    return false;
}

/* An edge or a corner scores well on many others. So what was found is sought back in the project's
 * movie: if it looks clearly more like some unmarked place there, it is that place. */
static bool check_way_back(const Search *search, const GPtrArray *regions, int index, double score,
                           GError **error) {
    const StLocator *locator = search->locator;
    if (score + LEAST_CLEAR_LEAD >= 1)
        return true;
    const StRegion *found = regions->pdata[index];
    StPoint here = st_region_centre(found), home = st_region_centre(locator->regions->pdata[index]);
    double reach = regions->len <= MAX_ANCHORS ? INFINITY : 2 * locator->marks[index].reach;
    g_autoptr(GArray) matches = find_matches(search, picture_of(search, search->pictures, index),
                                             picture_of(search, locator->pictures, index), found,
                                             (StPoint){home.x - here.x, home.y - here.y}, reach,
                                             (float)(score + LEAST_CLEAR_LEAD), error);
    if (!matches || !matches->len)
        return matches != NULL;
    Match best = g_array_index(matches, Match, 0);
    if (score >= plausible_floor(best.score) ||
        is_marked(locator, (StPoint){here.x + best.shift.x, here.y + best.shift.y}))
        return true;
    g_autofree char *name = name_of(regions, index);
    return st_fail(error, ST_ERROR_INPUT,
                   _("Region %s of the project was not found: its best match is another feature"),
                   name);
}

static bool check_apart(const StLocator *locator, const GPtrArray *regions, GError **error) {
    for (int i = 0; i < (int)regions->len; i++) {
        const Mark *mark = &locator->marks[i];
        /* Boxes that were drawn on one feature may well meet. */
        if (mark->neighbour < 0 || mark->spacing < ST_MIN_REGION_SIDE ||
            distance(st_region_centre(regions->pdata[i]),
                     st_region_centre(regions->pdata[mark->neighbour])) >
                (1 - 2 * REACH_SHARE) * mark->spacing + 1)
            continue;
        g_autofree char *one = name_of(regions, i), *other = name_of(regions, mark->neighbour);
        return st_fail(error, ST_ERROR_INPUT, _("Regions %s and %s match the same feature"), one,
                       other);
    }
    return true;
}

bool st_locator_find(const StLocator *locator, StSource *movie, double min_match, int threads,
                     GPtrArray *regions, double *match, GError **error) {
    g_autoptr(GHashTable) pictures = new_pictures();
    g_autoptr(GPtrArray) peaks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Search search = {.locator = locator,
                     .movie = movie,
                     .threads = threads,
                     .pictures = pictures,
                     .peaks = peaks};
    if (!seek_anchors(&search, error))
        return false;
    bool in_doubt = false;
    StPoint shift = common_shift(&search, &in_doubt);

    g_autofree double *scores = g_new(double, regions->len);
    int worst = 0;
    *match = 1;
    for (int i = 0; i < (int)regions->len; i++) {
        Match found = {shift, 1};
        if (!locator->marks[i].featureless) {
            g_autoptr(GArray) matches = seek(&search, i, shift, locator->marks[i].reach, 0, error);
            if (!matches)
                return false;
            found = nearest_plausible(matches, shift);
        }
        StRegion *region = regions->pdata[i];
        region->box.x += (int)lround(found.shift.x);
        region->box.y += (int)lround(found.shift.y);
        scores[i] = found.score;
        if (found.score < *match) {
            *match = found.score;
            worst = i;
        }
    }
    if (*match < min_match) {
        g_autofree char *name = name_of(regions, worst);
        return st_fail(error, ST_ERROR_INPUT,
                       _("Region %s of the project was not found: its best match scores %.2f, "
                         "under the %.2f of --min-match"),
                       name, *match, min_match);
    }
    if (in_doubt)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The project's regions fit in more than one place"));
    for (int i = 0; i < (int)regions->len; i++)
        if (!check_way_back(&search, regions, i, scores[i], error))
            return false;
    return check_apart(locator, regions, error);
}
