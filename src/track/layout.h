/* What the host hands to an engine, and what a region keeps between frames. Shared by host and
 * device code, so the pointers lead to the engine's own kind of memory. */
#pragma once

#include "core/border.h"
#include "spiraltrack.h"
#include "track/options.h"

enum {
    ST_TILE = 32,     /* templates and score maps are worked on in squares of this side */
    ST_SLOTS = 4,     /* templates per region; the first is never replaced */
    ST_GROUP = 512,   /* regions per launch */
    ST_TAPS = 8,      /* of the interpolation kernel, from 3 pixels before to 4 after */
    ST_PHASES = 1024, /* positions between two pixels at which that kernel is tabulated */
};

typedef struct {
    float x, y;
} StVec;

/* Tell the device compiler which memory a pointer leads to, so that it can overlap the loads.
 * It would fold a conversion there and back, were the first not hidden from it. */
#ifdef __CUDACC__
template <typename T> ST_INLINE T *st_in_global(T *pointer) {
    size_t address;
    asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(pointer));
    return (T *)__cvta_global_to_generic(address);
}

template <typename T> ST_INLINE T *st_in_shared(T *pointer) {
    unsigned address;
    asm("{ .reg .u64 a; cvta.to.shared.u64 a, %1; cvt.u32.u64 %0, a; }"
        : "=r"(address)
        : "l"(pointer));
    return (T *)__cvta_shared_to_generic(address);
}
#define ST_GLOBAL(pointer) st_in_global(pointer)
#define ST_SHARED(pointer) st_in_shared(pointer)
#else
#define ST_GLOBAL(pointer) (pointer)
#define ST_SHARED(pointer) (pointer)
#endif

/* A symmetric 2×2 matrix. */
typedef struct {
    float xx, xy, yy;
} StTensor;

typedef struct {
    const uint8_t *pixels, *mask; /* the mask may be NULL */
    int stride, mask_stride;      /* bytes */
    int width, height;
    StSampleType type;
    StBorder border;
} StImage;

/* Columns or rows of the camera, side by side, that are dead, stuck or offset. */
typedef struct {
    bool vertical;
    int first, width;
} StBadLine;

/* The tensor cores meet up to 7 rows before a tile and 8 after it, and must find zeros there. */
typedef struct {
    int8_t above[8][ST_TILE], rows[ST_TILE][ST_TILE], below[8][ST_TILE];
} StByteTile;

typedef struct __attribute__((aligned(64))) {
    StByteTile bytes;              /* what the search correlates: denoised, 0 outside the shape */
    StByteTile inside;             /* 1 or 0 */
    float value[ST_TILE][ST_TILE]; /* (pixel - level) × unit, NaN outside the shape */
    float slope_x[ST_TILE][ST_TILE], slope_y[ST_TILE][ST_TILE]; /* the fit's weights */
    /* Summed-area tables of `bytes`, for when the frame's edge cuts the template. */
    int32_t sum[ST_TILE + 1][ST_TILE + 1], squares[ST_TILE + 1][ST_TILE + 1];
    int32_t count; /* of the pixels inside */
} StTile;

/* Sums over a template's pixels. t is the value, gx and gy the slopes, and m = gx² + gy² says how
 * much a pixel matters to the fit. d is the lesser m of a pixel and the one below, and dt their
 * difference in value. */
typedef struct {
    float n, t, tt, gx, gy, gxt, gyt;
    StTensor gg;
    float mt, mtt, mm, d, dtt;
} StMoments;

/* What the changes of look that led to a template may have moved its origin by. */
typedef struct {
    float variance;
    float lasting; /* the deviation of the part that further change is likely to add to */
} StCreep;

typedef struct {
    StTile *tiles; /* row by row */
    int width, height;
    int64_t count, sum, squares; /* of the bytes */
    float level, unit;           /* unit is 0 where all pixels are equal */
    StMoments moments;
    StTensor response; /* how the weighted sums change with a shift */
    float noise;       /* an upper bound on the values' noise variance */
    float grain;       /* the area in pixels over which the pattern resembles itself */
    int blur;          /* passes of 1-2-1 smoothing behind the bytes and slopes */
    bool structured;   /* neighbouring pixels are more alike than noise would make them */
    StVec normal; /* of a straight edge or stripes, along which nothing can be measured; or zero */
    StVec origin; /* the region's displacement when the template lies on the region's box */
    StVec variance; /* of that origin, from noise */
    StCreep creep;
    float usual_gain; /* of its matches lately */
} StTemplate;

