#include "model/movie.h"

StMovie *st_movie_open(const char *const *inputs, const StSourceOptions *options, GError **error) {
    StSource *source = st_source_open(inputs, options, error);
    if (!source)
        return NULL;
    StMovie *movie = g_atomic_rc_box_new(StMovie);
    *movie = (StMovie){source, *options, st_source_info(source)};
    return movie;
}

StMovie *st_movie_ref(StMovie *movie) {
    return g_atomic_rc_box_acquire(movie);
}

static void clear_movie(void *movie) {
    st_source_free(((StMovie *)movie)->source);
}

void st_movie_unref(StMovie *movie) {
    g_atomic_rc_box_release_full(movie, clear_movie);
}

bool st_movie_has_pixels(const StMovie *movie, const StSourceOptions *options) {
    return movie->options.channel == options->channel && movie->options.slice == options->slice &&
           movie->options.position == options->position;
}

bool st_movie_has_options(const StMovie *movie, const StSourceOptions *options) {
    return st_movie_has_pixels(movie, options) &&
           movie->options.pixel_size_um == options->pixel_size_um &&
           movie->options.interval_s == options->interval_s;
}
