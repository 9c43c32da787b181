#include "filter/find.h"

#include "core/error.h"
#include "filter/feed.h"
#include "filter/filter.h"
#include "track/device.h"

enum {
    TRIMMED_PART = 6, /* at most this part of a fragment's side is trimmed off each end */
    POSITIONS_PER_REGION = 4 * ST_DEFAULT_RADIUS * ST_DEFAULT_RADIUS,
};

/* Widened, the edges of two pictures still meet where they are a pixel apart. */
static char *chain_for_contours(const char *text, GError **error) {
    g_autoptr(GArray) steps = st_chain_parse(text, error);
    if (!steps)
        return NULL;
    bool has_edges = false;
    for (guint i = 0; i < steps->len; i++)
        has_edges |= g_array_index(steps, StStep, i).kind == ST_STEP_EDGES;
    return g_strconcat(text ? text : "", has_edges ? "" : " ,gauss=1,edges", " ,dilate=3", NULL);
}

/* Near its edge a filtered fragment differs from the filtered frame, so that part is left out. */
static StRect trusted_part(const StChain *chain) {
    int reach = 0;
    for (int i = 0; i < st_chain_length(chain); i++)
        reach += st_chain_op(chain, i)->radius;
    int x = MIN(reach, chain->from.width / TRIMMED_PART);
    int y = MIN(reach, chain->from.height / TRIMMED_PART);
    return (StRect){x, y, chain->from.width - 2 * x, chain->from.height - 2 * y};
}

static bool check_fragment(const StFind *job, GError **error) {
    const StSourceInfo *fragment = st_source_info(job->fragment);
    StFormat frame = st_source_info(job->movie)->format;
    if (fragment->format.width > frame.width || fragment->format.height > frame.height)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The fragment is %d×%d pixels and does not fit in the %d×%d frames. Name "
                         "the fragment first."),
                       fragment->format.width, fragment->format.height, frame.width, frame.height);
    return fragment->frames == 1 ||
           st_fail(error, ST_ERROR_INPUT,
                   _("The fragment has %d frames; it must be a single image"), fragment->frames);
}

/* The search costs as much as tracking so many regions of the fragment's size. */
static bool choose_device(const StFind *job, StRegion *region, StRect area, int frames,
                          StDevices *devices, GError **error) {
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    for (int64_t left = (int64_t)area.width * area.height; left > 0; left -= POSITIONS_PER_REGION)
        g_ptr_array_add(regions, region);
    return st_devices_choose(job->settings, st_source_info(job->movie), regions, frames, devices,
                             error);
}

static bool search_frames(const StFind *job, StFinder *finder, StFeed *feed, const StSearch *search,
                          GError **error) {
    g_autoptr(GError) failure = NULL;
    for (const StBatch *batch; (batch = st_feed_next(feed, &failure));) {
        g_autoptr(GPtrArray) lists = st_finder_search(finder, batch, error);
        if (!lists)
            return false;
        for (int frame = 0; frame < batch->count; frame++) {
            GArray *matches = lists->pdata[frame];
            if (batch->frames[frame].damaged)
                g_array_set_size(matches, 0);
            for (guint i = 0; i < matches->len; i++) {
                g_array_index(matches, StMatch, i).x -= search->area.x;
                g_array_index(matches, StMatch, i).y -= search->area.y;
            }
            if (!job->report(&batch->frames[frame], matches, job->data, error))
                return false;
        }
    }
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool st_find(const StFind *job, GError **error) {
    const StSourceInfo *movie = st_source_info(job->movie);
    StSettings settings = *job->settings;
    g_autofree char *contours = job->by_contour ? chain_for_contours(settings.filter, error) : NULL;
    StFramePlan plan;
    if ((job->by_contour && !(settings.filter = contours)) || !check_fragment(job, error) ||
        !st_settings_plan(&settings, movie->frames, &plan, error))
        return false;

    StFormat size = st_source_info(job->fragment)->format;
    g_autoptr(StChain) chain =
        st_chain_new(NULL, &settings, &(StChainOptions){.fragment = &size}, error);
    g_autoptr(StFilter) filter =
        chain ? st_filter_new(chain, &(StFilterOptions){.threads = 1}, error) : NULL;
    g_autoptr(StBatch) raw = filter ? st_source_read(job->fragment, 0, error) : NULL;
    if (raw && raw->frames[0].damaged)
        return st_fail(error, ST_ERROR_INPUT, _("The fragment is damaged"));
    const StBatch *picture = raw ? st_filter_run(filter, raw, error) : NULL;
    if (!picture)
        return false;

    g_autoptr(StRegion) region = st_region_new(ST_SHAPE_RECTANGLE, trusted_part(chain));
    StSearch search = {job->count, job->min_score,
                       .area = {region->box.x, region->box.y, movie->format.width - size.width + 1,
                                movie->format.height - size.height + 1}};
    StDevices devices = {0};
    if (!choose_device(job, region, search.area, plan.count, &devices, error))
        return false;
    StReaderOptions reading = {plan.first, plan.last, plan.step, .threads = settings.threads,
                               .gpu = devices.gpu_count ? devices.gpus[0] : NULL};
    g_autoptr(StFinder) finder =
        st_finder_new(picture, region, &search, reading.gpu, settings.threads, error);
    g_autoptr(StFeed) feed = finder ? st_feed_new(job->movie, &settings, &reading, error) : NULL;
    return feed && search_frames(job, finder, feed, &search, error);
}
