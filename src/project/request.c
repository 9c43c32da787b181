#include "project/request.h"

#include "core/error.h"
#include "core/number.h"
#include "filter/alike.h"
#include "filter/feed.h"
#include "regions/files.h"
#include "regions/grid.h"
#include "regions/place.h"
#include "regions/text.h"

typedef enum {
    ITEM_SHAPE,
    ITEM_FILE,
    ITEM_GRID,
    ITEM_AUTO,
    ITEM_ALIKE,
} ItemKind;

/* One option that adds regions, with those that qualify it. */
typedef struct {
    ItemKind kind;
    StRegion *region; /* the shape; for the other kinds only its name, start and manual positions */
    const char *path;
    int size, step, count;
    double min_score;
    StRect area; /* with no width: the whole frame */
} Item;

struct StRegionRequest {
    GArray *items;
    GPtrArray *files;
    int width, height;
};

static void clear_item(void *item) {
    st_region_free(((Item *)item)->region);
}

StRegionRequest *st_region_request_new(void) {
    StRegionRequest *request = g_new0(StRegionRequest, 1);
    request->items = g_array_new(false, false, sizeof(Item));
    g_array_set_clear_func(request->items, clear_item);
    request->files = g_ptr_array_new_null_terminated(1, g_free, true);
    return request;
}

void st_region_request_free(StRegionRequest *request) {
    if (!request)
        return;
    g_array_unref(request->items);
    g_ptr_array_unref(request->files);
    g_free(request);
}

bool st_region_request_is_empty(const StRegionRequest *request) {
    return request->items->len == 0;
}

const char *const *st_region_request_files(const StRegionRequest *request) {
    return (const char *const *)request->files->pdata;
}

static Item *last_item(StRegionRequest *request) {
    return &g_array_index(request->items, Item, request->items->len - 1);
}

static bool add_item(StRegionRequest *request, Item item) {
    if (!item.region)
        item.region = st_region_new(ST_SHAPE_RECTANGLE, (StRect){0});
    g_array_append_val(request->items, item);
    return true;
}

static bool is_side(int side) {
    return side >= ST_MIN_REGION_SIDE && side <= ST_MAX_REGION_SIDE;
}

static bool parse_box(const char *text, StRect *box) {
    int values[4];
    if (st_parse_ints(text, ",; ", values, 4) != 4)
        return false;
    *box = (StRect){values[0], values[1], values[2], values[3]};
    return true;
}

/* A parser may set `error` to say more than that the text is not of its form. */
static bool add_shape(StRegionRequest *request, StRegion *taken, GError **error) {
    g_autoptr(StRegion) region = taken;
    return region && st_region_check(region, error) &&
           add_item(request, (Item){.region = g_steal_pointer(&region)});
}

static bool parse_roi(StRegionRequest *request, const char *text, GError **error) {
    StRect box;
    return parse_box(text, &box) &&
           add_shape(request, st_region_new(ST_SHAPE_RECTANGLE, box), error);
}

static bool parse_ellipse(StRegionRequest *request, const char *text, GError **error) {
    StRect box;
    return parse_box(text, &box) && add_shape(request, st_region_new(ST_SHAPE_ELLIPSE, box), error);
}

static bool parse_polygon(StRegionRequest *request, const char *text, GError **error) {
    return add_shape(request, st_polygon_from_text(text), error);
}

static bool parse_rois(StRegionRequest *request, const char *text, GError G_GNUC_UNUSED **error) {
    char *path = g_strdup(text);
    g_ptr_array_add(request->files, path);
    return add_item(request, (Item){.kind = ITEM_FILE, .path = path});
}

static bool parse_grid(StRegionRequest *request, const char *text, GError G_GNUC_UNUSED **error) {
    int values[2], count = st_parse_ints(text, ",; ", values, 2);
    return count > 0 && is_side(values[0]) && values[count - 1] > 0 &&
           add_item(request,
                    (Item){.kind = ITEM_GRID, .size = values[0], .step = values[count - 1]});
}

static bool parse_auto(StRegionRequest *request, const char *text, GError **error) {
    int count;
    return st_parse_int(text, 1, G_MAXINT, &count) &&
           st_region_list_check_room(&(GPtrArray){0}, count, error) &&
           add_item(request, (Item){.kind = ITEM_AUTO, .count = count});
}

