/* The contact sheet: each movie's reference frame with its regions, to check at a glance. */
#include "core/parallel.h"
#include "plate/movie.h"
#include "plate/palette.h"
#include "results/contrast.h"

#include <pango/pangocairo.h>

enum {
    TILE = 256,
    GAP = 8,
    CAPTION = 24,
    RIM = 2, /* of a card, around its caption and tile */
    ACROSS = TILE + GAP,
    DOWN = TILE + CAPTION + GAP,
    SHEET_TILES = 96,
    TILE_BYTES = TILE * TILE,
};

static const StColour card_grey = {0.94, 0.94, 0.94}, failure_pink = {1, 0.75, 0.75};

/* Averages blocks of pixels, so that small beads stay visible in a large frame. */
static double *shrink(const StBatch *picture, int factor, int width, int height) {
    size_t size = (size_t)width * height;
    double *levels = g_new0(double, size);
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

static cairo_t *new_canvas(int width, int height, StColour ground) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    cairo_t *cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_set_source_rgb(cr, ground.red, ground.green, ground.blue);
    cairo_paint(cr);
    return cr;
}

static void finish_canvas(cairo_t *cr, uint8_t *pixels, size_t row_stride) {
    st_palette_reduce(cairo_get_target(cr), pixels, row_stride);
    cairo_destroy(cr);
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
    cairo_t *cr = new_canvas(TILE, TILE, card_grey);
    cairo_scale(cr, scale, scale);
    paint_picture(cr, picture);
    cairo_identity_matrix(cr);
    paint_regions(cr, project->regions, scale);
    g_autofree uint8_t *pixels = g_malloc(TILE_BYTES);
    finish_canvas(cr, pixels, TILE);
    return st_plate_state_save(path, pixels, TILE_BYTES, error);
}

static void paste_tile(const StPlateMovie *movie, uint8_t *corner, size_t stride) {
    g_autofree char *path = st_plate_output(movie, ST_PLATE_STATE_FOLDER, ST_PLATE_TILE_EXTENSION),
                    *tile = NULL;
    size_t size;
    if (movie->has_tile && g_file_get_contents(path, &tile, &size, NULL) && size == TILE_BYTES)
        for (int y = 0; y < TILE; y++)
            memcpy(corner + y * stride, tile + y * TILE, TILE);
}

static void paint_card(const StPlateMovie *movie, uint8_t *corner, size_t stride) {
    bool failed = movie->state == ST_MOVIE_FAILED;
    cairo_t *cr =
        new_canvas(TILE + 2 * RIM, TILE + CAPTION + 2 * RIM, failed ? failure_pink : card_grey);
    /* TRANSLATORS: a movie's name, over its picture */
    g_autofree char *caption = g_strdup_printf(failed ? _("%s: failed") : "%s", movie->name);
    cairo_set_source_rgb(cr, failed ? 0.5 : 0, 0, 0);
    show_text(cr, caption, RIM + 2, RIM + 3, TILE - 4);
    finish_canvas(cr, corner - RIM * stride - RIM, stride);
    paste_tile(movie, corner + CAPTION * stride, stride);
}

typedef struct {
    const StPlate *plate;
    const char *const *inputs;
    GError **failures; /* one for each sheet */
} Sheets;

static void write_sheet(void *data, int number, G_GNUC_UNUSED int worker) {
    const Sheets *sheets = data;
    const GPtrArray *movies = sheets->plate->movies;
    int first = number * SHEET_TILES, count = MIN(SHEET_TILES, (int)movies->len - first);
    /* Three to two, as plates are: 24 wells make 6 columns, and 96 make 12. */
    int columns = MIN((int)ceil(sqrt(1.5 * count)), count);
    int width = GAP + columns * ACROSS, height = GAP + (count + columns - 1) / columns * DOWN;
    size_t size = (size_t)width * height;
    g_autofree uint8_t *pixels = memset(g_malloc(size), ST_PALETTE_WHITE, size);
    for (int i = 0; i < count; i++)
        paint_card(movies->pdata[first + i],
                   pixels + (size_t)(GAP + i / columns * DOWN) * width + GAP + i % columns * ACROSS,
                   width);
    g_autofree char *name = number ? g_strdup_printf("contact-sheet-%d.png", number + 1)
                                   : g_strdup("contact-sheet.png");
    g_autofree char *path = g_build_filename(sheets->plate->options->folder, name, NULL);
    st_palette_save(path, sheets->inputs, pixels, width, height, &sheets->failures[number]);
}

bool st_plate_sheets_write(const StPlate *plate, const char *const *inputs, GError **error) {
    int count = ((int)plate->movies->len + SHEET_TILES - 1) / SHEET_TILES;
    g_autofree GError **failures = g_new0(GError *, count);
    g_autoptr(StWorkers) workers = st_workers_new(plate->shared->settings.threads);
    st_workers_run(workers, count, write_sheet, &(Sheets){plate, inputs, failures});
    bool written = true;
    for (int i = 0; i < count; i++)
        if (failures[i]) {
            g_propagate_error(written ? error : NULL, failures[i]);
            written = false;
        }
    return written;
}
