/* ST_TASK_SCORE: zero-mean normalised cross-correlation at up to 32×32 offsets, from six exact sums
 * over the pixels valid in both template and frame. */
#pragma once

#include "track/pixels/read.h"
#include "track/spiral.h"

enum {
    /* The sums of this many tiles fit in 32 bits, even when all is white. */
    ST_TILES_PER_FLUSH = 64,
    /* An offset is scored when at least one part in this many of the template meets pixels. */
    ST_LEAST_OVERLAP = 3,
};

/* The maps are signed, except that Σw² of many tiles needs the top bit. */
ST_INLINE StExact st_exact(const StScoreScratch *scratch, int sum, int x, int y, bool many) {
    uint32_t bits = scratch->sums[sum][y][x];
    return sum == ST_SUM_WW && many ? (StExact)bits : (StExact)(int32_t)bits;
}

ST_INLINE float st_correlation(StExact n, StExact t, StExact tt, StExact w, StExact ww,
                               StExact tw) {
    float spread = (float)(n * tt - t * t) * (float)(n * ww - w * w);
    float score = (float)(n * tw - t * w) * st_rsqrt(spread);
    return spread > 0 ? score : 0;
}

ST_INLINE void st_clear_sums(StScoreScratch *scratch, int first, StRect area) {
    ST_TEAM_FOR_ROWS (y, area.height)
        ST_TEAM_FOR_COLUMNS (x, area.width)
            scratch->sums[first][y][x] = scratch->sums[first + 1][y][x] =
                scratch->sums[first + 2][y][x] = 0;
}

ST_INLINE int32_t st_table_sum(const int32_t (*table)[ST_TILE + 1], int left, int top, int right,
                               int bottom) {
    return table[bottom][right] - table[bottom][left] - table[top][right] + table[top][left];
}

/* n, Σt and Σt² for a rectangular tile whose window is valid in the rectangle `valid` alone. */
ST_INLINE void st_add_clipped_template(StScoreScratch *scratch, const StTile *pixels, StRect tile,
                                       StRect area, StRect valid) {
    ST_TEAM_FOR_ROWS (y, area.height) {
        int top = st_iclamp(valid.y - y, 0, tile.height);
        int bottom = st_iclamp(valid.y + valid.height - y, top, tile.height);
        ST_TEAM_FOR_COLUMNS (x, area.width) {
            int left = st_iclamp(valid.x - x, 0, tile.width);
            int right = st_iclamp(valid.x + valid.width - x, left, tile.width);
            scratch->sums[ST_SUM_N][y][x] += (right - left) * (bottom - top);
            scratch->sums[ST_SUM_T][y][x] += st_table_sum(pixels->sum, left, top, right, bottom);
            scratch->sums[ST_SUM_TT][y][x] +=
                st_table_sum(pixels->squares, left, top, right, bottom);
        }
    }
}

/* Squares do not fit in a byte, so they are multiplied a byte at a time. */
ST_INLINE void st_derive_squares(StScoreScratch *scratch, const StTile *pixels, int rows,
                                 int byte) {
    st_team_sync();
    st_clear_margins(&scratch->derived_bytes);
    ST_TEAM_FOR_ROWS (y, rows)
        for (int half = 0; half < 2 * ST_TILE; half += ST_TILE)
            ST_TEAM_FOR_COLUMNS (x, ST_TILE) {
                int pixel = scratch->window[y][half + x];
                scratch->derived[y][half + x] = (uint8_t)(pixel * pixel >> 8 * byte);
            }
    ST_TEAM_FOR_ROWS (y, ST_TILE)
        ST_TEAM_FOR_COLUMNS (x, ST_TILE) {
            int square = pixels->bytes.rows[y][x] * pixels->bytes.rows[y][x];
            scratch->derived_bytes.rows[y][x] = (int8_t)(byte ? (square + 128) >> 8 : square);
        }
    st_team_sync();
}

/* Every sum but Σtw as a product with a 0/1 picture: the template's shape, or the window's valid
 * pixels where it has holes. */
ST_OUTLINE void st_add_masked_sums(StScoreScratch *scratch, const StTile *pixels, StRect tile,
                                   StRect area, bool holes) {
    scratch = ST_SHARED(scratch);
    pixels = ST_GLOBAL(pixels);
    /* Each step reads the one loop's inputs, which keeps a single copy of the product's code. */
    for (int step = 0; step < 7; step++) {
        bool of_window = step == 0 || step == 3 || step == 5, squared = step >= 3;
        int byte = step >= 5;
        if (step == 3 || step == 5)
            st_derive_squares(scratch, pixels, tile.height + area.height - 1, byte);
        if (!of_window && !holes)
            continue;
        int sum = of_window ? (squared ? ST_SUM_WW : ST_SUM_W)
                            : (squared     ? ST_SUM_TT
                               : step == 1 ? ST_SUM_N
                                           : ST_SUM_T);
        st_add_products(of_window ? (squared ? scratch->derived : scratch->window) : scratch->valid,
                        sum == ST_SUM_TT  ? &scratch->derived_bytes
                        : sum == ST_SUM_T ? &pixels->bytes
                                          : &pixels->inside,
                        tile, area, 1U << 8 * byte, scratch->sums[sum]);
    }
}