static bool parse_like(StRegionRequest *request, const char *text, GError **error) {
    double values[5] = {[4] = ST_ALIKE_DEFAULT_SCORE};
    int count = st_parse_doubles(text, ",; ", values, 5);
    g_autofree char *box =
        g_strdup_printf("%g,%g,%g,%g", values[0], values[1], values[2], values[3]);
    if (count < 4 || values[4] <= 0 || values[4] > 1 || !parse_roi(request, box, error))
        return false;
    last_item(request)->kind = ITEM_ALIKE;
    last_item(request)->min_score = values[4];
    return true;
}

static bool parse_size(StRegionRequest *request, const char *text, GError G_GNUC_UNUSED **error) {
    g_autofree char *commas = g_strdelimit(g_strdup(text), "xX", ',');
    int sides[2], count = st_parse_ints(commas, ",", sides, 2);
    if (count < 1 || !is_side(sides[0]) || !is_side(sides[count - 1]))
        return false;
    request->width = sides[0];
    request->height = sides[count - 1];
    return true;
}

static bool parse_area(StRegionRequest *request, const char *text, GError **error) {
    Item *item = last_item(request);
    StRect area;
    if (item->kind != ITEM_GRID && item->kind != ITEM_AUTO)
        return st_fail(error, ST_ERROR_USAGE, _("It must follow --grid or --auto"));
    if (!parse_box(text, &area) || MIN(area.width, area.height) < 1 ||
        !st_point_is_valid((StPoint){area.x, area.y}) ||
        !st_point_is_valid((StPoint){area.width, area.height}))
        return false;
    item->area = area;
    return true;
}

static bool parse_name(StRegionRequest *request, const char *text, GError **error) {
    StRegion *region = last_item(request)->region;
    if (region->name)
        return st_fail(error, ST_ERROR_USAGE, _("The region before it has a name already"));
    region->name = *text ? g_utf8_make_valid(text, -1) : NULL;
    return true;
}

static bool parse_start(StRegionRequest *request, const char *text, GError G_GNUC_UNUSED **error) {
    return st_parse_int(text, 0, G_MAXINT, &last_item(request)->region->start_frame);
}

static bool parse_manual(StRegionRequest *request, const char *text, GError **error) {
    Item *item = last_item(request);
    if (item->kind != ITEM_SHAPE)
        return st_fail(error, ST_ERROR_USAGE, _("It must follow --roi, --ellipse or --polygon"));
    return st_manual_from_text(item->region, text);
}

static const struct {
    StRegionOption option;
    bool (*parse)(StRegionRequest *request, const char *text, GError **error);
    bool qualifies;
} options[] = {
    {{"roi", "X,Y,W,H", N_("A rectangle: its top left pixel, width and height, in whole pixels"),
      "120,80,32,32"},
     parse_roi,
     false},
    {{"ellipse", "X,Y,W,H", N_("The ellipse that fills this rectangle"), "120,80,32,32"},
     parse_ellipse,
     false},
    {{"polygon", "X,Y,X,Y,X,Y...",
      N_("A polygon with these corners; a slash starts a hole or another part"),
      "10,10,40,12,25,38"},
     parse_polygon,
     false},
    {{"rois", "FILE", N_("The regions in a CSV file, or in ImageJ's .roi or .zip"), "RoiSet.zip"},
     parse_rois,
     false},
    {{"grid", "SIZE[,STEP]", N_("Squares of 5 to 512 pixels all over the frame"), "32,16"},
     parse_grid,
     false},
    {{"auto", "N", N_("Up to N regions on the best features"), "50"}, parse_auto, false},
    {{"like", "X,Y,W,H[,SCORE]",
      N_("This rectangle, and one on every copy of what it holds that scores at least SCORE (0.7)"),
      "120,80,15,15"},
     parse_like,
     false},
    {{"size", "W[,H]", N_("The size for --auto and for points in files: 5 to 512 pixels"), "15"},
     parse_size,
     false},
    {{"area", "X,Y,W,H", N_("Keep the --grid or --auto before it within this rectangle"),
      "100,50,200,200"},
     parse_area,
     true},
    {{"name", "TEXT", N_("Name the region before it"), "left"}, parse_name, true},
    {{"start", "FRAME", N_("The region before it is marked on this frame, and starts there"), "40"},
     parse_start,
     true},
    {{"manual", "FRAME:X,Y", N_("Put the centre of the region before it here on this frame"),
      "12:135.5,98"},
     parse_manual,
     true},
};

const StRegionOption *st_region_option(int index) {
    return (size_t)index < G_N_ELEMENTS(options) ? &options[index].option : NULL;
}

