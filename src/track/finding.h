/* What a search and a fit say of a region in one frame. */
#pragma once

#include "track/layout.h"

/* A template laid on a frame. */
typedef struct {
    bool settled;
    int slot;
    StVec shift, whole_shift; /* the fit's result, and the search's */
    StWarp warp;
    float height; /* the search's score */
    float score;
    float misfit;  /* the share of the pattern that differs by more than noise explains */
    float pixels;  /* that counted */
    float freedom; /* how many independent values the weighted pattern amounts to */
    float level, gain;
    StTensor covariance;  /* of the shift, from noise */
    StVec white_variance; /* the part of that which white noise causes in this one fit */
    float distortion;     /* the variance of the shift that the misfit may cause */
} StMatch;

typedef struct {
    bool found;
    StMatch match;
    float lead;      /* over the next cheapest candidate */
    float rival;     /* the distance to that */
    float neighbour; /* the distance to the nearest peak of like height */
    StVec neighbour_at;
    float nearest; /* from the prediction to the nearest high peak, credible or not */
} StFinding;
