/* The scorer or a correlator proposes places, and the best of those are scored again exactly. A
 * correlator's rounding differs between devices, so it must propose all that could be listed. */
#include "filter/finder.h"

#include "core/error.h"
#include "core/limits.h"
#include "cpu/filter-rows.h"
#include "filter/correlator-gpu.h"
#include "filter/correlator.h"
#include "track/scores.h"

/* How far the proposals' scores may be from the exact ones. */
static const double ROUNDING = ST_MATCH_ROUNDING, QUANTISING = 0.02;

enum {
    CLIP_ABOVE_RANGES = 5,
    RIVALS_OF_A_PART = 50,
    LONGEST_CLIMB = 8,
    CANDIDATES_PER_MATCH = 4,
    FEWEST_PIXELS_FOR_FOURIER = 24 * 24,
};

struct StFinder {
    StScorer *scorer;
    bool is_large;            /* and a rectangle, for which the correlators are faster */
    StCorrelator *correlator; /* on the host; made when first needed */
    StGpuCorrelator *gpu_correlator;
    int wanted; /* candidates from that: as many as were enough so far */
    int threads;
    StSearch search;
    StRect part; /* of the region, which the scorer holds */
    bool whole;  /* that part is all of it */
    StSampleType type;
    StPattern pattern;
    StGpu *gpu;
    StGpuStream *stream;
    StBatch *frame, *mask; /* a GPU's, copied to the host */
    StBatch *clipped, *clipped_on_gpu;
};

StFinder *st_finder_new(const StBatch *picture, const StRegion *region, const StSearch *search,
                        StGpu *gpu, int threads, GError **error) {
    g_autoptr(StFinder) finder = g_new(StFinder, 1);
    StRect box = region->box;
    int width = MIN(box.width, ST_MAX_REGION_SIDE), height = MIN(box.height, ST_MAX_REGION_SIDE);
    *finder = (StFinder){
        .part = {(box.width - width) / 2, (box.height - height) / 2, width, height},
        .whole = width == box.width && height == box.height,
        .type = picture->format.type,
        .search = *search,
        .wanted = search->count
                      ? (int)MIN(CANDIDATES_PER_MATCH * (search->count - 1LL) + 1, INT_MAX)
                      : INT_MAX,
        .threads = threads,
        .gpu = gpu};
    finder->search.min_score = MAX(search->min_score, 2 * ROUNDING);
    st_pattern_cut(&finder->pattern, picture, region);
    if (!(finder->pattern.high > finder->pattern.low)) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("There is nothing to search for: all of its pixels are equal"));
        return NULL;
    }
    g_autoptr(StRegion) middle =
        st_region_new(ST_SHAPE_RECTANGLE,
                      (StRect){box.x + finder->part.x, box.y + finder->part.y, width, height});
    finder->scorer = st_scorer_new(picture, finder->whole ? region : middle, gpu, threads, error);
    if (!finder->scorer || (gpu && !(finder->stream = st_gpu_stream_new(gpu, error))))
        return NULL;
    int count = finder->pattern.count;
    finder->is_large = count == box.width * box.height && count >= FEWEST_PIXELS_FOR_FOURIER;
    if (finder->is_large && gpu && st_gpu_correlator_suits(&finder->pattern, search->area) &&
        !(finder->gpu_correlator =
              st_gpu_correlator_new(&finder->pattern, search->area,
                                    (float)(finder->search.min_score - ROUNDING), gpu, error)))
        return NULL;
    return g_steal_pointer(&finder);
}

void st_finder_free(StFinder *finder) {
    if (!finder)
        return;
    st_scorer_free(finder->scorer);
    st_correlator_free(finder->correlator);
    st_gpu_correlator_free(finder->gpu_correlator);
    st_pattern_clear(&finder->pattern);
    st_gpu_stream_free(finder->stream);
    st_batch_free(finder->frame);
    st_batch_free(finder->mask);
    st_batch_free(finder->clipped);
    st_batch_free(finder->clipped_on_gpu);
    g_free(finder);
}

static bool need(StBatch **batch, StFormat format, StSampleType type, StGpu *gpu, GError **error) {
    format.type = type;
    return *batch || (*batch = st_batch_new(format, 1, gpu, error));
}

