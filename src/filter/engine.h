/* What a device does for filter.c. */
#pragma once

#include "filter/filter.h"

/* The chain's operations first..end-1, of which only the first may have to find its level. */
typedef struct {
    int first, end;
    const StBatch *from; /* its mask is the one for ST_OP_MASK */
    StBatch *to;
    int first_row;
} StStage;

typedef struct {
    bool fuses; /* a stage may hold several operations */
    void *(*create)(const StChain *chain, StFormat format, const StFilterOptions *options,
                    GError **error);
    void (*destroy)(void *engine);
    void (*run)(void *engine, const StStage *stage);
    /* Optional: waits for what `run` has only queued. */
    bool (*finish)(void *engine, GError **error);
} StFilterEngine;

extern const StFilterEngine st_cpu_filter_engine, st_gpu_filter_engine;
