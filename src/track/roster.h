/* The regions of one pass through a movie, in the form that engines take. */
#pragma once

#include "regions/region.h"
#include "track/layout.h"

typedef struct {
    int reference;        /* the frame on which regions without a start frame of their own start */
    bool averaged, plain; /* see StRegionSpec */
    bool backward;        /* regions with a start frame of their own sit such a pass out */
    int step;             /* between the frames of the pass */
} StPass;

typedef struct {
    int count;
    StRegionSpec *specs; /* without their pointers */
    size_t tile_count;
    GByteArray *extras; /* shapes and manual positions */
    struct StRosterOffsets *offsets;
} StRoster;

/* Takes `count` regions from `regions`. */
StRoster *st_roster_new(const StRegion *const *regions, int count, const StPass *pass);
void st_roster_free(StRoster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StRoster, st_roster_free)

/* Points the specs at where the engine keeps the extras and `tile_count` tiles. */
void st_roster_settle(StRoster *roster, const uint8_t *extras, StTile *tiles);
