/* Tracks a bead in frames that come from memory, as camera software would.
 *
 *   cc push-frames.c $(pkg-config --cflags --libs spiraltrack) -lm */
#include <glib.h>
#include <math.h>
#include <spiraltrack.h>
#include <stdio.h>

enum {
    WIDTH = 128,
    HEIGHT = 96,
    FRAMES = 10
};

/* Stands in for the camera: a bead that moves 0.3 pixels to the right in each frame. */
static void expose(uint16_t pixels[HEIGHT][WIDTH], int frame) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y][x] =
                (uint16_t)(100 + 3000 * exp(-(pow(x - 60 - 0.3 * frame, 2) + pow(y - 40, 2)) / 12));
}

int main(void) {
    static uint16_t pixels[HEIGHT][WIDTH];
    StTrackerOptions options = {
        .format = {WIDTH, HEIGHT, ST_SAMPLE_U16},
        .regions = &(StRect){50, 30, 21, 21},
        .region_count = 1,
    };
    GError *error = NULL;
    StTracker *tracker = st_tracker_new(&options, &error);
    for (int frame = 0; frame < FRAMES && !error; frame++) {
        StRow row;
        expose(pixels, frame);
        if (st_tracker_push(tracker, pixels, sizeof pixels[0], &row, &error))
            printf("frame %d: dx %.3f, dy %.3f, %s\n", frame, row.dx, row.dy,
                   st_status_name(row.status));
    }
    st_tracker_free(tracker);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", error->message);
    g_error_free(error);
    return 1;
}
