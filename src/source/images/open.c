/* Opens a TIFF file, a folder or a list of images. */
#include "core/error.h"
#include "source/images/file-name.h"
#include "source/images/layouts.h"
#include "source/images/listing.h"
#include "source/images/names.h"
#include "source/images/stack.h"

/* Each position may have a file of its own, and any of them opens the whole data set. */
static void warn_of_other_position(StCatalogue *catalogue, int position) {
    int held = -1;
    for (unsigned i = 0; i < catalogue->planes->len && held != position; i++) {
        const StPlane *plane = &g_array_index(catalogue->planes, StPlane, i);
        held = plane->file == 0 ? plane->place[ST_AXIS_POSITION] : held;
    }
    if (held >= 0 && held != position)
        st_backend_warn(catalogue->backend,
                        _("“%s” holds position %d, but position %d is read, from another file of "
                          "its data set. Choose with --position"),
                        st_catalogue_path(catalogue, 0), held, position);
}

StBackend *st_tiff_open(const char *path, const StSourceOptions *options, GError **error) {
    g_autoptr(StStack) stack = st_stack_new();
    StCatalogue *catalogue = &stack->catalogue;
    int file = st_catalogue_add_file(catalogue, path);
    if (!st_catalogue_add_tiff(catalogue, file, options->position, error))
        return NULL;
    warn_of_other_position(catalogue, options->position);
    return st_stack_select(stack, options, error) ? (StBackend *)g_steal_pointer(&stack) : NULL;
}

/* The time that a single image records for itself, or NaN. */
static double own_time(StCatalogue *catalogue, int file) {
    GArray *planes = catalogue->planes;
    unsigned count = planes->len;
    bool added = st_catalogue_add_tiff(catalogue, file, 0, NULL) && planes->len > count;
    double time_s = added ? g_array_index(planes, StPlane, count).time_s : NAN;
    g_array_set_size(planes, count);
    return time_s;
}

/* Replaces the first image's plane, if it has one. The others are opened only if it has a time. */
static bool add_single_images(StCatalogue *catalogue, const GArray *images, GError **error) {
    StCalibration calibration = catalogue->calibration;
    bool timed =
        catalogue->planes->len && !isnan(g_array_index(catalogue->planes, StPlane, 0).time_s);
    g_array_set_size(catalogue->planes, 0);
    for (unsigned i = 0; i < images->len; i++) {
        const StNamedImage *image = &g_array_index(images, StNamedImage, i);
        StPlane plane = {.file = st_catalogue_add_file(catalogue, image->path)};
        plane.time_s = timed ? own_time(catalogue, plane.file) : NAN;
        memcpy(plane.place, image->place, sizeof plane.place);
        if (!st_catalogue_add_plane(catalogue, plane, error))
            return false;
    }
    catalogue->one_page_each = true;
    catalogue->has_time_axis = false;
    catalogue->positions = 0;
    catalogue->calibration = calibration;
    st_catalogue_add_micromanager_times(catalogue);
    return true;
}

/* Stacks being joined in time. */
typedef struct {
    StCatalogue *catalogue;
    const StSourceOptions *options;
    const char *folder;       /* NULL for a list */
    int sizes[ST_AXIS_COUNT]; /* of the first stack */
    int name_time;            /* of the stack last added */
    int start, end;           /* the frames that stacks of that time fill */
} Joining;

