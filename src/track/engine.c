#include "track/engine.h"

#include "cpu/despeckle.h"

#include <stdlib.h>

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Three times what nearly all neighbouring pixels differ by. Where most are equal, as in a drawing
 * or a count of few photons, the lone pixels are the signal, and set the floor themselves. */
static float speckle_floor(const StBatch *seed) {
    enum {
        SAMPLES = 2048
    };
    float steps[SAMPLES];
    int count = 0, differing = 0, width = seed->format.width - 1;
    for (int i = 0; i < SAMPLES && width > 0; i++) {
        int y = (int)((int64_t)i * seed->format.height / SAMPLES),
            x = (int)(i * 7919U % (unsigned)width);
        float step = fabsf(st_batch_sample(seed, 0, x + 1, y) - st_batch_sample(seed, 0, x, y));
        count += isfinite(step) != 0;
        if (isfinite(step) && step > 0)
            steps[differing++] = step;
    }
    if (differing == 0)
        return INFINITY;
    qsort(steps, (size_t)differing, sizeof *steps, compare_floats);
    return 3 * steps[MAX(differing - 1 - count / 20, differing / 2)];
}

StEngine *st_engine_new(const StEngineOptions *options, GError **error) {
    StEngine base = {.options = options->track,
                     .border = options->border,
                     .speckle_floor =
                         options->pass.plain ? INFINITY : speckle_floor(options->seed)};
    StKeptFrame seed = {0};
    StEngine *engine = NULL;
    if (st_kept_frame_set(&seed, st_batch_image(options->seed, 0, options->border), error)) {
        ST_CPU_PICK(st_despeckle, st_cpu_level())(&seed.image, base.speckle_floor);
        engine = options->devices.gpu_count ? st_gpu_engine_new(&base, options, seed.image, error)
                                            : st_cpu_engine_new(&base, options, seed.image, error);
    }
    st_kept_frame_clear(&seed);
    if (engine)
        engine->flags = g_new(StFrameFlags, options->batch_frames);
    return engine;
}

void st_engine_free(StEngine *engine) {
    if (!engine)
        return;
    g_free(engine->flags);
    engine->free(engine);
}

bool st_engine_track(StEngine *engine, StBatch *batch, StRow *rows, StWarp *warps, GError **error) {
    for (int i = 0; i < batch->count; i++) {
        const StFrameInfo *frame = &batch->frames[i];
        engine->flags[i] = (StFrameFlags){frame->index, frame->damaged, frame->repeated, 0};
    }
    bool warped = engine->options.motion != ST_MOTION_TRANSLATION;
    return batch->count == 0 || engine->track(engine, batch, rows, warped ? warps : NULL, error);
}

bool st_engine_map(StEngine *engine, const StMapRequest *request, GError **error) {
    return request->area.width <= 0 || request->area.height <= 0 ||
           engine->map(engine, request, error);
}
