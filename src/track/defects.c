#include "track/defects.h"

#include "cpu/despeckle.h"
#include "track/image.h"

#include <stdlib.h>

enum {
    CROSSINGS = 96, /* at which a line is sampled */
    WIDEST_LINE = 2,
};

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Three times what nearly all neighbouring pixels differ by. Where most are equal, as in a drawing
 * or a count of few photons, the lone pixels are the signal, and set the floor themselves. */
static float speckle_floor(const StImage *picture) {
    enum {
        SAMPLES = 2048
    };
    float steps[SAMPLES];
    int count = 0, differing = 0, width = picture->width - 1;
    for (int i = 0; i < SAMPLES && width > 0; i++) {
        int y = (int)((int64_t)i * picture->height / SAMPLES),
            x = (int)(i * 7919U % (unsigned)width);
        float step = fabsf(st_raw_sample(picture, x + 1, y, picture->type) -
                           st_raw_sample(picture, x, y, picture->type));
        count += isfinite(step) != 0;
        if (isfinite(step) && step > 0)
            steps[differing++] = step;
    }
    if (differing == 0)
        return INFINITY;
    qsort(steps, (size_t)differing, sizeof *steps, compare_floats);
    return 3 * steps[MAX(differing - 1 - count / 20, differing / 2)];
}

/* A column or row, as sampled at each crossing. */
typedef struct {
    float pixels[CROSSINGS]; /* NaN where there is none */
    float level;             /* their mean */
    float step;              /* their mean distance from the line before */
} Line;

static void summarise(Line *line, const Line *before) {
    float pixels = 0, steps = 0;
    for (int i = 0; i < CROSSINGS; i++) {
        float pixel = line->pixels[i], step = fabsf(pixel - before->pixels[i]);
        line->level += isnan(pixel) ? 0 : pixel;
        line->step += isnan(step) ? 0 : step;
        pixels += (float)!isnan(pixel);
        steps += (float)!isnan(step);
    }
    line->level /= pixels;
    line->step /= steps;
}

static Line *sample_lines(const StImage *picture, bool vertical) {
    int count = vertical ? picture->width : picture->height;
    int length = vertical ? picture->height : picture->width;
    Line *lines = g_new0(Line, count);
    for (int index = 0; index < count; index++) {
        for (int i = 0; i < CROSSINGS; i++) {
            int along = (2 * i + 1) * length / (2 * CROSSINGS);
            float pixel =
                st_sample_within(picture, vertical ? index : along, vertical ? along : index);
            lines[index].pixels[i] = fabsf(pixel) < ST_NO_DATA ? pixel : NAN;
        }
        summarise(&lines[index], &lines[MAX(index - 1, 0)]);
    }
    return lines;
}

/* A few sharp spots can lift a line's mean as much as a defect does, but not most of its pixels. */
static bool differs_all_along(const Line *line, const Line *before, const Line *after,
                              float excess) {
    int crossings = 0, differing = 0;
    for (int i = 0; i < CROSSINGS; i++) {
        float share = (line->pixels[i] - 0.5F * (before->pixels[i] + after->pixels[i])) / excess;
        crossings += !isnan(share);
        differing += share > 0.5F;
    }
    return crossings > CROSSINGS / 3 && 5 * differing > 3 * crossings;
}

/* A bad line stands out by more than neighbours differ, and has no shoulders, as all that came
 * through a lens has. Where neighbours do not differ, the picture is a drawing. */
static bool stands_out(const Line *line, int width) {
    const Line *before = line - 1, *after = line + width;
    float beside = 0.5F * (before->level + after->level);
    float step = 0.5F * (before->step + after[1].step);
    float first = line->level - beside, last = after[-1].level - beside;
    float excess = first * last > 0 ? MIN(fabsf(first), fabsf(last)) : 0;
    float shoulders = beside - 0.5F * (before[-1].level + after[1].level);
    return step > 0 && excess > 1.2F * step &&
           fabsf(before->level - after->level) < 0.3F * excess + 0.4F * step &&
           fabsf(shoulders) < 0.08F * excess + 0.25F * step &&
           differs_all_along(line, before, after, first);
}

static void find_lines(const StImage *picture, bool vertical, StDefects *defects) {
    int count = vertical ? picture->width : picture->height, found = 0;
    g_autofree Line *lines = sample_lines(picture, vertical);
    for (int first = 2; first < count; first++)
        for (int width = 1; width <= WIDEST_LINE && first + width + 1 < count; width++) {
            if (!stands_out(&lines[first], width))
                continue;
            if (found == ST_MAX_BAD_LINES)
                return;
            defects->lines[defects->line_count + found++] = (StBadLine){vertical, first, width};
        }
    defects->line_count += found;
}

StDefects st_defects_find(const StImage *picture) {
    StDefects defects = {.speckle_floor = speckle_floor(picture)};
    /* In a smaller picture a line's mean says too little. */
    if (picture->height >= CROSSINGS / 2)
        find_lines(picture, true, &defects);
    if (picture->width >= CROSSINGS / 2)
        find_lines(picture, false, &defects);
    return defects;
}

void st_defects_mend(const StDefects *defects, const StImage *image) {
    ST_CPU_PICK(st_despeckle, st_cpu_level())(image, defects->speckle_floor);
    for (int i = 0; i < defects->line_count; i++)
        for (int along = 0; along < st_line_length(image, defects->lines[i]); along++)
            st_mend_line(image, defects->lines[i], along);
}
