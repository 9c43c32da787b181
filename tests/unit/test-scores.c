/* Every engine's scores against a float64 reference, on random sizes and extreme values. */
#include "cpu/level.h"
#include "track/image.h"
#include "track/kept-frame.h"
#include "track/scores.h"
#include "track/spiral.h"

typedef struct {
    StSampleType type;
    int low, high; /* of the random pixels; deep frames span at most 255 levels, so are exact too */
    int side;      /* the most */
    bool masked, oval;
} Case;

static const Case cases[] = {
    {ST_SAMPLE_U8, 0, 255, 32, false, false},      {ST_SAMPLE_U8, 0, 255, 90, false, false},
    {ST_SAMPLE_U8, 0, 1, 40, false, false},        {ST_SAMPLE_U8, 254, 255, 40, false, false},
    {ST_SAMPLE_U8, 0, 255, 50, true, false},       {ST_SAMPLE_U8, 0, 255, 50, false, true},
    {ST_SAMPLE_U8, 250, 255, 50, true, true},      {ST_SAMPLE_U16, 30000, 30005, 45, false, false},
    {ST_SAMPLE_U16, 65300, 65535, 45, true, true}, {ST_SAMPLE_F32, -100, 155, 45, false, false},
};

static StBatch *random_frame(GRand *random, const Case *c, int width, int height) {
    StBatch *frame = st_batch_new((StFormat){width, height, c->type}, 1, NULL, NULL);
    frame->count = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            /* Half of the pixels are at the ends of the range, where sums overflow first. */
            int choice = g_rand_int_range(random, 0, 200),
                any = g_rand_int_range(random, c->low, c->high + 1);
            float value = (float)(choice < 50 ? c->low : choice < 100 ? c->high : any);
            st_set_sample(st_batch_row(frame, 0, y), x, c->type,
                          choice == 199 && c->type == ST_SAMPLE_F32 ? NAN : value);
        }
    return frame;
}

static double reference_score(const StImage *picture, const StImage *frame, StRect box,
                              const uint8_t *inside, int left, int top) {
    double all = 0, n = 0, t = 0, w = 0, tt = 0, ww = 0, tw = 0;
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++) {
            double a = st_sample(picture, box.x + x, box.y + y),
                   b = st_sample(frame, left + x, top + y);
            if (!inside[y * box.width + x] || isnan(a))
                continue;
            all++;
            if (isnan(b))
                continue;
            n++, t += a, w += b, tt += a * a, ww += b * b, tw += a * b;
        }
    double spread = (n * tt - t * t) * (n * ww - w * w);
    return 3 * n >= all && spread > 0 ? (n * tw - t * w) / sqrt(spread) : 0;
}

/* On a GPU, returns a copy of the frame there, with its mask in `*mask`. */
static StBatch *copy_to(StGpu *gpu, const StBatch *frame, StBatch **mask) {
    StBatch *copy = st_batch_new(frame->format, 1, gpu, NULL);
    g_autoptr(StGpuStream) stream = st_gpu_stream_new(gpu, NULL);
    st_gpu_copy(stream, copy->pixels, frame->pixels, frame->frame_stride);
    if (frame->mask) {
        *mask = st_batch_new(
            (StFormat){(int)frame->mask_row_stride, frame->format.height, ST_SAMPLE_U8}, 1, gpu,
            NULL);
        st_gpu_copy(stream, (*mask)->pixels, frame->mask,
                    frame->mask_row_stride * (size_t)frame->format.height);
        copy->mask = (*mask)->pixels;
        copy->mask_row_stride = frame->mask_row_stride;
    }
    g_assert_true(st_gpu_stream_wait(stream, NULL));
    return copy;
}

