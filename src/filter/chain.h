/* A filter chain made ready for one movie: its files read, its steps turned into operations. */
#pragma once

#include "filter/operation.h"
#include "filter/syntax.h"
#include "project/settings.h"

typedef struct {
    /* Unless NULL, the chain is for pictures of this format in place of the movie's frames, and
     * leaves out the steps that need a pixel's place in the frame. */
    const StFormat *fragment;
    bool hide_masked; /* what the batches' masks exclude must not spread into other pixels */
} StChainOptions;

typedef struct {
    StFormat from, to;
    bool has_nan;  /* the output may hold NaN */
    GArray *steps; /* of StStep */
    GArray *ops;   /* of StOp; may be empty */
} StChain;

/* From the settings' filter and border. `options` may be NULL. */
StChain *st_chain_new(StSource *source, const StSettings *settings, const StChainOptions *options,
                      GError **error);
void st_chain_free(StChain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StChain, st_chain_free)

/* A chain of the operations first..end-1 that borrows from `chain`. */
StChain *st_chain_part(const StChain *chain, int first, int end);

static inline const StOp *st_chain_op(const StChain *chain, int index) {
    return &g_array_index(chain->ops, StOp, index);
}

static inline int st_chain_length(const StChain *chain) {
    return (int)chain->ops->len;
}

/* How many rows above and below a pixel can change it; the frame's height where all can. */
int st_chain_reach(const StChain *chain);

/* Opens an image that goes with a movie. If it has channels, it gives the settings' one. */
StSource *st_companion_open(const char *path, const StSettings *settings, GError **error);

/* 255, 65535, or 1 for floats. */
float st_white(StSampleType type);
