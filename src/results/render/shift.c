#include "results/render/shift.h"

#include "core/portable.h"

#include <string.h>

enum {
    TAPS = 6,
    BEFORE = TAPS / 2 - 1,
    LANES = 16, /* compilers vectorise loops of a fixed length; rows have room to spare */
};

/* Along one axis. */
typedef struct {
    int start; /* the input under the first output's first tap */
    int taps;
    float weights[TAPS];
    int first, end; /* the outputs that lie within the input */
} Kernel;

/* The polynomial through six samples: unlike a windowed sinc, it does not pull towards whole
 * pixels. */
static Kernel make_kernel(double origin, int input_size, int output_size) {
    origin = CLAMP(origin, -1e6, 1e6);
    double whole = floor(origin + 1e-4), fraction = origin - whole;
    Kernel kernel = {
        .start = (int)whole,
        .taps = 1,
        .weights = {1},
        .first = (int)CLAMP(ceil(-0.5 - origin), 0, output_size),
        .end = (int)CLAMP(ceil(input_size - 0.5 - origin), 0, output_size),
    };
    if (fraction < 1e-4)
        return kernel;
    kernel.start -= BEFORE;
    kernel.taps = TAPS;
    for (int i = 0; i < TAPS; i++) {
        double weight = 1;
        for (int j = 0; j < TAPS; j++)
            weight *= i == j ? 1 : (fraction + BEFORE - j) / (i - j);
        kernel.weights[i] = (float)weight;
    }
    return kernel;
}

static void widen(const void *restrict samples, StSampleType type, float *restrict out) {
    if (type == ST_SAMPLE_F32)
        memcpy(out, samples, sizeof(float) * LANES);
    else if (type == ST_SAMPLE_U16)
        for (int i = 0; i < LANES; i++)
            out[i] = ((const uint16_t *)samples)[i];
    else
        for (int i = 0; i < LANES; i++)
            out[i] = ((const uint8_t *)samples)[i];
}

static inline int round_within(float value, float most) {
    return (int)MIN(MAX(value + 0.5f, 0.0f), most);
}

static void narrow(const float *restrict values, StSampleType type, void *restrict out) {
    if (type == ST_SAMPLE_F32)
        memcpy(out, values, sizeof(float) * LANES);
    else if (type == ST_SAMPLE_U16)
        for (int i = 0; i < LANES; i++)
            ((uint16_t *)out)[i] = (uint16_t)round_within(values[i], UINT16_MAX);
    else
        for (int i = 0; i < LANES; i++)
            ((uint8_t *)out)[i] = (uint8_t)round_within(values[i], UINT8_MAX);
}

static void combine(const Kernel *kernel, const float *const *inputs, int count,
                    float *restrict out) {
    if (kernel->taps == 1) {
        memcpy(out, inputs[0], sizeof(float) * count);
        return;
    }
    const float *weights = kernel->weights;
    for (int x = 0; x < count; x += LANES)
        for (int i = 0; i < LANES; i++) {
            float sum = 0;
            ST_UNROLL
            for (int tap = 0; tap < TAPS; tap++)
                sum += weights[tap] * (inputs[tap] + x)[i];
            (out + x)[i] = sum;
        }
}

/* Interpolates one row along x. Taps past the frame's edge repeat it. */
static void shift_row(const StBatch *from, int frame, int y, const Kernel *kernel, float *scratch,
                      float *out) {
    StSampleType type = from->format.type;
    int count = kernel->end - kernel->first, start = kernel->start + kernel->first;
    int first = MAX(start, 0) - start,
        end = MIN(count + kernel->taps - 1, from->format.width - start);
    const uint8_t *row = st_batch_row(from, frame, CLAMP(y, 0, from->format.height - 1));
    for (int x = first; x < end; x += LANES)
        widen(row + (size_t)(start + x) * st_sample_size(type), type, scratch + x);
    for (int x = 0; x < first; x++)
        scratch[x] = st_batch_sample(from, frame, 0, CLAMP(y, 0, from->format.height - 1));
    for (int x = end; x < count + TAPS; x++)
        scratch[x] = scratch[MAX(end - 1, 0)];
    const float *inputs[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
        inputs[tap] = scratch + tap;
    combine(kernel, inputs, count, out);
}

void st_shift_frame(const StBatch *from, int frame, StPoint origin, StBatch *to, int plane) {
    StFormat format = to->format;
    Kernel across = make_kernel(origin.x, from->format.width, format.width);
    Kernel down = make_kernel(origin.y, from->format.height, format.height);
    if (across.first >= across.end || from->frames[frame].damaged)
        down.end = 0;

    /* The last rows that were shifted along x, in a ring, then two to work in. */
    size_t stride = (size_t)format.width + TAPS + 2 * (size_t)LANES;
    g_autofree float *ring = g_new0(float, (TAPS + 2) * stride);
    float *scratch = ring + TAPS * stride, *result = scratch + stride;
    float outside = format.type == ST_SAMPLE_F32 ? NAN : 0;
    for (int y = 0, shifted = down.first; y < format.height; y++) {
        bool inside = y >= down.first && y < down.end;
        for (; inside && shifted < y + down.taps; shifted++)
            shift_row(from, frame, down.start + shifted, &across, scratch,
                      ring + shifted % TAPS * stride);
        const float *inputs[TAPS];
        for (int tap = 0; tap < TAPS; tap++)
            inputs[tap] = ring + (y + tap) % TAPS * stride;
        if (inside)
            combine(&down, inputs, across.end - across.first, result + across.first);
        for (int x = 0; x < across.first; x++)
            result[x] = outside;
        for (int x = inside ? across.end : 0; x < format.width; x++)
            result[x] = outside;
        uint8_t *row = st_batch_row(to, plane, y);
        for (int x = 0; x < format.width; x += LANES)
            narrow(result + x, format.type, row + (size_t)x * st_sample_size(format.type));
    }
}
