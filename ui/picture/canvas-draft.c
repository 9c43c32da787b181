/* The region that is being drawn, and the library's verdict on it. */
#include "picture/canvas-private.h"

#include "model/edits.h"
#include "model/viewing.h"

#include <math.h>

typedef struct {
    StPicture *picture;
    StRegion *region;
    int radius;
    StQuality quality;
} Verdict;

static bool judge(StActivity *activity, void *data, GError **error) {
    Verdict *verdict = data;
    verdict->quality = st_region_quality(verdict->picture->batch, verdict->region, verdict->radius);
    return true;
}

static void judged(void *owner, void *data) {
    StCanvas *self = owner;
    if (self->draft && gtk_widget_get_mapped(GTK_WIDGET(self))) {
        self->draft_quality = ((Verdict *)data)->quality;
        st_canvas_changed(self);
    }
}

static void free_verdict(void *data) {
    Verdict *verdict = data;
    st_picture_unref(verdict->picture);
    st_region_free(verdict->region);
    g_free(verdict);
}

void st_canvas_judge_draft(StCanvas *self) {
    static const StActivityKind kind = {judge, judged, NULL, free_verdict, false};
    StSession *session = self->session;
    if (!self->draft || self->draft_judged || !session->picture ||
        st_session_running(session, &kind))
        return;
    self->draft_judged = true;
    Verdict verdict = {st_picture_ref(session->picture), st_region_copy(self->draft),
                       session->state->settings.track.radius, ST_QUALITY_GOOD};
    st_session_start(session, &kind, self, g_memdup2(&verdict, sizeof verdict), NULL);
}

void st_canvas_set_draft(StCanvas *self, StRegion *region) {
    if (!self->draft)
        self->draft_quality = ST_QUALITY_GOOD;
    g_clear_pointer(&self->draft, st_region_free);
    self->draft = region;
    self->draft_judged = false;
    st_canvas_judge_draft(self);
    st_canvas_changed(self);
}

bool st_canvas_abort(StCanvas *self) {
    bool busy = self->drag || self->corners->len;
    self->drag = ST_DRAG_NONE;
    self->dragged = false;
    g_array_set_size(self->corners, 0);
    st_canvas_set_draft(self, NULL);
    return busy;
}

void st_canvas_finish_polygon(StCanvas *self) {
    if (self->corners->len < 3)
        return;
    g_autoptr(GPtrArray) rings = st_ring_list_new();
    g_array_append_vals(st_ring_list_add(rings), self->corners->data, self->corners->len);
    g_autoptr(StRegion) region = st_region_new_polygon(rings);
    st_region_grow_to_minimum(region);
    st_canvas_abort(self);
    st_session_add_region(self->session, region, st_session_shown_frame(self->session));
}

void st_canvas_add_at(StCanvas *self, StPoint centre) {
    StRect box = {(int)round(centre.x - (self->last_width - 1) / 2.0),
                  (int)round(centre.y - (self->last_height - 1) / 2.0), self->last_width,
                  self->last_height};
    g_autoptr(StRegion) region =
        st_region_new(self->tool == ST_TOOL_ELLIPSE ? ST_SHAPE_ELLIPSE : ST_SHAPE_RECTANGLE, box);
    st_session_add_region(self->session, region, st_session_shown_frame(self->session));
}

void st_canvas_add_region(StCanvas *self) {
    st_canvas_add_at(self, self->centre);
    gtk_widget_grab_focus(GTK_WIDGET(self));
}
