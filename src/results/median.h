/* Order statistics. Both reorder `values`, of which there must be at least one and none NaN. */
#pragma once

/* The value that `rank` others precede. */
double st_select_rank(double *values, int count, int rank);
double st_median(double *values, int count);
