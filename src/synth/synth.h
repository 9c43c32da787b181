/* Movies with known motion and noise. Each frame samples one continuous scene at its exact shift,
 * and depends only on the options and its own number. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef enum {
    ST_PATTERN_SPECKLE,
    ST_PATTERN_BEADS,
    ST_PATTERN_LATTICE,
} StPattern;

typedef enum {
    ST_SYNTH_SINE,
    ST_SYNTH_DRIFT,
    ST_SYNTH_WALK,     /* random steps of the whole scene, reflected at the amplitude */
    ST_SYNTH_BROWNIAN, /* of each bead by itself, reflected at the frame's edges */
} StSynthMotion;

/* Lengths are in pixels, and times in frames. */
typedef struct {
    int width, height, frames;
    int depth; /* 8 to 16 bits, or 32 for floats from 0 to 255 */
    StPattern pattern;
    double feature_size; /* full width at half maximum; 0: the pattern's usual one */
    double spacing;      /* between beads or pillars; 0: in proportion to their size */
    StSynthMotion motion;
    double amplitude, period;      /* of the sine along x; y swings more slowly */
    double velocity_x, velocity_y; /* of the drift */
    double step;                   /* a random step's standard deviation along each axis */
    double noise;                  /* standard deviation, in grey levels */
    guint32 seed;
    int loop; /* frames after which the movie repeats, noise and all; 0: never */
    double pixel_size_um, interval_s; /* stored in the file; 0: unknown */
} StSynthOptions;

#define ST_SYNTH_OPTIONS_DEFAULT          \
    ((StSynthOptions){.width = 512,       \
                      .height = 512,      \
                      .frames = 200,      \
                      .depth = 8,         \
                      .amplitude = 8,     \
                      .period = 100,      \
                      .velocity_x = 0.1,  \
                      .velocity_y = 0.05, \
                      .step = 0.5,        \
                      .noise = 2,         \
                      .seed = 1})

typedef struct {
    const char *movie;   /* any name that source/writer.h takes */
    const char *truth;   /* a CSV of the true tracks, or NULL */
    const char *regions; /* a CSV of a region for each of those tracks, or NULL */
    const char *codec;   /* as in StWriterOptions, like the next two */
    int crf, threads;
    void (*progress)(void *data, int frames_done); /* optional; from any one thread at a time */
    void *data;
    GCancellable *cancellable;
} StSynthOutput;

bool st_synth_write(const StSynthOptions *options, const StSynthOutput *output, GError **error);
