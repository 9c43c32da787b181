#include "cpu/track.h"

#include "track/rules/map.h"

static void follow(void *memory, const StTrackJob *job, const StRegionSpec *spec, int region) {
    StWork *work = memory;
    work->region = *spec;
    work->state = job->states[region];
    st_follow(work, job, region);
    job->states[region] = work->state;
}

static void map_tile(void *work, const StMapJob *job, int tile) {
    st_write_map_tile(work, job, st_set_map_task(work, job, tile));
}

static void list_maxima(const StMapJob *job, int first_row, int rows, float floor, GArray *peaks) {
    for (int y = first_row; y < first_row + rows; y++)
        for (int x = 0; x < job->area.width; x++) {
            StScorePeak peak;
            if (st_map_peak(job, x, y, floor, &peak))
                g_array_append_val(peaks, peak);
        }
}

/* Whether any pixel of a row is far from both pixels beside it, in the samples' own width. */
#define DEFINE_ROW_TEST(name, Sample)                                                   \
    static bool name(const Sample *row, int width, Sample floor) {                      \
        Sample widest = 0;                                                              \
        for (int x = 1; x < width - 1; x++) {                                           \
            Sample left = (Sample)(MAX(row[x], row[x - 1]) - MIN(row[x], row[x - 1]));  \
            Sample right = (Sample)(MAX(row[x], row[x + 1]) - MIN(row[x], row[x + 1])); \
            Sample nearer = MIN(left, right);                                           \
            widest = MAX(widest, nearer);                                               \
        }                                                                               \
        return widest > floor;                                                          \
    }
DEFINE_ROW_TEST(bytes_stand_out, uint8_t)
DEFINE_ROW_TEST(words_stand_out, uint16_t)

static bool floats_stand_out(const float *row, int width, float floor) {
    int any = 0;
    for (int x = 1; x < width - 1; x++)
        any |= ((fabsf(row[x] - row[x - 1]) > floor) & (fabsf(row[x] - row[x + 1]) > floor)) |
               (fabsf(row[x]) == INFINITY);
    return any;
}

static bool may_hold_speckles(const StImage *image, const void *row, float floor) {
    if (image->type == ST_SAMPLE_U8)
        return bytes_stand_out(row, image->width, (uint8_t)MIN(floor, UINT8_MAX));
    if (image->type == ST_SAMPLE_U16)
        return words_stand_out(row, image->width, (uint16_t)MIN(floor, UINT16_MAX));
    return floats_stand_out(row, image->width, floor);
}

typedef struct {
    void *row;
    int x;
    float value;
} Repair;

static void despeckle(const StImage *image, float floor) {
    /* Applied afterwards, since each pixel is judged by its neighbours as they were. */
    g_autoptr(GArray) repairs = g_array_new(false, false, sizeof(Repair));
    for (int y = 0; y < image->height; y++) {
        void *row = (uint8_t *)image->pixels + (ptrdiff_t)y * image->stride;
        int step = may_hold_speckles(image, row, floor) ? 1 : MAX(image->width - 1, 1);
        for (int x = 0; x < image->width; x += step) {
            float pixel = st_raw_sample(image, x, y, image->type);
            if (x > 0 && fabsf(pixel - st_raw_sample(image, x - 1, y, image->type)) <= floor &&
                !isinf(pixel))
                continue;
            Repair repair = {row, x, st_despeckled(image, x, y, image->type, floor)};
            if (repair.value != pixel && !isnan(pixel))
                g_array_append_val(repairs, repair);
        }
    }
    for (unsigned i = 0; i < repairs->len; i++) {
        Repair repair = g_array_index(repairs, Repair, i);
        st_set_sample(repair.row, repair.x, image->type, repair.value);
    }
}

const StTrackKernels ST_CPU_NAME(st_track_kernels) = {
    sizeof(StWork), follow, map_tile, list_maxima, despeckle,
};
