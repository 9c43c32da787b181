#include "track/device.h"

#include "core/error.h"
#include "cpu/level.h"
#include "track/numbers.h"

/* Seconds on clean speckle, on a server's core and an H100. Each follows from “Tracking” in the
 * named row of tests/bench/tracking.py's matrix; the CPU's are that times its threads. */
static const double cpu_tile_s[] = {/* reference, over its 512 regions */
                                    [ST_CPU_C] = 75e-6,
                                    [ST_CPU_AVX2] = 7e-6,
                                    [ST_CPU_AVX512] = 4.5e-6,
                                    [ST_CPU_NEON] = 10e-6};
static const double cpu_byte_s = 0.15e-9;     /* frame-4096, over a frame's bytes */
static const double cpu_warp_factor = 6;      /* affine, over regions-64 */
static const double gpu_warp_factor = 4;      /* the same */
static const double gpu_tile_s = 0.037e-6;    /* regions-10000, over its regions */
static const double gpu_frame_s = 11e-6;      /* regions-1 */
static const double gpu_start_s = 0.33;       /* `tracking.py gpu` prints it */
static const double gpu_run_s = 0.02;         /* the part of that which every run pays again */
static const double upload_byte_s = 0.047e-9; /* “Reading alone” of reference */
static const double nvdec_pixels_per_s = 2e9;

int st_devices_threads(const StDevices *devices) {
    return devices->threads > 0 ? devices->threads : (int)g_get_num_processors();
}

/* Seconds a frame. */
typedef struct {
    double cpu, gpu;
} Cost;

static double frame_bytes(const StSourceInfo *movie) {
    return (double)st_row_stride(movie->format) * movie->format.height;
}

static Cost tracking_cost(const StWorkload *work, int threads) {
    double tiles = 0, largest = 0;
    for (unsigned i = 0; i < work->regions->len; i++) {
        StRect box = ((const StRegion *)work->regions->pdata[i])->box;
        tiles += st_tile_count(box.width, box.height);
        largest = MAX(largest, st_tile_count(box.width, box.height));
    }
    /* A region's frames follow one another, so the largest region may set the pace. */
    Cost cost = {cpu_tile_s[st_cpu_level()] * MAX(tiles / threads, largest),
                 MAX(gpu_tile_s * tiles, gpu_frame_s * (1 + largest) / 2)};
    if (work->settings->track.motion != ST_MOTION_TRANSLATION)
        cost = (Cost){cost.cpu * cpu_warp_factor, cost.gpu * gpu_warp_factor};
    double whole_frame = cpu_byte_s * frame_bytes(work->movie) / threads;
    /* Wide searches and lost regions slow both devices alike, and show only in the CPU's pace. */
    double effort = work->pace.frames
                        ? MAX((work->pace.seconds / work->pace.frames - whole_frame) / cost.cpu, 1)
                        : 1;
    return (Cost){effort * cost.cpu + whole_frame, effort * cost.gpu};
}

static Cost reading_cost(const StSourceInfo *movie, int threads) {
    double rate = threads / movie->read_cost_s;
    double pixels = (double)movie->format.width * movie->format.height;
    double hardware_rate = movie->suits_nvdec ? nvdec_pixels_per_s / pixels : 0;
    return (Cost){1 / rate, MAX(1 / (rate + hardware_rate), upload_byte_s * frame_bytes(movie))};
}

bool st_devices_take_gpu_if_faster(const StWorkload *work, StDevices *devices) {
    const StDeviceChoice *choice = &work->settings->device;
    int threads = st_devices_threads(devices);
    Cost tracking = tracking_cost(work, threads), reading = reading_cost(work->movie, threads);
    /* On the CPU the two share the cores; with a GPU they overlap. */
    double on_cpu = (work->frames - work->frames_done) * (tracking.cpu + reading.cpu);
    double on_gpu = gpu_run_s + (gpu_start_s - gpu_run_s) / (1 + choice->further_runs) +
                    work->frames * MAX(tracking.gpu, reading.gpu);
    g_debug("Expecting %.3f s on the CPU, %.3f s on a GPU", on_cpu, on_gpu);
    if (on_cpu <= on_gpu)
        return false;
    int cards = st_gpu_count(NULL);
    devices->gpus[0] = st_gpu_open(choice->turn % MAX(cards, 1), NULL);
    devices->gpu_count = devices->gpus[0] != NULL;
    return devices->gpu_count > 0;
}

static bool open_named(const StDeviceChoice *choice, StDevices *devices, GError **error) {
    devices->gpu_count = choice->gpu_count ? choice->gpu_count : st_gpu_count(error);
    for (int i = 0; i < devices->gpu_count; i++)
        if (!(devices->gpus[i] = st_gpu_open(choice->gpu_count ? choice->gpus[i] : i, error)))
            return false;
    return devices->gpu_count > 0;
}

/* A failure comes again, to whoever needs the card. */
static void *open_quietly(void *choice) {
    open_named(choice, &(StDevices){0}, NULL);
    g_free(choice);
    return NULL;
}

GThread *st_devices_open_ahead(const StDeviceChoice *choice) {
    return choice->kind == ST_DEVICE_CUDA
               ? g_thread_new("gpu", open_quietly, g_memdup2(choice, sizeof *choice))
               : NULL;
}

bool st_devices_choose(const StSettings *settings, const StSourceInfo *movie,
                       const GPtrArray *regions, int frames, StDevices *devices, GError **error) {
    const StDeviceChoice *choice = &settings->device;
    *devices = (StDevices){.threads = settings->threads};
    if (choice->kind == ST_DEVICE_AUTO)
        st_devices_take_gpu_if_faster(&(StWorkload){settings, movie, regions, .frames = frames},
                                      devices);
    return choice->kind != ST_DEVICE_CUDA || open_named(choice, devices, error);
}

void st_devices_describe(const StDevices *devices, char *text, size_t size) {
    int threads = st_devices_threads(devices);
    g_autoptr(GString) line = g_string_new(NULL);
    if (devices->gpu_count == 0)
        g_string_printf(
            line,
            g_dngettext(GETTEXT_PACKAGE, "CPU (%s, %d thread)", "CPU (%s, %d threads)", threads),
            st_cpu_level_name(st_cpu_level()), threads);
    for (int i = 0; i < devices->gpu_count; i++) {
        const StGpuInfo *info = st_gpu_info(devices->gpus[i]);
        g_string_append_printf(line, "%scuda:%d (%s)", i ? ", " : "", info->ordinal, info->name);
    }
    g_strlcpy(text, line->str, size);
}
