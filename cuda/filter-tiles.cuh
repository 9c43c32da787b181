/* Small filters on frames without gaps. A block loads a tile with its halo into shared memory, and
 * each thread then makes 4 × 4 cells from a patch of it in registers. A cell is a float or, for
 * ranking whole numbers, a Pair of pixels that lie ST_TILE_ROWS rows apart. */
#pragma once

#include "filter-quads.cuh"

#include <type_traits>

typedef uint32_t Pair;

ST_INLINE Pair lower(Pair a, Pair b) {
    return __vminu2(a, b);
}

ST_INLINE Pair higher(Pair a, Pair b) {
    return __vmaxu2(a, b);
}

ST_INLINE float lower(float a, float b) {
    return fminf(a, b);
}

ST_INLINE float higher(float a, float b) {
    return fmaxf(a, b);
}

#define ST_CELL_NAME(name) name
#define ST_CELL Pair
#include "filter/median.h"
#undef ST_CELL
#define ST_CELL float
#include "filter/median.h"

constexpr int THREAD_ROWS = ST_TILE_ROWS / ST_PASS_WARPS;

template <typename Sample>
ST_INLINE Quad<Pair> to_pairs(const Raw<Sample> &upper, const Raw<Sample> &under) {
    Quad<Pair> quad;
    ST_UNROLL
    for (int i = 0; i < 4; i++)
        if constexpr (sizeof(Sample) == 1) /* each byte twice */
            quad.at[i] = __byte_perm(upper.words[0], under.words[0], 0x4400 + 0x1111 * i);
        else
            quad.at[i] =
                __byte_perm(upper.words[i / 2], under.words[i / 2], i % 2 ? 0x7632 : 0x5410);
    return quad;
}

template <typename Sample> ST_INLINE Raw<Sample> from_cells(const Quad<float> &quad, int) {
    return from_floats<Sample>(quad);
}

template <typename Sample> ST_INLINE Raw<Sample> from_cells(const Quad<Pair> &quad, int half) {
    uint32_t order = half ? 0x7632 : 0x5410;
    if constexpr (sizeof(Sample) == 1)
        return {{__byte_perm(__byte_perm(quad.at[0], quad.at[1], 0x6240),
                             __byte_perm(quad.at[2], quad.at[3], 0x6240), order)}};
    else
        return {{__byte_perm(quad.at[0], quad.at[1], order),
                 __byte_perm(quad.at[2], quad.at[3], order)}};
}

/* A thread's column of quads. */
template <typename Sample> struct Column {
    Sample *start;
    int stride;

    __device__ __forceinline__ Column(const StPlanes &planes, int x, int y)
        : start(row_of<Sample>(planes, y) + x), stride((int)planes.row_stride) {
        asm("" : "+l"(start)); /* or it would be worked out again for each row */
    }

    /* One instruction, where the compiler would take four. */
    __device__ __forceinline__ Raw<Sample> &operator[](int row) const {
        Raw<Sample> *quad;
        asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(quad) : "r"(row), "r"(stride), "l"(start));
        __builtin_assume(__isGlobal(quad));
        return *quad;
    }
};

