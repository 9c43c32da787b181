#include "cpu/despeckle.h"

#include "track/image.h"

#include <float.h>
#include <glib.h>
#include <string.h>

enum {
    RUN = 64,
    MOST_RUNS = 16, /* at once, since asking for any suspect costs more than sifting a run */
};

/* A quick test in the samples' own width, which every speckle passes: it is more than `floor` from
 * the middle two of the four pixels beside it. Marks the suspects, and says if there are any.
 */
#define DEFINE_SIEVE(name, Sample)                                                              \
    static bool name(const Sample *above, const Sample *row, const Sample *below, Sample floor, \
                     int runs, uint8_t *restrict suspects) {                                    \
        uint8_t any = 0;                                                                        \
        for (int x = 0; x < runs * RUN; x++) {                                                  \
            Sample left = row[x - 1], right = row[x + 1], up = above[x], down = below[x],       \
                   pixel = row[x];                                                              \
            Sample a = MAX(left, right), b = MAX(up, down), c = MIN(left, right),               \
                   d = MIN(up, down);                                                           \
            Sample first = MIN(a, b), second = MAX(c, d);                                       \
            Sample low = MIN(first, second), high = MAX(first, second);                         \
            Sample over = MAX(pixel, high) - high, under = low - MIN(pixel, low);               \
            bool data = sizeof(Sample) < sizeof(float) || fabsf((float)pixel) < ST_NO_DATA;     \
            suspects[x] = !((over <= floor) & (under <= floor) & data);                         \
            any |= suspects[x];                                                                 \
        }                                                                                       \
        return any;                                                                             \
    }
DEFINE_SIEVE(sift_bytes, uint8_t)
DEFINE_SIEVE(sift_words, uint16_t)
DEFINE_SIEVE(sift_floats, float)

static void *pixel_at(const StImage *image, int x, int y) {
    y = st_border_index(ST_BORDER_MIRROR, y, image->height);
    return (uint8_t *)image->pixels + (ptrdiff_t)y * image->stride + (x << image->type);
}

static bool sift(const StImage *image, int x, int y, float floor, int runs, uint8_t *suspects) {
    const void *above = pixel_at(image, x, y - 1), *row = pixel_at(image, x, y);
    const void *below = pixel_at(image, x, y + 1);
    if (image->type == ST_SAMPLE_U8)
        return sift_bytes(above, row, below, (uint8_t)MIN(floor, UINT8_MAX), runs, suspects);
    if (image->type == ST_SAMPLE_U16)
        return sift_words(above, row, below, (uint16_t)MIN(floor, UINT16_MAX), runs, suspects);
    return sift_floats(above, row, below, MIN(floor, FLT_MAX), runs, suspects);
}

typedef struct {
    int x, y;
    float value;
} Repair;

static void examine(const StImage *image, int x, int y, float floor, GArray *repairs) {
    float pixel = st_raw_sample(image, x, y, image->type);
    Repair repair = {x, y, st_despeckled(image, x, y, image->type, floor)};
    if (repair.value != pixel && !isnan(pixel))
        g_array_append_val(repairs, repair);
}

void ST_CPU_NAME(st_despeckle)(const StImage *image, float floor) {
    /* Applied afterwards, since each pixel is judged by its neighbours as they were. */
    g_autoptr(GArray) repairs = g_array_new(false, false, sizeof(Repair));
    int last = image->width - 1;
    for (int y = 0; y < image->height; y++) {
        /* The sieve sees padding beside a row's ends. */
        for (int x = 0; x <= last; x += MAX(last, 1))
            examine(image, x, y, floor, repairs);
        for (int first = 0; first < last; first += MOST_RUNS * RUN) {
            uint8_t suspects[MOST_RUNS * RUN];
            int count = MIN(last - first, MOST_RUNS * RUN);
            if (!sift(image, first, y, floor, (count + RUN - 1) / RUN, suspects))
                continue;
            for (const uint8_t *mark = suspects + (first == 0);
                 (mark = memchr(mark, 1, (size_t)(suspects + count - mark))); mark++)
                examine(image, first + (int)(mark - suspects), y, floor, repairs);
        }
    }
    for (unsigned i = 0; i < repairs->len; i++) {
        Repair repair = g_array_index(repairs, Repair, i);
        st_set_sample(pixel_at(image, 0, repair.y), repair.x, image->type, repair.value);
    }
}
