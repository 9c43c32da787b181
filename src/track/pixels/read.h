/* Rectangles of a frame, read by a team: as floats for the fit, as bytes for the search. */
#pragma once

#include "track/work.h"

#ifdef __CUDACC__
#include "sums.cuh"
#else
#include "cpu/sums.h"
#endif

/* How to read: by a sample type, or with every check. */
enum {
    ST_READ_CHECKED = ST_SAMPLE_F32 + 1
};

/* Calls `function` with a constant way of reading, so that each way gets a tight loop. */
#define ST_READ_WITH(function, image, rect, ...)                                             \
    ((image)->mask || !st_image_holds(image, rect)                                           \
         ? function(ST_READ_CHECKED, *(image), rect, __VA_ARGS__)                            \
     : (image)->type == ST_SAMPLE_U8  ? function(ST_SAMPLE_U8, *(image), rect, __VA_ARGS__)  \
     : (image)->type == ST_SAMPLE_U16 ? function(ST_SAMPLE_U16, *(image), rect, __VA_ARGS__) \
                                      : function(ST_SAMPLE_F32, *(image), rect, __VA_ARGS__))

ST_INLINE StLanes st_read(int way, const StImage *image, int x, int y) {
    return way == ST_READ_CHECKED ? st_samples(image, x, y)
                                  : st_raw_samples(image, x, y, (StSampleType)way);
}

ST_INLINE void st_read_patch_by(int way, StImage image, StRect rect, float level, float unit,
                                float *patch) {
    ST_TEAM_FOR_LANES (x, rect.width) {
        ST_OVERLAP_LOADS
        ST_TEAM_FOR_ROWS (y, rect.height)
            st_store(patch + y * ST_PATCH_PITCH + x,
                     (st_read(way, &image, rect.x + x, rect.y + y) - level) * unit);
    }
}

/* Writes (pixel - level) × unit, with rows ST_PATCH_PITCH apart. */
ST_INLINE void st_read_patch(const StImage *image, StRect rect, float level, float unit,
                             float *patch) {
    ST_READ_WITH(st_read_patch_by, image, rect, level, unit, patch);
}

typedef struct {
    float low, high;
} StRange;

ST_INLINE StRange st_team_range(StTeam *team, StLanes low, StLanes high) {
    StRange range = {-st_team_max(team, -low), st_team_max(team, high)};
    return range;
}

ST_INLINE StRange st_read_range_by(int way, StImage image, StRect rect, StTeam *team) {
    StLanes low = st_splat(INFINITY), high = st_splat(-INFINITY);
    ST_TEAM_FOR_LANES (x, rect.width) {
        StLanes column_low = st_splat(INFINITY), column_high = st_splat(-INFINITY);
        ST_OVERLAP_LOADS
        ST_TEAM_FOR_ROWS (y, rect.height) {
            StLanes pixels = st_read(way, &image, rect.x + x, rect.y + y);
            column_low = st_lesser(pixels, column_low);
            column_high = st_greater(pixels, column_high);
        }
        StLaneFlags wanted = st_ramp(x) < (float)rect.width;
        low = st_select(wanted, st_lesser(column_low, low), low);
        high = st_select(wanted, st_greater(column_high, high), high);
    }
    return st_team_range(team, low, high);
}

ST_INLINE StRange st_read_range(const StImage *image, StRect rect, StTeam *team) {
    return ST_READ_WITH(st_read_range_by, image, rect, team);
}

/* Grey levels to 0..255. Whole levels that fit are only moved, which changes no score. */
typedef struct {
    float low, scale;
} StQuantiser;

ST_INLINE StQuantiser st_quantiser(StRange range, bool whole_levels) {
    float span = range.high - range.low;
    StQuantiser quantiser = {range.low, 1};
    if (span > 255 || (!whole_levels && span > 0))
        quantiser.scale = 255 / span;
    return quantiser;
}

/* NaN becomes 0. */
ST_INLINE StLanes st_quantise(StQuantiser quantiser, StLanes pixels) {
    StLanes scaled = (pixels - quantiser.low) * quantiser.scale + 0.5F;
    return st_lesser(st_greater(scaled, st_splat(0)), st_splat(255));
}

ST_INLINE bool st_read_window_by(int way, StImage image, StRect rect, StQuantiser quantiser,
                                 StScoreScratch *scratch, bool with_valid) {
    bool holes = false;
    ST_TEAM_FOR_LANES (x, rect.width) {
        StLanes invalid = st_splat(0);
        ST_OVERLAP_LOADS
        ST_TEAM_FOR_ROWS (y, rect.height) {
            StLanes pixels = st_read(way, &image, rect.x + x, rect.y + y);
            StLanes valid = st_select(st_is_number(pixels), st_splat(1), st_splat(0));
            st_store_bytes(&scratch->window[y][x], st_quantise(quantiser, pixels));
            if (with_valid)
                st_store_bytes(&scratch->valid[y][x], valid);
            if (way >= ST_SAMPLE_F32)
                invalid += 1 - valid;
        }
        holes |= st_lanes_reaching(st_select(st_ramp(x) < (float)rect.width, invalid, st_splat(0)),
                                   1) != 0;
    }
    return holes;
}

/* Fills the window, with 0 for pixels that do not count, and says whether there were any. */
ST_INLINE bool st_read_window(const StImage *image, StRect rect, StQuantiser quantiser,
                              StScoreScratch *scratch, bool with_valid) {
    if (image->type == ST_SAMPLE_U8 && !image->mask && st_image_holds(image, rect)) {
        st_copy_window(image, rect, scratch->window);
        st_team_sync();
        return false;
    }
    return st_team_any(
        ST_READ_WITH(st_read_window_by, image, rect, quantiser, scratch, with_valid));
}

/* The same place in the next frame will be wanted soon. */
ST_INLINE void st_prefetch_rect(const StImage *image, StRect rect, ptrdiff_t ahead) {
    if (!ahead || !st_image_holds(image, rect))
        return;
    const uint8_t *first = image->pixels + ahead + (ptrdiff_t)rect.y * image->stride;
    int begin = rect.x << image->type, end = (rect.x + rect.width) << image->type;
    for (int x = begin & ~63; x < end; x += 64)
        ST_TEAM_FOR (y, rect.height)
            st_prefetch(first + (ptrdiff_t)y * image->stride + x);
}