template <typename Cell, int RADIUS, int HEIGHT = ST_TILE_ROWS> struct Tile {
    static constexpr bool PAIRED = std::is_same_v<Cell, Pair>;
    static constexpr int HALO = ST_TILE_HALO(RADIUS), ROWS = HEIGHT + 2 * RADIUS;
    static constexpr int LOADS = (ROWS + ST_PASS_WARPS - 1) / ST_PASS_WARPS;
    static constexpr int OUTPUT_ROWS = PAIRED ? 2 * HEIGHT : HEIGHT;

    const StPass &pass;
    Quad<Cell> (*cells)[32];
    int x, top; /* the thread's first column, and the block's first row */

    __device__ __forceinline__ explicit Tile(const StPass &pass) : pass(pass) {
        __shared__ Quad<Cell> shared[ROWS][32];
        cells = shared;
        x = blockIdx.x * (ST_TILE_COLUMNS - 2 * HALO) - HALO + 4 * threadIdx.x;
        top = blockIdx.y * OUTPUT_ROWS;
        if constexpr (!PAIRED)
            for_type(pass.op.from, [&](auto sample) { load<decltype(sample)>(); });
        else if (pass.op.from == ST_SAMPLE_U8)
            load<uint8_t>();
        else
            load<uint16_t>();
        __syncthreads();
        if (blockIdx.x == 0 || x - 4 * (int)threadIdx.x + ST_TILE_COLUMNS > pass.width) {
            fill_columns_past_edge();
            __syncthreads();
        }
    }

    template <typename Sample>
    __device__ __forceinline__ void put(int row, const Raw<Sample> *raw) {
        if constexpr (PAIRED)
            cells[row][threadIdx.x] = to_pairs(raw[0], raw[1]);
        else
            cells[row][threadIdx.x] = to_floats(raw[0]);
    }

    template <typename Sample> __device__ __forceinline__ void load() {
        if (x < 0 || x >= pass.width)
            return;
        Column<Sample> column(pass.from, x, 0);
        if (pass.op.border != ST_BORDER_REPLICATE &&
            (top < RADIUS || top + OUTPUT_ROWS + RADIUS > pass.height)) {
#pragma unroll 1
            for (int row = threadIdx.y; row < ROWS; row += ST_PASS_WARPS) {
                Raw<Sample> raw[2] = {};
                ST_UNROLL
                for (int half = 0; half <= PAIRED; half++) {
                    int y = border_index(pass.op.border, top - RADIUS + row + half * HEIGHT,
                                         pass.height);
                    if (y >= 0)
                        raw[half] = column[y];
                }
                put(row, raw);
            }
            return;
        }
        /* All of a thread's loads are under way before it uses the first. */
        Raw<Sample> raw[LOADS][PAIRED + 1];
        bool takes_last = threadIdx.y + (LOADS - 1) * ST_PASS_WARPS < ROWS;
        ST_UNROLL
        for (int i = 0; i < LOADS; i++) {
            ST_UNROLL
            for (int half = 0; half <= PAIRED; half++) {
                int row = i * ST_PASS_WARPS + half * HEIGHT - RADIUS;
                int y = min(top + (int)threadIdx.y + row, pass.height - 1);
                if (i + 1 < LOADS || takes_last)
                    raw[i][half] = column[row < 0 ? max(y, 0) : y];
            }
        }
        ST_UNROLL
        for (int i = 0; i < LOADS; i++)
            if (i + 1 < LOADS || takes_last)
                put(threadIdx.y + i * ST_PASS_WARPS, raw[i]);
    }

    __device__ __forceinline__ Cell cell_from_frame(int column, int row) const {
        float pixels[2] = {0, 0};
        for (int half = 0; half <= PAIRED; half++) {
            int y =
                border_index(pass.op.border, top - RADIUS + row + half * ST_TILE_ROWS, pass.height);
            pixels[half] = column < 0 || y < 0 ? 0 : load_pixel(pass.from, pass.op.from, column, y);
        }
        if constexpr (PAIRED)
            return ((Pair)pixels[0] | (Pair)pixels[1] << 16) *
                   (pass.op.from == ST_SAMPLE_U8 ? 257 : 1);
        else
            return pixels[0];
    }

    /* The pixel that stands for one past the edge is mostly in the tile already. */
    __device__ __forceinline__ void fill_columns_past_edge() {
        int left = x - 4 * threadIdx.x;
#pragma unroll 1
        for (int i = threadIdx.y * 32 + threadIdx.x; i < 2 * RADIUS * ROWS; i += ST_PASS_THREADS) {
            int row = i / (2 * RADIUS), step = i % (2 * RADIUS) - RADIUS;
            int column = step < 0 ? step : pass.width + step;
            if (column < left || column >= left + ST_TILE_COLUMNS)
                continue;
            int source = border_index(pass.op.border, column, pass.width);
            Cell *line = (Cell *)cells[row];
            line[column - left] = source >= max(left, 0) && source < left + ST_TILE_COLUMNS
                                      ? line[source - left]
                                      : cell_from_frame(source, row);
        }
    }

    /* From first_row() on. The outer threads of a warp only supply the halo. */
    __device__ __forceinline__ int output_rows() const {
        bool inner = threadIdx.x >= HALO / 4 && threadIdx.x < 32 - HALO / 4 && x < pass.width;
        return inner ? pass.height - first_row() : 0;
    }

    /* The thread's four cells, with RADIUS of its neighbours' on each side. */
    static __device__ __forceinline__ void widen(const Quad<Cell> quad, Cell *line) {
        ST_UNROLL
        for (int i = 0; i < 4; i++)
            line[RADIUS + i] = quad.at[i];
        ST_UNROLL
        for (int k = 0; k < RADIUS; k++) {
            line[RADIUS - 1 - k] = __shfl_up_sync(~0U, quad.at[3 - k % 4], k / 4 + 1);
            line[RADIUS + 4 + k] = __shfl_down_sync(~0U, quad.at[k % 4], k / 4 + 1);
        }
    }

    __device__ __forceinline__ int first_row() const {
        return top + HEIGHT / ST_PASS_WARPS * threadIdx.y;
    }

    template <int COUNT>
    __device__ __forceinline__ void store(const Quad<Cell> (&quads)[COUNT]) const {
        if constexpr (!PAIRED)
            store_as<float>(quads);
        else if (pass.op.to == ST_SAMPLE_U8)
            store_as<uint8_t>(quads);
        else
            store_as<uint16_t>(quads);
    }

    template <typename Sample, int COUNT>
    __device__ __forceinline__ void store_as(const Quad<Cell> (&quads)[COUNT]) const {
        Column<Sample> column(pass.to, x, first_row());
        int rows = output_rows();
        ST_UNROLL
        for (int row = 0; row < COUNT; row++) {
            ST_UNROLL
            for (int half = 0; half <= PAIRED; half++)
                if (row + half * HEIGHT < rows)
                    column[row + half * HEIGHT] = from_cells<Sample>(quads[row], half);
        }
    }
};

