/* Tracks a small drawn movie with the shared rules and prints every bit of the rows. It needs no
 * library, so it can be built for another processor and compared under emulation. */
#include "track/rules/follow.h"

#include <stdio.h>

enum {
    SIDE = 128,
    FRAMES = 12,
    REGIONS = 3,
    MARGIN = 2,
    MOST_TILES = 4 * ST_SLOTS
};

static uint8_t pixels[FRAMES + 2 * MARGIN][SIDE][SIDE];
static float kernels[ST_PHASES][ST_TAPS] __attribute__((aligned(16)));
static StTile tiles[REGIONS][MOST_TILES];
static StWork work;

static unsigned hash(unsigned x, unsigned y) {
    unsigned bits = x * 0x9e3779b1U + y * 0x85ebca6bU;
    return (bits ^ bits >> 15) * 0xc2b2ae35U >> 24;
}

static void draw(void) {
    for (unsigned frame = 0; frame < FRAMES; frame++)
        for (unsigned y = 0; y < SIDE; y++)
            for (unsigned x = 0; x < SIDE; x++) {
                unsigned sum = hash(x + 999 * frame, y) / 8;
                for (unsigned i = 0; i < 9; i++)
                    sum += hash(x + i % 3 - frame * frame / 4, y + i / 3 - frame);
                pixels[MARGIN + frame][y][x] = (uint8_t)(sum / 10);
            }
    for (int phase = 0; phase < ST_PHASES; phase++) {
        kernels[phase][4] = (float)phase / ST_PHASES;
        kernels[phase][3] = 1 - kernels[phase][4];
    }
}

int main(void) {
    static const StRect boxes[REGIONS] = {{30, 30, 32, 32}, {0, 0, 13, 45}, {20, 50, 50, 37}};
    static StFrameFlags flags[FRAMES];
    static StRow rows[FRAMES][REGIONS];
    draw();
    StImage first = {pixels[MARGIN][0], NULL, SIDE, 0, SIDE, SIDE, ST_SAMPLE_U8, ST_BORDER_INSIDE};
    StTrackJob job = {.options = ST_TRACK_OPTIONS_DEFAULT,
                      .seed = first,
                      .first = first,
                      .frame_stride = sizeof pixels[0],
                      .frames = flags,
                      .frame_count = FRAMES,
                      .region_count = REGIONS,
                      .kernels = kernels,
                      .rows = rows[0]};
    for (int region = 0; region < REGIONS; region++) {
        work.region = (StRegionSpec){.box = boxes[region], .tiles = tiles[region]};
        work.state = (StRegionState){0};
        st_follow(&work, &job, region);
    }
    for (int i = 0; i < FRAMES * REGIONS; i++) {
        StRow row = rows[i / REGIONS][i % REGIONS];
        printf("%d %a %a %a %a\n", (int)row.status, row.dx, row.dy, row.score, row.sigma_x);
    }
    return 0;
}