typedef struct {
    int frame;
    StVec shift;
} StManualShift;

/* What never changes about a region. On the GPU these sit in constant memory. */
typedef struct {
    StRect box;
    int start_frame;
    bool seeded;          /* the template comes from the seed picture, not from the start frame */
    bool averaged;        /* that picture is no single frame, so the start frame is tracked too */
    bool plain;           /* the search uses the pixels as they are, however noisy */
    const uint8_t *shape; /* a byte per pixel of the box; NULL for a rectangle */
    const StManualShift *manual; /* in the order of tracking */
    int manual_count;
    StTile *tiles; /* room for ST_SLOTS templates */
} StRegionSpec;

typedef struct {
    StVec velocity, last_step;
    float agreement; /* of recent steps with the ones before them, -1 to 1 */
    float spread;    /* the variance of a prediction's error along one axis */
    int steps;
} StMotionModel;

/* All zero before the first frame. */
typedef struct {
    StTemplate slots[ST_SLOTS]; /* oldest first */
    int slots_used, active;
    StRow row; /* the latest */
    StVec shift;
    StWarp warp;
    StMotionModel motion;
    float height, misfit; /* of matches lately; a height of 0 is unknown */
    float likeness;       /* of consecutive frames lately */
    float level, gain;    /* of the latest match */
    float flicker;        /* the relative variance of the gain */
    float neighbour;      /* the distance to the nearest other peak at the last full search */
    float twin; /* the distance to a look-alike that is close, or was when the region was lost; or 0
                 */
    StVec twin_at;     /* its displacement, while it is close */
    float rival;       /* the distance to the rival that caused the doubt */
    int gap;           /* frames since the region was last held */
    int unsure_for;    /* frames since it was last held beyond doubt */
    int last_wide;     /* the value of `unsure_for` at the latest wide search */
    int poor;          /* how many of the latest matches were too imprecise to be ok */
    int wide_searches; /* since it was last held beyond doubt */
    int false_alarms;  /* recent spells of wide searches after which the region was close by */
    int glances;       /* since the last full search */
    int crowded;  /* frames for which a look-alike that came close may still be there, unseen */
    int averaged; /* frames in the running mean */
    int next_manual;
    bool started;
    bool dormant;  /* there is no template to track; `row` says why */
    bool proven;   /* the template is known to be more than noise */
    bool in_doubt; /* the region may have passed to a look-alike */
    bool rebuffed; /* since it was lost, a match has been turned down as a look-alike */
    bool textured; /* see st_is_textured() */
    bool jolted; /* this frame is far less like the one before than usual: the stage may have jumped
                  */
    bool intruded; /* something came in from the side, and the template has not fitted since */
    bool overrun;  /* and it has gone on to cover much of the region */
    bool calm;     /* the last match was flawless and where predicted */
} StRegionState;

typedef struct {
    int index;
    bool damaged, repeated;
    float
        likeness; /* the correlation of its middle with the frame before; the engine fills it in */
} StFrameFlags;

/* One batch of frames for all regions. A count of 0 only cuts the seeded regions' templates. */
typedef struct {
    StTrackOptions options;
    StImage seed;     /* the reference picture */
    StImage previous; /* the frame before the batch */
    StImage first;
    size_t frame_stride, mask_frame_stride;
    StFrameFlags *frames;
    int frame_count, region_count;
    const float (*kernels)[ST_TAPS]; /* ST_PHASES of them */
    StRegionState *states;
    StRow *rows;   /* by frame, then region */
    StWarp *warps; /* likewise, or NULL */
} StTrackJob;

/* A score map over any number of tiles. */
typedef struct {
    StImage image;
    StRect area; /* positions of the template's first pixel */
    StRegionState *state;
    float *scores; /* area.width × area.height */
} StMapJob;

typedef struct {
    int x, y; /* of the region's first pixel */
    float score;
} StScorePeak;

ST_INLINE int st_tiles_along(int pixels) {
    return (pixels + ST_TILE - 1) / ST_TILE;
}
