/* The common motion of reference regions, estimated frame by frame from the past alone. */
#pragma once

#include "results/label.h"

typedef struct {
    float x, y;
} StShift;

/* References are dealt into this many folds, and each is corrected by the other folds. */
enum {
    ST_DRIFT_FOLDS = 8
};

typedef struct StDrift StDrift;

/* `references` is "all" or a list as st_labels_select() takes it. */
StDrift *st_drift_new(const GArray *labels, const char *references, GError **error);
void st_drift_free(StDrift *drift);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StDrift, st_drift_free)

/* Before the first step: the frames that regions without a start of their own are measured from.
 * As in a run, damaged ones give way to the next. Without this, such regions are corrected only if
 * a reference is among them. */
void st_drift_set_origin(StDrift *drift, int first, int last);

/* Whether the user named the region as a reference. With "all", none is. */
bool st_drift_is_named(const StDrift *drift, int region);

/* A region that always gets the same shifts as this one, and stands for all such. */
int st_drift_group(const StDrift *drift, int region);

/* Takes the next frame's rows, one per region, and returns the common motion. Into `shifts`, unless
 * NULL, goes what to subtract from each region's displacement: the common motion without that
 * region's own share. All are NaN in a frame where no reference has a trusted position. */
StShift st_drift_step(StDrift *drift, int frame, const StRow *rows, StShift *shifts);
