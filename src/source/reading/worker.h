/* The threads that decode frames into a ring. */
#pragma once

#include "source/reading/ring.h"

/* What a reader's threads share. */
typedef struct {
    const StSource *source;
    StReadPlan plan;
    StRing *ring;
    StGpu *gpu;
    StGpuModule *frames_module;

    GMutex hardware_lock; /* NVDEC decoders start one by one, for as long as it pays */
    bool hardware_refused;
    int hardware_decoders; /* atomic: started, and not yet retired */
    gint64 started_us;
    int hardware_frames; /* atomic */
} StReading;

/* GThreadFuncs that take a StReading. They return when nothing is left to claim. */
void *st_read_in_software(void *reading);
void *st_read_in_hardware(void *reading);
