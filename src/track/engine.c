#include "track/engine.h"

StEngine *st_engine_new(const StEngineOptions *options, GError **error) {
    StImage picture = st_batch_image(options->seed, 0, options->border);
    StEngine base = {.options = options->track,
                     .border = options->border,
                     .defects = options->pass.plain ? ST_NO_DEFECTS : st_defects_find(&picture)};
    StKeptFrame seed = {0};
    StEngine *engine = NULL;
    if (st_kept_frame_set(&seed, picture, error)) {
        st_defects_mend(&base.defects, &seed.image);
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
