/* Picks a movie out of a catalogue: its planes, frame by frame, and their times. */
#include "core/error.h"
#include "source/images/stack.h"

enum {
    /* Metadata that leaves far more planes missing than present is damaged, and must not make us
     * allocate for them. */
    MAX_CELLS_PER_PLANE = 100,
    SPARE_CELLS = 1 << 16,
};

static const char *first_path(const StStack *stack) {
    return st_catalogue_path(&stack->catalogue, 0);
}

/* A choice that is out of range counts as 0 here; source.c then refuses it. */
static int within(int choice, int count) {
    return choice > 0 && choice < count ? choice : 0;
}

static void keep_only(GArray *planes, StAxis axis, int place) {
    StPlane *all = (void *)planes->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < planes->len; i++)
        if (all[i].place[axis] == place)
            all[kept++] = all[i];
    g_array_set_size(planes, kept);
}

/* Takes the format from the first plane that can be read. */
static bool describe(StStack *stack, bool several_channels, GError **error) {
    const GArray *planes = stack->catalogue.planes;
    g_autoptr(GError) first_reason = NULL;
    for (unsigned i = 0; i < planes->len; i++) {
        const StPlane *plane = &g_array_index(planes, StPlane, i);
        if (st_stack_describe(stack, (StPlaneAddress){plane->file, plane->page}, several_channels,
                              i == 0 ? &first_reason : NULL))
            return true;
        if (first_reason->code != ST_ERROR_INPUT)
            break;
    }
    if (!first_reason)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” holds no image for this position"),
                       first_path(stack));
    g_propagate_error(error, g_steal_pointer(&first_reason));
    return false;
}

/* Leaves the planes of one position, channel and slice, or of all slices for a projection. */
static bool choose_planes(StStack *stack, const StSourceOptions *options, GError **error) {
    StCatalogue *catalogue = &stack->catalogue;
    StSourceInfo *info = &stack->backend.info;
    int sizes[ST_AXIS_COUNT];
    st_catalogue_extent(catalogue, 0, sizes);
    info->positions = MAX(sizes[ST_AXIS_POSITION], catalogue->positions);
    keep_only(catalogue->planes, ST_AXIS_POSITION, within(options->position, info->positions));
    st_catalogue_extent(catalogue, 0, sizes);
    if (!describe(stack, sizes[ST_AXIS_CHANNEL] > 1, error))
        return false;

    int per_page = info->channels;
    info->channels = (int)MIN((int64_t)per_page * sizes[ST_AXIS_CHANNEL], G_MAXINT);
    int channel = within(options->channel, info->channels);
    stack->sample = options->channel < 0 ? ST_CHANNEL_DEFAULT : channel % per_page;
    keep_only(catalogue->planes, ST_AXIS_CHANNEL, channel / per_page);

    bool plays_slices =
        options->slice == ST_SLICE_DEFAULT && sizes[ST_AXIS_TIME] == 1 && !catalogue->has_time_axis;
    info->slices = plays_slices ? 1 : sizes[ST_AXIS_SLICE];
    if (!plays_slices && options->slice != ST_SLICE_MAXIMUM)
        keep_only(catalogue->planes, ST_AXIS_SLICE, within(options->slice, info->slices));
    /* Some channels are recorded in a single slice, which need not be the first. */
    int lowest = G_MAXINT;
    for (unsigned i = 0; i < catalogue->planes->len; i++) {
        int *place = g_array_index(catalogue->planes, StPlane, i).place;
        if (plays_slices) {
            place[ST_AXIS_TIME] = place[ST_AXIS_SLICE];
            place[ST_AXIS_SLICE] = 0;
        }
        lowest = MIN(lowest, place[ST_AXIS_SLICE]);
    }
    for (unsigned i = 0; i < catalogue->planes->len; i++)
        g_array_index(catalogue->planes, StPlane, i).place[ST_AXIS_SLICE] -= lowest;
    return true;
}

