#include "synth/scene.h"

#include "core/error.h"
#include "core/limits.h"
#include "synth/random.h"

#include <math.h>

static const double FWHM_PER_SIGMA = 2.3548200450309493;
/* The sine along y is slower by the golden ratio, so that the path never repeats. */
static const double Y_PERIOD_RATIO = 1.618033988749895;

static bool check_options(const StSynthOptions *options, GError **error) {
    int most_rows = MIN(ST_MAX_FRAME_SIDE, ST_MAX_FRAME_PIXELS / MAX(options->width, 1));
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {
        {_("The width"), options->width, 8, ST_MAX_FRAME_SIDE},
        {_("The height"), options->height, 8, most_rows},
        {_("The number of frames"), options->frames, 1, ST_MAX_PLANES},
        {_("The loop"), options->loop, 0, ST_MAX_PLANES},
        {_("The depth, unless 32,"), options->depth == 32 ? 8 : options->depth, 8, 16},
        {_("The feature size"), options->feature_size, 2, 128},
        {_("The spacing"), options->spacing, options->feature_size, ST_MAX_FRAME_SIDE},
        {_("The amplitude"), options->amplitude, 0, ST_MAX_FRAME_SIDE},
        {_("The period"), options->period, 1, 1e9},
        {_("The speed"), hypot(options->velocity_x, options->velocity_y), 0, 1000},
        {_("The step"), options->step, 0, 1000},
        {_("The noise"), options->noise, 0, G_MAXUINT16},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (!(ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most))
            return st_fail(error, ST_ERROR_USAGE, _("%s must be from %.10g to %.10g, not %.10g"),
                           ranges[i].name, ranges[i].least, ranges[i].most, ranges[i].value);
    return options->motion != ST_SYNTH_BROWNIAN || options->pattern != ST_PATTERN_SPECKLE ||
           st_fail(error, ST_ERROR_USAGE, _("Brownian motion needs beads, not speckle"));
}

StScene *st_scene_new(const StSynthOptions *given, GError **error) {
    static const double usual_sizes[] = {4, 6, 8}, sizes_per_spacing[] = {1, 8, 3};
    g_autoptr(StScene) scene = g_new0(StScene, 1);
    StSynthOptions *options = &scene->options;
    *options = *given;
    if (options->feature_size == 0)
        options->feature_size = usual_sizes[options->pattern];
    if (options->spacing == 0)
        options->spacing = sizes_per_spacing[options->pattern] * options->feature_size;
    if (!check_options(options, error))
        return NULL;
    int depth = options->depth;
    StSampleType type = depth == 8 ? ST_SAMPLE_U8 : depth <= 16 ? ST_SAMPLE_U16 : ST_SAMPLE_F32;
    scene->format = (StFormat){options->width, options->height, type};
    scene->sigma = options->feature_size / FWHM_PER_SIGMA;
    scene->exposure = (StExposure){type, (float)((1 << (depth <= 16 ? depth : 8)) - 1),
                                   (float)options->noise, st_normal_quantiles()};
    scene->rows = ST_CPU_PICK(st_synth_rows, st_cpu_level());
    scene->spots = g_array_new(FALSE, FALSE, sizeof(StSpot));
    if (options->pattern != ST_PATTERN_SPECKLE)
        st_spots_prepare(scene);
    else if (!st_speckle_prepare(scene, error))
        return NULL;
    return g_steal_pointer(&scene);
}

void st_scene_free(StScene *scene) {
    if (!scene)
        return;
    g_clear_pointer(&scene->spots, g_array_unref);
    g_free(scene->texture);
    g_free(scene);
}

uint64_t st_scene_key(const StScene *scene, StSynthStream stream, uint64_t index) {
    return st_random_bits(st_random_bits(scene->options.seed, stream), index);
}

/* Reflects at `low` and `high`, as often as needed. */
static double fold(double value, double low, double high) {
    return low < high ? low + fabs(remainder(value - low, 2 * (high - low))) : low;
}

static double walk(const StScene *scene, int frame, int number, double start, double low,
                   double high) {
    double free = st_random_walk(st_scene_key(scene, ST_STREAM_MOTION, (uint64_t)number), frame);
    return frame ? fold(start + scene->options.step * free, low, high) - start : 0;
}

static int within_loop(const StScene *scene, int frame) {
    return scene->options.loop ? frame % scene->options.loop : frame;
}

static double swing(const StSynthOptions *options, int frame, double period) {
    if (options->loop)
        period = options->loop / MAX(round(options->loop / period), 1);
    return options->amplitude * sin(2 * G_PI * frame / period);
}

StSynthPoint st_scene_shift(const StScene *scene, int frame, int spot) {
    const StSynthOptions *options = &scene->options;
    double reach = options->amplitude;
    frame = within_loop(scene, frame);
    if (options->motion == ST_SYNTH_SINE)
        return (StSynthPoint){swing(options, frame, options->period),
                              swing(options, frame, options->period * Y_PERIOD_RATIO)};
    /* In a loop, the other motions go out and come back the same way. */
    frame = options->loop ? MIN(frame, options->loop - frame) : frame;
    if (options->motion == ST_SYNTH_DRIFT)
        return (StSynthPoint){options->velocity_x * frame, options->velocity_y * frame};
    if (options->motion == ST_SYNTH_WALK)
        return (StSynthPoint){walk(scene, frame, 0, 0, -reach, reach),
                              walk(scene, frame, 1, 0, -reach, reach)};
    StSynthPoint start = g_array_index(scene->spots, StSpot, spot).centre;
    double margin = options->feature_size;
    return (StSynthPoint){
        walk(scene, frame, 2 * spot, start.x, margin, options->width - 1 - margin),
        walk(scene, frame, 2 * spot + 1, start.y, margin, options->height - 1 - margin)};
}

void st_scene_draw(const StScene *scene, int frame, StBatch *batch, int at) {
    (scene->texture ? st_speckle_draw : st_spots_draw)(scene, frame, batch, at);
}

void st_scene_expose(const StScene *scene, int frame, const float *brightness, int y,
                     StBatch *batch, int at) {
    uint64_t row = (uint64_t)within_loop(scene, frame) * ST_MAX_FRAME_SIDE + (uint64_t)y;
    scene->rows->expose(&scene->exposure, brightness, st_scene_key(scene, ST_STREAM_NOISE, row),
                        scene->format.width, st_batch_row(batch, at, y));
}
