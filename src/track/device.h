/* Which hardware a run uses. */
#pragma once

#include "project/settings.h"
#include "track/engine.h"

/* Starts opening the cards that the settings name, if they do, so that this passes while the input
 * is opened. Join the thread, which may be NULL, before the process ends. */
GThread *st_devices_open_ahead(const StDeviceChoice *choice);

/* Opens what the settings name. With `auto`, that is a GPU only if one is usable and would finish
 * `frames` frames before the CPU. */
bool st_devices_choose(const StSettings *settings, const StSourceInfo *movie,
                       const GPtrArray *regions, int frames, StDevices *devices, GError **error);

/* How long the CPU's engine took over some frames. */
typedef struct {
    int frames;
    double seconds;
} StPace;

typedef struct {
    const StSettings *settings;
    const StSourceInfo *movie;
    const GPtrArray *regions;
    int frames;
    int frames_done; /* by the CPU; a GPU would do them again */
    StPace pace;     /* zero before the start */
} StWorkload;

/* What `auto` does. Returns whether it put a GPU in `devices`. */
bool st_devices_take_gpu_if_faster(const StWorkload *work, StDevices *devices);

int st_devices_threads(const StDevices *devices);
void st_devices_describe(const StDevices *devices, char *text, size_t size);
