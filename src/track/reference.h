/* The picture that templates are cut from. */
#pragma once

#include "filter/feed.h"

typedef struct {
    StBatch *picture; /* one frame on the host: the reference, or the mean of a range */
    StBatch *mask;    /* what the picture's mask points into, or NULL */
    int *counts;      /* of the frames in each pixel's mean, or NULL */
    int frame;        /* where tracking starts from */
    bool averaged;
} StReference;

/* Where the user named no reference, damaged frames at the start are passed over. */
bool st_reference_read(StSource *source, const StSettings *settings, const StFramePlan *plan,
                       GCancellable *cancellable, StReference *reference, GError **error);
void st_reference_clear(StReference *reference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StReference, st_reference_clear)
