/* What the reference picture tells of the camera's defects. They stay put while the specimen moves,
 * and would pin a faint region to the camera. */
#pragma once

#include "core/batch.h"
#include "track/layout.h"

enum {
    ST_MAX_BAD_LINES = 32 /* each way; more are a pattern */
};

typedef struct {
    float speckle_floor; /* see st_despeckled() */
    int line_count;
    StBadLine lines[2 * ST_MAX_BAD_LINES];
} StDefects;

#define ST_NO_DEFECTS ((StDefects){.speckle_floor = INFINITY})

StDefects st_defects_find(const StImage *picture);
/* Mends an image on the host in place. */
void st_defects_mend(const StDefects *defects, const StImage *image);
