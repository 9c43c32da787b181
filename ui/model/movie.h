/* An open source that the window and its background activities share. */
#pragma once

#include "source/source.h"

typedef struct {
    StSource *source;
    StSourceOptions options;
    const StSourceInfo *info;
} StMovie;

StMovie *st_movie_open(const char *const *inputs, const StSourceOptions *options, GError **error);
StMovie *st_movie_ref(StMovie *movie);
void st_movie_unref(StMovie *movie);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StMovie, st_movie_unref)

/* Whether opening with `options` would give the same pixels, or those and the same units. */
bool st_movie_has_pixels(const StMovie *movie, const StSourceOptions *options);
bool st_movie_has_options(const StMovie *movie, const StSourceOptions *options);
