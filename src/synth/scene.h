/* A synthetic scene: where things are in each frame, and what that looks like. */
#pragma once

#include "core/batch.h"
#include "synth/rows.h"
#include "synth/synth.h"

typedef struct {
    double x, y;
} StSynthPoint;

/* The independent random streams. */
typedef enum {
    ST_STREAM_PATTERN,
    ST_STREAM_MOTION,
    ST_STREAM_NOISE,
} StSynthStream;

/* A bead or a pillar. */
typedef struct {
    StSynthPoint centre;
    double peak;
} StSpot;

/* Once made, it may be used from several threads. */
typedef struct {
    StSynthOptions options; /* with the feature size and the spacing settled */
    StFormat format;
    double sigma; /* of a feature's Gaussian profile */
    StExposure exposure;
    const StSynthRows *rows;
    GArray *spots; /* of StSpot: those in the first frame, clear of its edges */

    /* Speckle: one tile of the grains' strengths, which repeats. */
    float *texture;
    int tile_width, tile_height;
} StScene;

StScene *st_scene_new(const StSynthOptions *options, GError **error);
void st_scene_free(StScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StScene, st_scene_free)

uint64_t st_scene_key(const StScene *scene, StSynthStream stream, uint64_t index);

/* The displacement since the first frame: the whole scene's or, in Brownian motion, one spot's. */
StSynthPoint st_scene_shift(const StScene *scene, int frame, int spot);

void st_scene_draw(const StScene *scene, int frame, StBatch *batch, int at);
/* For the patterns: turns a row of brightness, from 0 to 1, into the frame's samples. */
void st_scene_expose(const StScene *scene, int frame, const float *brightness, int y,
                     StBatch *batch, int at);

/* speckle.c */
bool st_speckle_prepare(StScene *scene, GError **error);
void st_speckle_draw(const StScene *scene, int frame, StBatch *batch, int at);

/* spots.c */
void st_spots_prepare(StScene *scene);
void st_spots_draw(const StScene *scene, int frame, StBatch *batch, int at);
