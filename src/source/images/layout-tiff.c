/* Stacks in a single file, and the choice among all kinds. */
#include "core/error.h"
#include "source/images/layouts.h"
#include "source/images/ome-xml.h"

#include <tiff.h>

enum {
    SHORTEST_OME_XML = 200
};

static double pixel_size(const StTiffDirectory *directory, StTiffTag resolution, double named_um) {
    uint64_t unit = st_tiff_integer(directory, ST_TAG_RESOLUTION_UNIT, RESUNIT_NONE);
    double unit_um = unit == RESUNIT_CENTIMETER ? st_length_unit_um("cm")
                     : unit == RESUNIT_INCH     ? st_length_unit_um("inch")
                                                : NAN;
    /* Micro-Manager names µm but counts per centimetre, and ImageJ reads it so. */
    if (!isnan(named_um) && !(unit == RESUNIT_CENTIMETER && named_um == 1))
        unit_um = named_um;
    return st_believable_pixel_size(unit_um / st_tiff_rational(directory, resolution), unit_um);
}

static void read_resolution(const StTiffDirectory *directory, const StHyperstack *stack,
                            StCalibration *calibration) {
    calibration->pixel_size_um = pixel_size(directory, ST_TAG_X_RESOLUTION, stack->x_unit_um);
    calibration->pixel_height_um = pixel_size(directory, ST_TAG_Y_RESOLUTION, stack->y_unit_um);
}

/* Pages past those that the description counts continue the movie. */
static void extend_axes(StAxes *axes, int pages) {
    bool slices_alone = axes->sizes[ST_AXIS_TIME] == 1 && axes->sizes[ST_AXIS_SLICE] > 1;
    StAxis growing = slices_alone ? ST_AXIS_SLICE : ST_AXIS_TIME;
    int rank = 0;
    while (axes->order[rank] != growing)
        rank++;
    for (; rank + 1 < ST_AXIS_COUNT; rank++)
        axes->order[rank] = axes->order[rank + 1];
    axes->order[rank] = growing;
    axes->sizes[growing] = pages;
}

static bool add_hyperstack(StCatalogue *catalogue, int file, StHyperstack *stack, GError **error) {
    const char *path = st_catalogue_path(catalogue, file);
    int claimed = st_axes_planes(&stack->axes);
    int pages = st_catalogue_pages(catalogue, file, claimed);
    if (pages == 0)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” is cut short within its first frame"), path);
    if (pages < claimed && pages > 1)
        st_backend_warn(catalogue->backend,
                        _("“%s” holds only %d of the %d planes that its header counts"), path,
                        pages, claimed);
    if (stack->guessed)
        st_backend_warn(catalogue->backend,
                        _("“%s” does not name its dimensions; they are taken as %d frames, %d "
                          "slices and %d channels"),
                        path, stack->axes.sizes[ST_AXIS_TIME], stack->axes.sizes[ST_AXIS_SLICE],
                        stack->axes.sizes[ST_AXIS_CHANNEL]);
    catalogue->has_time_axis |= stack->axes.sizes[ST_AXIS_TIME] > 1 && pages > 1;
    if (pages > claimed)
        extend_axes(&stack->axes, pages);
    for (int page = 0; page < pages; page++) {
        StPlane plane = {.file = file, .page = page, .time_s = NAN};
        st_axes_place(&stack->axes, page, plane.place);
        if (!st_catalogue_add_plane(catalogue, plane, error))
            return false;
    }
    return true;
}

static bool add_single_file(StCatalogue *catalogue, int file, const StTiffPage *first,
                            const char *description, GError **error) {
    StHyperstack stack = ST_PLAIN_STACK;
    g_autofree char *software = st_tiff_text(&first->directory, ST_TAG_SOFTWARE);
    bool imagej = st_imagej_parse(description, &stack);
    if (!imagej && !st_shape_parse(description, first->samples, &stack) &&
        !st_scanimage_parse(software, &stack) && !st_scanimage_parse(description, &stack))
        stack.axes.sizes[ST_AXIS_TIME] =
            st_axis_size((double)st_tiff_count(&first->directory, ST_TAG_METAMORPH_PLANES));
    catalogue->has_display_tables |= imagej;
    catalogue->calibration = stack.calibration;
    read_resolution(&first->directory, &stack, &catalogue->calibration);
    return add_hyperstack(catalogue, file, &stack, error);
}

bool st_catalogue_add_tiff(StCatalogue *catalogue, int file, int position, GError **error) {
    const char *path = st_catalogue_path(catalogue, file);
    g_autoptr(StTiffFile) tiff = st_tiff_file_open(path, error);
    if (!tiff)
        return false;
    StTiffPage first;
    if (!st_catalogue_read_page(catalogue, file, tiff, 0, &first))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is damaged or cut short: its first page cannot be read"), path);
    if (!st_tiff_page_check(&first, path, error))
        return false;
    if (st_tiff_count(&first.directory, ST_TAG_ZEISS_LSM))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is a Zeiss LSM file, which Spiraltrack cannot read. Open it in Fiji "
                         "and save it as TIFF"),
                       path);

    g_autofree char *description = st_tiff_text(&first.directory, ST_TAG_DESCRIPTION);
    bool micromanager = st_is_micromanager(&first);
    if (st_is_ome(description)) {
        /* Micro-Manager's pages describe themselves too, which saves a renamed data set. */
        unsigned planes = catalogue->planes->len;
        if (st_catalogue_add_ome(catalogue, file, &first, description, position,
                                 micromanager ? NULL : error)) {
            if (isnan(catalogue->calibration.pixel_size_um) && !micromanager)
                read_resolution(&first.directory, &ST_PLAIN_STACK, &catalogue->calibration);
            return true;
        }
        if (!micromanager)
            return false;
        g_array_set_size(catalogue->planes, planes);
    }
    if (micromanager)
        return st_catalogue_add_micromanager(catalogue, file, &first, error);
    /* tifffile and Bio-Formats put the OME-XML last, where a cut takes it first. */
    if (st_tiff_count(&first.directory, ST_TAG_DESCRIPTION) > SHORTEST_OME_XML &&
        st_tiff_text_is_lost(&first.directory, ST_TAG_DESCRIPTION))
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” is cut short and has lost the description that tells frames from "
                         "channels and slices. Copy it again, or arrange its pages in Fiji and "
                         "save them"),
                       path);
    return add_single_file(catalogue, file, &first, description, error);
}
