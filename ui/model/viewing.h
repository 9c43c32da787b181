/* Which frame is in view, how it is shown, and which stretch of time. */
#pragma once

#include "model/session.h"

/* A frame's place in the plan, and so in the track table, and back. Both clamp. */
int st_session_position(const StSession *self, int frame);
int st_session_frame_at(const StSession *self, int position);
/* The frame that is on the screen: the one that edits refer to. */
int st_session_shown_frame(const StSession *self);

void st_session_set_frame(StSession *self, int frame);
void st_session_step(StSession *self, int positions);

void st_session_play(StSession *self, bool playing);
bool st_session_is_playing(const StSession *self);
void st_session_set_speed(StSession *self, double speed);

/* NULL makes them automatic. */
void st_session_set_levels(StSession *self, const StLevels *levels);
void st_session_set_unfiltered(StSession *self, bool unfiltered);

/* Times are in the units of st_tracks_times(). */
double st_session_time(const StSession *self, int frame);
int st_session_nearest_frame(const StSession *self, double time);
StRange st_session_whole_range(const StSession *self);
/* Keeps the range within the movie, and at least a few frames long. */
void st_session_set_range(StSession *self, StRange range);
void st_session_reset_range(StSession *self);
/* Magnifies the time axis by `factor` about the time `pivot`. */
void st_session_zoom_range(StSession *self, double pivot, double factor);

/* Where the movie's times come from, in the user's language. */
const char *st_time_source_text(StTimeSource source);
