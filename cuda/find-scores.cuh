/* Rough scores at every position. Tiles are transformed along their rows, multiplied with the
 * pattern between transforms along their columns, and transformed back along their rows. */
#pragma once

#include "find-fourier.cuh"
#include "find-frames.cuh"

struct Place {
    int frame, x, y;
};

ST_INLINE Place place_of(const StFindJob &job, unsigned tile) {
    unsigned row = tile / job.tiles_across;
    return {(int)(row / job.tiles_down),
            (int)(tile % job.tiles_across) * (job.width - job.pattern_width + 1),
            (int)(row % job.tiles_down) * (job.height - job.pattern_height + 1)};
}

/* One of the lines of a pair of tiles. */
struct TileLine : Line {
    unsigned pair;
    int index; /* of the row or column */
    float2 *spectrum;

    __device__ __forceinline__ TileLine(const StFindJob &job, unsigned block, bool is_row)
        : Line(is_row ? job.width : job.height, is_row) {
        int size = job.width * job.height, bits = __ffs(size / ST_FIND_CELLS) - 1;
        pair = block >> bits;
        index = (block - (pair << bits)) * per_block() + line;
        spectrum = (float2 *)job.spectra + (size_t)pair * size;
    }
};

ST_INLINE void transform_rows(const StFindJob &job, unsigned block) {
    TileLine row(job, block, true);
    ST_UNROLL
    for (int part = 0; part < 2; part++) {
        Place at = place_of(job, 2 * row.pair + part);
        int y = at.y + row.index, frame = min(at.frame, job.frames - 1);
        int end = at.frame < job.frames && y < covered_height(job) ? covered_width(job) : 0;
        with_pixels(job, frame, [&](auto pixel) {
            float pixels[8];
            ST_UNROLL
            for (int i = 0; i < 8; i++)
                pixels[i] = pixel(min(at.x + row.place(i), covered_width(job) - 1),
                                  min(y, covered_height(job) - 1));
            float level = typical_level(job, pixel);
            ST_UNROLL
            for (int i = 0; i < 8; i++) {
                float value = at.x + row.place(i) < end ? pixels[i] - level : 0;
                if (sizeof(pixel(0, 0)) == sizeof(float) && !isfinite(value))
                    job.shortlists[frame].is_usable = false, value = 0;
                (part ? row.cells[i].y : row.cells[i].x) = value;
            }
        });
    }
    row.transform<false>();
    ST_UNROLL
    for (int i = 0; i < 8; i++)
        row.spectrum[row.index * job.width + row.place(i)] = row.cells[i];
}

ST_INLINE void correlate_columns(const StFindJob &job, unsigned block) {
    TileLine column(job, block, false);
    auto offset = [&](int i) { return column.place(i) * job.width + column.index; };
    float2 pattern[8];
    ST_UNROLL
    for (int i = 0; i < 8; i++)
        pattern[i] = __ldcg((const float2 *)job.pattern_spectrum + offset(i));
    await(job, ST_FIND_ROWS, ST_FIND_ROWS);
    ST_UNROLL
    for (int i = 0; i < 8; i++)
        column.cells[i] = __ldcg(column.spectrum + offset(i));
    column.transform<false>();
    if (!job.of_pattern) {
        ST_UNROLL
        for (int i = 0; i < 8; i++)
            column.cells[i] = times(column.cells[i], pattern[i], true);
        column.transform<true>();
    }
    ST_UNROLL
    for (int i = 0; i < 8; i++)
        if (job.of_pattern || column.place(i) <= job.height - job.pattern_height)
            column.spectrum[offset(i)] = column.cells[i];
}

/* Also clears the frames' states for the next stage. */
ST_INLINE void restore_rows(const StFindJob &job, unsigned block) {
    for (unsigned i = block * ST_FIND_THREADS + threadIdx.x;
         i < job.frames * sizeof(StFindState) / sizeof(int);
         i += job.blocks[ST_FIND_SCORES] * ST_FIND_THREADS)
        ((int *)job.states)[i] = 0;
    TileLine row(job, block, true);
    int rows = job.height - job.pattern_height + 1;
    if (row.index - (int)row.line >= rows)
        return;
    await(job, ST_FIND_COLUMNS, ST_FIND_NORMS);
    ST_UNROLL
    for (int i = 0; i < 8; i++)
        row.cells[i] = __ldcg(row.spectrum + row.index * job.width + row.place(i));
    row.transform<true>();
    ST_UNROLL
    for (int part = 0; part < 2; part++) {
        Place at = place_of(job, 2 * row.pair + part);
        if (at.frame >= job.frames || row.index >= min(rows, job.area.height - at.y))
            continue;
        float *scores = scores_of(job, at.frame, at.y + row.index) + at.x, factors[8];
        int end = min(job.width - job.pattern_width + 1, job.area.width - at.x);
        ST_UNROLL
        for (int i = 0; i < 8; i++)
            factors[i] = row.place(i) < end ? scores[row.place(i)] : 0;
        ST_UNROLL
        for (int i = 0; i < 8; i++)
            if (row.place(i) < end)
                scores[row.place(i)] = factors[i] * (part ? row.cells[i].y : row.cells[i].x);
    }
}
