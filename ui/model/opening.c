#include "model/opening.h"

#include "synth/synth.h"

static bool make_sample(StOpening *self, GCancellable *cancellable, GError **error) {
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "spiraltrack", NULL);
    g_autofree char *path = g_build_filename(folder, "sample-beads.tif", NULL);
    StSynthOptions options = ST_SYNTH_OPTIONS_DEFAULT;
    options.width = 480;
    options.height = 300;
    options.pattern = ST_PATTERN_BEADS;
    options.feature_size = 7;
    options.spacing = 64;
    options.motion = ST_SYNTH_BROWNIAN;
    options.step = 0.9;
    options.noise = 4;
    options.pixel_size_um = 0.16;
    options.interval_s = 0.04;
    g_mkdir_with_parents(folder, 0700);
    self->paths = g_strdupv((char *[]){path, NULL});
    return st_synth_write(&options, &(StSynthOutput){.movie = path, .cancellable = cancellable},
                          error);
}

static bool load_project(StOpening *self, GError **error) {
    if (self->leftover) {
        self->project = st_project_load(self->leftover->path, error);
        self->project_path = g_strdup(self->leftover->original);
        self->is_altered = true;
    } else if (!self->paths[1] && st_project_is_file(self->paths[0])) {
        self->project = st_project_load(self->paths[0], error);
        self->project_path = g_strdup(self->paths[0]);
    } else {
        self->project = st_project_new();
        st_project_set_inputs(self->project, (const char *const *)self->paths);
    }
    return self->project;
}

/* The window offers a choice of slice only once the movie is open. */
static void open_as_slices(StOpening *self, GError **error) {
    self->project->settings.source.slice = 0;
    self->movie =
        st_movie_open((const char *const *)self->paths, &self->project->settings.source, NULL);
    self->assumes_slices = self->movie;
    if (self->movie)
        g_clear_error(error);
}

bool st_opening_run(StActivity *activity, void *opening, GError **error) {
    StOpening *self = opening;
    if ((!self->paths && !self->leftover && !make_sample(self, activity->cancellable, error)) ||
        (!self->project && !load_project(self, error)))
        return false;
    char **inputs = self->project->inputs;
    self->movie =
        st_movie_open((const char *const *)inputs, &self->project->settings.source, error);
    if (!self->movie && !self->project_path && self->paths &&
        g_file_test(self->paths[0], G_FILE_TEST_IS_DIR))
        open_as_slices(self, error);
    self->missing = NULL;
    for (; !self->movie && !self->missing && (self->project_path || self->leftover) && *inputs;
         inputs++)
        if (!g_file_test(*inputs, G_FILE_TEST_EXISTS))
            self->missing = *inputs;
    self->state = self->movie ? st_state_new(self->project, error) : NULL;
    return self->state;
}

StOpening *st_opening_take(StOpening *opening) {
    StOpening *taken = g_memdup2(opening, sizeof *opening);
    *opening = (StOpening){0};
    return taken;
}

void st_opening_free(void *opening) {
    StOpening *self = opening;
    g_strfreev(self->paths);
    g_clear_pointer(&self->leftover, st_leftover_free);
    g_clear_pointer(&self->project, st_project_free);
    g_free(self->project_path);
    g_clear_pointer(&self->movie, st_movie_unref);
    g_clear_pointer(&self->state, st_state_unref);
    g_free(self);
}