/* `make_row(rows, row, quad)` gets the middle one of a window's rows, which start RADIUS columns
 * before the quad's. */
template <typename Cell, int RADIUS, typename MakeRow>
ST_INLINE void filter_patches(const StPass &pass, MakeRow make_row) {
    Tile<Cell, RADIUS> tile(pass);
    Cell patch[THREAD_ROWS + 2 * RADIUS][4 + 2 * RADIUS];
    const Cell *rows[THREAD_ROWS + 2 * RADIUS];
    Quad<Cell> quads[THREAD_ROWS];
    ST_UNROLL
    for (int row = 0; row < THREAD_ROWS + 2 * RADIUS; row++) {
        tile.widen(tile.cells[THREAD_ROWS * threadIdx.y + row][threadIdx.x], patch[row]);
        rows[row] = patch[row];
        if (row >= 2 * RADIUS)
            make_row(rows + row - RADIUS, row - 2 * RADIUS, quads[row - 2 * RADIUS]);
    }
    tile.store(quads);
}

/* The order in which to take a window's 2 · radius + 1 cells: the last is the one that the window
 * at the neighbouring `place` lacks, so that the compiler can share the rest between the two. */
ST_INLINE int shared_first(int k, int place, int radius) {
    return place % 2 ? k - radius : k == 2 * radius ? -radius : k + 1 - radius;
}

template <typename Cell, int RADIUS, bool LOWEST> ST_INLINE void extreme(const StPass &pass) {
    filter_patches<Cell, RADIUS>(pass, [](const Cell *const *rows, int row, Quad<Cell> &quad) {
        auto best_of = [](int place, auto cell) {
            Cell best = cell(shared_first(0, place, RADIUS));
            ST_UNROLL
            for (int k = 1; k <= 2 * RADIUS; k++) {
                Cell next = cell(shared_first(k, place, RADIUS));
                best = LOWEST ? lower(best, next) : higher(best, next);
            }
            return best;
        };
        ST_UNROLL
        for (int i = 0; i < 4; i++)
            quad.at[i] = best_of(i, [&](int dx) {
                return best_of(row, [&](int dy) { return rows[dy][RADIUS + i + dx]; });
            });
    });
}

