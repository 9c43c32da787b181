/* The filters' kernels. Each takes one StPass, runs in blocks of 32 threads by some warps, and has
 * the frame in blockIdx.z. src/filter/engine-gpu.c chooses among them. */
#include "filter-blur.cuh"
#include "filter-general.cuh"
#include "filter-levels.cuh"
#include "filter-medians.cuh"
#include "filter-squares.cuh"
