#include "cpu/fourier.h"

#include "cpu/filter-vector.h"
#include "filter/match-score.h"

enum {
    LANES = FLOAT_LANES,
    DOUBLE_LANES = LANES / 2,
};

// NOLINTBEGIN(bugprone-macro-parentheses): k is a lane's number
#if VECTOR_BYTES == 64
#define ZIP(a, b, k)                                                                             \
    __builtin_shufflevector(a, b, k, k + 16, k + 1, k + 17, k + 2, k + 18, k + 3, k + 19, k + 4, \
                            k + 20, k + 5, k + 21, k + 6, k + 22, k + 7, k + 23)
#elif VECTOR_BYTES == 32
#define ZIP(a, b, k) \
    __builtin_shufflevector(a, b, k, k + 8, k + 1, k + 9, k + 2, k + 10, k + 3, k + 11)
#else
#define ZIP(a, b, k) __builtin_shufflevector(a, b, k, k + 4, k + 1, k + 5)
#endif
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    Vector_f32 re, im;
} Complex;

ST_INLINE Complex plus(Complex a, Complex b) {
    return (Complex){a.re + b.re, a.im + b.im};
}

ST_INLINE Complex minus(Complex a, Complex b) {
    return (Complex){a.re - b.re, a.im - b.im};
}

ST_INLINE Complex times_i(Complex a) {
    return (Complex){-a.im, a.re};
}

ST_INLINE Complex turned(Complex a, const float *twiddle, bool back) {
    float cosine = twiddle[0], sine = back ? -twiddle[1] : twiddle[1];
    return (Complex){a.re * cosine - a.im * sine, a.re * sine + a.im * cosine};
}

ST_INLINE void forward_stage(Complex *z, int quarter, const float *twiddles, int step) {
    for (int k = 0; k < quarter; k++, z++) {
        Complex a = plus(z[0], z[2 * quarter]), b = minus(z[0], z[2 * quarter]);
        Complex c = plus(z[quarter], z[3 * quarter]),
                d = times_i(minus(z[quarter], z[3 * quarter]));
        z[0] = plus(a, c);
        z[quarter] = turned(minus(a, c), twiddles + 4 * k * step, false);
        z[2 * quarter] = turned(minus(b, d), twiddles + 2 * k * step, false);
        z[3 * quarter] = turned(plus(b, d), twiddles + 6 * k * step, false);
    }
}

ST_INLINE void backward_stage(Complex *z, int quarter, const float *twiddles, int step) {
    for (int k = 0; k < quarter; k++, z++) {
        Complex second = turned(z[quarter], twiddles + 4 * k * step, true);
        Complex third = turned(z[2 * quarter], twiddles + 2 * k * step, true);
        Complex fourth = turned(z[3 * quarter], twiddles + 6 * k * step, true);
        Complex a = plus(z[0], second), c = minus(z[0], second);
        Complex b = plus(third, fourth), d = times_i(minus(third, fourth));
        z[0] = plus(a, b), z[2 * quarter] = minus(a, b);
        z[quarter] = plus(c, d), z[3 * quarter] = minus(c, d);
    }
}

/* The last stage of the forward transform and the first of the backward one. */
ST_INLINE void pair_stage(Complex *z, int count) {
    for (int k = 0; k < count; k += 2) {
        Complex first = z[k];
        z[k] = plus(first, z[k + 1]);
        z[k + 1] = minus(first, z[k + 1]);
    }
}

/* Leaves the frequencies in bit-reversed order, which is how backward() takes them. */
static void forward(Complex *z, int count, const float *twiddles, int step) {
    forward_stage(z, count / 4, twiddles, step);
    if (count == 8)
        pair_stage(z, 8);
    for (int part = 0; part < 4 && count > 8; part++)
        forward(z + part * count / 4, count / 4, twiddles, 4 * step);
}

static void backward(Complex *z, int count, const float *twiddles, int step) {
    for (int part = 0; part < 4 && count > 8; part++)
        backward(z + part * count / 4, count / 4, twiddles, 4 * step);
    if (count == 8)
        pair_stage(z, 8);
    backward_stage(z, count / 4, twiddles, step);
}

/* A square of floats, from and to vectors that lie two apart. */
static void transpose(const Vector_f32 *from, Vector_f32 *to) {
    Vector_f32 rows[2][LANES];
    int now = 0;
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        rows[0][i] = from[2 * i];
    ST_UNROLL
    for (int size = 1; size < LANES; size *= 2) {
        ST_UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            rows[!now][2 * i] = ZIP(rows[now][i], rows[now][i + LANES / 2], 0);
            rows[!now][2 * i + 1] = ZIP(rows[now][i], rows[now][i + LANES / 2], (LANES / 2));
        }
        now = !now;
    }
    ST_UNROLL
    for (int i = 0; i < LANES; i++)
        to[2 * i] = rows[now][i];
}