template <typename Cell, int RADIUS> ST_INLINE void small_median(const StPass &pass) {
    constexpr int SIDE = 2 * RADIUS + 1;
    filter_patches<Cell, RADIUS>(pass, [](const Cell *const *rows, int row, Quad<Cell> &quad) {
        Cell columns[4 + 2 * RADIUS][SIDE];
        ST_UNROLL
        for (int x = 0; x < 4 + 2 * RADIUS; x++) {
            ST_UNROLL
            for (int k = 0; k < SIDE; k++)
                columns[x][k] = rows[shared_first(k, row, RADIUS)][x];
            sort(columns[x], SIDE);
        }
        ST_UNROLL
        for (int i = 0; i < 4; i++) {
            Cell window[SIDE][5];
            ST_UNROLL
            for (int rank = 0; rank < SIDE; rank++) {
                ST_UNROLL
                for (int k = 0; k < SIDE; k++)
                    window[rank][k] = columns[RADIUS + i + shared_first(k, i, RADIUS)][rank];
            }
            quad.at[i] = median(window, SIDE);
        }
    });
}

/* With three-way minima and maxima, the middle of three is quickest as their sum less the outer
 * two. A factor that the compiler cannot see sends those subtractions to the idle multipliers. */
ST_INLINE void median_of_nine_pairs(const StPass &pass) {
    Pair minus_one = -(Pair)pass.op.radius;
    auto subtract = [=](Pair from, Pair what) {
        asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(from) : "r"(what), "r"(minus_one));
        return from;
    };
    auto sorted = [=](Pair a, Pair b, Pair c) {
        Pair low = __vimin3_u16x2(a, b, c), high = __vimax3_u16x2(a, b, c);
        return uint3{low, subtract(subtract(a + b + c, low), high), high};
    };
    filter_patches<Pair, 1>(pass, [&](const Pair *const *rows, int, Quad<Pair> &quad) {
        uint3 columns[6];
        ST_UNROLL
        for (int x = 0; x < 6; x++)
            columns[x] = sorted(rows[-1][x], rows[0][x], rows[1][x]);
        ST_UNROLL
        for (int i = 0; i < 4; i++) {
            uint3 a = columns[i], b = columns[i + 1], c = columns[i + 2];
            quad.at[i] = sorted(__vimax3_u16x2(a.x, b.x, c.x), sorted(a.y, b.y, c.y).y,
                                __vimin3_u16x2(a.z, b.z, c.z))
                             .y;
        }
    });
}

template <int RADIUS, typename Pixel>
ST_INLINE void filter_floats(const StPass &pass, Pixel pixel) {
    filter_patches<float, RADIUS>(pass, [&](const float *const *rows, int, Quad<float> &quad) {
        ST_UNROLL
        for (int i = 0; i < 4; i++)
            quad.at[i] = pixel(rows, RADIUS + i);
    });
}

template <int RADIUS> ST_INLINE void correlate(const StPass &pass) {
    constexpr int SIDE = 2 * RADIUS + 1;
    filter_floats<RADIUS>(pass, [&](const float *const *rows, int x) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < SIDE * SIDE; k++)
            sum = fmaf(pass.taps[k], rows[k / SIDE - RADIUS][x + k % SIDE - RADIUS], sum);
        return sum;
    });
}

template <int RADIUS> ST_INLINE void gradient(const StPass &pass) {
    filter_floats<RADIUS>(pass, [](const float *const *rows, int x) {
        return RADIUS == 1 ? st_sobel_pixel(rows, x) : st_ridge_pixel(rows, x);
    });
}

/* Down the columns, then along the rows with the neighbouring threads' sums. Taps past the blur's
 * own are zero. */
