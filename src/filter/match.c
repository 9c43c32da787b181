#include "filter/match.h"

#include "cpu/filter-rows.h"
#include "regions/plane.h"

void st_pattern_cut(StPattern *pattern, const StBatch *picture, const StRegion *region) {
    StRect box = region->box;
    size_t stride = st_row_stride((StFormat){box.width, 1, ST_SAMPLE_F32}) / sizeof(float);
    *pattern = (StPattern){box.width,
                           box.height,
                           stride,
                           g_new(float, stride *box.height),
                           .low = INFINITY,
                           .high = -INFINITY,
                           .row = g_new0(float, stride)};
    g_autofree uint8_t *inside = g_malloc((size_t)box.width * box.height);
    st_region_rasterise(region, inside);
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < (int)stride; x++) {
            bool counts = x < box.width && inside[(size_t)y * box.width + x] &&
                          st_picture_counts(picture, box.x + x, box.y + y);
            float pixel = counts ? st_batch_sample(picture, 0, box.x + x, box.y + y) : NAN;
            pattern->pixels[y * stride + x] = pixel;
            pattern->count += counts;
            pattern->low = pixel < pattern->low ? pixel : pattern->low;
            pattern->high = pixel > pattern->high ? pixel : pattern->high;
        }
}

void st_pattern_clear(StPattern *pattern) {
    g_free(pattern->pixels);
    g_free(pattern->row);
}

static void add_lanes(const StMatchSums *sums, double *total) {
    for (int sum = 0; sum < ST_MATCH_SUMS; sum++) {
        total[sum] = 0;
        for (int lane = 0; lane < ST_MATCH_LANES; lane++)
            total[sum] += sums->lanes[sum][lane];
    }
}

void st_pattern_own_sums(const StPattern *pattern, double *total) {
    const StRowKernels *kernels = ST_CPU_PICK(st_row_kernels, st_cpu_level());
    StMatchSums sums = {.origins = {pattern->low, pattern->low}};
    for (int row = 0; row < pattern->height; row++) {
        const float *own = pattern->pixels + row * pattern->stride;
        kernels->add_match(own, own, pattern->width, &sums);
    }
    add_lanes(&sums, total);
}

double st_pattern_score(const StPattern *pattern, const StBatch *batch, int frame, int x, int y) {
    const StRowKernels *kernels = ST_CPU_PICK(st_row_kernels, st_cpu_level());
    StSampleType type = batch->format.type;
    StMatchSums sums = {.origins = {pattern->low, NAN}};
    for (int row = 0; row < pattern->height; row++) {
        kernels->to_float(st_batch_row(batch, frame, y + row) + x * st_sample_size(type), type,
                          pattern->width, pattern->row);
        size_t place = frame * batch->mask_frame_stride + (y + row) * batch->mask_row_stride + x;
        for (int i = 0; batch->mask && i < pattern->width; i++)
            pattern->row[i] = batch->mask[place + i] ? pattern->row[i] : NAN;
        const float *own = pattern->pixels + row * pattern->stride;
        for (int i = 0; isnan(sums.origins[1]) && i < pattern->width; i++)
            sums.origins[1] = isfinite(own[i] + pattern->row[i]) ? pattern->row[i] : NAN;
        kernels->add_match(own, pattern->row, pattern->width, &sums);
    }
    double total[ST_MATCH_SUMS];
    add_lanes(&sums, total);
    return 3 * total[0] >= pattern->count ? st_match_score(total) : 0;
}

float *st_pattern_normalised(const StPattern *pattern, double divisor) {
    size_t count = pattern->stride * pattern->height;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += isnan(pattern->pixels[i]) ? 0 : (double)pattern->pixels[i] / pattern->count;
    for (size_t i = 0; i < count; i++)
        squares += isnan(pattern->pixels[i]) ? 0 : pow(pattern->pixels[i] - mean, 2);
    float *scaled = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        scaled[i] = (float)((pattern->pixels[i] - mean) / (sqrt(squares) * divisor));
    return scaled;
}
