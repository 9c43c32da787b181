/* From the rough scores to the exact ones of the best candidates. */
#pragma once

#include "find-frames.cuh"

/* 0 outside the area. */
ST_INLINE float rough_score(const StFindJob &job, int frame, unsigned x, unsigned y) {
    return x < job.area.width && y < job.area.height ? scores_of(job, frame, y)[x] : 0;
}

/* The best scores come first. */
ST_INLINE int bin_of(float score) {
    return ST_FIND_BINS - 1 - (int)fminf(score * ST_FIND_BINS, ST_FIND_BINS - 1);
}

/* A block takes 32 × 32 positions, a thread four rows of them. */
ST_INLINE void list_candidates(const StFindJob &job, unsigned block) {
    __shared__ StCandidate candidates[4 * ST_FIND_THREADS];
    __shared__ int count, first;
    unsigned across = (job.area.width - 1) / 32 + 1, down = (job.area.height - 1) / 32 + 1;
    int x = block % across * 32 + threadIdx.x % 32, frame = block / across / down;
    int top = block / across % down * 32 + threadIdx.x / 32 * 4;
    StFindState *state = &job.states[frame];
    await(job, ST_FIND_SCORES, ST_FIND_SCORES);
    float middle[6], highest[6];
    ST_UNROLL
    for (int i = 0; i < 6; i++) {
        int y = top + i - 1;
        middle[i] = rough_score(job, frame, x, y);
        highest[i] = fmaxf(
            middle[i], fmaxf(rough_score(job, frame, x - 1, y), rough_score(job, frame, x + 1, y)));
    }
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    ST_UNROLL
    for (int i = 1; i <= 4; i++) {
        float rival = fmaxf(highest[i], fmaxf(highest[i - 1], highest[i + 1]));
        if (middle[i] >= job.floor && st_may_reach(middle[i], rival)) {
            candidates[atomicAdd(&count, 1)] = {(uint16_t)x, (uint16_t)(top + i - 1), middle[i]};
            atomicAdd(&state->bins[bin_of(middle[i])], 1);
        }
    }
    __syncthreads();
    if (threadIdx.x == 0 && count)
        first = atomicAdd(&state->candidates, count);
    __syncthreads();
    for (int i = threadIdx.x; i < count && first + i < job.most_candidates; i += ST_FIND_THREADS)
        job.candidates[(size_t)frame * job.most_candidates + first + i] = candidates[i];
}

/* Adds in the order of st_pattern_score(), and so gives its bits. The whole block calls this. */
ST_INLINE double exact_score(const StFindJob &job, int left, int top) {
    constexpr int ROWS = ST_FIND_BINS / ST_MATCH_LANES, TERMS = 3;
    __shared__ double of_rows[ROWS][TERMS * ST_MATCH_LANES], of_lanes[TERMS * ST_MATCH_LANES];
    __shared__ double score;
    int lane = threadIdx.x % ST_MATCH_LANES, row = threadIdx.x / ST_MATCH_LANES;
    double total = 0;
    for (int first = 0; first < job.pattern_height; first += ROWS) {
        int y = first + row, rows = min(ROWS, job.pattern_height - first);
        double sums[TERMS] = {};
        with_pixels(job, blockIdx.z, [&](auto pixel) {
            double origin = pixel(left, top);
            struct Both {
                double t;
                decltype(pixel(0, 0)) w;
            };
            auto load = [&](int x) {
                return Both{__ldg(job.pattern + y * job.pattern_width + x),
                            pixel(left + x, top + y)};
            };
            for_batches<8>(lane, row < rows ? job.pattern_width : 0, ST_MATCH_LANES, load,
                           [&](Both both) {
                               double w = difference(both.w, origin);
                               sums[0] += w, sums[1] += w * w, sums[2] += both.t * w;
                           });
        });
        ST_UNROLL
        for (int term = 0; term < TERMS; term++)
            of_rows[row][term * ST_MATCH_LANES + lane] = sums[term];
        __syncthreads();
        if (threadIdx.x < TERMS * ST_MATCH_LANES) {
#pragma unroll 16
            for (int k = 0; k < rows; k++)
                total += of_rows[k][threadIdx.x];
            of_lanes[threadIdx.x] = total;
        }
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        double sums[TERMS] = {};
        ST_UNROLL
        for (int i = 0; i < TERMS * ST_MATCH_LANES; i++)
            sums[i / ST_MATCH_LANES] += of_lanes[i];
        double all[] = {(double)job.pattern_width * job.pattern_height,
                        job.pattern_sum,
                        sums[0],
                        job.pattern_squares,
                        sums[1],
                        sums[2]};
        score = st_match_score(all);
    }
    __syncthreads();
    return score;
}

