/* Every way to run a chain gives the bits that plain C gives on one thread. tests/cli compares
 * those with float64. */
#include "cpu/level.h"
#include "filter/filter.h"
#include "filter/spread.h"

#include <glib/gstdio.h>

typedef struct {
    StChain *chain;
    StBatch *frames, *mask;
    char *description;
} Case;

static char *folder;

static void clear_case(Case *test) {
    st_chain_free(test->chain);
    st_batch_free(test->frames);
    st_batch_free(test->mask);
    g_free(test->description);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, clear_case)

static StBatch *random_frames(GRand *random, StFormat format, int count) {
    StBatch *batch = st_batch_new(format, count, NULL, NULL);
    batch->count = count;
    int span = g_rand_boolean(random) ? 4 : 1 << (format.type == ST_SAMPLE_U8 ? 8 : 16);
    int flip = g_rand_boolean(random) ? -1 : 0, gaps = g_rand_boolean(random);
    for (int y = 0; y < count * format.height; y++) {
        void *row = st_batch_row(batch, 0, y);
        for (int x = 0; x < format.width; x++) {
            int level = g_rand_int_range(random, 0, span) ^ flip;
            if (format.type == ST_SAMPLE_U8)
                ((uint8_t *)row)[x] = level;
            else if (format.type == ST_SAMPLE_U16)
                ((uint16_t *)row)[x] = level;
            else
                ((float *)row)[x] =
                    gaps && g_rand_int(random) % 300 == 0 ? NAN : level / 7.F + 0.1F;
        }
    }
    return batch;
}

static void append_matrix(GString *text, GRand *random, const char *step, int low, int high) {
    int width = g_rand_int_range(random, 1, 10);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int i = 0; i < width * width; i++)
        g_string_append_printf(numbers, "%d%s%c", i ? g_rand_int_range(random, low, high + 1) : 1,
                               high > 1 ? "/7" : "", (i + 1) % width ? ' ' : '\n');
    g_autofree char *path = g_strdup_printf("%s/matrix", folder);
    g_remove(path); /* or replacing it would wait for the disk */
    g_file_set_contents(path, numbers->str, -1, NULL);
    g_string_append_printf(text, "%s=%s,", step, path);
}

static char *random_chain(GRand *random) {
    static const char *const steps[] = {
        "gauss=0.1", "gauss=0.3",    "gauss=0.6",    "gauss=1",   "gauss=1.5", "gauss=2",
        "gauss=3",   "gauss=4",      "gauss=9",      "box=3",     "box=7",     "box=41",
        "sharpen",   "bandpass=1:3", "bandpass=0:6", "median=1",  "median=3",  "median=5",
        "median=7",  "erode=3",      "erode=5",      "erode=7",   "erode=11",  "dilate=3",
        "dilate=5",  "dilate=7",     "dilate=25",    "sobel",     "edges",     "edges=2",
        "threshold", "threshold=2",  "invert",       "scale=0.3", "scale=1",
    };
    GString *text = g_string_new(NULL);
    bool has_matrix = false;
    for (int length = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 2, 5); length--;) {
        int kind = g_rand_int_range(random, has_matrix ? 0 : -6, G_N_ELEMENTS(steps));
        if (kind >= 0)
            g_string_append_printf(text, "%s,", steps[kind]);
        else if (kind >= -2)
            append_matrix(text, random, kind == -1 ? "erode" : "dilate", 0, 1);
        else
            append_matrix(text, random, "kernel", kind % 2 ? -3 : 0, 5);
        has_matrix |= kind < 0;
    }
    return g_string_free(text, FALSE);
}

/* Without a movie, no image can be added by name, so `scale=1` is turned into one. */
static void add_images(StChain *chain, GRand *random) {
    StFormat format = {chain->from.width, chain->from.height, ST_SAMPLE_F32};
    size_t count = st_row_stride(format) / sizeof(float) * format.height;
    for (StOp *op = (StOp *)chain->ops->data, *end = op + chain->ops->len; op < end; op++) {
        if (op->kind != ST_OP_SCALE || op->gain != 1)
            continue;
        op->kind = ST_OP_ADD;
        op->image = g_new(float, count);
        for (size_t i = 0; i < count; i++)
            op->image[i] = (float)g_rand_double_range(random, -50, 50);
    }
}