bool st_region_request_add(StRegionRequest *request, const char *name, const char *value,
                           GError **error) {
    size_t index = 0;
    while (index < G_N_ELEMENTS(options) && !g_str_equal(options[index].option.name, name))
        index++;
    g_return_val_if_fail(index < G_N_ELEMENTS(options), false);
    const StRegionOption *option = &options[index].option;
    if (options[index].qualifies && st_region_request_is_empty(request))
        return st_fail(
            error, ST_ERROR_USAGE,
            _("Put --%s after the option that gives its regions, such as --roi or --grid"), name);
    g_autoptr(GError) cause = NULL;
    return options[index].parse(request, value, &cause) ||
           st_fail(error, ST_ERROR_USAGE,
                   _("“%s” is not a value for --%s %s. %s. For example: --%s %s"), value, name,
                   option->placeholder, cause ? cause->message : _(option->help), name,
                   option->example);
}

typedef struct {
    const StRegionRequest *request;
    StSource *source;
    const StSettings *settings;
    StFramePlan plan;
    StRect frame;
    GPtrArray *regions, *warnings;
} Resolving;

static bool fail_outside(const Resolving *job, StRect box, GError **error) {
    return st_fail(error, ST_ERROR_USAGE,
                   _("%d,%d,%d,%d lies outside the frame, which is %d×%d pixels"), box.x, box.y,
                   box.width, box.height, job->frame.width, job->frame.height);
}

static bool add_file(const Resolving *job, const Item *item, GError **error) {
    StRegionFileOptions file_options = {
        .point_width = job->request->width,
        .point_height = job->request->height,
        .movie = st_source_info(job->source),
        .reference = job->settings->reference_first == ST_UNSET ? 0 : job->plan.reference_first,
        .warnings = job->warnings,
    };
    guint before = job->regions->len;
    if (!st_regions_read(item->path, &file_options, job->regions, error))
        return false;
    if (job->regions->len == before && job->warnings)
        g_ptr_array_add(job->warnings, g_strdup_printf(_("“%s” adds no regions"), item->path));
    return true;
}

static bool add_alike(const Resolving *job, const Item *item, const StBatch *picture,
                      GError **error) {
    GPtrArray *copies =
        st_find_alike(picture, item->region, item->min_score, job->settings->threads, error);
    if (!copies)
        return false;
    g_ptr_array_add(job->regions, st_region_copy(item->region));
    g_ptr_array_extend_and_steal(job->regions, copies);
    return st_region_list_check_room(job->regions, 0, error);
}

/* The tracker passes over damaged frames to find its reference, and --auto follows it that far. */
static int last_frame_to_place_on(const Resolving *job, const Item *item, int first) {
    if (item->kind == ITEM_ALIKE || item->region->start_frame != ST_START_AT_REFERENCE)
        return first;
    return job->settings->reference_first == ST_UNSET ? job->plan.last : job->plan.reference_last;
}

/* Looks at the frame as the tracker will see it: filtered and masked. */
static bool add_placed(const Resolving *job, const Item *item, StRect area, GError **error) {
    int start = item->region->start_frame;
    int frame = start == ST_START_AT_REFERENCE ? job->plan.reference_first : start;
    int last = last_frame_to_place_on(job, item, frame);
    StReaderOptions frames = {frame, last, job->plan.step, .threads = job->settings->threads,
                              .batch_frames = 1};
    g_autoptr(StFeed) feed = st_feed_new(job->source, job->settings, &frames, error);
    const StBatch *picture = feed ? st_feed_next(feed, error) : NULL;
    while (picture && picture->frames[0].damaged && picture->frames[0].index < last)
        picture = st_feed_next(feed, error);
    if (!picture)
        return false;
    if (picture->frames[0].damaged)
        return st_fail(error, ST_ERROR_INPUT,
                       _("Frame %d is damaged, so no regions can be placed on it"), frame);
    if (item->kind == ITEM_ALIKE)
        return add_alike(job, item, picture, error);
    StPlacement placement = {item->count, job->request->width, job->request->height, area,
                             job->settings->threads};
    guint before = job->regions->len;
    if (!st_regions_place(picture, &placement, job->regions, error))
        return false;
    int placed = (int)(job->regions->len - before);
    if (placed < item->count && job->warnings)
        g_ptr_array_add(
            job->warnings,
            g_strdup_printf(_("--auto placed %d of %d regions; no other feature is good enough"),
                            placed, item->count));
    return true;
}

