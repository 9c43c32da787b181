/* Which hardware a run uses. */
#pragma once

#include "project/settings.h"
#include "track/engine.h"

/* Opens what the settings name. With `auto`, that is a GPU only if one is usable and would finish
 * `frames` frames before the CPU. */
bool st_devices_choose(const StSettings *settings, const StSourceInfo *movie,
                       const GPtrArray *regions, int frames, StDevices *devices, GError **error);

int st_devices_threads(const StDevices *devices);
void st_devices_describe(const StDevices *devices, char *text, size_t size);
