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
        float step = fabsf(st_raw_sample(picture, x + 1, y, picture->type) - st_raw_sample(picture, x, y, picture->type));
        count += isfinite(step) != 0;
        if (isfinite(step) && step > 0)
            steps[differing++] = step;
    }
    if (differing == 0)
        return INFINITY;
    qsort(steps, (size_t)differing, sizeof *steps, compare_floats);
    return 3 * steps[MAX(differing - 1 - count / 20, differing / 2)];
}

/* The picture along lines one way, as sampled at each crossing. */
typedef struct {
    float level; /* the mean */
    float step;  /* the mean distance from the line before */
} Profile;

static Profile *measure_profiles(const StImage *picture, bool vertical) {
    int count = vertical ? picture->width : picture->height;
    int length = vertical ? picture->height : picture->width;
    Profile *profiles = g_new0(Profile, count);
    float before[CROSSINGS] = {0};
    int places[CROSSINGS];
    for (int i = 0; i < CROSSINGS; i++)
        places[i] = (2 * i + 1) * length / (2 * CROSSINGS);
    for (int line = 0; line < count; line++) {
        float level = 0, step = 0;
        for (int i = 0; i < CROSSINGS; i++) {
            float pixel = st_line_sample(picture, vertical, line, places[i]);
            level += pixel;
            step += line ? fabsf(pixel - before[i]) : 0;
            before[i] = pixel;
        }
        profiles[line] = (Profile){level / CROSSINGS, step / CROSSINGS};
    }
    return profiles;
}

/* A bad line stands out by more than neighbours differ, and has no shoulders, as all that came
 * through a lens has. Where neighbours do not differ, the picture is a drawing. */
static bool stands_out(const Profile *line, int width) {
    const Profile *before = line - 1, *after = line + width;
    float beside = 0.5F * (before->level + after->level);
    float step = 0.5F * (before->step + after[1].step);
    float first = line->level - beside, last = after[-1].level - beside;
    float excess = first * last > 0 ? MIN(fabsf(first), fabsf(last)) : 0;
    float shoulders = beside - 0.5F * (before[-1].level + after[1].level);
    return step > 0 && excess > 1.2F * step &&
           fabsf(before->level - after->level) < 0.3F * excess + 0.4F * step &&
           fabsf(shoulders) < 0.08F * excess + 0.25F * step;
}

static void find_lines(const StImage *picture, bool vertical, StDefects *defects) {
    int count = vertical ? picture->width : picture->height, found = 0;
    g_autofree Profile *profiles = measure_profiles(picture, vertical);
    for (int first = 2; first < count; first++)
        for (int width = 1; width <= WIDEST_LINE && first + width + 1 < count; width++) {
            if (!stands_out(&profiles[first], width))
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
