/* The track table: every row of a run, in memory, at 16 bytes a row.
 *
 * One thread owns a table and makes every call on it, except st_tracks_feed_sink(), through which
 * other threads fill it while the owner reads. A "position" counts the table's frames from 0; it
 * differs from the frame's index in the input when only some frames were tracked. */
#pragma once

#include "results/drift.h"
#include "results/record.h"
#include "track/run.h"

typedef struct StTracks StTracks;

/* A table of the planned frames, with no regions yet. */
StTracks *st_tracks_new(StSource *source, const StFramePlan *plan);
/* Reads the `tracks` layout, also after a spreadsheet has saved it again. */
StTracks *st_tracks_load(const char *path, GError **error);
StTracks *st_tracks_ref(StTracks *tracks);
void st_tracks_unref(StTracks *tracks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StTracks, st_tracks_unref)

/* Frames and units. */

typedef struct {
    double pixel_size_um, pixel_height_um; /* NaN where unknown */
    bool timed;
    StTimeSource time_source; /* ST_TIME_NONE also where a CSV has times but not their source */
} StUnits;

const StUnits *st_tracks_units(const StTracks *tracks);
/* Takes times and pixel size anew, after the user has calibrated. The rows stay. */
void st_tracks_calibrate(StTracks *tracks, StSource *source);
/* The same from the user's own values; 0 leaves one as it is. */
void st_tracks_override_units(StTracks *tracks, double pixel_size_um, double interval_s);

int st_tracks_frame_count(const StTracks *tracks);
/* The frame's index in the input. */
int st_tracks_frame(const StTracks *tracks, int position);
/* The position of the last frame at or before `frame`, or -1. */
int st_tracks_position(const StTracks *tracks, int frame);
/* Per position: seconds, or the frame's index where there is no time base. */
const double *st_tracks_times(const StTracks *tracks);
bool st_tracks_is_repeated(const StTracks *tracks, int position);

/* Regions. Inserting and removing renumbers the ids, as in a list of regions. */

int st_tracks_count(const StTracks *tracks);
const GArray *st_tracks_labels(const StTracks *tracks); /* of StLabel */
const StLabel *st_tracks_label(const StTracks *tracks, int track);
void st_tracks_insert(StTracks *tracks, int track, const StRegion *region);
void st_tracks_remove(StTracks *tracks, int track);
/* Takes the region's name and box anew. The rows stay. */
void st_tracks_relabel(StTracks *tracks, int track, const StRegion *region);
/* Forgets a track's rows. */
void st_tracks_clear(StTracks *tracks, int track);

/* Filling. */

typedef struct StTracksFeed StTracksFeed;

/* Clears `count` tracks, which the rows of a run over just those regions will replace. `which` of
 * NULL means the first `count`. A feed stays safe to use after its tracks are removed, cleared or
 * given to a newer feed, and after the table is gone: its rows then go nowhere. */
StTracksFeed *st_tracks_feed_new(StTracks *tracks, const int *which, int count);
/* An StRowSink whose data is the feed. */
bool st_tracks_feed_sink(const StRowBlock *block, void *feed, GError **error);
/* On any thread. */
void st_tracks_feed_free(StTracksFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StTracksFeed, st_tracks_feed_free)

/* Reading. A view is valid until the owner next changes the table. */

typedef struct {
    int filled; /* positions 0..filled-1 have rows */
    const StRecord *records;
    const StWarp *warps; /* NULL for ST_MOTION_TRANSLATION */

    /* With drift: what to subtract from the first `corrected` rows. Otherwise NULL. */
    const StShift *shifts;
    int corrected;
    bool is_reference; /* named as one for the drift */

    /* Unique to these rows and shifts: while it stays the same they only grow. */
    uint64_t edition;
} StTrackView;

StTrackView st_tracks_view(const StTracks *tracks, int track);
/* ST_STATUS_PENDING where there is no row yet. */
StRow st_tracks_row(const StTracks *tracks, int track, int position);
/* How many positions every track has filled. */
int st_tracks_filled(const StTracks *tracks);
/* How many tracks are ambiguous, lost, outside or unreadable at a position. Takes constant time. */
int st_tracks_trouble(const StTracks *tracks, int position);

/* Delivers the filled frames as st_run() did. With st_csv_sink() the file is byte for byte the
 * command line's. `cancellable` may be NULL. */
bool st_tracks_replay(const StTracks *tracks, StRowSink sink, void *data, GCancellable *cancellable,
                      GError **error);

/* A table for another thread to own, for an export or a measure. It shares the rows, so is quick
 * to make. */
StTracks *st_tracks_snapshot(const StTracks *tracks);

/* Drift. */

/* `references` is as StSettings.drift; NULL turns correction off. Set it again after inserting,
 * removing or renaming regions, which turns it off. */
bool st_tracks_set_drift(StTracks *tracks, const char *references, GError **error);
bool st_tracks_has_drift(const StTracks *tracks);
/* Extends the shifts to the filled rows, stopping at `deadline` (as g_get_monotonic_time(); 0 for
 * none). Returns whether it caught up. Plots and measures call it themselves. */
bool st_tracks_correct(StTracks *tracks, gint64 deadline);
/* The common motion at a corrected position; otherwise NaN. */
StShift st_tracks_drift(const StTracks *tracks, int position);