static StBatch one_frame(const StBatch *batch, int frame) {
    StBatch view = *batch;
    view.pixels = st_batch_row(batch, frame, 0);
    view.mask = batch->mask ? batch->mask + frame * batch->mask_frame_stride : NULL;
    return view;
}

static bool bring_to_host(StFinder *finder, StBatch *frame, GError **error) {
    if (!finder->gpu)
        return true;
    if (!need(&finder->frame, frame->format, frame->format.type, NULL, error) ||
        (frame->mask && !need(&finder->mask, frame->format, ST_SAMPLE_U8, NULL, error)))
        return false;
    st_gpu_copy(finder->stream, finder->frame->pixels, frame->pixels, frame->frame_stride);
    frame->pixels = finder->frame->pixels;
    frame->gpu = NULL;
    if (frame->mask) {
        st_gpu_copy(finder->stream, finder->mask->pixels, frame->mask, finder->mask->frame_stride);
        frame->mask = finder->mask->pixels;
    }
    return st_gpu_stream_wait(finder->stream, error);
}

static bool propose(StFinder *finder, const StBatch *frame, double floor, GArray *peaks,
                    GError **error) {
    StRect area = finder->search.area;
    area.x += finder->part.x, area.y += finder->part.y;
    return st_scorer_add_peaks(finder->scorer, frame, 0, area, (float)floor, peaks, error);
}

/* Next to a hot pixel or a bright object, 8 bits of the local range leave a dim pattern no levels.
 * A second search, of the frame clipped to about the pattern's own range, finds it there. */
static bool propose_clipped(StFinder *finder, const StBatch *frame, const StBatch *host,
                            double floor, GArray *peaks, GError **error) {
    const StRowKernels *kernels = ST_CPU_PICK(st_row_kernels, st_cpu_level());
    StFormat format = host->format;
    StRange range = {INFINITY, -INFINITY};
    for (int y = 0; format.type != ST_SAMPLE_U8 && y < format.height; y++)
        kernels->widen_range(st_batch_row(host, 0, y), format, &range);
    float span = finder->pattern.high - finder->pattern.low;
    if (!(range.high - range.low > CLIP_ABOVE_RANGES * span))
        return true;
    if (!need(&finder->clipped, format, ST_SAMPLE_F32, NULL, error) ||
        (finder->gpu && !need(&finder->clipped_on_gpu, format, ST_SAMPLE_F32, finder->gpu, error)))
        return false;
    float low = finder->pattern.low - span, high = finder->pattern.high + span;
    for (int y = 0; y < format.height; y++) {
        float *row = (float *)st_batch_row(finder->clipped, 0, y);
        kernels->to_float(st_batch_row(host, 0, y), format.type, format.width, row);
        for (int x = 0; x < format.width; x++)
            row[x] = CLAMP(row[x], low, high);
    }
    StBatch clipped = *(finder->gpu ? finder->clipped_on_gpu : finder->clipped);
    clipped.mask = frame->mask;
    clipped.mask_row_stride = frame->mask_row_stride;
    if (finder->gpu)
        st_gpu_copy(finder->stream, clipped.pixels, finder->clipped->pixels, clipped.frame_stride);
    return (!finder->gpu || st_gpu_stream_wait(finder->stream, error)) &&
           propose(finder, &clipped, floor, peaks, error);
}

static int compare_matches(const void *first, const void *second) {
    return st_compare_matches(first, second);
}

