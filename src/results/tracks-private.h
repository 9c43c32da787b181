/* The track table's insides, for the files that implement it. */
#pragma once

#include "results/tracks.h"

/* What a table shares with its feeds and snapshots. Reference counted. */
typedef struct {
    int count;
    int *indices;
    int reference_first, reference_last; /* G_MAXINT where unknown */
    GMutex lock;                         /* held while filling or retiring a column */
    int *repeated, *trouble;             /* atomic */
} StFrames;

/* One track's rows. Reference counted. Rows below `filled` never change. */
typedef struct {
    int filled; /* atomic; the arrays exist once it is positive */
    StRecord *records;
    StWarp *warps;
    StShift *shifts; /* as a CSV gave them */
    bool is_reference;
    bool retired; /* no longer in the table that counts its trouble */
    int trouble;
} StColumn;

typedef struct {
    StColumn *column;
    int limit; /* what was filled when a snapshot was made */
    uint64_t edition;
} StTrack;

/* The drift as far as it is computed. */
typedef struct {
    char *references;
    StDrift *estimator;
    int done;
    StShift *common;
    GPtrArray *groups; /* by st_drift_group(): shifts per position, or NULL */
} StCorrection;

struct StTracks {
    StFrames *frames;
    double *times;
    StUnits units;
    GArray *labels, *tracks;
    bool is_snapshot;
    bool uses_loaded_shifts;
    StCorrection correction;
};

/* Takes the `count` rising `indices`. Its times are the indices. */
StTracks *st_tracks_new_for_frames(int *indices, int count);
StColumn *st_column_new(void);
void st_column_unref(StColumn *column);
/* Takes the label's name and the column. */
void st_tracks_adopt(StTracks *tracks, int track, StLabel label, StColumn *column);
void st_frames_unref(StFrames *frames);

static inline StTrack *st_tracks_entry(const StTracks *tracks, int track) {
    return &g_array_index(tracks->tracks, StTrack, track);
}

static inline bool st_status_is_trouble(StStatus status) {
    return !st_status_is_trusted(status) && status != ST_STATUS_FLAT && status != ST_STATUS_PENDING;
}

/* Unpacks `count` filled positions, ordered by frame, then region. `warps` may be NULL. */
void st_tracks_gather(const StTracks *tracks, int first, int count, StRow *rows, StWarp *warps);
/* How many frames to gather at a time. */
int st_tracks_tile_frames(const StTracks *tracks);

/* Gives every track a new edition. */
void st_tracks_renew(StTracks *tracks);
/* Forgets the computed drift, after rows were replaced. */
void st_tracks_restart_drift(StTracks *tracks);
void st_correction_clear(StCorrection *correction);
