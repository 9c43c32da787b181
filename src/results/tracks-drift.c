/* The table's drift: the CSV writer's estimator, run over stored rows. */
#include "results/tracks-private.h"

void st_correction_clear(StCorrection *correction) {
    g_free(correction->references);
    st_drift_free(correction->estimator);
    g_free(correction->common);
    if (correction->groups)
        g_ptr_array_unref(correction->groups);
    *correction = (StCorrection){0};
}

bool st_tracks_set_drift(StTracks *tracks, const char *references, GError **error) {
    StCorrection *correction = &tracks->correction;
    if (!tracks->uses_loaded_shifts && g_strcmp0(references, correction->references) == 0)
        return true;
    StDrift *estimator = references ? st_drift_new(tracks->labels, references, error) : NULL;
    if (references && !estimator)
        return false;
    st_correction_clear(correction);
    tracks->uses_loaded_shifts = false;
    st_tracks_renew(tracks);
    if (!references)
        return true;

    st_drift_set_origin(estimator, tracks->frames->reference_first, tracks->frames->reference_last);
    int frames = st_tracks_frame_count(tracks);
    *correction = (StCorrection){.references = g_strdup(references),
                                 .estimator = estimator,
                                 .common = g_new(StShift, frames),
                                 .groups = g_ptr_array_new_with_free_func(g_free)};
    for (int i = 0; i < st_tracks_count(tracks); i++)
        g_ptr_array_add(correction->groups,
                        st_drift_group(estimator, i) == i ? g_new(StShift, frames) : NULL);
    return true;
}

void st_tracks_restart_drift(StTracks *tracks) {
    if (tracks->correction.done == 0)
        return;
    g_autofree char *references = g_strdup(tracks->correction.references);
    st_correction_clear(&tracks->correction);
    st_tracks_set_drift(tracks, references, NULL);
}

bool st_tracks_has_drift(const StTracks *tracks) {
    return tracks->correction.estimator || tracks->uses_loaded_shifts;
}

bool st_tracks_correct(StTracks *tracks, gint64 deadline) {
    StCorrection *correction = &tracks->correction;
    int filled = correction->estimator ? st_tracks_filled(tracks) : 0;
    if (correction->done >= filled)
        return true;
    size_t regions = (size_t)st_tracks_count(tracks);
    int tile = st_tracks_tile_frames(tracks);
    g_autofree StRow *rows = g_new(StRow, tile * regions);
    g_autofree StShift *shifts = g_new(StShift, regions);
    do {
        int count = MIN(tile, filled - correction->done);
        st_tracks_gather(tracks, correction->done, count, rows, NULL);
        for (int i = 0; i < count; i++) {
            int position = correction->done++;
            correction->common[position] =
                st_drift_step(correction->estimator, st_tracks_frame(tracks, position),
                              &rows[i * regions], shifts);
            for (size_t region = 0; region < regions; region++)
                if (correction->groups->pdata[region])
                    ((StShift *)correction->groups->pdata[region])[position] = shifts[region];
        }
    } while (correction->done < filled && (!deadline || g_get_monotonic_time() < deadline));
    return correction->done == filled;
}

/* A CSV holds each region's own correction. Their mean is the common one. */
static StShift mean_loaded_shift(const StTracks *tracks, int position) {
    StPoint sum = {0, 0};
    double count = 0;
    for (int i = 0; i < st_tracks_count(tracks); i++) {
        const StShift *shifts = st_tracks_entry(tracks, i)->column->shifts;
        if (shifts && isfinite(shifts[position].x) &&
            st_tracks_label(tracks, i)->start_frame == ST_START_AT_REFERENCE) {
            sum = (StPoint){sum.x + shifts[position].x, sum.y + shifts[position].y};
            count++;
        }
    }
    return count ? (StShift){(float)(sum.x / count), (float)(sum.y / count)} : (StShift){NAN, NAN};
}

StShift st_tracks_drift(const StTracks *tracks, int position) {
    if (position < 0 || position >= st_tracks_frame_count(tracks))
        return (StShift){NAN, NAN};
    if (tracks->uses_loaded_shifts)
        return mean_loaded_shift(tracks, position);
    return position < tracks->correction.done ? tracks->correction.common[position]
                                              : (StShift){NAN, NAN};
}