static void check_map(GRand *random, const Case *c, StGpu *gpu, StRect box, StRect area) {
    int width = box.width + 70 + g_rand_int_range(random, 0, 9), height = box.height + 60;
    g_autoptr(StBatch) picture = random_frame(random, c, width, height);
    g_autoptr(StBatch) frame = random_frame(random, c, width, height);
    g_autofree uint8_t *mask = g_malloc((size_t)width * (size_t)height);
    for (int i = 0; i < width * height; i++)
        mask[i] = (uint8_t)g_rand_int_range(random, 0, 4);
    frame->mask = c->masked ? mask : NULL;
    frame->mask_row_stride = (size_t)width;
    g_autoptr(StRegion) region =
        st_region_new(c->oval ? ST_SHAPE_ELLIPSE : ST_SHAPE_RECTANGLE, box);
    g_autofree uint8_t *inside = g_malloc((size_t)box.width * (size_t)box.height);
    st_region_rasterise(region, inside);

    g_autoptr(GError) error = NULL;
    g_autoptr(StBatch) device_mask = NULL;
    g_autoptr(StBatch) on_device = gpu ? copy_to(gpu, frame, &device_mask) : NULL;
    g_autofree float *scores = g_new(float, area.width *area.height);
    g_autoptr(StScorer) scorer = st_scorer_new(picture, region, gpu, 2, &error);
    g_assert_no_error(error);
    g_assert_true(st_scorer_map(scorer, gpu ? on_device : frame, 0, area, scores, &error));
    g_autoptr(GArray) peaks = st_scorer_peaks(scorer, gpu ? on_device : frame, 0, area, -1, &error);
    g_assert_no_error(error);

    StImage before = st_batch_image(picture, 0, ST_BORDER_INSIDE),
            now = st_batch_image(frame, 0, ST_BORDER_INSIDE);
    double best = -1;
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++) {
            double expected = reference_score(&before, &now, box, inside, area.x + x, area.y + y);
            best = MAX(best, expected);
            if (!(fabs(scores[y * area.width + x] - expected) <= 2e-5))
                g_error("case %td, %d×%d at (%d, %d): %f, not %f", c - cases, box.width, box.height,
                        area.x + x, area.y + y, scores[y * area.width + x], expected);
        }
    g_assert_cmpfloat_with_epsilon(g_array_index(peaks, StScorePeak, 0).score, best, 2e-5);
}

static void check_engine(StGpu *gpu) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (size_t i = 0; i < 6 * G_N_ELEMENTS(cases); i++) {
        const Case *c = &cases[i % G_N_ELEMENTS(cases)];
        /* Floats are scaled to their range, which is 255 only where both of its ends occur. */
        int least = c->type == ST_SAMPLE_F32 ? 12 : 5;
        StRect box = {g_rand_int_range(random, -2, 30), g_rand_int_range(random, 0, 30),
                      g_rand_int_range(random, least, c->side + 1),
                      g_rand_int_range(random, least, c->side + 1)};
        StRect area = {g_rand_int_range(random, -20, 50), g_rand_int_range(random, -20, 40),
                       g_rand_int_range(random, 1, 45), g_rand_int_range(random, 1, 37)};
        check_map(random, c, gpu, box, area);
    }
    check_map(random, &cases[0], gpu, (StRect){9, 9, 32, 32}, (StRect){3, 5, 32, 32});
    check_map(random, &cases[3], gpu, (StRect){9, 9, 512, 512}, (StRect){-1, 0, 3, 2});
    check_map(random, &cases[3], gpu, (StRect){9, 9, 256, 256}, (StRect){1, 1, 2, 3});
    check_map(random, &cases[6], gpu, (StRect){9, 9, 300, 290}, (StRect){-1, 0, 3, 2});
}

static void test_level(const void *name) {
    g_setenv("SPIRALTRACK_CPU", name, true);
    if (g_str_equal(st_cpu_level_name(st_cpu_level()), name))
        check_engine(NULL);
    else
        g_test_skip("this processor lacks the level");
}

static void test_gpu(void) {
    StGpu *gpu = st_gpu_open(0, NULL);
    if (gpu)
        check_engine(gpu);
    else
        g_test_skip("no usable GPU");
}

static void test_spiral_walks_outwards(void) {
    enum {
        REACH = 16,
        SIDE = 2 * REACH + 1
    };
    struct {
        int x, y, visits;
    } path[SIDE * SIDE] = {0};
    for (int y = -REACH; y <= REACH; y++)
        for (int x = -REACH; x <= REACH; x++) {
            int rank = st_spiral_rank(x, y);
            g_assert_cmpint(rank, <, SIDE * SIDE);
            path[rank].x = x, path[rank].y = y, path[rank].visits++;
        }
    for (int rank = 1; rank < SIDE * SIDE; rank++) {
        g_assert_cmpint(path[rank].visits, ==, 1);
        g_assert_cmpint(ABS(path[rank].x - path[rank - 1].x) + ABS(path[rank].y - path[rank - 1].y),
                        ==, 1);
    }
    g_assert_cmpint(st_spiral_rank(0, 0), ==, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/scores/c", "c", test_level);
    g_test_add_data_func("/scores/avx2", "avx2", test_level);
    g_test_add_data_func("/scores/avx512", "avx512", test_level);
    g_test_add_data_func("/scores/neon", "neon", test_level);
    g_test_add_func("/scores/gpu", test_gpu);
    g_test_add_func("/scores/spiral", test_spiral_walks_outwards);
    return g_test_run();
}