template <bool PLAIN, int RADIUS, int HEIGHT>
ST_INLINE void blur_tile(const StPass &pass, const Tile<float, RADIUS, HEIGHT> &tile) {
    constexpr int COUNT = HEIGHT / ST_PASS_WARPS;
    Column<float> out(pass.to, tile.x, tile.first_row());
    int rows = tile.output_rows();
    float reciprocal = PLAIN ? 1 : 1 / pass.op.gain;
    auto sum = [&](auto pixel) {
        float total = pass.taps[0] * pixel(0);
        ST_UNROLL
        for (int k = 1; k <= RADIUS; k++)
            total = st_blur_add(total, pass.taps[k], pixel(-k), pixel(k));
        return total;
    };
    Quad<float> column[COUNT + 2 * RADIUS];
#pragma unroll
    for (int row = -2 * RADIUS; row < COUNT; row++) {
        column[row + 2 * RADIUS] = tile.cells[COUNT * threadIdx.y + row + 2 * RADIUS][threadIdx.x];
        if (row < 0)
            continue;
        Quad<float> quad, inner = {};
        ST_UNROLL
        for (int i = 0; i < 4; i++)
            quad.at[i] = sum([&](int k) { return column[RADIUS + row + k].at[i]; });
        float line[4 + 2 * RADIUS];
        tile.widen(quad, line);
        if (!PLAIN && pass.subtracts && row < rows)
            inner = to_floats(out[row]);
        ST_UNROLL
        for (int i = 0; i < 4; i++) {
            float total = quad.at[i] = sum([&](int k) { return line[RADIUS + i + k]; });
            if (PLAIN)
                continue;
            /* One correction makes this the rounded quotient, as a division would give it. */
            float guess = total * reciprocal;
            total = fmaf(fmaf(-guess, pass.op.gain, total), reciprocal, guess);
            quad.at[i] = pass.subtracts ? inner.at[i] - total : total;
        }
        if (row < rows)
            out[row] = from_floats<float>(quad);
    }
}

template <int RADIUS> ST_INLINE void blur(const StPass &pass) {
    Tile<float, RADIUS, ST_BLUR_ROWS(RADIUS)> tile(pass);
    if (pass.op.gain == 1 && !pass.subtracts)
        blur_tile<true>(pass, tile);
    else
        blur_tile<false>(pass, tile);
}

/* `blocks` fit a multiprocessor of 2048 threads; that limits the registers. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT(blocks) (blocks)
#else
#define RESIDENT(blocks) ((blocks) < 4 ? (blocks) : 4)
#endif
#define TILE_KERNEL(name, blocks, ...)                                              \
    extern "C" __global__ void __launch_bounds__(ST_PASS_THREADS, RESIDENT(blocks)) \
        name(const __grid_constant__ StPass pass) {                                 \
        __VA_ARGS__(pass);                                                          \
    }
#define BLUR_KERNEL(radius, blocks) TILE_KERNEL(blur_##radius, blocks, blur<radius>)
#define SQUARE_KERNELS(radius, blocks)                                       \
    TILE_KERNEL(kernel_##radius, blocks, correlate<radius>)                  \
    TILE_KERNEL(erode_pairs_##radius, blocks, extreme<Pair, radius, true>)   \
    TILE_KERNEL(dilate_pairs_##radius, blocks, extreme<Pair, radius, false>) \
    TILE_KERNEL(erode_floats_##radius, blocks, extreme<float, radius, true>) \
    TILE_KERNEL(dilate_floats_##radius, blocks, extreme<float, radius, false>)

// clang-format off
BLUR_KERNEL(1, 6) BLUR_KERNEL(2, 5) BLUR_KERNEL(3, 4) BLUR_KERNEL(4, 4)
BLUR_KERNEL(6, 3) BLUR_KERNEL(8, 2) BLUR_KERNEL(12, 1) BLUR_KERNEL(16, 1)
SQUARE_KERNELS(1, 6) SQUARE_KERNELS(2, 5) SQUARE_KERNELS(3, 3)
TILE_KERNEL(median_pairs_1, 6, median_of_nine_pairs)
TILE_KERNEL(median_pairs_2, 2, small_median<Pair, 2>)
TILE_KERNEL(median_floats_1, 5, small_median<float, 1>)
TILE_KERNEL(median_floats_2, 2, small_median<float, 2>)
TILE_KERNEL(sobel, 6, gradient<1>)
TILE_KERNEL(ridge, 3, gradient<2>)
    // clang-format on
