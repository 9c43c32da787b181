/* The actions that track, play and look. */
#include "window-private.h"

#include "model/review.h"
#include "model/tracking.h"
#include "model/viewing.h"

static void track(StWindow *self, GVariant *parameter) {
    st_window_focus_picture(self);
    /* The region drawn last is still selected, which would make the others fade in the plots. */
    if (!st_session_has_rows(self->session) && st_session_count(self->session) > 1)
        st_session_select(self->session, -1);
    if (!st_session_count(self->session))
        st_session_say(self->session, "%s", _("First drag on the picture to mark what to follow"));
    else if (st_session_is_tracked(self->session))
        st_session_say(self->session, "%s",
                       _("Everything is tracked. Edits are tracked as you make them."));
    if (st_session_count(self->session))
        st_session_track(self->session);
}

static void stop(StWindow *self, GVariant *parameter) {
    st_session_stop(self->session);
}

static void measure(StWindow *self, GVariant *parameter) {
    st_window_focus_picture(self);
    st_session_track(self->session);
    if (!self->measure_window)
        self->measure_window = st_measure_window_new(GTK_WINDOW(self), self->session);
    gtk_window_present(GTK_WINDOW(self->measure_window));
}

static void play(StWindow *self, GVariant *parameter) {
    st_session_play(self->session, !st_session_is_playing(self->session));
}

static void step(StWindow *self, GVariant *positions) {
    int count = self->session->plan.count;
    st_session_step(self->session, CLAMP(g_variant_get_int32(positions), -count, count));
}

static void go_to_trouble(StWindow *self, GVariant *direction) {
    if (!st_session_go_to_trouble(self->session, g_variant_get_int32(direction) < 0 ? -1 : 1))
        st_session_say(self->session, "%s",
                       st_session_is_tracked(self->session)
                           ? _("Every region was found in every frame")
                           : _("No trouble in what is tracked so far"));
}

static void zoom(StWindow *self, GVariant *factor) {
    StCanvas *canvas = st_stage_get_canvas(self->stage);
    st_canvas_set_zoom(canvas, st_canvas_get_zoom(canvas) * g_variant_get_double(factor));
}

static void zoom_to_fit(StWindow *self, GVariant *parameter) {
    st_canvas_fit(st_stage_get_canvas(self->stage));
}

static void zoom_to_original(StWindow *self, GVariant *parameter) {
    st_canvas_set_zoom(st_stage_get_canvas(self->stage), 1);
}

static void focus_picture(StWindow *self, GVariant *parameter) {
    st_window_focus_picture(self);
}

const StWindowAction st_view_actions[] = {
    {"track", track, ST_NEEDS_MOVIE, NULL},
    {"stop", stop, ST_NEEDS_NOTHING, NULL},
    {"measure", measure, ST_NEEDS_REGIONS, NULL},
    {"play", play, ST_NEEDS_MOVIE, NULL},
    {"step", step, ST_NEEDS_MOVIE, "i"},
    {"go-to-trouble", go_to_trouble, ST_NEEDS_REGIONS, "i"},
    {"zoom", zoom, ST_NEEDS_MOVIE, "d"},
    {"zoom-fit", zoom_to_fit, ST_NEEDS_MOVIE, NULL},
    {"zoom-original", zoom_to_original, ST_NEEDS_MOVIE, NULL},
    {"focus-picture", focus_picture, ST_NEEDS_MOVIE, NULL},
    {0},
};
