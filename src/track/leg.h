/* One direction of a run: its frames, and the engine that follows the regions through them. With
 * `--device auto`, it changes the device where the one chosen fails or turns out slow. */
#pragma once

#include "track/delivery.h"
#include "track/reference.h"

/* All of it must outlive the leg. */
typedef struct {
    const StRun *run;
    const StReference *reference;
    StDevices *devices;     /* updated when the leg changes them */
    double *engine_seconds; /* added to */
    int first, last, step;  /* a negative step runs backwards */
    int most_frames;        /* in a batch */
} StLegOptions;

typedef struct StLeg StLeg;

StLeg *st_leg_open(const StLegOptions *options, GError **error);
void st_leg_free(StLeg *leg);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StLeg, st_leg_free)

/* Reads the next batch, and returns its number of frames: 0 at the end, -1 on failure. */
int st_leg_read(StLeg *leg, GError **error);
/* Tracks that batch, into a block with room for it. */
bool st_leg_track(StLeg *leg, StRows *block, GError **error);
