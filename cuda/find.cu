/* The search for a large rectangle, which src/filter/correlator-gpu.c launches. */
#include "find-scores.cuh"
#include "find-shortlist.cuh"
#include "find-windows.cuh"

/* The job's stages. A launch may hold several, since launches cost as much as a small frame's work.
 * Blocks start in order and wait only for earlier ones, so they cannot lock each other out. */
FIND_KERNEL(propose, ST_FIND_THREADS, 4) {
    unsigned block = blockIdx.x;
    int stage = job.first_stage;
    while (block >= job.blocks[stage])
        block -= job.blocks[stage++];
    switch (stage) {
    case ST_FIND_ROWS:
        transform_rows(job, block);
        break;
    case ST_FIND_SUMS:
        sum_columns(job, block);
        break;
    case ST_FIND_COLUMNS:
        correlate_columns(job, block);
        break;
    case ST_FIND_NORMS:
        invert_norms(job, block);
        break;
    case ST_FIND_SCORES:
        restore_rows(job, block);
        break;
    default:
        list_candidates(job, block);
    }
    if (stage == job.last_stage)
        return;
    __syncthreads();
    if (threadIdx.x == 0)
        blocks_done(job, stage).fetch_add(1, cuda::memory_order_release);
}

/* blockIdx.z is the frame. */
FIND_KERNEL(score_exactly, ST_FIND_BINS, 1) {
    if (blockIdx.x == 0 && threadIdx.x < ST_FIND_STAGES)
        job.progress[threadIdx.x].blocks = 0;
    score_shortlist(job);
}
