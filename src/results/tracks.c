/* The table's frames and regions, and reading from it. */
#include "results/tracks-private.h"

static uint64_t new_edition(void) {
    static uint64_t editions;
    return __atomic_add_fetch(&editions, 1, __ATOMIC_RELAXED);
}

static void clear_frames(void *data) {
    StFrames *frames = data;
    g_mutex_clear(&frames->lock);
    g_free(frames->indices);
    g_free(frames->repeated);
    g_free(frames->trouble);
}

void st_frames_unref(StFrames *frames) {
    g_atomic_rc_box_release_full(frames, clear_frames);
}

StColumn *st_column_new(void) {
    return g_atomic_rc_box_new0(StColumn);
}

static void clear_column(void *data) {
    StColumn *column = data;
    g_free(column->records);
    g_free(column->warps);
    g_free(column->shifts);
}

void st_column_unref(StColumn *column) {
    g_atomic_rc_box_release_full(column, clear_column);
}

static void clear_track(void *track) {
    st_column_unref(((StTrack *)track)->column);
}

static StTracks *new_table(StFrames *frames) {
    StTracks *tracks = g_atomic_rc_box_new0(StTracks);
    tracks->frames = frames;
    tracks->times = g_new(double, frames->count);
    tracks->units = (StUnits){.pixel_size_um = NAN, .pixel_height_um = NAN};
    tracks->labels = st_labels_new();
    tracks->tracks = g_array_new(FALSE, FALSE, sizeof(StTrack));
    g_array_set_clear_func(tracks->tracks, clear_track);
    return tracks;
}

StTracks *st_tracks_new_for_frames(int *indices, int count) {
    StFrames *frames = g_atomic_rc_box_new0(StFrames);
    g_mutex_init(&frames->lock);
    frames->count = count;
    frames->indices = indices;
    frames->reference_first = frames->reference_last = G_MAXINT;
    frames->repeated = g_new0(int, count);
    frames->trouble = g_new0(int, count);
    StTracks *tracks = new_table(frames);
    for (int i = 0; i < count; i++)
        tracks->times[i] = indices[i];
    return tracks;
}

StTracks *st_tracks_new(StSource *source, const StFramePlan *plan) {
    int *indices = g_new(int, plan->count);
    for (int i = 0; i < plan->count; i++)
        indices[i] = plan->first + i * plan->step;
    StTracks *tracks = st_tracks_new_for_frames(indices, plan->count);
    tracks->frames->reference_first = plan->reference_first;
    tracks->frames->reference_last = plan->reference_last;
    st_tracks_calibrate(tracks, source);
    return tracks;
}

StTracks *st_tracks_ref(StTracks *tracks) {
    return g_atomic_rc_box_acquire(tracks);
}

static void clear_table(void *data) {
    StTracks *tracks = data;
    st_correction_clear(&tracks->correction);
    g_array_unref(tracks->tracks);
    g_array_unref(tracks->labels);
    g_free(tracks->times);
    st_frames_unref(tracks->frames);
}

void st_tracks_unref(StTracks *tracks) {
    if (tracks)
        g_atomic_rc_box_release_full(tracks, clear_table);
}

StTracks *st_tracks_snapshot(const StTracks *tracks) {
    StTracks *copy = new_table(g_atomic_rc_box_acquire(tracks->frames));
    memcpy(copy->times, tracks->times, sizeof(double) * (size_t)tracks->frames->count);
    copy->units = tracks->units;
    copy->is_snapshot = true;
    for (int i = 0; i < st_tracks_count(tracks); i++) {
        StLabel label = *st_tracks_label(tracks, i);
        label.name = g_strdup(label.name);
        st_tracks_adopt(copy, i, label,
                        g_atomic_rc_box_acquire(st_tracks_entry(tracks, i)->column));
        st_tracks_entry(copy, i)->limit = st_tracks_view(tracks, i).filled;
    }
    st_tracks_set_drift(copy, tracks->correction.references, NULL);
    copy->uses_loaded_shifts = tracks->uses_loaded_shifts;
    return copy;
}

const StUnits *st_tracks_units(const StTracks *tracks) {
    return &tracks->units;
}

void st_tracks_renew(StTracks *tracks) {
    for (int i = 0; i < st_tracks_count(tracks); i++)
        st_tracks_entry(tracks, i)->edition = new_edition();
}

void st_tracks_calibrate(StTracks *tracks, StSource *source) {
    const StSourceInfo *info = st_source_info(source);
    tracks->units = (StUnits){
        .pixel_size_um = info->pixel_size_um,
        .pixel_height_um = info->pixel_height_um > 0 ? info->pixel_height_um : info->pixel_size_um,
        .timed = info->time_source != ST_TIME_NONE,
        .time_source = info->time_source,
    };
    for (int i = 0; i < tracks->frames->count; i++) {
        int frame = tracks->frames->indices[i];
        tracks->times[i] = tracks->units.timed ? st_source_time(source, frame) : frame;
    }
    st_tracks_renew(tracks);
}

