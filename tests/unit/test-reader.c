/* The reader delivers exactly the frames asked for, whatever its threads, batches and budget. */
#include "core/error.h"
#include "source/reader.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum {
    WIDTH = 37,
    HEIGHT = 11,
    FRAMES = 200,
    TRIALS = 150,
};

static StSource *source;

/* Every fifth frame repeats the one before. */
static int picture_in(int frame) {
    return frame - (frame % 5 == 4);
}

static uint8_t pixel(int frame, int x, int y) {
    return (uint8_t)(picture_in(frame) + 3 * x + 7 * y);
}

static StSource *open_movie(void) {
    g_autoptr(GString) movie = g_string_new(NULL);
    g_string_printf(movie, "YUV4MPEG2 W%d H%d F50:1 Cmono\n", WIDTH, HEIGHT);
    for (int frame = 0; frame < FRAMES; frame++) {
        g_string_append(movie, "FRAME\n");
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            g_string_append_c(movie, (char)pixel(frame, i % WIDTH, i / WIDTH));
    }
    g_autofree char *path = NULL;
    close(g_file_open_tmp("reader-XXXXXX.y4m", &path, NULL));
    g_assert_true(g_file_set_contents(path, movie->str, (gssize)movie->len, NULL));
    g_autoptr(GError) error = NULL;
    StSource *opened =
        st_source_open((const char *[]){path, NULL}, &ST_SOURCE_OPTIONS_DEFAULT, &error);
    g_assert_no_error(error);
    g_unlink(path);
    return opened;
}

static void check_frame(const StBatch *batch, int place, int frame) {
    g_assert_cmpint(batch->frames[place].index, ==, frame);
    g_assert_cmpfloat_with_epsilon(batch->frames[place].time_s, frame / 50.0, 1e-12);
    g_assert_false(batch->frames[place].damaged);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        g_assert_cmpint(st_batch_row(batch, place, i / WIDTH)[i % WIDTH], ==,
                        pixel(frame, i % WIDTH, i / WIDTH));
}

static void check_reading(const StReaderOptions *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StReader) reader = st_reader_new(source, options, &error);
    g_assert_no_error(error);
    int frame = options->first, last_picture = -1;
    for (StBatch *batch; (batch = st_reader_next(reader, &error));) {
        g_assert_cmpint(batch->count, <=,
                        MIN(options->batch_frames, st_reader_batch_frames(reader)));
        for (int i = 0; i < batch->count; i++, frame += options->step) {
            check_frame(batch, i, frame);
            g_assert_cmpint(batch->frames[i].repeated, ==, picture_in(frame) == last_picture);
            last_picture = picture_in(frame);
        }
        memset(batch->pixels, 0, batch->count * batch->frame_stride);
    }
    g_assert_no_error(error);
    g_assert_cmpint((frame - options->last) * options->step, >, 0);
    g_assert_cmpint(abs(frame - options->last), <=, abs(options->step));
    g_assert_null(st_reader_next(reader, &error));
}

static void test_random_ranges(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        StReaderOptions options = {
            .first = g_rand_int_range(random, 0, FRAMES),
            .last = g_rand_int_range(random, 0, FRAMES),
            .step = trial % 2 ? 1 : g_rand_int_range(random, 2, 9),
            .threads = g_rand_int_range(random, 1, 7),
            .batch_frames = g_rand_int_range(random, 1, 40),
            .budget_bytes = (size_t)1 << g_rand_int_range(random, 8, 20),
        };
        options.step *= options.last < options.first ? -1 : 1;
        check_reading(&options);
    }
}

static void test_single_frames(void) {
    for (int frame = FRAMES - 1; frame >= 0; frame -= 33) {
        g_autoptr(StBatch) batch = st_source_read(source, frame, NULL);
        check_frame(batch, 0, frame);
    }
}

static void test_ranges_outside_the_movie(void) {
    const StReaderOptions ranges[] = {{.first = 0, .last = FRAMES, .step = 1},
                                      {.first = -1, .last = 5, .step = 1},
                                      {.first = 9, .last = 5, .step = 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(st_reader_new(source, &ranges[i], &error));
        g_assert_error(error, ST_ERROR, ST_ERROR_USAGE);
    }
}

static void test_cancelling(void) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    StReaderOptions options = {
        0, FRAMES - 1, 1, .threads = 3, .batch_frames = 2, .cancellable = cancellable};
    g_autoptr(GError) error = NULL;
    g_autoptr(StReader) reader = st_reader_new(source, &options, &error);
    g_assert_nonnull(st_reader_next(reader, &error));
    g_cancellable_cancel(cancellable);
    g_assert_null(st_reader_next(reader, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    source = open_movie();
    g_test_add_func("/reader/random-ranges", test_random_ranges);
    g_test_add_func("/reader/single-frames", test_single_frames);
    g_test_add_func("/reader/ranges-outside-the-movie", test_ranges_outside_the_movie);
    g_test_add_func("/reader/cancelling", test_cancelling);
    int status = g_test_run();
    st_source_free(source);
    return status;
}
