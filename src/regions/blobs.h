/* The features of a picture: spots at which it curves in every direction by more than its noise. */
#pragma once

#include "regions/plane.h"
#include "regions/region.h"

typedef struct {
    StPoint centre; /* in the frame */
    float strength; /* about a quarter of its contrast */
    bool bright;
} StBlob;

typedef struct {
    GArray *blobs; /* of StBlob, strongest first */
    double sigma;  /* their scale: a disc's radius over √2 */
    bool bright;   /* as most of the strongest are */
    bool texture;  /* they are the grains of a pattern, not objects of their own */
} StBlobs;

typedef struct {
    StRect area;
    double max_sigma;
    bool parts_will_do; /* of features that are larger than that */
    int wanted;         /* a few wanted favour a scale with a few strong features */
    int threads;
} StBlobSearch;

/* Finds the scale at which the first frame has the strongest features, and returns those. The
 * caller frees the array, which may be empty. */
StBlobs st_blobs_find(const StBatch *picture, const StBlobSearch *search);
