/* ST_TASK_NORMAL_EQUATIONS ends by solving them. */
#pragma once

#include "track/pixels/sweep.h"

/* The order of st_add_normal_sums(). */
enum {
    ST_TERM_OFFSET,
    ST_TERM_GAIN,
    ST_TERM_X,
    ST_TERM_Y,
    ST_TERM_TURN,
    ST_TERM_STRETCH_X,
    ST_TERM_STRETCH_Y,
    ST_TERM_SHEAR,
};

/* Beside the matrix stand the frame's sums, and the two unit vectors that give the covariance. */
enum {
    ST_SOLUTION = ST_WARP_TERMS,
    ST_INVERSE_X,
    ST_INVERSE_Y,
    ST_EQUATION_COLUMNS
};

ST_INLINE float st_normal_sum(const StWork *work, int i, int j) {
    int row = st_imax(i, j);
    return work->totals[row * (row + 1) / 2 + st_imin(i, j)];
}

ST_INLINE float st_coefficient(const StWork *work, int row, int column) {
    if (column > ST_SOLUTION)
        return (float)(column - ST_INVERSE_X == row - ST_TERM_X);
    float sum = st_normal_sum(work, row, column);
    /* Left in, the template's noise would pass for a change of scale. */
    if (row == column && row == ST_TERM_GAIN)
        return st_max(sum - work->totals[0] * work->sweep.template_noise, 0.5F * sum);
    /* A round bead has no angle: damp the terms that the pattern does not fix. */
    float size = (float)(work->region.box.width * work->region.box.height);
    float slopes =
        st_normal_sum(work, ST_TERM_X, ST_TERM_X) + st_normal_sum(work, ST_TERM_Y, ST_TERM_Y);
    return row == column && row >= ST_TERM_TURN ? sum + 1e-4F * size * slopes : sum;
}

/* Gauss-Jordan, which needs no pivoting on a positive definite matrix. Each step reads one of two
 * tables and writes the other. */
ST_OUTLINE void st_solve_equations(StWork *work) {
    work = ST_SHARED(work);
    float(*from)[ST_TILE] = work->scratch.sweep.resampled, (*to)[ST_TILE] = from + ST_WARP_TERMS;
    int terms = work->sweep.terms;
    bool definite = true;
    ST_TEAM_FOR_ROWS (row, terms)
        ST_TEAM_FOR_EACH_COLUMN (column, ST_EQUATION_COLUMNS)
            from[row][column] = st_coefficient(work, row, column);
    st_team_sync();
    ST_IN_TURN (pivot, terms) {
        definite &= from[pivot][pivot] > 0;
        float scale = st_per(from[pivot][pivot]);
        ST_TEAM_FOR_ROWS (row, terms)
            ST_TEAM_FOR_LANES (x, ST_EQUATION_COLUMNS) {
                StLanes scaled = st_load(&from[pivot][x]) * scale;
                st_store(&to[row][x], row == pivot
                                          ? scaled
                                          : st_load(&from[row][x]) - from[row][pivot] * scaled);
            }
        st_team_sync();
        float(*spare)[ST_TILE] = from;
        from = to;
        to = spare;
    }
    StWarpSolution *solution = &work->warp_solution;
    float gain = from[ST_TERM_GAIN][ST_SOLUTION];
    ST_TEAM_FOR_FEW (term, ST_WARP_TERMS)
        solution->step[term] = term < terms ? from[term][ST_SOLUTION] * st_per(gain) : 0;
    if (st_team_first()) {
        solution->solved = definite && gain > 0;
        solution->inverse = st_tensor(from[ST_TERM_X][ST_INVERSE_X], from[ST_TERM_X][ST_INVERSE_Y],
                                      from[ST_TERM_Y][ST_INVERSE_Y]);
    }
}
