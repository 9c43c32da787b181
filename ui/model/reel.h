/* A movie's frames as pictures, with a cache of bounded size. Any thread may use a reel. */
#pragma once

#include "model/movie.h"
#include "model/picture.h"
#include "model/state.h"

typedef struct StReel StReel;

/* With a state, the frames are filtered and masked as its settings say. */
StReel *st_reel_new(StMovie *movie, StState *state);
StReel *st_reel_ref(StReel *reel);
void st_reel_unref(StReel *reel);

/* May take long: not for the main thread. */
StPicture *st_reel_read(StReel *reel, int frame, GError **error);
