/* The units in which a table's positions and times are shown and measured. */
#pragma once

#include "results/tracks.h"

/* What a pixel's width and height are in st_length_unit(). */
static inline StPoint st_length_scale(const StUnits *units) {
    return units->pixel_size_um > 0 ? (StPoint){units->pixel_size_um, units->pixel_height_um}
                                    : (StPoint){1, 1};
}

static inline const char *st_length_unit(const StUnits *units) {
    return units->pixel_size_um > 0 ? "µm" : "px";
}

static inline const char *st_time_unit(const StUnits *units) {
    return units->timed ? "s" : "frame";
}

/* How many of a track's rows can be used. */
static inline int st_view_length(const StTrackView *view) {
    return view->shifts ? view->corrected : view->filled;
}

/* In pixels, less any drift, whatever the status. NaN where there is none. */
static inline StShift st_view_displacement(const StTrackView *view, size_t position) {
    const StRecord *record = &view->records[position];
    StShift drift = view->shifts ? view->shifts[position] : (StShift){0, 0};
    return (StShift){record->dx - drift.x, record->dy - drift.y};
}

static inline StShift st_view_trusted_displacement(const StTrackView *view, size_t position) {
    return st_status_is_trusted(view->records[position].status)
               ? st_view_displacement(view, position)
               : (StShift){NAN, NAN};
}
