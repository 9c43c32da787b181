/* The contact sheet: each movie's reference frame with its regions, to check at a glance. */
#include "core/output.h"
#include "plate/movie.h"
#include "results/contrast.h"

#include <pango/pangocairo.h>

enum {
    TILE = 256,
    GAP = 8,
    CAPTION = 24,
    SHEET_TILES = 96,
};

/* Averages blocks of pixels, so that small beads stay visible in a large frame. */
static double *shrink(const StBatch *picture, int factor, int width, int height) {
    double *levels = g_new(double, (size_t)width *height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            double sum = 0;
            int count = 0;
            for (int v = y * factor; v < MIN((y + 1) * factor, picture->format.height); v++)
                for (int u = x * factor; u < MIN((x + 1) * factor, picture->format.width); u++) {
                    float sample = st_batch_sample(picture, 0, u, v);
                    sum += isfinite(sample) ? sample : 0;
                    count += isfinite(sample) ? 1 : 0;
                }
            levels[y * width + x] = count ? sum / count : 0;
        }
    return levels;
}

static void paint_picture(cairo_t *cr, const StBatch *picture) {
    int factor = (MAX(picture->format.width, picture->format.height) + TILE - 1) / TILE;
    int width = (picture->format.width + factor - 1) / factor;
    int height = (picture->format.height + factor - 1) / factor, count = width * height;
    g_autofree double *levels = shrink(picture, factor, width, height);
    StContrast contrast = st_contrast_of(picture);
    double black = contrast.black,
           gain = contrast.white > black ? 255 / (contrast.white - black) : 0;
    g_autofree uint32_t *pixels = g_new(uint32_t, count);
    for (int i = 0; i < count; i++)
        pixels[i] = 0x010101U * (uint32_t)CLAMP((levels[i] - black) * gain, 0, 255);
    cairo_surface_t *image = cairo_image_surface_create_for_data(
        (unsigned char *)pixels, CAIRO_FORMAT_RGB24, width, height, 4 * width);
    cairo_save(cr);
    cairo_scale(cr, factor, factor);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_restore(cr);
    cairo_surface_finish(image);
    cairo_surface_destroy(image);
}

static void show_text(cairo_t *cr, const char *text, double x, double y, int width) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(PangoLayout) layout = pango_cairo_create_layout(cr);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Sans 13px");
    pango_layout_set_font_description(layout, font);
    pango_layout_set_width(layout, width * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_single_paragraph_mode(layout, true);
    pango_layout_set_text(layout, valid, -1);
    cairo_move_to(cr, x, y);
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

static void paint_regions(cairo_t *cr, const GPtrArray *regions, double scale) {
    for (int i = 0; i < (int)regions->len; i++) {
        StRect box = ((const StRegion *)regions->pdata[i])->box;
        StColour colour = st_track_colour(i, true);
        cairo_rectangle(cr, box.x * scale, box.y * scale, box.width * scale, box.height * scale);
        cairo_set_source_rgba(cr, 0, 0, 0, 0.6);
        cairo_set_line_width(cr, 3);
        cairo_stroke_preserve(cr);
        cairo_set_source_rgb(cr, colour.red, colour.green, colour.blue);
        cairo_set_line_width(cr, 1.5);
        cairo_stroke(cr);
    }
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *more, unsigned size) {
    g_byte_array_append(bytes, more, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_t *new_canvas(int width, int height) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    cairo_t *cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_set_source_rgb(cr, 1, 1, 1);
    cairo_paint(cr);
    return cr;
}

/* Frees the canvas. */
static bool save_canvas(cairo_t *cr, const char *path, const char *const *inputs, GError **error) {
    g_autoptr(GByteArray) png = g_byte_array_new();
    cairo_status_t status =
        cairo_surface_write_to_png_stream(cairo_get_target(cr), append_bytes, png);
    cairo_destroy(cr);
    if (status != CAIRO_STATUS_SUCCESS)
        return st_fail(error, ST_ERROR_OUTPUT, _("Cannot write “%s”: %s"), path,
                       cairo_status_to_string(status));
    return st_output_save(path, inputs, png->data, png->len, error);
}

bool st_plate_tile_write(const char *path, StSource *source, const StProject *project,
                         GError **error) {
    StFramePlan plan;
    if (!st_settings_plan(&project->settings, st_source_info(source)->frames, &plan, error))
        return false;
    g_autoptr(StBatch) picture = st_source_read(source, plan.reference_first, error);
    if (!picture)
        return false;
    StFormat format = picture->format;
    double scale = (double)TILE / MAX(format.width, format.height);
    cairo_t *cr = new_canvas((int)ceil(format.width * scale), (int)ceil(format.height * scale));
    cairo_scale(cr, scale, scale);
    paint_picture(cr, picture);
    cairo_identity_matrix(cr);
    paint_regions(cr, project->regions, scale);
    return save_canvas(cr, path, NULL, error);
}

static void paint_cell(cairo_t *cr, const StPlateMovie *movie, double x, double y) {
    bool failed = movie->state == ST_MOVIE_FAILED;
    if (failed)
        cairo_set_source_rgb(cr, 1, 0.8, 0.75);
    else
        cairo_set_source_rgb(cr, 0.94, 0.94, 0.94);
    cairo_rectangle(cr, x - 2, y - 2, TILE + 4, TILE + CAPTION + 4);
    cairo_fill(cr);
    if (movie->has_tile) {
        g_autofree char *path = st_plate_output(movie, ST_PLATE_STATE_FOLDER, ".png");
        cairo_surface_t *tile = cairo_image_surface_create_from_png(path);
        if (cairo_surface_status(tile) == CAIRO_STATUS_SUCCESS) {
            int indent = (TILE - cairo_image_surface_get_width(tile)) / 2;
            cairo_set_source_surface(cr, tile, x + indent, y + CAPTION);
            cairo_paint(cr);
        }
        cairo_surface_destroy(tile);
    }
    /* TRANSLATORS: a movie's name, over its picture */
    g_autofree char *caption = g_strdup_printf(failed ? _("%s: failed") : "%s", movie->name);
    cairo_set_source_rgb(cr, failed ? 0.6 : 0, 0, 0);
    show_text(cr, caption, x + 2, y + 3, TILE - 4);
}

bool st_plate_sheets_write(const StPlate *plate, const char *const *inputs, GError **error) {
    for (int first = 0; first < (int)plate->movies->len; first += SHEET_TILES) {
        int count = MIN(SHEET_TILES, (int)plate->movies->len - first);
        /* Three to two, as plates are: 24 wells make 6 columns, and 96 make 12. */
        int columns = MIN((int)ceil(sqrt(1.5 * count)), count),
            rows = (count + columns - 1) / columns;
        int across = TILE + GAP, down = TILE + CAPTION + GAP;
        cairo_t *cr = new_canvas(GAP + columns * across, GAP + rows * down);
        for (int i = 0; i < count; i++) {
            int column = i % columns, row = i / columns;
            paint_cell(cr, plate->movies->pdata[first + i], GAP + column * across,
                       GAP + row * down);
        }
        g_autofree char *name =
            first ? g_strdup_printf("contact-sheet-%d.png", first / SHEET_TILES + 1)
                  : g_strdup("contact-sheet.png");
        g_autofree char *path = g_build_filename(plate->options->folder, name, NULL);
        if (!save_canvas(cr, path, inputs, error))
            return false;
    }
    return true;
}