static void transpose_pair(const Complex *from, Complex *to) {
    for (int part = 0; part < 4; part++)
        transpose((const Vector_f32 *)(from + part / 2 * LANES) + part % 2,
                  (Vector_f32 *)(to + part / 2 * LANES) + part % 2);
}

ST_INLINE void read_pixels(const StFourierTile *tile, int x, int y, int count,
                           float *restrict out) {
    const void *row = tile->pixels + y * tile->stride;
    float level = tile->level;
    if (tile->format.type == ST_SAMPLE_U8)
        for (int i = 0; i < count; i++)
            out[i] = ((const uint8_t *)row)[x + i] - level;
    else if (tile->format.type == ST_SAMPLE_U16)
        for (int i = 0; i < count; i++)
            out[i] = ((const uint16_t *)row)[x + i] - level;
    else
        for (int i = 0; i < count; i++)
            out[i] = ((const float *)row)[x + i] - level;
}

/* Two strips of real columns go through one complex transform and are then told apart. The result
 * has a vector of LANES vertical frequencies for each column, and is twice too large. */
static void transform_columns(const StFourierPlan *plan, const StFourierTile *tile,
                              Complex *spectrum, Complex *strip) {
    int height = plan->height;
    for (int x = 0; x < plan->width; x += 2 * LANES) {
        int columns = CLAMP(tile->format.width - x, 0, 2 * LANES);
        int rows = columns ? tile->format.height : 0, whole = columns == 2 * LANES ? rows : 0;
        memset(strip + whole, 0, (height - whole) * sizeof *strip);
        for (int y = 0; y < whole; y++)
            read_pixels(tile, x, y, 2 * LANES, (float *)&strip[y]);
        for (int y = whole; y < rows; y++)
            read_pixels(tile, x, y, columns, (float *)&strip[y]);
        forward(strip, height, plan->twiddles, plan->longest / height);
        for (int first = 0; first <= height / 2; first += LANES) {
            Complex apart[2 * LANES];
            for (int i = 0; i < LANES; i++) {
                Complex z = strip[plan->reversed[first + i]];
                Complex mirrored = strip[plan->reversed[(height - first - i) & (height - 1)]];
                apart[i] = (Complex){z.re + mirrored.re, z.im - mirrored.im};
                apart[LANES + i] = (Complex){z.im + mirrored.im, mirrored.re - z.re};
            }
            transpose_pair(apart, spectrum + (size_t)first / LANES * plan->width + x);
        }
    }
}

static void restore_columns(const StFourierPlan *plan, const Complex *spectrum, Complex *strip,
                            int columns, int rows, float *out, size_t stride) {
    int height = plan->height;
    for (int x = 0; x < columns; x += 2 * LANES) {
        for (int first = 0; first <= height / 2; first += LANES) {
            Complex apart[2 * LANES];
            transpose_pair(spectrum + (size_t)first / LANES * plan->width + x, apart);
            for (int i = 0; i < LANES && first + i <= height / 2; i++) {
                Complex left = apart[i], right = apart[LANES + i];
                strip[plan->reversed[(height - first - i) & (height - 1)]] =
                    (Complex){left.re + right.im, right.re - left.im};
                strip[plan->reversed[first + i]] = plus(left, times_i(right));
            }
        }
        backward(strip, height, plan->twiddles, plan->longest / height);
        for (int y = 0; y < rows; y++)
            if (x + 2 * LANES <= columns)
                memcpy(out + y * stride + x, &strip[y], sizeof *strip);
            else
                memcpy(out + y * stride + x, &strip[y], (columns - x) * sizeof *out);
    }
}

static void transform(const StFourierPlan *plan, const StFourierTile *tile, float *spectrum,
                      float *scratch) {
    transform_columns(plan, tile, (Complex *)spectrum, (Complex *)scratch);
    for (size_t block = 0; block <= (size_t)plan->height / 2 / LANES; block++)
        forward((Complex *)spectrum + block * plan->width, plan->width, plan->twiddles,
                plan->longest / plan->width);
}

