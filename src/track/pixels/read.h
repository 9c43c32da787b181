/* Rectangles of a frame, read by a team: as floats for the fit, as bytes for the search. */
#pragma once

#include "track/work.h"

#ifdef __CUDACC__
#include "sums.cuh"
#else
#include "cpu/sums.h"
#endif

/* How to read: by a sample type, with a mask or the frame's edge in the way, or past that edge. */
enum {
    ST_READ_CLIPPED = ST_SAMPLE_F32 + 1,
    ST_READ_CHECKED
};

/* Calls `function` with a constant way of reading, so that each way gets a tight loop. */
#define ST_READ_WITH(function, image, rect, ...)                                                \
    (!(image)->mask && st_image_holds(image, rect)                                              \
         ? ((image)->type == ST_SAMPLE_U8 ? function(ST_SAMPLE_U8, *(image), rect, __VA_ARGS__) \
            : (image)->type == ST_SAMPLE_U16                                                    \
                ? function(ST_SAMPLE_U16, *(image), rect, __VA_ARGS__)                          \
                : function(ST_SAMPLE_F32, *(image), rect, __VA_ARGS__))                         \
     : (image)->border == ST_BORDER_INSIDE                                                      \
         ? function(ST_READ_CLIPPED, *(image), rect, __VA_ARGS__)                               \
         : function(ST_READ_CHECKED, *(image), rect, __VA_ARGS__))

ST_INLINE StLanes st_read(int way, const StImage *image, int x, int y) {
    return way == ST_READ_CHECKED   ? st_extended_samples(image, x, y)
           : way == ST_READ_CLIPPED ? st_clipped_samples(image, x, y)
                                    : st_raw_samples(image, x, y, (StSampleType)way);
}

/* Writes (pixel - level) × unit. */
ST_INLINE void st_read_patch(int way, StImage image, StRect rect, float level, float unit,
                             float (*patch)[ST_PATCH_PITCH]) {
    ST_TEAM_FOR_SPANS (x, rect.width)
        ST_TEAM_FOR_ROWS_UP_TO (y, rect.height, ST_PATCH_ROWS) {
            StLanes pixels =
                st_read(way, &image, rect.x + x, rect.y + st_row_within(y, rect.height));
            st_store(&patch[y][x], (pixels - level) * unit);
        }
}

/* The same for whole grey levels, with none missing. */
ST_INLINE void st_read_whole_patch(const StImage *image, StRect rect, float level, float unit,
                                   float (*patch)[ST_PATCH_PITCH]) {
#ifdef __CUDACC__
    if (image->type == ST_SAMPLE_U8)
        st_read_fours<uint8_t>(image, rect, level, unit, patch);
    else
        st_read_fours<uint16_t>(image, rect, level, unit, patch);
#else
    if (image->type == ST_SAMPLE_U8)
        st_read_patch(ST_SAMPLE_U8, *image, rect, level, unit, patch);
    else
        st_read_patch(ST_SAMPLE_U16, *image, rect, level, unit, patch);
#endif
}

ST_INLINE void st_clear_margins(StByteTile *bytes) {
    ST_TEAM_FOR_ROWS (y, 8)
        ST_TEAM_FOR_COLUMNS (x, ST_TILE)
            bytes->above[y][x] = bytes->below[y][x] = 0;
}

typedef struct {
    float low, high;
} StRange;

ST_INLINE StRange st_team_range(StTeam *team, StLanes low, StLanes high) {
    StRange range = {-st_team_max(team, 0, -low), st_team_max(team, 1, high)};
    return range;
}

ST_INLINE StRange st_read_range_by(int way, StImage image, StRect rect, StTeam *team) {
    StLanes low = st_splat(INFINITY), high = st_splat(-INFINITY);
    ST_TEAM_FOR_SPANS (x, rect.width) {
        StLanes column_low = st_splat(INFINITY), column_high = st_splat(-INFINITY);
        for (int top = 0; top < rect.height; top += ST_PATCH_ROWS)
            ST_TEAM_FOR_ROWS_UP_TO (y, st_imin(rect.height - top, ST_PATCH_ROWS), ST_PATCH_ROWS) {
                StLanes pixels =
                    st_read(way, &image, rect.x + x, rect.y + st_row_within(top + y, rect.height));
                column_low = st_lesser(pixels, column_low);
                column_high = st_greater(pixels, column_high);
            }
        StLaneFlags wanted = st_ramp(x) < (float)rect.width;
        low = st_select(wanted, st_lesser(column_low, low), low);
        high = st_select(wanted, st_greater(column_high, high), high);
    }
    return st_team_range(team, low, high);
}

ST_OUTLINE StRange st_read_range(const StImage *image, StRect rect, StTeam *team) {
    image = ST_SHARED(image);
    return ST_READ_WITH(st_read_range_by, image, rect, ST_SHARED(team));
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
    ST_TEAM_FOR_SPANS (x, rect.width) {
        StLanes invalid = st_splat(0);
        ST_TEAM_FOR_ROWS_UP_TO (y, rect.height, ST_WINDOW_ROWS) {
            StLanes pixels =
                st_read(way, &image, rect.x + x, rect.y + st_row_within(y, rect.height));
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

ST_OUTLINE bool st_convert_window(const StImage *image, StRect rect, StQuantiser quantiser,
                                  StScoreScratch *scratch, bool with_valid) {
    image = ST_SHARED(image);
    return st_team_any(
        ST_READ_WITH(st_read_window_by, image, rect, quantiser, ST_SHARED(scratch), with_valid));
}

/* Fills the window, with 0 for pixels that do not count, and says whether there were any. */
ST_INLINE bool st_read_window(const StImage *image, StRect rect, StQuantiser quantiser,
                              StScoreScratch *scratch, bool with_valid) {
    if (image->type == ST_SAMPLE_U8 && !image->mask && st_image_holds(image, rect)) {
        st_copy_window(image, rect, scratch->window);
        st_team_sync();
        return false;
    }
    return st_convert_window(image, rect, quantiser, scratch, with_valid);
}

/* The same place in the next frame will be wanted soon. The rectangle is within the frame. */
ST_INLINE void st_prefetch_rect(const StImage *image, StRect rect, ptrdiff_t ahead) {

    const uint8_t *first = ST_GLOBAL(image->pixels) + ahead + (ptrdiff_t)rect.y * image->stride;
    int begin = rect.x << image->type, end = (rect.x + rect.width) << image->type;
    ptrdiff_t stride = image->stride;
    ST_TEAM_FOR_FEW (y, st_imin(rect.height, ST_WINDOW_ROWS)) {
        st_prefetch(first + y * stride + begin);
        st_prefetch(first + y * stride + end - 1);
    }
}

/* st_sample() for each lane. */
ST_INLINE StLanes st_samples(const StImage *image, int x, int y) {
    return image->border == ST_BORDER_INSIDE ? st_clipped_samples(image, x, y)
                                             : st_extended_samples(image, x, y);
}