/* The peaks form a heap, since only the best few of thousands are looked at. */
static void sift_down(StMatch *heap, int count, int parent) {
    StMatch moving = heap[parent];
    for (int child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && compare_matches(&heap[child + 1], &heap[child]) < 0;
        if (compare_matches(&moving, &heap[child]) <= 0)
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = moving;
}

/* From a scored start to the nearest exact maximum. */
static StMatch climb(const StFinder *finder, const StBatch *host, StRect area, StMatch start) {
    StMatch best = start;
    for (int step = 0; step < LONGEST_CLIMB && (!step || best.score > start.score); step++) {
        start = best;
        for (int y = MAX(start.y - 1, area.y); y < MIN(start.y + 2, area.y + area.height); y++)
            for (int x = MAX(start.x - 1, area.x); x < MIN(start.x + 2, area.x + area.width); x++) {
                if (x == start.x && y == start.y)
                    continue;
                StMatch next = {x, y, st_pattern_score(&finder->pattern, host, 0, x, y)};
                best = next.score > best.score ? next : best;
            }
    }
    return best;
}

/* Whether a correlator's candidate comes before all its neighbours. */
static bool is_peak(const StFinder *finder, const StBatch *host, StMatch match) {
    float own = st_correlator_rough_score(finder->correlator, match.x, match.y);
    for (int i = 0; i < 9; i++) {
        StMatch rival = {match.x + i % 3 - 1, match.y + i / 3 - 1, 0};
        float rough = st_correlator_rough_score(finder->correlator, rival.x, rival.y);
        if (i == 4 || !(rough > 0 && st_may_reach(rough, own)))
            continue;
        rival.score = st_pattern_score(&finder->pattern, host, 0, rival.x, rival.y);
        if (st_compare_matches(&rival, &match) < 0)
            return false;
    }
    return true;
}

/* The matches kept so far, by cells so small that each holds one at most. */
typedef struct {
    GHashTable *cells;
    int reach_x, reach_y;
} Occupancy;

static bool claim(Occupancy *taken, StMatch match) {
    int column = match.x / taken->reach_x + 1, row = match.y / taken->reach_y + 1;
    for (int i = 0; i < 9; i++) {
        const StMatch *other = g_hash_table_lookup(
            taken->cells, GUINT_TO_POINTER((guint)(row + i / 3 - 1) << 16 | (column + i % 3 - 1)));
        if (other && abs(other->x - match.x) < taken->reach_x &&
            abs(other->y - match.y) < taken->reach_y)
            return false;
    }
    return g_hash_table_insert(taken->cells, GUINT_TO_POINTER((guint)row << 16 | column),
                               g_memdup2(&match, sizeof match));
}

/* Sorts the matches, and drops those that are too low, overlap a better one or exceed the count. */
static void keep_best(const StFinder *finder, const StSearch *search, GArray *matches) {
    g_autoptr(GHashTable) cells = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Occupancy taken = {cells, (finder->pattern.width + 1) / 2, (finder->pattern.height + 1) / 2};
    g_array_sort(matches, compare_matches);
    StMatch *all = (StMatch *)matches->data;
    int kept = 0;
    for (guint i = 0; i < matches->len && (!search->count || kept < search->count); i++)
        if (all[i].score >= search->min_score && claim(&taken, all[i]))
            all[kept++] = all[i];
    g_array_set_size(matches, kept);
}

typedef enum {
    FROM_CORRELATOR,
    FROM_SCORER,           /* peaks, with scores that are only rounded */
    FROM_QUANTISED_SCORER, /* places near peaks */
} Proposals;

static double doubt_of(Proposals proposals) {
    return proposals == FROM_QUANTISED_SCORER ? QUANTISING : ROUNDING;
}

static GArray *choose(const StFinder *finder, const StBatch *host, const GArray *peaks,
                      Proposals proposals) {
    const StSearch *search = &finder->search;
    StRect part = proposals == FROM_CORRELATOR ? (StRect){0} : finder->part;
    double doubt = doubt_of(proposals);
    int left = (int)peaks->len;
    g_autofree StMatch *heap = g_new(StMatch, left + 1);
    for (int i = 0; i < left; i++) {
        StScorePeak peak = g_array_index(peaks, StScorePeak, i);
        heap[i] = (StMatch){peak.x - part.x, peak.y - part.y, peak.score};
    }
    for (int i = left / 2 - 1; i >= 0; i--)
        sift_down(heap, left, i);

    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(StMatch));
    double bar = -1; /* what a match must reach to be listed */
    int check = search->count + (part.x || part.y ? RIVALS_OF_A_PART : 0);
    while (left && heap[0].score + doubt >= bar) {
        StMatch match = heap[0];
        match.score = st_pattern_score(&finder->pattern, host, 0, match.x, match.y);
        if (doubt > ROUNDING && match.score + doubt >= MAX(bar, search->min_score))
            match = climb(finder, host, search->area, match);
        if (proposals != FROM_CORRELATOR || is_peak(finder, host, match))
            g_array_append_val(seen, match);
        heap[0] = heap[--left];
        sift_down(heap, left, 0);
        if (!search->count || (int)seen->len < check)
            continue;
        g_autoptr(GArray) best = g_array_copy(seen);
        keep_best(finder, search, best);
        if ((int)best->len == search->count)
            bar = g_array_index(best, StMatch, best->len - 1).score;
        check += check / 8 + 1;
    }
    keep_best(finder, search, seen);
    return g_steal_pointer(&seen);
}

