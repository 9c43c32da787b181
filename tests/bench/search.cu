/* Times the search alone, with frames on the device: all 1024 offsets of each region in each frame,
 * and the reduction to the highest peak. Prints microseconds per frame for the reference workload.
 */
#include "track/pixels/tasks.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

enum {
    SIDE = 512,
    FRAMES = 1024,
    WORLD = SIDE + 64,
    SPACING = 17,
    ACROSS = 23,
    MARGIN = 40
};

static void check(cudaError_t result) {
    if (result) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(1);
    }
}

static __host__ __device__ int2 region_origin(int region) {
    return {MARGIN + region % ACROSS * SPACING, MARGIN + region / ACROSS * SPACING};
}

static __global__ void cut(StImage image, StTile *tiles, StTemplate *patterns) {
    StWork &work = st_block_work;
    if (st_team_first()) {
        int2 origin = region_origin(blockIdx.x);
        work.frame = image;
        work.region.plain = true;
        work.state.slots[0] = {tiles + blockIdx.x, ST_TILE, ST_TILE};
        work.cut = {&work.frame, work.state.slots, origin.x, origin.y, nullptr};
    }
    st_team_sync();
    st_cut_template(&work);
    if (st_team_first())
        patterns[blockIdx.x] = work.state.slots[0];
}

static __device__ void aim(StWork *work, int x, int y) {
    work->score.area = work->score.peak_area =
        st_rect(x - ST_DEFAULT_RADIUS, y - ST_DEFAULT_RADIUS, ST_TILE, ST_TILE);
    work->score.centre_x = x;
    work->score.centre_y = y;
    work->peak_count = 0;
}

static __global__ void __launch_bounds__(ST_TEAM_SIZE, 4)
    search(StImage image, const StTemplate *patterns, int2 *places) {
    StWork &work = st_block_work;
    __shared__ int frame;
    if (st_team_first()) {
        work.state.slots[0] = patterns[blockIdx.x];
        work.frame = image;
        work.next_frame = SIDE * SIDE;
        work.score = {&work.frame, work.state.slots};
        aim(&work, region_origin(blockIdx.x).x, region_origin(blockIdx.x).y);
        frame = 0;
    }
    for (st_team_sync(); frame < FRAMES; st_team_sync()) {
        st_score_and_list(&work);
        st_team_sync();
        if (!st_team_first())
            continue;
        const StPeak *peaks = work.scratch.score.peaks, *best = peaks;
#pragma unroll 1
        for (int i = 1; i < work.peak_count; i++)
            best = peaks[i].height > best->height ? &peaks[i] : best;
        int2 place = {work.score.centre_x + best->x, work.score.centre_y + best->y};
        places[frame++ * ST_GROUP + blockIdx.x] = place;
        work.frame.pixels += SIDE * SIDE;
        aim(&work, place.x, place.y);
    }
}

static int2 true_shift(int frame) {
    return {(int)lround(11 * sin(frame * 0.37)), (int)lround(13 * sin(frame * 0.23))};
}

static std::vector<uint8_t> make_movie() {
    std::vector<uint8_t> world(WORLD * WORLD), movie((size_t)FRAMES * SIDE * SIDE);
    for (uint8_t &pixel : world)
        pixel = rand() % 224;
    uint32_t noise = 1;
    for (size_t i = 0; i < movie.size(); i += SIDE) {
        int2 shift = true_shift(i / SIDE / SIDE);
        const uint8_t *row = &world[(i / SIDE % SIDE + 32 - shift.y) * WORLD + 32 - shift.x];
        for (int x = 0; x < SIDE; x++)
            movie[i + x] = row[x] + ((noise = noise * 1664525 + 1013904223) >> 27);
    }
    return movie;
}

int main() {
    std::vector<uint8_t> movie = make_movie();
    std::vector<int2> found(FRAMES * ST_GROUP);
    uint8_t *pixels;
    StTile *tiles;
    StTemplate *patterns;
    int2 *places;
    check(cudaMalloc(&pixels, movie.size() + SIDE * SIDE));
    check(cudaMalloc(&tiles, ST_GROUP * sizeof *tiles));
    check(cudaMalloc(&patterns, ST_GROUP * sizeof *patterns));
    check(cudaMalloc(&places, found.size() * sizeof *places));
    check(cudaMemcpy(pixels, movie.data(), movie.size(), cudaMemcpyHostToDevice));
    StImage image = {pixels, nullptr, SIDE, 0, SIDE, SIDE, ST_SAMPLE_U8, ST_BORDER_INSIDE};
    cut<<<ST_GROUP, ST_TEAM_SIZE>>>(image, tiles, patterns);

    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    float least_ms = INFINITY;
    for (int repeat = 0; repeat < 5; repeat++) {
        float ms = 0;
        check(cudaEventRecord(start));
        search<<<ST_GROUP, ST_TEAM_SIZE>>>(image, patterns, places);
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&ms, start, stop));
        least_ms = fminf(ms, least_ms);
    }
    check(cudaMemcpy(found.data(), places, found.size() * sizeof *places, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < found.size(); i++) {
        int2 origin = region_origin(i % ST_GROUP), shift = true_shift(i / ST_GROUP);
        if (found[i].x != origin.x + shift.x || found[i].y != origin.y + shift.y) {
            fprintf(stderr, "region %zu is misplaced in frame %zu\n", i % ST_GROUP, i / ST_GROUP);
            return 1;
        }
    }
    printf("%.3f\n", 1000 * least_ms / FRAMES);
}
