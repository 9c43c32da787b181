/* Loading and storing four neighbouring pixels at once. */
#pragma once

#include "filter/pass.h"
#include "filter/pixel.h"

#define PASS_KERNEL(name)                                         \
    extern "C" __global__ void __launch_bounds__(ST_PASS_THREADS) \
        name(const __grid_constant__ StPass pass)

template <typename Sample> struct alignas(4 * sizeof(Sample)) Quad { Sample at[4]; };

/* As it lies in memory, in whole registers. */
template <typename Sample> struct alignas(4 * sizeof(Sample)) Raw {
    uint32_t words[sizeof(Sample)];
};

/* Calls `body` with a value of the sample's type. */
template <typename Body> ST_INLINE void for_type(StSampleType type, Body body) {
    if (type == ST_SAMPLE_U8)
        body(uint8_t());
    else if (type == ST_SAMPLE_U16)
        body(uint16_t());
    else
        body(float());
}

/* A frame has under 2^31 bytes. */
template <typename Sample> ST_INLINE Sample *row_of(const StPlanes &planes, int y) {
    return (Sample *)(planes.pixels + blockIdx.z * planes.frame_stride +
                      (uint32_t)y * (uint32_t)planes.row_stride);
}

template <typename Sample> ST_INLINE Raw<Sample> load_raw(const StPlanes &planes, int x, int y) {
    return *(const Raw<Sample> *)(row_of<Sample>(planes, y) + x);
}

/* A thread's column of quads. */
template <typename Sample> struct Column {
    uint8_t *start;
    int stride;

    __device__ __forceinline__ Column(const StPlanes &planes, int x, int y)
        : start((uint8_t *)(row_of<Sample>(planes, y) + x)), stride((int)planes.row_stride) {
    }

    __device__ __forceinline__ Raw<Sample> &operator[](int row) const {
        return *(Raw<Sample> *)(start + (uint32_t)(row * stride));
    }
};

/* Setting a whole number into the low bits of 2^23 is faster than the conversion instructions. */
constexpr uint32_t MAGIC_BITS = 0x4b000000;
constexpr float MAGIC = 8388608;

template <typename Sample> ST_INLINE Quad<float> to_floats(const Raw<Sample> &raw) {
    Quad<float> quad;
    ST_UNROLL
    for (int i = 0; i < 4; i++)
        if constexpr (sizeof(Sample) == 1)
            quad.at[i] = __uint_as_float(__byte_perm(raw.words[0], MAGIC_BITS, 0x7440 + i)) - MAGIC;
        else if constexpr (sizeof(Sample) == 2)
            quad.at[i] = __uint_as_float(
                             __byte_perm(raw.words[i / 2], MAGIC_BITS, i % 2 ? 0x7432 : 0x7410)) -
                         MAGIC;
        else
            quad.at[i] = __uint_as_float(raw.words[i]);
    return quad;
}

template <typename Sample> ST_INLINE Raw<Sample> from_floats(const Quad<float> &quad) {
    Raw<Sample> raw;
    uint32_t bits[4];
    ST_UNROLL
    for (int i = 0; i < 4; i++)
        bits[i] = __float_as_uint(sizeof(Sample) == 4 ? quad.at[i] : quad.at[i] + MAGIC);
    uint32_t left = __byte_perm(bits[0], bits[1], 0x5410);
    uint32_t right = __byte_perm(bits[2], bits[3], 0x5410);
    if constexpr (sizeof(Sample) == 1)
        raw = {{__byte_perm(left, right, 0x6420)}};
    else if constexpr (sizeof(Sample) == 2)
        raw = {{left, right}};
    else
        raw = {{bits[0], bits[1], bits[2], bits[3]}};
    return raw;
}

template <typename Sample>
ST_INLINE void store_floats(const StPlanes &planes, int x, int y, const Quad<float> &quad) {
    *(Raw<Sample> *)(row_of<Sample>(planes, y) + x) = from_floats<Sample>(quad);
}

ST_INLINE float load_pixel(const StPlanes &planes, StSampleType type, int x, int y) {
    float pixel;
    for_type(type, [&](auto sample) { pixel = row_of<decltype(sample)>(planes, y)[x]; });
    return pixel;
}

ST_INLINE void store_pixel(const StPass &pass, int x, int y, float pixel) {
    for_type(pass.op.to, [&](auto sample) {
        row_of<decltype(sample)>(pass.to, y)[x] = (decltype(sample))pixel;
    });
}

/* Out of line: its divisions are long, and only a frame's edge needs them. */
ST_OUTLINE int far_border_index(StBorder border, int index, int size) {
    return st_border_index(border, index, size);
}

ST_INLINE int border_index(StBorder border, int index, int size) {
    int nearest = min(max(index, 0), size - 1);
    return nearest == index || border == ST_BORDER_REPLICATE
               ? nearest
               : far_border_index(border, index, size);
}
