/* The scorer or the correlator proposes places, and the best of those are scored again exactly. */
#include "filter/finder.h"

#include "core/error.h"
#include "core/limits.h"
#include "cpu/filter-rows.h"
#include "filter/correlator-gpu.h"
#include "filter/correlator.h"
#include "track/scores.h"

/* How far the proposals' scores may be from the exact ones. */
static const double ROUNDING = 1e-4, QUANTISING = 0.02;

enum {
    CLIP_ABOVE_RANGES = 5,
    RIVALS_OF_A_PART = 50,
    LONGEST_CLIMB = 8,
    FEWEST_PIXELS_FOR_FOURIER = 24 * 24,
};

struct StFinder {
    StScorer *scorer;
    StCorrelator *correlator;        /* for large rectangles on the CPU */
    StGpuCorrelator *gpu_correlator; /* the same on a GPU, for a few matches */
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
    *finder =
        (StFinder){.part = {(box.width - width) / 2, (box.height - height) / 2, width, height},
                   .whole = width == box.width && height == box.height,
                   .type = picture->format.type,
                   .search = *search,
                   .gpu = gpu};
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
    bool large = count == box.width * box.height && count >= FEWEST_PIXELS_FOR_FOURIER;
    if (large && !gpu &&
        !(finder->correlator = st_correlator_new(&finder->pattern, search->area, threads, error)))
        return NULL;
    if (large && gpu && st_gpu_correlator_suits(&finder->pattern, search) &&
        !(finder->gpu_correlator = st_gpu_correlator_new(&finder->pattern, search, gpu, error)))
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
    const StMatch *a = first, *b = second;
    return a->score != b->score ? (a->score < b->score ? 1 : -1)
           : a->y != b->y       ? a->y - b->y
                                : a->x - b->x;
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
    Occupancy taken = {cells, st_match_reach(finder->pattern.width),
                       st_match_reach(finder->pattern.height)};
    g_array_sort(matches, compare_matches);
    StMatch *all = (StMatch *)matches->data;
    int kept = 0;
    for (guint i = 0; i < matches->len && (!search->count || kept < search->count); i++)
        if (all[i].score >= search->min_score && all[i].score > 0 && claim(&taken, all[i]))
            all[kept++] = all[i];
    g_array_set_size(matches, kept);
}

/* `doubt` is how far the peaks' scores may be off. */
static GArray *choose(const StFinder *finder, const StBatch *host, const GArray *peaks, StRect part,
                      double doubt) {
    const StSearch *search = &finder->search;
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
    if (finder->correlator && all_pixels_count(&view)) {
        st_correlator_add_peaks(finder->correlator, &view,
                                (float)MAX(search->min_score - ROUNDING, ROUNDING), peaks);
        return choose(finder, &view, peaks, (StRect){0}, ROUNDING);
    }
    bool bytes = finder->type == ST_SAMPLE_U8 && batch->format.type == ST_SAMPLE_U8;
    double doubt = finder->whole && bytes ? ROUNDING : QUANTISING;
    double floor = MAX(finder->whole ? search->min_score - doubt : search->min_score / 2, ROUNDING);
    if (!propose(finder, &view, floor, peaks, error) || !bring_to_host(finder, &host, error) ||
        !propose_clipped(finder, &view, &host, floor, peaks, error))
        return NULL;
    return choose(finder, &host, peaks, finder->part, doubt);
}

GPtrArray *st_finder_search(StFinder *finder, const StBatch *batch, GError **error) {
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const StFound *found = NULL;
    for (int frame = 0, ready = 0; frame < batch->count; frame++) {
        if (finder->gpu_correlator && !batch->mask && !ready &&
            !(found =
                  st_gpu_correlator_search(finder->gpu_correlator, batch, frame, &ready, error)))
            return NULL;
        GArray *matches = NULL;
        if (ready && found->all_finite) {
            matches = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(StMatch)),
                                          found->matches, found->count);
            keep_best(finder, &finder->search, matches);
        } else if (!(matches = search_frame(finder, batch, frame, error))) {
            return NULL;
        }
        g_ptr_array_add(lists, matches);
        if (ready)
            ready--, found++;
    }
    return g_steal_pointer(&lists);
}