/* Deep frames are searched at 8 bits of their local range. Where something far brighter or darker
 * than the region is near, that is clipped, so that the region keeps its levels. */
ST_INLINE StQuantiser st_window_quantiser(const StScoreTask *task, StRect window, StTeam *team) {
    StRange range = {0, 255};
    if (ST_SHARED(task->image)->type == ST_SAMPLE_U8)
        return st_quantiser(range, true);
    for (int pass = 0; pass < 2; pass++) {
        StRect middle = st_rect(window.x + task->area.width / 2, window.y + task->area.height / 2,
                                task->pattern->width, task->pattern->height);
        StRange found = st_read_range(task->image, pass ? middle : window, team);
        float reach = 2 * st_max(found.high - found.low, task->contrast);
        if (pass == 0)
            range = found;
        if (pass == 0 && !(found.high - found.low > 5 * task->contrast))
            break;
        if (pass == 1 && found.high >= found.low) {
            range.low = st_max(found.low - reach, range.low);
            range.high = st_min(found.high + reach, range.high);
        }
    }
    return st_quantiser(range, task->image->type != ST_SAMPLE_F32);
}

/* Which of the template's sums vary with the offset. */
typedef struct {
    bool varying;
    StExact n, t, tt; /* the part that does not */
} StTemplateSums;

ST_INLINE void st_add_tile(StScoreScratch *scratch, const StScoreTask *task, int index,
                           StQuantiser quantiser, StTemplateSums *fixed) {
    const StImage *image = task->image;
    const StTemplate *pattern = task->pattern;
    const StTile *pixels = ST_GLOBAL(pattern->tiles) + index;
    StRect area = task->area, tile = st_tile_rect(pattern->width, pattern->height, index);
    StRect window = st_rect(area.x + tile.x, area.y + tile.y, tile.width + area.width - 1,
                            tile.height + area.height - 1);
    bool rectangle = pattern->count == (int64_t)pattern->width * pattern->height;
    bool only_edges = rectangle && !image->mask && image->type != ST_SAMPLE_F32;

    bool holes = st_read_window(image, window, quantiser, scratch, !only_edges);
    if (holes && !fixed->varying) {
        fixed->varying = true;
        st_clear_sums(scratch, ST_SUM_N, area);
        st_team_sync();
    }
    st_add_products(scratch->window, &pixels->bytes, tile, area, 1, scratch->sums[ST_SUM_TW]);
    if (rectangle && (only_edges || !holes))
        st_add_box_sums(scratch, tile, area, false);
    else
        st_add_masked_sums(scratch, pixels, tile, area, holes);

    if (holes && only_edges)
        st_add_clipped_template(scratch, pixels, tile, area,
                                st_rect(-window.x, -window.y, image->width, image->height));
    if (holes) {
        fixed->n -= pixels->count;
        fixed->t -= pixels->sum[ST_TILE][ST_TILE];
        fixed->tt -= pixels->squares[ST_TILE][ST_TILE];
    }
    st_team_sync();
}

/* `flushed` holds what earlier tiles summed to, or is NULL. */
ST_INLINE void st_write_scores(StScoreScratch *scratch, StRect area, StExact count,
                               StTemplateSums fixed, bool varying, bool many,
                               const StExact *flushed) {
    ST_TEAM_FOR_ROWS (y, area.height)
        ST_TEAM_FOR_COLUMNS (x, area.width) {
            StExact sums[ST_SUMS] = {0, 0, 0, fixed.n, fixed.t, fixed.tt};
            ST_UNROLL
            for (int sum = 0; sum < ST_SUMS; sum++) {
                if (sum < ST_SUM_N || varying)
                    sums[sum] += st_exact(scratch, sum, x, y, many);
                if (flushed)
                    sums[sum] += flushed[ST_TEAM_SLOT((sum * ST_TILE + y) * ST_TILE + x)];
            }
            float score = st_correlation(sums[ST_SUM_N], sums[ST_SUM_T], sums[ST_SUM_TT],
                                         sums[ST_SUM_W], sums[ST_SUM_WW], sums[ST_SUM_TW]);
            scratch->scores[y][x] =
                !varying || ST_LEAST_OVERLAP * sums[ST_SUM_N] >= count ? score : 0;
        }
}

