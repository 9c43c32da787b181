/* The working memory of one region in one batch: shared memory on the GPU, a thread's on the CPU.
 *
 * The rules (rules/) are plain scalar code. Whatever touches pixels is a task (pixels/) that they
 * describe here and hand to a team: 128 threads of the block, or the CPU thread's vector unit. */
#pragma once

#include "track/finding.h"

#ifdef __CUDACC__
#include "team.cuh"
#else
#include "cpu/team.h"
#endif

typedef enum {
    ST_TASK_SCORE,
    ST_TASK_SWEEP,
    ST_TASK_NORMAL_EQUATIONS,
    ST_TASK_DETAIL,
    ST_TASK_CUT,
    ST_TASK_CONTEXT,
    ST_TASK_AVERAGE,
    ST_TASK_STOP,
} StTaskKind;

/* Scores up to a tile of positions and lists the peaks among them. */
typedef struct {
    const StImage *image;
    const StTemplate *pattern;
    StRect area;            /* positions of the template's first pixel */
    StRect peak_area;       /* the part of it in which peaks count */
    int centre_x, centre_y; /* of the spiral */
    float contrast;         /* the range of grey levels that a match should span */
    float least_range;      /* a window whose levels span less is not scored */
    float floor;            /* peaks below this, or far below the best, are not listed */
} StScoreTask;

typedef struct {
    int pixel;
    int phase; /* of ST_PHASES towards the next pixel */
} StPlace;

/* Resamples the frame under the template, and sums. */
typedef struct {
    const StTemplate *pattern;
    int x, y; /* with `offset`, where the template's first pixel lies before any warp */
    StVec offset;
    StPlace along_x, along_y; /* the offset again, for a pure shift */
    bool warped;
    StWarp warp;
    float level;
    StRect part;       /* of the template; a width of 0 means all */
    bool with_moments; /* also sum the template's moments over the pixels that were there */
    int terms;         /* of the normal equations */
    float template_noise;
} StSweepTask;

typedef struct {
    const StImage *image;
    StTemplate *pattern;
    int x, y;
    const uint8_t *shape;
} StCutTask;

/* Correlates a rectangle of an earlier picture with the same, moved, in this frame. */
typedef struct {
    const StImage *earlier;
    StRect rect;
    int move_x, move_y;
    float level, unit;
    int row_step; /* wide surroundings say enough in some of their rows */
} StContextTask;

typedef struct {
    StVec offset; /* from the region's box */
    float level;
    int count; /* with this frame */
} StAverageTask;

/* v is the resampled frame and dv its difference from the pixel below; see StMoments. */
typedef struct {
    float n, v, vv, vt, gxv, gyv, mv, mvv, mvt, dvv, dvt;
} StFrameSums;

typedef struct {
    StFrameSums frame;
    StMoments moments;
} StSweepSums;

/* Sums of products of the Laplacians of slopes g, template t and frame v. */
typedef struct {
    StVec gt, gv;
} StDetailSums;

typedef struct {
    float n, a, b, aa, bb, ab;
} StContextSums;

typedef struct {
    StVec at; /* from the spiral's centre; among the candidates, the region's displacement */

    int16_t x, y; /* the whole-pixel offset from the spiral's centre */
    float height;
} StPeak;

enum {
    ST_WINDOW_ROWS = 2 * ST_TILE,
    ST_MAX_TILE_PEAKS = ST_TILE * ST_TILE / 4,
    ST_MAX_CANDIDATES = 64,
    ST_PATCH_ROWS = ST_TILE + ST_TAPS,
    ST_WARP_PATCH_SIDE = 56, /* holds a tile at any angle, with its taps */
    ST_WARP_PATCH_PITCH = 2 * ST_TILE + 1,
    ST_FLAGS_AHEAD = 8,
    ST_CUT_MARGIN = 8,
    ST_CUT_SIDE = ST_TILE + 2 * ST_CUT_MARGIN,
    ST_WARP_TERMS = 8,
    ST_NORMAL_SUMS = ST_WARP_TERMS * (ST_WARP_TERMS + 3) / 2,
};

/* The six sums behind a score; t is the template's byte and w the window's. */
enum {
    ST_SUM_TW,
    ST_SUM_W,
    ST_SUM_WW,
    ST_SUM_N,
    ST_SUM_T,
    ST_SUM_TT,
    ST_SUMS
};

typedef struct {
    bool solved;
    float step[ST_WARP_TERMS];
    StTensor inverse; /* the shift's part of the matrix's inverse */
} StWarpSolution;

typedef uint8_t StWindow[ST_WINDOW_ROWS][ST_WINDOW_PITCH];
typedef uint32_t StSumMap[ST_TILE][ST_MAP_PITCH];

typedef struct {
    StSumMap sums[ST_SUMS];
    ST_ALIGNED StWindow window;
    union {
        struct {
            ST_ALIGNED StWindow valid, derived;
            ST_ALIGNED StByteTile derived_bytes;
        };
        StBoxScratch box;
        struct {
            ST_ALIGNED float scores[ST_TILE][ST_TILE];
            float past_scores; /* read by a lane whose value is then dropped */
            StPeak peaks[ST_MAX_TILE_PEAKS];
        };
    };
} StScoreScratch;

typedef struct {
    StPartials partials[ST_NORMAL_SUMS];
    union {
        struct {
            ST_ALIGNED float patch[ST_PATCH_ROWS][ST_PATCH_PITCH];
            float across[ST_PATCH_ROWS][ST_TILE];
        };
        float warp_patch[ST_WARP_PATCH_SIDE][ST_WARP_PATCH_PITCH];
    };
    float resampled[ST_TILE][ST_TILE];
} StSweepScratch;

/* Each picture has a spare row above and below. */
typedef struct {
    StPartials partials[sizeof(StMoments) / sizeof(float)];
    float raw[ST_CUT_SIDE + 2][ST_CUT_SIDE], smooth[ST_CUT_SIDE + 2][ST_CUT_SIDE];
    float spare[ST_CUT_SIDE + 2][ST_CUT_SIDE];
} StCutScratch;

typedef struct {
    StPeak peak;
    float merit; /* decides which are kept */
    float cost;  /* minus the log odds of being the region */
} StCandidate;

typedef struct {
    union {
        ST_ALIGNED StScoreScratch score;
        StSweepScratch sweep;
        StCutScratch cut;
    } scratch;
    StTeam team;

    StTaskKind task;
    StScoreTask score;
    StSweepTask sweep;
    StCutTask cut;
    StContextTask context;
    StAverageTask average;
    int peak_count;
    union {
        float totals[ST_NORMAL_SUMS];
        StSweepSums sweep_sums;
        StWarpSolution warp_solution;
        StDetailSums detail_sums;
        StContextSums context_sums;
    };

    StTrackOptions options;
    const float (*kernels)[ST_TAPS];
    StImage frame, previous, seed, mean;
    ptrdiff_t next_frame; /* bytes from this frame to the next, or 0 */
    StRegionSpec region;
    StRegionState state;
    StCandidate candidates[ST_MAX_CANDIDATES];
    int candidate_count;
    /* What the rules pass by address in every frame is here too, since a GPU's stack is slow. */
    StFinding finding;
    StFrameFlags flags[ST_FLAGS_AHEAD];
} StWork;

#ifdef __CUDACC__
/* A block has one, so every function knows its address without being told. */
static __shared__ StWork st_block_work;

ST_INLINE StWork *st_in_shared(StWork *) {
    return &st_block_work;
}
#endif
