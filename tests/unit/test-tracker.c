/* The public tracker, and that a frame at a time gives what a whole batch gives. */
#include "core/error.h"
#include "track/engine.h"

#include <string.h>

enum {
    WIDTH = 101,
    HEIGHT = 90,
    STRIDE = 107,
    FRAMES = 30,
    REGIONS = 3,
    REPEATED = 8,
    JUMP = 20
};

static const StRect boxes[REGIONS] = {{20, 20, 32, 32}, {0, 0, 15, 40}, {30, 40, 41, 21}};
static const StFormat format = {WIDTH, HEIGHT, ST_SAMPLE_U8};

static double true_dx(int frame) {
    return 0.37 * (frame - (frame == REPEATED)) + (frame >= JUMP ? 19 : 0);
}

/* A sum of waves, which is known exactly between the pixels. */
static void draw(uint8_t *pixels, size_t stride, int frame) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double value = 128;
            for (int wave = 1; wave <= 24; wave++)
                value += 7 * sin(sin(wave * 1.7) * (x - true_dx(frame)) +
                                 cos(wave * wave * 0.9) * y + wave * wave);
            pixels[(size_t)y * stride + (size_t)x] = (uint8_t)lround(value);
        }
}

static void track_as_one_batch(StRow *rows) {
    g_autoptr(StBatch) batch = st_batch_new(format, FRAMES, NULL, NULL);
    g_autoptr(GPtrArray) regions = st_region_list_new();
    for (; batch->count < FRAMES; batch->count++) {
        draw(st_batch_row(batch, batch->count, 0), batch->row_stride, batch->count);
        batch->frames[batch->count] =
            (StFrameInfo){batch->count, .repeated = batch->count == REPEATED};
    }
    for (int i = 0; i < REGIONS; i++)
        g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, boxes[i]));
    StEngineOptions options = {.regions = (const StRegion *const *)regions->pdata,
                               .region_count = REGIONS,
                               .pass = {.step = 1},
                               .track = ST_TRACK_OPTIONS_DEFAULT,
                               .seed = batch,
                               .format = format,
                               .batch_frames = FRAMES};
    g_autoptr(StEngine) engine = st_engine_new(&options, NULL);
    g_assert_true(st_engine_track(engine, batch, rows, NULL, NULL));
}

static void test_pushed_frames(const void *device) {
    StTrackerOptions options = {format, REGIONS, boxes, .device = GPOINTER_TO_INT(device)};
    g_autoptr(GError) error = NULL;
    StTracker *tracker = st_tracker_new(&options, &error);
    if (options.device == ST_TRACKER_CUDA && g_error_matches(error, ST_ERROR, ST_ERROR_DEVICE)) {
        g_test_skip(error->message);
        return;
    }
    StRow expected[FRAMES][REGIONS], rows[REGIONS];
    track_as_one_batch(expected[0]);
    for (int frame = 0; frame < FRAMES; frame++) {
        uint8_t pixels[HEIGHT * STRIDE];
        draw(pixels, STRIDE, frame);
        g_assert_true(st_tracker_push(tracker, pixels, STRIDE, rows, &error));
        g_assert_cmpmem(rows, sizeof rows, expected[frame], sizeof rows);
        for (int i = 0; i < REGIONS; i++) {
            g_assert_cmpstr(st_status_name(rows[i].status), ==, "ok");
            g_assert_cmpfloat_with_epsilon(rows[i].dx, true_dx(frame), 0.02);
            g_assert_cmpfloat_with_epsilon(rows[i].dy, 0, 0.02);
        }
    }
    g_assert_false(st_tracker_push(tracker, rows, WIDTH - 1, rows, NULL));
    st_tracker_free(tracker);
}

static void test_bad_options_are_refused(void) {
    const StTrackerOptions bad[] = {
        {.format = {0, HEIGHT, ST_SAMPLE_U8}, REGIONS, boxes},
        {.format = format, 1, NULL},
        {.format = format, 1, &(StRect){0, 0, 4, 32}},
        {.format = format, REGIONS, boxes, .radius = -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(st_tracker_new(&bad[i], &error));
        g_assert_nonnull(error);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/tracker/cpu", GINT_TO_POINTER(ST_TRACKER_CPU), test_pushed_frames);
    g_test_add_data_func("/tracker/gpu", GINT_TO_POINTER(ST_TRACKER_CUDA), test_pushed_frames);
    g_test_add_func("/tracker/bad-options", test_bad_options_are_refused);
    return g_test_run();
}