static bool fill_table(StStack *stack, GError **error) {
    const GArray *planes = stack->catalogue.planes;
    int sizes[ST_AXIS_COUNT];
    st_catalogue_extent(&stack->catalogue, 0, sizes);
    int frames = sizes[ST_AXIS_TIME], depth = sizes[ST_AXIS_SLICE];
    size_t cells = (size_t)frames * depth;
    if (cells > (size_t)planes->len * MAX_CELLS_PER_PLANE + SPARE_CELLS)
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is damaged: it numbers far more planes than it holds"),
                       first_path(stack));
    stack->depth = depth;
    stack->backend.info.frames = frames;
    stack->planes = g_new(StPlaneAddress, cells);
    memset(stack->planes, -1, cells * sizeof(StPlaneAddress));
    double *times = stack->backend.times = g_new(double, frames);
    for (int frame = 0; frame < frames; frame++)
        times[frame] = NAN;

    for (unsigned i = 0; i < planes->len; i++) {
        const StPlane *plane = &g_array_index(planes, StPlane, i);
        int frame = plane->place[ST_AXIS_TIME];
        StPlaneAddress *cell = &stack->planes[(size_t)frame * depth + plane->place[ST_AXIS_SLICE]];
        if (cell->file >= 0 && (cell->file != plane->file || cell->page != plane->page))
            return st_fail(error, ST_ERROR_INPUT,
                           _("Page %d of “%s” and page %d of “%s” both claim to be frame %d"),
                           cell->page, st_catalogue_path(&stack->catalogue, cell->file),
                           plane->page, st_catalogue_path(&stack->catalogue, plane->file), frame);
        *cell = (StPlaneAddress){plane->file, plane->page};
        times[frame] = fmin(times[frame], plane->time_s);
    }
    /* Micro-Manager fills in for planes that it never recorded with the page before. */
    for (size_t cell = cells; cell-- > (size_t)depth;)
        if (!memcmp(&stack->planes[cell], &stack->planes[cell - depth], sizeof(StPlaneAddress)))
            stack->planes[cell].file = -1;
    return true;
}

static bool is_complete(const StStack *stack, int frame) {
    for (int i = 0; i < stack->depth; i++)
        if (stack->planes[(size_t)frame * stack->depth + i].file < 0)
            return false;
    return true;
}

static bool is_recorded(StStack *stack, int frame) {
    if (!is_complete(stack, frame))
        return false;
    StPlaneAddress last = stack->planes[(size_t)(frame + 1) * stack->depth - 1];
    return last.page == 0 || last.page < st_catalogue_pages(&stack->catalogue, last.file, 0);
}

/* A recording that stopped early ends at its last whole frame. */
static bool trim(StStack *stack, GError **error) {
    int *frames = &stack->backend.info.frames, missing = 0;
    while (*frames > 0 && !is_recorded(stack, *frames - 1))
        --*frames;
    for (int frame = 0; frame < *frames; frame++)
        missing += !is_complete(stack, frame);
    if (missing)
        st_backend_warn(&stack->backend,
                        g_dngettext(GETTEXT_PACKAGE, "%d frame of the %d is missing",
                                    "%d frames of the %d are missing", (gulong)missing),
                        missing, *frames);
    return *frames > 0 ||
           st_fail(error, ST_ERROR_INPUT, _("“%s” holds no image for this channel and slice"),
                   first_path(stack));
}

/* Recorded times count if every frame that is there has one, and they rise. Missing frames get
 * theirs from the typical step. */
static bool settle_times(StStack *stack) {
    double *times = stack->backend.times, earliest = NAN, latest = -INFINITY;
    int frames = stack->backend.info.frames, first = -1;
    for (int frame = 0; frame < frames; frame++) {
        if (!is_complete(stack, frame))
            continue;
        if (!(times[frame] >= latest))
            return false;
        latest = times[frame];
        earliest = first < 0 ? latest : earliest;
        first = first < 0 ? frame : first;
    }
    if (!(latest > earliest))
        return false;
    double step = (latest - earliest) / (frames - 1 - first);
    for (int frame = frames - 2, next = frames - 1; frame >= 0; frame--) {
        if (is_complete(stack, frame)) {
            for (int gap = frame + 1; gap < next; gap++)
                times[gap] =
                    times[frame] + (times[next] - times[frame]) * (gap - frame) / (next - frame);
            next = frame;
        } else if (frame < first) {
            times[frame] = earliest - step * (first - frame);
        }
    }
    return true;
}

static void calibrate(StStack *stack) {
    StSourceInfo *info = &stack->backend.info;
    const StCalibration *calibration = &stack->catalogue.calibration;
    info->pixel_size_um = calibration->pixel_size_um;
    info->pixel_height_um = isnan(info->pixel_size_um) ? NAN : calibration->pixel_height_um;
    if (settle_times(stack)) {
        info->time_source = ST_TIME_ACQUISITION;
        return;
    }
    g_clear_pointer(&stack->backend.times, g_free);
    if (!isfinite(calibration->interval_s))
        return;
    info->interval_s = calibration->interval_s;
    info->time_source = calibration->playback ? ST_TIME_PLAYBACK : ST_TIME_ACQUISITION;
}

bool st_stack_select(StStack *stack, const StSourceOptions *options, GError **error) {
    if (!choose_planes(stack, options, error) || !fill_table(stack, error) || !trim(stack, error))
        return false;
    calibrate(stack);
    stack->backend.info.read_cost_s *= stack->depth;
    g_clear_pointer(&stack->catalogue.planes, g_array_unref);
    return true;
}