static bool add_regions(const Resolving *job, const Item *item, GError **error) {
    if (item->kind == ITEM_FILE)
        return add_file(job, item, error);
    StRect wanted = item->region->box.width ? item->region->box
                    : item->area.width      ? item->area
                                            : job->frame;
    StRect area = st_rect_intersect(wanted, job->frame);
    if (!area.width)
        return fail_outside(job, wanted, error);
    if (item->kind == ITEM_GRID)
        return st_regions_grid(area, item->size, item->step, job->regions, error);
    if (item->kind == ITEM_AUTO || item->kind == ITEM_ALIKE)
        return add_placed(job, item, area, error);
    g_ptr_array_add(job->regions, st_region_copy(item->region));
    return st_region_list_check_room(job->regions, 0, error);
}

static void qualify(const Item *item, StRegion **regions, guint count) {
    const StRegion *model = item->region;
    for (guint i = 0; i < count; i++) {
        if (model->start_frame != ST_START_AT_REFERENCE)
            regions[i]->start_frame = model->start_frame;
        if (!model->name)
            continue;
        g_free(regions[i]->name);
        regions[i]->name =
            count > 1 ? g_strdup_printf("%s-%u", model->name, i + 1) : g_strdup(model->name);
    }
}

static bool resolve_item(const Resolving *job, const Item *item, GError **error) {
    int frames = st_source_info(job->source)->frames;
    if (item->region->start_frame >= frames)
        return st_fail(error, ST_ERROR_USAGE,
                       _("--start is %d, but the movie's frames are 0 to %d"),
                       item->region->start_frame, frames - 1);
    for (guint i = 0; i < item->region->manual->len; i++) {
        int frame = g_array_index(item->region->manual, StManualPosition, i).frame;
        if (frame < item->region->start_frame)
            return st_fail(error, ST_ERROR_USAGE,
                           _("--manual is on frame %d, before its region's --start %d"), frame,
                           item->region->start_frame);
    }
    guint first = job->regions->len;
    if (!add_regions(job, item, error))
        return false;
    if (job->regions->len > first)
        qualify(item, (StRegion **)job->regions->pdata + first, job->regions->len - first);
    return true;
}

static void warn_of_unused_frames(const Resolving *job, guint first) {
    int late = 0, skipped = 0;
    for (guint i = first; i < job->regions->len; i++) {
        const StRegion *region = job->regions->pdata[i];
        late += region->start_frame > job->plan.last;
        for (guint m = 0; m < region->manual->len; m++)
            skipped += !st_plan_has_frame(&job->plan,
                                          g_array_index(region->manual, StManualPosition, m).frame);
    }
    if (late)
        g_ptr_array_add(
            job->warnings,
            g_strdup_printf(_("Regions that start after the last frame tracked: %d"), late));
    if (skipped)
        g_ptr_array_add(
            job->warnings,
            g_strdup_printf(_("Manual positions on frames that are not tracked: %d"), skipped));
}

static bool check_size_is_used(const StRegionRequest *request, GError **error) {
    bool used = !request->width || request->files->len;
    for (guint i = 0; i < request->items->len; i++)
        used |= g_array_index(request->items, Item, i).kind == ITEM_AUTO;
    return used ||
           st_fail(error, ST_ERROR_USAGE, _("--size has an effect only with --auto or --rois"));
}

bool st_region_request_resolve(const StRegionRequest *request, StSource *source,
                               const StSettings *settings, GPtrArray *regions, GPtrArray *warnings,
                               GError **error) {
    const StSourceInfo *movie = st_source_info(source);
    Resolving job = {request, source, settings, .regions = regions, .warnings = warnings};
    job.frame = (StRect){0, 0, movie->format.width, movie->format.height};
    guint before = regions->len;
    bool done = check_size_is_used(request, error) &&
                st_settings_plan(settings, movie->frames, &job.plan, error);
    for (guint i = 0; done && i < request->items->len; i++)
        done = resolve_item(&job, &g_array_index(request->items, Item, i), error);
    if (done && !regions->len && request->files->len)
        done = st_fail(error, ST_ERROR_INPUT,
                       _("“%s” holds no regions; lines and captions have no area to track"),
                       st_region_request_files(request)[0]);
    if (!done)
        g_ptr_array_set_size(regions, (int)before);
    else if (warnings)
        warn_of_unused_frames(&job, before);
    return done;
}