/* totals[x + 1] becomes the sum of values[0..x]. */
ST_INLINE void accumulate(const double *values, int count, double *totals) {
    Doubles total = {0};
    for (int x = 0; x < count; x += DOUBLE_LANES) {
        Doubles sums = *(const Doubles *)(values + x);
        ST_UNROLL
        for (int step = 2; step < LANES; step *= 2)
            sums += (Doubles)slide((Vector_f32){0}, (Vector_f32)sums, LANES - step);
        *(Doubles *)(totals + x + 1) = sums + total;
        total += sums[DOUBLE_LANES - 1];
    }
}

/* Divides each product by its window's norm, from sums that run down the columns in doubles. */
static void normalise(const StFourierPlan *plan, const StFourierTile *tile, float *scratch,
                      float *scores, size_t stride) {
    int width = tile->format.width, across = plan->pattern_width, down = plan->pattern_height;
    size_t line = plan->width + ST_FOURIER_LEAST_SIDE;
    memset(scratch, 0, 10 * line * sizeof *scratch);
    float *entering = scratch, *leaving = scratch + line;
    double *sums = (double *)scratch + line, *squares = sums + line;
    double *sum_totals = squares + line + DOUBLE_LANES - 1, *square_totals = sum_totals + line;
    double area = (double)across * down, energy = 0;
    for (int y = 0; y < tile->format.height; y++) {
        read_pixels(tile, 0, y, width, entering);
        if (y >= down)
            read_pixels(tile, 0, y - down, width, leaving);
        for (int x = 0; x < width; x += DOUBLE_LANES) {
            Doubles in = load_as_doubles(entering + x), out = load_as_doubles(leaving + x);
            *(Doubles *)(sums + x) += in - out;
            *(Doubles *)(squares + x) += (in - out) * (in + out);
        }
        if (y < down - 1)
            continue;
        accumulate(sums, width, sum_totals);
        accumulate(squares, width, square_totals);
        /* What is smaller is the rounding of the sums: the window is flat. */
        energy = MAX(energy, square_totals[width]);
        float least = (float)(1e-14 * energy), *row = scores + (y - down + 1) * stride;
        double share = 1 / area;
        INDEPENDENT
        for (int x = 0; x <= width - across; x++) {
            double sum = sum_totals[x + across] - sum_totals[x];
            float spread =
                (float)(square_totals[x + across] - square_totals[x] - sum * sum * share);
            row[x] = spread > least ? row[x] / sqrtf(spread) : 0;
        }
    }
}

static void score(const StFourierPlan *plan, const StFourierTile *tile, float *spectrum,
                  float *scratch, float *scores, size_t score_stride) {
    int width = plan->width;
    transform_columns(plan, tile, (Complex *)spectrum, (Complex *)scratch);
    for (size_t block = 0; block <= (size_t)plan->height / 2 / LANES; block++) {
        Complex *z = (Complex *)spectrum + block * width;
        const Complex *pattern = (const Complex *)plan->pattern + block * width;
        forward(z, width, plan->twiddles, plan->longest / width);
        for (int k = 0; k < width; k++)
            z[k] = (Complex){z[k].re * pattern[k].re + z[k].im * pattern[k].im,
                             z[k].im * pattern[k].re - z[k].re * pattern[k].im};
        backward(z, width, plan->twiddles, plan->longest / width);
    }
    restore_columns(plan, (Complex *)spectrum, (Complex *)scratch,
                    tile->format.width - plan->pattern_width + 1,
                    tile->format.height - plan->pattern_height + 1, scores, score_stride);
    normalise(plan, tile, scratch, scores, score_stride);
}

ST_INLINE unsigned lanes_set(Vector_u32 flags) {
#ifdef __AVX512F__
    return _mm512_movepi32_mask((__m512i)flags);
#elif defined(__AVX2__)
    return _mm256_movemask_ps((__m256)flags);
#else
    return (flags[0] & 1) | (flags[1] & 2) | (flags[2] & 4) | (flags[3] & 8);
#endif
}

static int list_maxima(const float *row, ptrdiff_t stride, int width, float floor, int *columns) {
    int count = 0;
    for (int x = 0; x < width; x += LANES) {
        Vector_f32 own = load_floats(row + x), rival = own;
        ST_UNROLL
        for (int i = 0; i < 9; i++)
            rival = higher_f32(rival, load_floats(row + (i / 3 - 1) * stride + x + i % 3 - 1));
        unsigned peaks =
            lanes_set((Vector_u32)((own + 2 * ST_MATCH_ROUNDING >= rival) & (own >= floor)));
        for (; peaks; peaks &= peaks - 1)
            columns[count++] = x + __builtin_ctz(peaks);
    }
    return count;
}

const StFourierKernels ST_CPU_NAME(st_fourier_kernels) = {transform, score, list_maxima};
