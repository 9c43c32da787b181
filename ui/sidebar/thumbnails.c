#include "sidebar/thumbnails.h"

#include "model/viewing.h"
#include "track/scores.h"

#include <math.h>

/* The map's pixels would be too small to see past this. */
enum {
    MAX_MAP_RADIUS = 48
};

StThumbnails *st_thumbnails_new(const StSession *session, const StEntry *entry, int side) {
    int frame = st_session_shown_frame(session);
    StThumbnails *self = g_new(StThumbnails, 1);
    *self = (StThumbnails){.reel = st_reel_ref(session->reel),
                           .region = st_region_copy(entry->mark->region),
                           .home = st_session_home_frame(session, entry->mark->region),
                           .frame = frame,
                           .centre = st_session_place(session, entry, frame).centre,
                           .radius = MIN(session->state->settings.track.radius, MAX_MAP_RADIUS),
                           .side = side};
    return self;
}

/* Those of the box alone, so that a dim object shows beside a bright one. */
static StLevels find_levels(const StPicture *picture, StRect box) {
    StFormat format = picture->batch->format;
    box = st_rect_intersect(box, (StRect){0, 0, format.width, format.height});
    StLevels levels = {INFINITY, -INFINITY};
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++) {
            float value = st_batch_sample(picture->batch, 0, x, y);
            levels = (StLevels){fminf(levels.black, value), fmaxf(levels.white, value)};
        }
    return levels.white > levels.black ? levels : picture->automatic;
}

static cairo_surface_t *draw_patch(const StThumbnails *self, const StPicture *picture, StRect box,
                                   StPoint centre) {
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, self->side, self->side);
    double zoom = (double)self->side / MAX(box.width, box.height), middle = self->side / 2.0;
    st_picture_paint(picture, find_levels(picture, box),
                     (StPoint){middle - (centre.x + 0.5) * zoom, middle - (centre.y + 0.5) * zoom},
                     zoom, surface);
    cairo_t *cr = cairo_create(surface);
    StPoint home = st_region_centre(self->region);
    g_autoptr(GPtrArray) rings = st_region_outline(self->region);
    for (guint r = 0; r < rings->len; r++) {
        const GArray *ring = rings->pdata[r];
        cairo_new_sub_path(cr);
        for (guint i = 0; i < ring->len; i++) {
            StPoint point = g_array_index(ring, StPoint, i);
            cairo_line_to(cr, middle + (point.x - home.x) * zoom,
                          middle + (point.y - home.y) * zoom);
        }
    }
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_set_operator(cr, CAIRO_OPERATOR_DEST_IN);
    cairo_fill(cr);
    cairo_destroy(cr);
    return surface;
}

/* From dark blue through green to yellow: ordered by lightness, so safe for the colour-blind. */
static uint32_t score_colour(float score) {
    static const float stops[][3] = {
        {30, 12, 70}, {52, 84, 140}, {36, 148, 140}, {104, 200, 92}, {252, 232, 48}};
    float place = fminf(fmaxf(score, 0), 0.999f) * 4;
    int stop = (int)place;
    uint32_t colour = 0xff;
    for (int i = 0; i < 3; i++)
        colour =
            colour << 8 | (uint32_t)(stops[stop][i] +
                                     (place - (float)stop) * (stops[stop + 1][i] - stops[stop][i]));
    return colour;
}

static cairo_surface_t *draw_scores(const float *scores, int count, int side) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, side, side);
    uint8_t *data = cairo_image_surface_get_data(surface);
    for (int y = 0; y < side; y++) {
        uint32_t *row = (uint32_t *)(data + (size_t)y * cairo_image_surface_get_stride(surface));
        for (int x = 0; x < side; x++)
            row[x] = score_colour(scores[y * count / side * count + x * count / side]);
    }
    cairo_surface_mark_dirty(surface);
    return surface;
}

bool st_thumbnails_draw(StActivity *activity, void *thumbnails, GError **error) {
    StThumbnails *self = thumbnails;
    g_autoptr(StPicture) home = st_reel_read(self->reel, self->home, error);
    g_autoptr(StPicture) picture = home ? st_reel_read(self->reel, self->frame, error) : NULL;
    g_autoptr(StScorer) scorer =
        picture ? st_scorer_new(home->batch, self->region, NULL, 1, error) : NULL;
    if (!scorer)
        return false;
    StRect box = self->region->box, moved = box;
    StPoint centre = st_region_centre(self->region);
    moved.x += (int)round(self->centre.x - centre.x);
    moved.y += (int)round(self->centre.y - centre.y);
    int count = 2 * self->radius + 1;
    g_autofree float *scores = g_new0(float, (size_t)count *count);
    if (!st_scorer_map(scorer, picture->batch, 0,
                       (StRect){moved.x - self->radius, moved.y - self->radius, count, count},
                       scores, error))
        return false;
    self->template = draw_patch(self, home, box, centre);
    self->match = draw_patch(self, picture, moved, self->centre);
    self->scores = draw_scores(scores, count, self->side);
    return true;
}

void st_thumbnails_free(void *thumbnails) {
    StThumbnails *self = thumbnails;
    st_reel_unref(self->reel);
    st_region_free(self->region);
    g_clear_pointer(&self->template, cairo_surface_destroy);
    g_clear_pointer(&self->match, cairo_surface_destroy);
    g_clear_pointer(&self->scores, cairo_surface_destroy);
    g_free(self);
}