static Case make_case(GRand *random, StFormat format, int count, const char *text, int border,
                      bool masked) {
    StSettings settings = {
        .filter = (char *)text, .border = border, .mask = masked ? folder : NULL};
    StChainOptions options = {.fragment = &format, .hide_masked = true};
    g_autoptr(GError) error = NULL;
    Case test = {.chain = st_chain_new(NULL, &settings, &options, &error),
                 .frames = random_frames(random, format, count),
                 .description =
                     g_strdup_printf("%s on %d×%d of type %d, border %d, masked %d", text,
                                     format.width, format.height, format.type, border, masked)};
    g_assert_no_error(error);
    add_images(test.chain, random);
    if (masked) {
        test.mask =
            random_frames(random, (StFormat){format.width, format.height, ST_SAMPLE_U8}, count);
        test.frames->mask = test.mask->pixels;
        test.frames->mask_row_stride = test.mask->row_stride;
        test.frames->mask_frame_stride = test.mask->frame_stride;
    }
    return test;
}

static Case random_case(int seed) {
    static const int sides[] = {1, 2, 3, 7, 31, 32, 33, 64, 119, 120, 121, 128, 150, 257};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    StFormat format = {sides[g_rand_int_range(random, 0, G_N_ELEMENTS(sides))],
                       sides[g_rand_int_range(random, 0, G_N_ELEMENTS(sides) - 1)], seed % 3};
    if (seed % 23 == 0)
        format.width = 1100, format.height = MIN(format.height, 64);
    g_autofree char *text = random_chain(random);
    return make_case(random, format, 1 + seed % 2, text, seed % 5, seed % 11 == 0);
}

static void expect_same(const Case *test, const StBatch *expected, const StBatch *got,
                        const char *way) {
    g_assert_nonnull(got);
    for (int y = 0; y < expected->count * expected->format.height; y++)
        for (int x = 0; x < expected->format.width; x++) {
            float wanted = st_batch_sample(expected, 0, x, y),
                  pixel = st_batch_sample(got, 0, x, y);
            if (wanted != pixel && !(isnan(wanted) && isnan(pixel))) {
                g_test_fail_printf("%s, %s: %.9g in place of %.9g at %d, %d", test->description,
                                   way, pixel, wanted, x, y);
                g_test_message("%s: %.9g in place of %.9g at %d, %d", test->description, pixel,
                               wanted, x, y);
                return;
            }
        }
}

static StFilter *cpu_filter(const Case *test, const char *level, int threads, double *seconds) {
    g_setenv("SPIRALTRACK_CPU", level, TRUE);
    StFilterOptions options = {test->frames->count, .threads = threads, .step_seconds = seconds};
    return st_filter_new(test->chain, &options, NULL);
}

static int case_count(int usual) {
    const char *wanted = g_getenv("SPIRALTRACK_FILTER_CASES");
    return wanted ? (int)g_ascii_strtoll(wanted, NULL, 10) : usual;
}

static void test_cpu_levels(void) {
    for (int seed = 0; seed < case_count(300); seed++) {
        g_auto(Case) test = random_case(seed);
        double seconds[4] = {0};
        g_autoptr(StFilter) plain = cpu_filter(&test, "c", 1, seconds);
        const StBatch *expected = st_filter_run(plain, test.frames, NULL);
        for (StCpuLevel level = ST_CPU_C; level <= ST_CPU_AVX512; level++) {
            g_autoptr(StFilter) fused = cpu_filter(&test, st_cpu_level_name(level), 3, NULL);
            expect_same(&test, expected, st_filter_run(fused, test.frames, NULL),
                        st_cpu_level_name(level));
        }
    }
}

/* Large enough for many bands, and for stores that bypass the cache. */
static void test_bands(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int border = ST_BORDER_MIRROR; border <= ST_BORDER_WRAP; border++) {
        g_auto(Case) test = make_case(random, (StFormat){2500, 2600, ST_SAMPLE_U8}, 1,
                                      "median=3,gauss=1,sobel", border, false);
        double seconds[3] = {0};
        g_autoptr(StFilter) whole = cpu_filter(&test, "", 1, seconds);
        g_autoptr(StFilter) banded = cpu_filter(&test, "", 5, NULL);
        expect_same(&test, st_filter_run(whole, test.frames, NULL),
                    st_filter_run(banded, test.frames, NULL), "in bands");
    }
}