void st_tracks_override_units(StTracks *tracks, double pixel_size_um, double interval_s) {
    if (pixel_size_um > 0)
        tracks->units.pixel_size_um = tracks->units.pixel_height_um = pixel_size_um;
    if (interval_s > 0) {
        tracks->units.timed = true;
        tracks->units.time_source = ST_TIME_USER;
        for (int i = 0; i < tracks->frames->count; i++)
            tracks->times[i] = tracks->frames->indices[i] * interval_s;
    }
    st_tracks_renew(tracks);
}

int st_tracks_frame_count(const StTracks *tracks) {
    return tracks->frames->count;
}

int st_tracks_frame(const StTracks *tracks, int position) {
    return tracks->frames->indices[position];
}

int st_tracks_position(const StTracks *tracks, int frame) {
    int low = 0, high = tracks->frames->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (tracks->frames->indices[middle] <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

const double *st_tracks_times(const StTracks *tracks) {
    return tracks->times;
}

bool st_tracks_is_repeated(const StTracks *tracks, int position) {
    return g_atomic_int_get(&tracks->frames->repeated[position]);
}

int st_tracks_trouble(const StTracks *tracks, int position) {
    return g_atomic_int_get(&tracks->frames->trouble[position]);
}

int st_tracks_count(const StTracks *tracks) {
    return (int)tracks->tracks->len;
}

const GArray *st_tracks_labels(const StTracks *tracks) {
    return tracks->labels;
}

const StLabel *st_tracks_label(const StTracks *tracks, int track) {
    return &g_array_index(tracks->labels, StLabel, track);
}

void st_tracks_adopt(StTracks *tracks, int track, StLabel label, StColumn *column) {
    StTrack entry = {column, G_MAXINT, new_edition()};
    g_array_insert_val(tracks->labels, (guint)track, label);
    g_array_insert_val(tracks->tracks, (guint)track, entry);
}

static void renumber_from(StTracks *tracks, int track) {
    for (int i = track; i < st_tracks_count(tracks); i++)
        g_array_index(tracks->labels, StLabel, i).id = i;
    st_tracks_set_drift(tracks, NULL, NULL);
}

void st_tracks_insert(StTracks *tracks, int track, const StRegion *region) {
    st_tracks_adopt(tracks, track, st_label_of_region(region, track), st_column_new());
    renumber_from(tracks, track);
}

void st_tracks_remove(StTracks *tracks, int track) {
    st_tracks_set_drift(tracks, NULL, NULL);
    st_tracks_clear(tracks, track);
    g_array_remove_index(tracks->labels, (guint)track);
    g_array_remove_index(tracks->tracks, (guint)track);
    renumber_from(tracks, track);
}

void st_tracks_relabel(StTracks *tracks, int track, const StRegion *region) {
    StLabel *label = &g_array_index(tracks->labels, StLabel, track);
    g_free(label->name);
    *label = st_label_of_region(region, label->id);
    st_tracks_entry(tracks, track)->edition = new_edition();
    st_tracks_set_drift(tracks, NULL, NULL);
}

static void retire(StFrames *frames, StColumn *column) {
    g_mutex_lock(&frames->lock);
    column->retired = true;
    for (int i = 0; column->trouble > 0; i++)
        if (st_status_is_trouble(column->records[i].status)) {
            g_atomic_int_add(&frames->trouble[i], -1);
            column->trouble--;
        }
    g_mutex_unlock(&frames->lock);
}

void st_tracks_clear(StTracks *tracks, int track) {
    StTrack *entry = st_tracks_entry(tracks, track);
    if (!tracks->is_snapshot)
        retire(tracks->frames, entry->column);
    st_column_unref(entry->column);
    *entry = (StTrack){st_column_new(), G_MAXINT, new_edition()};
    st_tracks_restart_drift(tracks);
}

StTrackView st_tracks_view(const StTracks *tracks, int track) {
    const StTrack *entry = st_tracks_entry(tracks, track);
    const StColumn *column = entry->column;
    const StCorrection *correction = &tracks->correction;
    int filled = g_atomic_int_get(&column->filled);
    StTrackView view = {.filled = MIN(filled, entry->limit), .edition = entry->edition};
    if (view.filled > 0) {
        view.records = column->records;
        view.warps = column->warps;
    }
    if (correction->estimator) {
        view.shifts = correction->groups->pdata[st_drift_group(correction->estimator, track)];
        view.corrected = correction->done;
        view.is_reference = st_drift_is_named(correction->estimator, track);
    } else if (tracks->uses_loaded_shifts && column->shifts) {
        view.shifts = column->shifts;
        view.corrected = view.filled;
        view.is_reference = column->is_reference;
    }
    return view;
}

StRow st_tracks_row(const StTracks *tracks, int track, int position) {
    StTrackView view = st_tracks_view(tracks, track);
    return position >= 0 && position < view.filled
               ? st_record_unpack(&view.records[position])
               : (StRow){NAN, NAN, NAN, NAN, NAN, ST_STATUS_PENDING};
}

int st_tracks_filled(const StTracks *tracks) {
    int filled = st_tracks_count(tracks) ? tracks->frames->count : 0;
    for (int i = 0; i < st_tracks_count(tracks); i++) {
        int own = st_tracks_view(tracks, i).filled;
        filled = MIN(filled, own);
    }
    return filled;
}