ST_INLINE void st_flush_sums(StScoreScratch *scratch, StRect area, bool varying, bool first,
                             StExact *flushed) {
    for (int sum = 0; sum < ST_SUMS; sum++)
        ST_TEAM_FOR_ROWS (y, area.height)
            ST_TEAM_FOR_COLUMNS (x, area.width) {
                StExact *total = &flushed[ST_TEAM_SLOT((sum * ST_TILE + y) * ST_TILE + x)];
                *total = (first ? 0 : *total) +
                         (sum < ST_SUM_N || varying ? st_exact(scratch, sum, x, y, true) : 0);
                scratch->sums[sum][y][x] = 0;
            }
}

ST_INLINE StRect st_window_of(const StTemplate *pattern, StRect area) {
    return st_rect(area.x, area.y, pattern->width + area.width - 1,
                   pattern->height + area.height - 1);
}

ST_OUTLINE void st_score_any(StWork *work) {
    work = ST_SHARED(work);
    StScoreScratch *scratch = &work->scratch.score;
    StScoreTask task = work->score;
    task.image = ST_SHARED(task.image);
    task.pattern = ST_SHARED(task.pattern);
    const StTemplate *pattern = task.pattern;
    StRect area = task.area;
    StQuantiser quantiser = st_window_quantiser(&task, st_window_of(pattern, area), &work->team);
    StTemplateSums fixed = {false, (StExact)pattern->count, (StExact)pattern->sum,
                            (StExact)pattern->squares};
    StExact count = fixed.n, flushed[ST_TEAM_SLOT(ST_SUMS * ST_TILE * ST_TILE)];

    int tiles = st_tile_count(pattern->width, pattern->height);
    st_clear_sums(scratch, ST_SUM_TW, area);
    for (int index = 0; index < tiles; index++) {
        if (index && index % ST_TILES_PER_FLUSH == 0)
            st_flush_sums(scratch, area, fixed.varying, index == ST_TILES_PER_FLUSH, flushed);
        st_add_tile(scratch, &task, index, quantiser, &fixed);
    }
    if (tiles > ST_TILES_PER_FLUSH)
        st_write_scores(scratch, area, count, fixed, fixed.varying, true, flushed);
    else if (fixed.varying)
        st_write_scores(scratch, area, count, fixed, true, true, NULL);
    else
        st_write_scores(scratch, area, count, fixed, false, true, NULL);
}

/* The commonest case by itself, with a constant number of rows: a rectangle of one tile, whose
 * window is in place and has no holes. */
ST_INLINE void st_score_plain(StScoreScratch *scratch, const StTemplate *pattern, int width,
                              int rows) {
    StRect tile = st_rect(0, 0, pattern->width, pattern->height), area = st_rect(0, 0, width, rows);
    StTemplateSums fixed = {false, (StExact)(int32_t)pattern->count, (StExact)(int32_t)pattern->sum,
                            (StExact)(int32_t)pattern->squares};
    ST_TEAM_FOR_ROWS (y, rows)
        ST_TEAM_FOR_COLUMNS (x, width)
            scratch->sums[ST_SUM_TW][y][x] = 0;
    st_team_sync();
    st_add_products(scratch->window, &ST_GLOBAL(pattern->tiles)->bytes, tile, area, 1,
                    scratch->sums[ST_SUM_TW]);
    st_add_box_sums(scratch, tile, area, true);
    st_team_sync();
    st_write_scores(scratch, area, fixed.n, fixed, false, false, NULL);
}

ST_OUTLINE void st_convert_plain_window(StWork *work, StRect window) {
    work = ST_SHARED(work);
    StQuantiser quantiser = st_window_quantiser(&work->score, window, &work->team);
    st_convert_window(work->score.image, window, quantiser, &work->scratch.score, false);
}

ST_INLINE void st_score_offsets(StWork *work) {
    StScoreScratch *scratch = &work->scratch.score;
    const StImage *image = ST_SHARED(work->score.image);
    const StTemplate *pattern = ST_SHARED(work->score.pattern);
    StRect area = work->score.area, window = st_window_of(pattern, area);
    bool plain = pattern->width <= ST_TILE && pattern->height <= ST_TILE &&
                 (int)pattern->count == pattern->width * pattern->height && !image->mask &&
                 image->type != ST_SAMPLE_F32 && st_image_holds(image, window);
    if (!plain) {
        st_score_any(work);
        return;
    }
    bool few = area.height <= ST_BAND_ROWS;
    if (image->type == ST_SAMPLE_U8)
        st_copy_window(image, window, scratch->window);
    else
        st_convert_plain_window(work, window);
    st_prefetch_rect(image, window, image == &work->frame ? work->next_frame : 0);
    if (few)
        st_score_plain(scratch, pattern, area.width, ST_BAND_ROWS);
    else
        st_score_plain(scratch, pattern, area.width, ST_TILE);
}
