/* Finds beats in a signal that rises from rest and falls back. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int count;
    const double *times; /* rising */
    double *values;      /* none NaN; overwritten */
    double interval;     /* between samples, where none is missing */
    double least_noise;  /* a known lower bound, or 0 */
    bool either_way;     /* rest may be the high side; it is the one that the signal dwells on */
} StSignal;

/* NaN for whatever a gap or the signal's end hides. */
typedef struct {
    double peak_time, amplitude;
    double interval;         /* from the beat before, between their half-way rises */
    double contraction_time; /* from 10% of the amplitude to the peak */
    double relaxation_time;  /* from the peak down to 10% */
    double width;            /* at half the amplitude */
    double contraction_speed, relaxation_speed; /* the greatest; both positive */
    double peak;                                /* the signal's own value there */
} StBeat;

typedef struct {
    double sign; /* -1 if the signal was turned over; levels are those after turning */
    double rest;
    int count;
    StBeat beats[];
} StBeats;

/* Free with g_free(). */
StBeats *st_find_beats(const StSignal *signal);
