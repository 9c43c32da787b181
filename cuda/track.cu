/* The tracker's kernels. A block keeps one region through a whole batch of frames. */
#include "track/pixels/compare.h"
#include "track/rules/map.h"

#include <float.h>

__constant__ StRegionSpec regions[ST_GROUP];

template <typename T> ST_INLINE void copy_by_block(T *to, const T *from) {
    for (unsigned i = threadIdx.x; i < sizeof(T) / sizeof(int); i += blockDim.x)
        ((int *)to)[i] = ((const int *)from)[i];
}

/* Four blocks to a multiprocessor hold a whole group at once on the larger cards. */
extern "C" __global__ void __launch_bounds__(ST_BLOCK_SIZE, 4)
    follow(const __grid_constant__ StTrackJob job, int first_region) {
    StWork &work = st_block_work;
    int region = first_region + blockIdx.x;
    copy_by_block(&work.state, &job.states[region]);
    copy_by_block(&work.region, &regions[blockIdx.x]);
    __syncthreads();
    if (threadIdx.x < ST_TEAM_SIZE) {
        st_serve(&work);
        ST_TEAM_FOR (i, (int)(sizeof(StRegionState) / sizeof(int)))
            ((int *)&job.states[region])[i] = ((const int *)&work.state)[i];
    } else if (threadIdx.x == ST_TEAM_SIZE) {
        st_follow(&work, &job, region);
        st_ask(&work, ST_TASK_STOP);
    }
}

extern "C" __global__ void __launch_bounds__(ST_TEAM_SIZE, 4)
    map(const __grid_constant__ StMapJob job) {
    StWork &work = st_block_work;
    if (st_team_first())
        st_set_map_task(&work, &job, blockIdx.x);
    st_team_sync();
    st_write_map_tile(&work, &job, st_tile_rect(job.area.width, job.area.height, blockIdx.x));
}

extern "C" __global__ void __launch_bounds__(ST_TEAM_SIZE, 4)
    compare(const __grid_constant__ StTrackJob job) {
    StWork &work = st_block_work;
    if (st_team_first())
        st_set_comparison(&work, &job, blockIdx.x);
    st_team_sync();
    st_compare_frames(&work, &job, blockIdx.x);
}

extern "C" __global__ void maxima(const __grid_constant__ StMapJob job, float floor,
                                  StScorePeak *peaks, int *count) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    StScorePeak peak;
    if (x < job.area.width && st_map_peak(&job, x, y, floor, &peak))
        peaks[atomicAdd(count, 1)] = peak;
}

/* A thread takes 16 bytes of a row, and looks closer only at pixels far from one beside them. */
template <typename Sample>
ST_INLINE void despeckle_run(const StImage *image, int run, int y, float floor, uint8_t *row) {
    constexpr int Count = sizeof(uint4) / sizeof(Sample);
    constexpr StSampleType Type = (StSampleType)(sizeof(Sample) / 2);
    if (run * Count >= image->width)
        return;
    uint4 bytes = ((const uint4 *)(image->pixels + (ptrdiff_t)y * image->stride))[run];
    Sample samples[Count];
    memcpy(samples, &bytes, sizeof bytes);
    ((uint4 *)row)[run] = bytes;
    unsigned steps = 0;
    ST_UNROLL
    for (int i = 1; i < Count; i++)
        steps |=
            (unsigned)!(fabsf((float)samples[i] - (float)samples[i - 1]) <= fminf(floor, FLT_MAX))
            << i;
    /* A run's first and last pixels have a neighbour outside it. */
    int first = run * Count, after = first + Count;
    float before = st_raw_sample(image, st_imax(first - 1, 0), y, Type);
    float behind = st_raw_sample(image, st_imin(after, image->width - 1), y, Type);
    steps |= (unsigned)!(fabsf(samples[0] - before) <= fminf(floor, FLT_MAX));
    steps |= (unsigned)!(fabsf(samples[Count - 1] - behind) <= fminf(floor, FLT_MAX)) << Count;
    unsigned suspects = (steps | steps >> 1) & ((1U << Count) - 1);
    ST_UNROLL
    for (int i = 0; i < Count && Type == ST_SAMPLE_F32; i++)
        suspects |= (unsigned)(fabsf((float)samples[i]) >= ST_NO_DATA) << i;
    for (; suspects; suspects &= suspects - 1) {
        int x = run * Count + __ffs(suspects) - 1;
        if (x < image->width)
            st_set_sample(row, x, Type, st_despeckled(image, x, y, Type, floor));
    }
}

extern "C" __global__ void despeckle(StImage image, size_t frame_stride, float floor,
                                     uint8_t *clean) {
    int run = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= image.height)
        return;
    image.pixels += blockIdx.z * frame_stride;
    uint8_t *row = clean + blockIdx.z * frame_stride + (size_t)y * image.stride;
    if (image.type == ST_SAMPLE_U8)
        despeckle_run<uint8_t>(&image, run, y, floor, row);
    else if (image.type == ST_SAMPLE_U16)
        despeckle_run<uint16_t>(&image, run, y, floor, row);
    else
        despeckle_run<float>(&image, run, y, floor, row);
}

extern "C" __global__ void mend_line(StImage image, size_t frame_stride, StBadLine line) {
    int along = blockIdx.x * blockDim.x + threadIdx.x;
    image.pixels += blockIdx.y * frame_stride;
    if (along < st_line_length(&image, line))
        st_mend_line(&image, line, along);
}
