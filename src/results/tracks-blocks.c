/* Row blocks into the table, and out of it again. */
#include "core/error.h"
#include "results/tracks-private.h"

struct StTracksFeed {
    StFrames *frames;
    GPtrArray *columns;
    int filled;
};

StTracksFeed *st_tracks_feed_new(StTracks *tracks, const int *which, int count) {
    StTracksFeed *feed = g_new0(StTracksFeed, 1);
    feed->frames = g_atomic_rc_box_acquire(tracks->frames);
    feed->columns = g_ptr_array_new_with_free_func((GDestroyNotify)st_column_unref);
    for (int i = 0; i < count; i++) {
        int track = which ? which[i] : i;
        st_tracks_clear(tracks, track);
        g_ptr_array_add(feed->columns,
                        g_atomic_rc_box_acquire(st_tracks_entry(tracks, track)->column));
    }
    return feed;
}

void st_tracks_feed_free(StTracksFeed *feed) {
    if (!feed)
        return;
    g_ptr_array_unref(feed->columns);
    st_frames_unref(feed->frames);
    g_free(feed);
}

static bool fill_column(StFrames *frames, StColumn *column, const StRowBlock *block, int region) {
    if (!column->records) {
        column->records = g_try_new(StRecord, frames->count);
        column->warps = block->warps ? g_try_new(StWarp, frames->count) : NULL;
    }
    if (!column->records || (block->warps && !column->warps))
        return false;
    int first = column->filled;
    for (int i = 0; i < block->frame_count; i++) {
        size_t index = (size_t)i * (size_t)block->region_count + (size_t)region;
        column->records[first + i] = st_record_pack(&block->rows[index]);
        if (block->warps)
            column->warps[first + i] = block->warps[index];
        if (st_status_is_trouble(block->rows[index].status)) {
            g_atomic_int_inc(&frames->trouble[first + i]);
            column->trouble++;
        }
    }
    g_atomic_int_set(&column->filled, first + block->frame_count);
    return true;
}

bool st_tracks_feed_sink(const StRowBlock *block, void *data, GError **error) {
    StTracksFeed *feed = data;
    StFrames *frames = feed->frames;
    g_return_val_if_fail(block->region_count == (int)feed->columns->len, false);
    g_return_val_if_fail(block->frame_count <= frames->count - feed->filled, false);
    for (int i = 0; i < block->frame_count; i++)
        g_atomic_int_set(&frames->repeated[feed->filled + i], block->frames[i].repeated);
    feed->filled += block->frame_count;

    bool stored = true;
    for (int i = 0; stored && i < block->region_count; i++) {
        StColumn *column = feed->columns->pdata[i];
        g_mutex_lock(&frames->lock);
        stored = column->retired || fill_column(frames, column, block, i);
        g_mutex_unlock(&frames->lock);
    }
    return stored ||
           st_fail(error, ST_ERROR_LIMIT, _("There is not enough memory to keep all the tracks"));
}

int st_tracks_tile_frames(const StTracks *tracks) {
    enum {
        TILE_ROWS = 1 << 14
    };
    return MAX(TILE_ROWS / MAX(st_tracks_count(tracks), 1), 4);
}

void st_tracks_gather(const StTracks *tracks, int first, int count, StRow *rows, StWarp *warps) {
    size_t regions = (size_t)st_tracks_count(tracks);
    for (size_t region = 0; region < regions; region++) {
        const StColumn *column = st_tracks_entry(tracks, (int)region)->column;
        for (int i = 0; i < count; i++) {
            rows[i * regions + region] = st_record_unpack(&column->records[first + i]);
            if (warps)
                warps[i * regions + region] =
                    column->warps ? column->warps[first + i] : (StWarp){1, 0, 0, 1};
        }
    }
}

bool st_tracks_replay(const StTracks *tracks, StRowSink sink, void *data, GCancellable *cancellable,
                      GError **error) {
    int regions = st_tracks_count(tracks), filled = st_tracks_filled(tracks);
    int tile = st_tracks_tile_frames(tracks);
    bool warped = false;
    for (int i = 0; i < regions; i++)
        warped |= st_tracks_view(tracks, i).warps != NULL;
    g_autofree StFrameInfo *frames = g_new(StFrameInfo, tile);
    g_autofree StRow *rows = g_new0(StRow, (size_t)tile * regions);
    g_autofree StWarp *warps = warped ? g_new(StWarp, (size_t)tile * regions) : NULL;
    for (int first = 0; first < filled; first += tile) {
        StRowBlock block = {MIN(tile, filled - first), regions, frames, rows, warps};
        st_tracks_gather(tracks, first, block.frame_count, rows, warps);
        for (int i = 0; i < block.frame_count; i++)
            frames[i] = (StFrameInfo){
                .index = st_tracks_frame(tracks, first + i),
                .time_s = tracks->units.timed ? tracks->times[first + i] : NAN,
                .damaged = rows[(size_t)i * regions].status == ST_STATUS_UNREADABLE,
                .repeated = st_tracks_is_repeated(tracks, first + i),
            };
        if (g_cancellable_set_error_if_cancelled(cancellable, error) || !sink(&block, data, error))
            return false;
    }
    return true;
}