static bool all_pixels_count(const StBatch *frame) {
    int missing = frame->mask != NULL;
    for (int y = 0; !missing && frame->format.type == ST_SAMPLE_F32 && y < frame->format.height;
         y++) {
        const float *row = (const float *)st_batch_row(frame, 0, y);
        for (int x = 0; x < frame->format.width; x++)
            missing |= !(fabsf(row[x]) <= FLT_MAX);
    }
    return !missing;
}

static GArray *search_frame(StFinder *finder, const StBatch *batch, int frame, GError **error) {
    const StSearch *search = &finder->search;
    StBatch view = one_frame(batch, frame), host = view;
    g_autoptr(GArray) peaks = g_array_new(FALSE, FALSE, sizeof(StScorePeak));
    if (!bring_to_host(finder, &host, error))
        return NULL;
    if (finder->is_large && all_pixels_count(&host)) {
        if (!finder->correlator && !(finder->correlator = st_correlator_new(
                                         &finder->pattern, search->area, finder->threads, error)))
            return NULL;
        st_correlator_add_candidates(finder->correlator, &host,
                                     (float)(search->min_score - ROUNDING), peaks);
        return choose(finder, &host, peaks, FROM_CORRELATOR);
    }
    bool bytes = finder->type == ST_SAMPLE_U8 && batch->format.type == ST_SAMPLE_U8;
    Proposals proposals = finder->whole && bytes ? FROM_SCORER : FROM_QUANTISED_SCORER;
    double floor = MAX(
        finder->whole ? search->min_score - doubt_of(proposals) : search->min_score / 2, ROUNDING);
    if (!propose(finder, &view, floor, peaks, error) ||
        !propose_clipped(finder, &view, &host, floor, peaks, error))
        return NULL;
    return choose(finder, &host, peaks, proposals);
}

/* NULL where a candidate that is not on the shortlist might belong among the matches. */
static GArray *settle(const StFinder *finder, const StShortlist *shortlist) {
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(StMatch));
    keep_best(finder, &finder->search,
              g_array_append_vals(matches, shortlist->matches, shortlist->count));
    bool settled =
        shortlist->cutoff == 0 ||
        ((int)matches->len == finder->search.count &&
         g_array_index(matches, StMatch, matches->len - 1).score >= shortlist->cutoff + ROUNDING);
    return settled ? g_steal_pointer(&matches) : NULL;
}

/* Adds the lists of the batch's next frames, or asks for longer shortlists from now on. */
static bool search_on_gpu(StFinder *finder, const StBatch *batch, GPtrArray *lists,
                          GError **error) {
    int frames = 0;
    const StShortlist *shortlists = st_gpu_correlator_search(
        finder->gpu_correlator, batch, (int)lists->len, finder->wanted, &frames, error);
    for (int i = 0; shortlists && i < frames; i++) {
        GArray *matches = NULL;
        if (!shortlists[i].is_usable) {
            if (!(matches = search_frame(finder, batch, (int)lists->len, error)))
                return false;
        } else if (!(matches = settle(finder, &shortlists[i]))) {
            finder->wanted = 2 * shortlists[i].count;
            break;
        }
        g_ptr_array_add(lists, matches);
    }
    return shortlists != NULL;
}

GPtrArray *st_finder_search(StFinder *finder, const StBatch *batch, GError **error) {
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (finder->gpu_correlator && !batch->mask && (int)lists->len < batch->count)
        if (!search_on_gpu(finder, batch, lists, error))
            return NULL;
    while ((int)lists->len < batch->count) {
        GArray *matches = search_frame(finder, batch, (int)lists->len, error);
        if (!matches)
            return NULL;
        g_ptr_array_add(lists, matches);
    }
    return g_steal_pointer(&lists);
}