/* Moves the planes from `first` on, one stack's, to the place that its name gives it. */
static bool place_stack(Joining *joining, const StNamedImage *image, unsigned first,
                        GError **error) {
    StCatalogue *catalogue = joining->catalogue;
    int sizes[ST_AXIS_COUNT];
    st_catalogue_extent(catalogue, first, sizes);
    bool pages_are_slices =
        joining->options->slice != ST_SLICE_DEFAULT && sizes[ST_AXIS_SLICE] == 1 && joining->folder;
    if (pages_are_slices) {
        sizes[ST_AXIS_SLICE] = sizes[ST_AXIS_TIME];
        sizes[ST_AXIS_TIME] = 1;
    }
    if (first == 0)
        memcpy(joining->sizes, sizes, sizeof sizes);
    if (image->place[ST_AXIS_TIME] != joining->name_time)
        joining->start = joining->end;
    joining->name_time = image->place[ST_AXIS_TIME];
    joining->end = MAX(joining->end, joining->start + sizes[ST_AXIS_TIME]);
    if (joining->folder && joining->start > 0 &&
        MAX(sizes[ST_AXIS_TIME], joining->sizes[ST_AXIS_TIME]) > 1)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The folder “%s” holds several movies. Name one file; list the files to "
                         "join them; give --slice if each is one time point; or use “spiraltrack "
                         "batch”"),
                       joining->folder);
    for (StAxis axis = 0; axis < ST_AXIS_COUNT; axis++)
        if (axis != ST_AXIS_TIME && sizes[axis] != joining->sizes[axis])
            return st_fail(error, ST_ERROR_INPUT,
                           _("“%s” and “%s” differ in their channels, slices or positions, so they "
                             "are not one movie"),
                           st_catalogue_path(catalogue, 0), image->path);
    for (unsigned i = first; i < catalogue->planes->len; i++) {
        int *place = g_array_index(catalogue->planes, StPlane, i).place;
        if (pages_are_slices) {
            place[ST_AXIS_SLICE] = place[ST_AXIS_TIME];
            place[ST_AXIS_TIME] = 0;
        }
        for (StAxis axis = 0; axis < ST_AXIS_COUNT; axis++)
            place[axis] += axis == ST_AXIS_TIME
                               ? joining->start
                               : st_axis_size((double)image->place[axis] * sizes[axis] + 1) - 1;
    }
    return true;
}

/* The first image's data set is in the catalogue; the images outside it follow. */
static bool join_stacks(Joining *joining, const GArray *images, GError **error) {
    StCatalogue *catalogue = joining->catalogue;
    StCalibration calibration = catalogue->calibration;
    bool first_placed = false;
    for (unsigned i = 1; i < images->len; i++) {
        const StNamedImage *image = &g_array_index(images, StNamedImage, i);
        unsigned known_files = catalogue->backend->files->len, first = catalogue->planes->len;
        int file = st_catalogue_add_file(catalogue, image->path);
        if ((unsigned)file < known_files)
            continue;
        if (!first_placed && !place_stack(joining, (void *)images->data, 0, error))
            return false;
        first_placed = true;
        if (!st_catalogue_add_tiff(catalogue, file, joining->options->position, error) ||
            !place_stack(joining, image, first, error))
            return false;
    }
    catalogue->calibration = calibration;
    return true;
}

StBackend *st_sequence_open(const char *const *paths, const StSourceOptions *options,
                            GError **error) {
    g_autoptr(GPtrArray) listed = st_list_images(paths, error);
    if (!listed)
        return NULL;
    g_autoptr(StStack) stack = st_stack_new();
    StCatalogue *catalogue = &stack->catalogue;
    g_autoptr(GArray) images = st_arrange_names(listed, &stack->backend);

    /* The first image tells whether the files are single planes or parts of something larger. */
    int file = st_catalogue_add_file(catalogue, g_array_index(images, StNamedImage, 0).path);
    g_autoptr(GError) reason = NULL;
    if (!st_catalogue_add_tiff(catalogue, file, options->position, &reason) &&
        (catalogue->planes->len || st_catalogue_pages(catalogue, file, 0) > 1)) {
        g_propagate_error(error, g_steal_pointer(&reason));
        return NULL;
    }
    Joining joining = {catalogue, options, .folder = paths[1] ? NULL : paths[0]};
    bool filled = catalogue->planes->len > 1 ? join_stacks(&joining, images, error)
                                             : add_single_images(catalogue, images, error);
    if (!filled || !st_stack_select(stack, options, error))
        return NULL;
    return (StBackend *)g_steal_pointer(&stack);
}
