/* Least squares over weights that are not negative and sum to one. */
#pragma once

enum {
    ST_MOST_WEIGHTS = 32
};

/* Minimises w·G·w - 2 w·b, for a symmetric `gram` matrix of `count` rows without padding. */
void st_solve_simplex(const double *gram, const double *b, int count, double *weights);
