#include "model/viewing.h"

#include "core/error.h"
#include "model/session-private.h"

#include <math.h>

enum {
    MIN_VISIBLE_FRAMES = 4
};

int st_session_position(const StSession *self, int frame) {
    return CLAMP((frame - self->plan.first) / self->plan.step, 0, self->plan.count - 1);
}

int st_session_frame_at(const StSession *self, int position) {
    return self->plan.first + CLAMP(position, 0, self->plan.count - 1) * self->plan.step;
}

int st_session_shown_frame(const StSession *self) {
    int frame = self->picture ? self->picture->frame : self->frame;
    return st_session_frame_at(self, st_session_position(self, frame));
}

void st_session_set_frame(StSession *self, int frame) {
    self->frame = st_session_frame_at(self, st_session_position(self, frame));
    double time = st_session_time(self, self->frame), span = self->range.high - self->range.low;
    if (time < self->range.low || time > self->range.high)
        st_session_set_range(self, (StRange){time - span / 2, time + span / 2});
    st_session_notify(self, ST_CHANGED_FRAME);
}

void st_session_step(StSession *self, int positions) {
    st_session_play(self, false);
    st_session_set_frame(
        self, st_session_frame_at(self, st_session_position(self, self->frame) + positions));
}

/* A time-lapse or a high-speed recording plays at a rate that the eye can follow. */
static double frames_per_second(const StSession *self) {
    double rate = 1 / self->movie->info->interval_s;
    return self->speed * (rate >= 5 && rate <= 60 ? rate : 20);
}

static gboolean advance(void *data) {
    StSession *self = data;
    double period = G_USEC_PER_SEC / frames_per_second(self);
    gint64 now = g_get_monotonic_time();
    double due = floor((double)(now - self->played_at) / period);
    if (due < 1 || !self->picture || self->picture->frame != self->frame)
        return G_SOURCE_CONTINUE;
    self->played_at += (gint64)(due * period);
    int position = st_session_position(self, self->frame);
    int next =
        position == self->plan.count - 1 ? 0 : position + (int)fmin(due, 4 * self->speed + 1);
    st_session_set_frame(self, st_session_frame_at(self, next));
    return G_SOURCE_CONTINUE;
}

void st_session_play(StSession *self, bool playing) {
    if (playing == st_session_is_playing(self))
        return;
    g_clear_handle_id(&self->play_source, g_source_remove);
    self->played_at = g_get_monotonic_time();
    if (playing)
        self->play_source = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, 8, advance, self, NULL);
    st_session_notify(self, ST_CHANGED_FRAME);
}

bool st_session_is_playing(const StSession *self) {
    return self->play_source;
}

void st_session_set_speed(StSession *self, double speed) {
    self->speed = speed;
}

void st_session_set_levels(StSession *self, const StLevels *levels) {
    self->manual_levels = levels;
    if (levels || self->picture)
        self->levels = levels ? *levels : self->picture->automatic;
    st_session_notify(self, ST_CHANGED_PICTURE);
}

void st_session_set_unfiltered(StSession *self, bool unfiltered) {
    self->unfiltered = unfiltered;
    self->picture_is_stale = true;
    st_session_set_levels(self, NULL);
}

static void show_picture(StSession *self, StPicture *picture) {
    g_clear_pointer(&self->picture, st_picture_unref);
    self->picture = st_picture_ref(picture);
    /* Following every small change of the levels would make the movie flicker. */
    StLevels wanted = picture->automatic;
    float change =
        fabsf(wanted.black - self->levels.black) + fabsf(wanted.white - self->levels.white);
    if (!self->manual_levels && !(change < 0.25f * (wanted.white - wanted.black)))
        self->levels = wanted;
    st_session_notify(self, ST_CHANGED_PICTURE);
}

typedef struct {
    StReel *reel;
    int frame;
    StPicture *picture;
} Reading;

static bool read_picture(StActivity *activity, void *data, GError **error) {
    Reading *task = data;
    task->picture = st_reel_read(task->reel, task->frame, error);
    return task->picture;
}

static void picture_read(void *self, void *data) {
    show_picture(self, ((Reading *)data)->picture);
}

/* A filter or mask that cannot be applied must not leave the user without a picture. */
static void reading_failed(void *owner, void *data, const GError *error) {
    StSession *self = owner;
    Reading *task = data;
    if (task->reel != self->reel && task->reel != self->raw_reel)
        return;
    st_session_play(self, false);
    if (task->reel != self->raw_reel)
        st_session_set_unfiltered(self, true);
    else if (self->picture)
        st_session_set_frame(self, self->picture->frame);
    st_session_fail(self, error);
}

static void free_reading(void *data) {
    Reading *task = data;
    st_reel_unref(task->reel);
    g_clear_pointer(&task->picture, st_picture_unref);
    g_free(task);
}

void st_session_update_picture(StSession *self) {
    static const StActivityKind kind = {read_picture, picture_read, reading_failed, free_reading,
                                        false};
    if ((self->requested_frame == self->frame && !self->picture_is_stale) ||
        st_session_running(self, &kind))
        return;
    self->requested_frame = self->frame;
    self->picture_is_stale = false;
    StReel *reel = self->unfiltered ? self->raw_reel : self->reel;
    Reading task = {st_reel_ref(reel), self->frame, NULL};
    st_session_start(self, &kind, self, g_memdup2(&task, sizeof task), NULL);
}

double st_session_time(const StSession *self, int frame) {
    return st_tracks_times(self->tracks)[st_session_position(self, frame)];
}

int st_session_nearest_frame(const StSession *self, double time) {
    const double *times = st_tracks_times(self->tracks);
    int low = 0, high = self->plan.count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if ((times[middle] + times[middle + 1]) / 2 < time)
            low = middle + 1;
        else
            high = middle;
    }
    return st_session_frame_at(self, low);
}

StRange st_session_whole_range(const StSession *self) {
    const double *times = st_tracks_times(self->tracks);
    double first = times[0], last = times[self->plan.count - 1];
    return (StRange){first, last > first ? last : first + 1};
}

static double allowed_span(const StSession *self, double span) {
    StRange whole = st_session_whole_range(self);
    double longest = whole.high - whole.low;
    return fmin(fmax(span, longest / self->plan.count * MIN_VISIBLE_FRAMES), longest);
}

void st_session_set_range(StSession *self, StRange range) {
    StRange whole = st_session_whole_range(self);
    double span = allowed_span(self, range.high - range.low);
    self->range.low = fmax(fmin(range.low, whole.high - span), whole.low);
    self->range.high = range.low + span >= whole.high || span == whole.high - whole.low
                           ? whole.high
                           : self->range.low + span;
    st_session_notify(self, ST_CHANGED_RANGE);
}

void st_session_reset_range(StSession *self) {
    st_session_set_range(self, st_session_whole_range(self));
}

void st_session_zoom_range(StSession *self, double pivot, double factor) {
    double old_span = self->range.high - self->range.low;
    double span = allowed_span(self, old_span / factor);
    double low = pivot - (pivot - self->range.low) * span / old_span;
    st_session_set_range(self, (StRange){low, low + span});
}

const char *st_time_source_text(StTimeSource source) {
    static const char *const texts[] = {
        [ST_TIME_NONE] = N_("The file has no times, so time is counted in frames."),
        [ST_TIME_ACQUISITION] = N_("Times are those that the microscope recorded."),
        [ST_TIME_PLAYBACK] =
            N_("Times follow the video’s playback rate, which may not be the rate of recording."),
        [ST_TIME_USER] = N_("Times follow the rate that you set."),
    };
    return _(texts[source]);
}