/* 0 unless the candidate comes before all its neighbours. */
ST_INLINE double peak_score(const StFindJob &job, StCandidate candidate) {
    int x = candidate.x, y = candidate.y, lane = threadIdx.x % 32;
    float beside = lane < 9 && lane != 4
                       ? rough_score(job, blockIdx.z, x + lane % 3 - 1, y + lane / 3 - 1)
                       : 0;
    unsigned rivals = __ballot_sync(~0U, beside > 0 && st_may_reach(beside, candidate.score));
    StMatch own;
#pragma unroll 1
    for (int i = 4; i >= 0; i = __ffs(rivals) - 1, rivals &= rivals - 1) {
        StMatch match = {x + i % 3 - 1, y + i / 3 - 1, 0};
        match.score = exact_score(job, match.x, match.y);
        if (i == 4)
            own = match;
        else if (st_compare_matches(&match, &own) < 0)
            return 0;
    }
    return own.score;
}

/* How many bins hold the wanted candidates, with one more for those that rounding put behind them,
 * and how many candidates that makes. The whole block calls this. */
ST_INLINE int2 count_best_bins(const StFindJob &job) {
    __shared__ int of_warps[32], listed;
    int up_to = running_total(job.states[blockIdx.z].bins[threadIdx.x]);
    if (threadIdx.x % 32 == 31)
        of_warps[threadIdx.x / 32] = up_to;
    __syncthreads();
    int own = of_warps[threadIdx.x % 32];
    up_to += __shfl_sync(~0U, running_total(own) - own, threadIdx.x / 32);
    int bins = min(__syncthreads_count(up_to < job.wanted) + 2, ST_FIND_BINS);
    if (threadIdx.x == bins - 1)
        listed = up_to;
    __syncthreads();
    return {bins, listed};
}

/* The candidates are dealt out among a frame's blocks. */
ST_INLINE void score_shortlist(const StFindJob &job) {
    __shared__ StCandidate chosen[ST_FIND_BINS];
    __shared__ int count;
    StFindState *state = &job.states[blockIdx.z];
    StShortlist *shortlist = &job.shortlists[blockIdx.z];
    const StCandidate *candidates = job.candidates + (size_t)blockIdx.z * job.most_candidates;
    auto candidate_at = [&](int index) { return candidates[min(index, job.most_candidates - 1)]; };
    int total = state->candidates, own = blockIdx.x + threadIdx.x * gridDim.x;
    StCandidate next = candidate_at(own);
    auto [bins, listed] = count_best_bins(job);
    bool has_room = total <= job.most_candidates && listed <= job.most_listed;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        shortlist->count = listed;
        shortlist->cutoff = listed == total ? 0 : 1 - (float)bins / ST_FIND_BINS;
        if (!has_room)
            shortlist->is_usable = false;
    }
    for (int first = blockIdx.x; has_room && first < total; first += gridDim.x * ST_FIND_BINS) {
        StCandidate candidate = next;
        bool is_listed = own < total && bin_of(candidate.score) < bins;
        own += gridDim.x * ST_FIND_BINS;
        if (own < total)
            next = candidate_at(own);
        if (threadIdx.x == 0)
            count = 0;
        __syncthreads();
        if (is_listed)
            chosen[atomicAdd(&count, 1)] = candidate;
        for (int i = __syncthreads_count(is_listed); i--;) {
            int slot = threadIdx.x == 0 ? atomicAdd(&state->listed, 1) : 0;
            candidate = chosen[i];
            double score = peak_score(job, candidate);
            if (threadIdx.x == 0)
                job.matches[(size_t)blockIdx.z * job.most_listed + slot] = {
                    job.area.x + candidate.x, job.area.y + candidate.y, score};
        }
    }
}
