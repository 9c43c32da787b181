/* A thread takes a region through a whole batch, so that its template stays in the cache. */
#include "core/error.h"
#include "core/parallel.h"
#include "cpu/track.h"
#include "track/engine.h"
#include "track/interpolation.h"
#include "track/numbers.h"

#include <sys/mman.h>

typedef struct {
    StEngine base;
    const StTrackKernels *kernels;
    StWorkers *workers;
    void **work; /* one for each worker */
    StRoster *roster;
    StTile *tiles;
    StKeptFrame seed, previous;
    StTrackJob job;
    int regions_per_task;

    const StBatch *batch;
    StMapJob map;
    const StMapRequest *request;
    GMutex peaks_lock;
} CpuEngine;

static void *work_of(CpuEngine *engine, int worker) {
    if (!engine->work[worker])
        engine->work[worker] = g_aligned_alloc0(1, engine->kernels->work_size, 64);
    return engine->work[worker];
}

static void follow_regions(void *data, int task, int worker) {
    CpuEngine *engine = data;
    int first = task * engine->regions_per_task;
    for (int i = first; i < MIN(first + engine->regions_per_task, engine->roster->count); i++)
        engine->kernels->follow(work_of(engine, worker), &engine->job, &engine->roster->specs[i],
                                i);
}

static void follow_all(CpuEngine *engine) {
    int tasks = (engine->roster->count + engine->regions_per_task - 1) / engine->regions_per_task;
    st_workers_run(engine->workers, tasks, follow_regions, engine);
}

static void mend_frame(void *data, int frame, int worker G_GNUC_UNUSED) {
    const CpuEngine *engine = data;
    StImage image = st_batch_image(engine->batch, frame, engine->base.border);
    if (!engine->batch->frames[frame].damaged)
        st_defects_mend(&engine->base.defects, &image);
}

static void compare_frame(void *data, int frame, int worker) {
    CpuEngine *engine = data;
    engine->kernels->compare_frame(work_of(engine, worker), &engine->job, frame);
}

static bool track(StEngine *base, StBatch *batch, StRow *rows, StWarp *warps, GError **error) {
    CpuEngine *engine = (CpuEngine *)base;
    engine->batch = batch;
    st_workers_run(engine->workers, batch->count, mend_frame, engine);

    StTrackJob *job = &engine->job;
    job->previous = engine->previous.image;
    job->first = st_batch_image(batch, 0, base->border);
    job->frame_stride = batch->frame_stride;
    job->mask_frame_stride = batch->mask_frame_stride;
    job->frames = base->flags;
    job->frame_count = batch->count;
    job->rows = rows;
    job->warps = warps;
    st_workers_run(engine->workers, batch->count, compare_frame, engine);
    follow_all(engine);
    return st_kept_frame_set(&engine->previous, st_last_image(batch, base->border), error);
}

static void map_tile(void *data, int tile, int worker) {
    CpuEngine *engine = data;
    engine->kernels->map_tile(work_of(engine, worker), &engine->map, tile);
}

static void list_maxima(void *data, int band, int worker G_GNUC_UNUSED) {
    CpuEngine *engine = data;
    g_autoptr(GArray) peaks = g_array_new(false, false, sizeof(StScorePeak));
    int first = band * ST_TILE, rows = MIN(engine->map.area.height - first, ST_TILE);
    engine->kernels->list_maxima(&engine->map, first, rows, engine->request->floor, peaks);
    g_mutex_lock(&engine->peaks_lock);
    g_array_append_vals(engine->request->peaks, peaks->data, peaks->len);
    g_mutex_unlock(&engine->peaks_lock);
}

static bool map(StEngine *base, const StMapRequest *request, GError **error) {
    CpuEngine *engine = (CpuEngine *)base;
    StRect area = request->area;
    g_autofree float *own =
        request->scores ? NULL : g_try_new(float, (size_t)area.width *(size_t)area.height);
    if (!request->scores && !own)
        return st_fail(error, ST_ERROR_LIMIT, _("Not enough memory for the map of scores"));
    engine->request = request;
    engine->map = (StMapJob){request->image, area, engine->job.states, own ? own : request->scores};
    st_workers_run(engine->workers, st_tile_count(area.width, area.height), map_tile, engine);
    if (request->peaks)
        st_workers_run(engine->workers, st_tiles_along(area.height), list_maxima, engine);
    return true;
}

static size_t tile_bytes(const CpuEngine *engine) {
    return MAX(engine->roster->tile_count, 1) * sizeof(StTile);
}

static void free_engine(StEngine *base) {
    CpuEngine *engine = (CpuEngine *)base;
    for (int i = 0; i < st_workers_count(engine->workers); i++)
        g_aligned_free(engine->work[i]);
    if (engine->tiles != MAP_FAILED)
        munmap(engine->tiles, tile_bytes(engine));
    g_free(engine->work);
    g_free(engine->job.states);
    g_mutex_clear(&engine->peaks_lock);
    st_workers_free(engine->workers);
    st_roster_free(engine->roster);
    st_kept_frame_clear(&engine->seed);
    st_kept_frame_clear(&engine->previous);
    g_free(engine);
}

StEngine *st_cpu_engine_new(const StEngine *base, const StEngineOptions *options, StImage seed,
                            GError **error) {
    CpuEngine *engine = g_new(CpuEngine, 1);
    *engine = (CpuEngine){
        .base = *base,
        .kernels = ST_CPU_PICK(st_track_kernels, st_cpu_level()),
        .workers = st_workers_new(options->devices.threads),
        .roster = st_roster_new(options->regions, options->region_count, &options->pass),
    };
    engine->base.track = track;
    engine->base.map = map;
    engine->base.free = free_engine;
    g_mutex_init(&engine->peaks_lock);
    int threads = st_workers_count(engine->workers);
    engine->work = g_new0(void *, threads);
    /* Neighbouring regions share cache lines of both frames and rows. */
    engine->regions_per_task = CLAMP(options->region_count / (8 * threads), 1, 8);
    /* Most regions only ever use their first slot, and pages that nobody touches cost nothing. */
    engine->tiles = mmap(NULL, tile_bytes(engine), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (engine->tiles == MAP_FAILED)
        g_set_error(error, ST_ERROR, ST_ERROR_LIMIT,
                    _("Not enough memory for the templates of %d regions"), options->region_count);
    if (engine->tiles == MAP_FAILED || !st_kept_frame_set(&engine->seed, seed, error)) {
        free_engine(&engine->base);
        return NULL;
    }
    st_roster_settle(engine->roster, engine->roster->extras->data, engine->tiles);
    engine->job = (StTrackJob){.options = base->options,
                               .seed = engine->seed.image,
                               .region_count = options->region_count,
                               .kernels = st_interpolation()->weights,
                               .states = g_new0(StRegionState, options->region_count)};
    follow_all(engine);
    return &engine->base;
}