static StGpu *gpu_or_skip(void) {
    g_autoptr(GError) error = NULL;
    StGpu *gpu = st_gpu_open(0, &error);
    if (!gpu)
        g_test_skip(error->message);
    return gpu;
}

static StBatch *copy_to(StGpu *gpu, StGpuStream *stream, const StBatch *batch) {
    StBatch *copy = st_batch_new(batch->format, batch->count, gpu, NULL);
    copy->count = batch->count;
    st_gpu_copy(stream, copy->pixels, batch->pixels, batch->count * batch->frame_stride);
    g_assert_true(st_gpu_stream_wait(stream, NULL));
    return copy;
}

static void test_gpu(void) {
    StGpu *gpu = gpu_or_skip();
    g_autoptr(StGpuStream) stream = gpu ? st_gpu_stream_new(gpu, NULL) : NULL;
    for (int seed = 0; gpu && seed < case_count(1000); seed++) {
        g_auto(Case) test = random_case(seed);
        g_autoptr(GError) error = NULL;
        g_autoptr(StFilter) plain = cpu_filter(&test, "", 1, NULL);
        g_autoptr(StFilter) filter =
            st_filter_new(test.chain, &(StFilterOptions){test.frames->count, .gpu = gpu}, &error);
        g_assert_no_error(error);
        g_autoptr(StBatch) frames = copy_to(gpu, stream, test.frames);
        g_autoptr(StBatch) mask = test.mask ? copy_to(gpu, stream, test.mask) : NULL;
        frames->mask = mask ? mask->pixels : NULL;
        frames->mask_row_stride = test.frames->mask_row_stride;
        frames->mask_frame_stride = test.frames->mask_frame_stride;
        const StBatch *filtered = st_filter_run(filter, frames, &error);
        g_assert_no_error(error);
        g_autoptr(StBatch) result = copy_to(NULL, stream, filtered);
        expect_same(&test, st_filter_run(plain, test.frames, NULL), result, "GPU");
    }
}

static void test_several_gpus(void) {
    const StSettings twice = {.device = {.kind = ST_DEVICE_CUDA, .gpu_count = 2}};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 7 && gpu_or_skip(); round++) {
        bool strips = round != 5;
        StFormat format = {strips ? 2050 : 300, strips ? 2101 : 200, round % 2};
        const char *text = round < 6 ? "median=3,scale=1,bandpass=1:5,sobel" : "gauss=1,threshold";
        g_auto(Case) test =
            make_case(random, format, strips ? 1 + round % 2 : 9, text, round % 5, false);
        g_autoptr(StFilter) plain = cpu_filter(&test, "", 0, NULL);
        g_autoptr(StSpread) spread =
            st_spread_new(test.chain, &twice, test.frames->count, NULL, NULL);
        g_assert_nonnull(spread);
        expect_same(&test, st_filter_run(plain, test.frames, NULL),
                    st_spread_run(spread, test.frames, NULL), "two GPUs");
    }
}

static char *add_folder(const char *file, void *name) {
    return g_build_filename(name, file, NULL);
}

static void test_file_names(void) {
    g_autofree char *moved = st_chain_rename_files(" Gauss = 1.5, subtract=dark 1.tif,erode=3",
                                                   add_folder, (void *)"a,b");
    g_assert_cmpstr(moved, ==, "Gauss = 1.5,subtract=a\\,b/dark 1.tif,erode=3");
    g_auto(GStrv) files = st_chain_files(moved);
    g_assert_cmpstrv(files, ((const char *[]){"a,b/dark 1.tif", NULL}));
}

static void ignore(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                   G_GNUC_UNUSED const char *message, G_GNUC_UNUSED void *data) {
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_log_set_handler("GLib", G_LOG_LEVEL_DEBUG, ignore, NULL); /* on every g_setenv() */
    folder = g_dir_make_tmp(NULL, NULL);
    g_test_add_func("/filter/file-names", test_file_names);
    g_test_add_func("/filter/cpu/levels", test_cpu_levels);
    g_test_add_func("/filter/cpu/bands", test_bands);
    g_test_add_func("/filter/gpu/one", test_gpu);
    g_test_add_func("/filter/gpu/several", test_several_gpus);
    int status = g_test_run();
    g_autofree char *matrix = g_strdup_printf("%s/matrix", folder);
    g_remove(matrix);
    g_rmdir(folder);
    g_free(folder);
    return status;
}
