/* The filters' kernels. Each takes one StPass, runs in blocks of 32 × ST_PASS_WARPS threads, and
 * has the frame in blockIdx.z. src/filter/engine-gpu.c chooses among them. */
#include "filter-general.cuh"
#include "filter-levels.cuh"
#include "filter-tiles.cuh"
