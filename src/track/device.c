#include "track/device.h"

#include "core/error.h"
#include "cpu/level.h"
#include "track/numbers.h"

/* Seconds, as measured on real footage; see docs/performance.md. */
static const double cpu_tile_s[] = {
    [ST_CPU_C] = 150e-6, [ST_CPU_AVX2] = 8e-6, [ST_CPU_AVX512] = 4e-6, [ST_CPU_NEON] = 20e-6};
static const double gpu_tile_s = 20e-6; /* for a whole group, side by side */
static const double gpu_start_s = 0.6;
static const double gpu_run_s = 0.1; /* a guess at the part of that which every run pays again */
static const double warp_factor = 10;

int st_devices_threads(const StDevices *devices) {
    return devices->threads > 0 ? devices->threads : (int)g_get_num_processors();
}

static bool gpu_is_faster(const StSettings *settings, const StSourceInfo *movie,
                          const GPtrArray *regions, int frames, int threads) {
    double tiles = 0, largest = 0;
    for (unsigned i = 0; i < regions->len; i++) {
        StRect box = ((const StRegion *)regions->pdata[i])->box;
        tiles += st_tile_count(box.width, box.height);
        largest = MAX(largest, st_tile_count(box.width, box.height));
    }
    double effort = MAX(st_square((float)settings->track.radius / ST_DEFAULT_RADIUS) / 2, 1) *
                    (settings->track.motion == ST_MOTION_TRANSLATION ? 1 : warp_factor);
    double reading = movie->read_cost_s / threads;
    double on_cpu = effort * cpu_tile_s[st_cpu_level()] * MAX(tiles / threads, largest) + reading;
    double on_gpu = MAX(effort * gpu_tile_s * MAX(tiles / ST_GROUP, largest), reading);
    double start = gpu_run_s + (gpu_start_s - gpu_run_s) / (1 + settings->device.further_runs);
    return start + frames * on_gpu < frames * on_cpu;
}

bool st_devices_choose(const StSettings *settings, const StSourceInfo *movie,
                       const GPtrArray *regions, int frames, StDevices *devices, GError **error) {
    const StDeviceChoice *choice = &settings->device;
    *devices = (StDevices){.threads = settings->threads};
    if (choice->kind == ST_DEVICE_AUTO &&
        gpu_is_faster(settings, movie, regions, frames, st_devices_threads(devices))) {
        int cards = st_gpu_count(NULL);
        devices->gpus[0] = st_gpu_open(choice->turn % MAX(cards, 1), NULL);
        devices->gpu_count = devices->gpus[0] != NULL;
    }
    if (choice->kind != ST_DEVICE_CUDA)
        return true;
    devices->gpu_count = choice->gpu_count ? choice->gpu_count : st_gpu_count(error);
    for (int i = 0; i < devices->gpu_count; i++)
        if (!(devices->gpus[i] = st_gpu_open(choice->gpu_count ? choice->gpus[i] : i, error)))
            return false;
    return devices->gpu_count > 0;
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
