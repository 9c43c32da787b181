/* Reads a table back from CSV. Rows may come in any order, and some may have been deleted. */
#include "core/error.h"
#include "core/table.h"
#include "results/tracks-private.h"

/* Cells per row, past which a file is too sparse to be one of ours. */
enum {
    MOST_CELLS_PER_ROW = 64,
    FREE_CELLS = 1 << 24,
    ABSENT = 0xff, /* the status of a cell that no row has filled */
};

typedef enum {
    ID,
    FRAME,
    TIME,
    X,
    Y,
    DX,
    DY,
    SCORE,
    SIGMA_X,
    SIGMA_Y,
    STATUS,
    REPEATED,
    NAME,
    DX_UM,
    DY_UM,
    DX_CORRECTED,
    DY_CORRECTED,
    DRIFT_X,
    DRIFT_Y,
    REFERENCE,
    TIME_SOURCE,
    FIELD_COUNT,
} Field;

static const char *const field_names[FIELD_COUNT] = {
    "track_id|particle",
    "frame",
    "time_s",
    "x",
    "y",
    "dx",
    "dy",
    "score",
    "sigma_x",
    "sigma_y",
    "status",
    "repeated",
    "name",
    "dx_um",
    "dy_um",
    "dx_corrected",
    "dy_corrected",
    "drift_x",
    "drift_y",
    "drift_reference",
    "time_source",
};

/* Frames and tracks both start with their number, and get slots in the order met. */
typedef struct {
    GArray *items;
    GHashTable *slots; /* number to slot + 1 */
    guint last;
} Roll;

typedef struct {
    int index, slot;
    double time;
    bool repeated;
} Frame;

typedef struct {
    StLabel label;
    bool has_centre, is_reference;
    guint length, capacity;
    StRecord *records;
    StShift *shifts;
} Track;

/* Fits micrometres = size × pixels. */
typedef struct {
    double products, squares;
} Ratio;

typedef struct {
    StTable *table;
    int columns[FIELD_COUNT];
    bool corrected;
    Roll frames, tracks;
    size_t rows, cells;
    Ratio across, down;
    StTimeSource time_source;
} Loader;

static void clear_track(void *data) {
    Track *track = data;
    g_free(track->label.name);
    g_free(track->records);
    g_free(track->shifts);
}

static void clear_loader(Loader *loader) {
    st_table_free(loader->table);
    g_array_unref(loader->frames.items);
    g_array_unref(loader->tracks.items);
    g_hash_table_unref(loader->frames.slots);
    g_hash_table_unref(loader->tracks.slots);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loader, clear_loader)

static Roll new_roll(size_t item_size) {
    return (Roll){g_array_new(FALSE, TRUE, (guint)item_size), g_hash_table_new(NULL, NULL), 0};
}

/* Finds or adds the item, and leaves its slot in `last`. */
static inline void *look_up(Roll *roll, size_t item_size, int number, bool *is_new) {
    guint count = roll->items->len;
    *is_new = false;
    for (guint slot = roll->last; slot < MIN(roll->last + 2, count); slot++)
        if (*(int *)(roll->items->data + slot * item_size) == number)
            return roll->items->data + (roll->last = slot) * item_size;
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(roll->slots, GINT_TO_POINTER(number)));
    *is_new = !found;
    if (*is_new) {
        found = count + 1;
        g_array_set_size(roll->items, found);
        g_hash_table_insert(roll->slots, GINT_TO_POINTER(number), GUINT_TO_POINTER(found));
    }
    roll->last = found - 1;
    int *item = (int *)(roll->items->data + roll->last * item_size);
    *item = number;
    return item;
}

static const char *text_of(const Loader *loader, Field field) {
    return st_table_text(loader->table, loader->columns[field]);
}

static bool read_numbers(Loader *loader, Field first, int count, double *values, GError **error) {
    for (int i = 0; i < count; i++)
        if (!st_table_number(loader->table, loader->columns[first + i], &values[i], error))
            return false;
    return true;
}

static bool read_flag(Loader *loader, Field field, bool *flag, GError **error) {
    const char *text = text_of(loader, field);
    double value = g_ascii_strcasecmp(text, "true") == 0;
    if (!value && g_ascii_strcasecmp(text, "false") != 0 &&
        !read_numbers(loader, field, 1, &value, error))
        return false;
    *flag = value > 0;
    return true;
}

static bool read_status(Loader *loader, bool placed, StStatus *status, GError **error) {
    const char *word = text_of(loader, STATUS);
    *status = placed ? ST_STATUS_OK : ST_STATUS_LOST;
    if (loader->columns[STATUS] < 0 || (placed && strcmp(word, "ok") == 0))
        return true;
    for (int i = 0; i < ST_STATUS_COUNT; i++)
        if (g_ascii_strcasecmp(word, st_status_name(i)) == 0) {
            /* A user who empties a position means it not to be used. */
            *status = placed || !st_status_has_position(i) ? (StStatus)i : ST_STATUS_LOST;
            return true;
        }
    return (!placed && !*word) ||
           st_table_fail(loader->table, error, _("“%s” is not a status"), word);
}

static bool read_frame(Loader *loader, Frame *frame, GError **error) {
    frame->slot = (int)loader->frames.last;
    for (int i = ST_TIME_ACQUISITION; !loader->time_source && i <= ST_TIME_USER; i++)
        if (g_ascii_strcasecmp(text_of(loader, TIME_SOURCE), st_time_source_name(i)) == 0)
            loader->time_source = i;
    if (!read_numbers(loader, TIME, 1, &frame->time, error))
        return false;
    if (fabs(frame->time) > 1e12)
        return st_table_fail(loader->table, error, _("The time is too large to be in seconds"));
    return read_flag(loader, REPEATED, &frame->repeated, error);
}

static bool read_track(Loader *loader, Track *track, GError **error) {
    if (loader->tracks.items->len > ST_MAX_REGIONS)
        return st_table_fail(loader->table, error, _("There are more than %d tracks"),
                             ST_MAX_REGIONS);
    if (*text_of(loader, NAME))
        track->label.name = st_table_dup_label(loader->table, loader->columns[NAME]);
    track->label.centre = (StPoint){NAN, NAN};
    track->label.start_frame = ST_START_AT_REFERENCE;
    return read_flag(loader, REFERENCE, &track->is_reference, error);
}

static bool lengthen(Loader *loader, Track *track, guint length, GError **error) {
    if (length <= track->length)
        return true;
    loader->cells += length - track->length;
    if (loader->cells > FREE_CELLS + MOST_CELLS_PER_ROW * loader->rows)
        return st_table_fail(loader->table, error,
                             _("Too many rows are missing: each track needs one in most frames"));
    if (length > track->capacity) {
        track->capacity = MAX(length, 2 * track->capacity);
        StRecord *records = g_try_renew(StRecord, track->records, track->capacity);
        StShift *shifts =
            loader->corrected ? g_try_renew(StShift, track->shifts, track->capacity) : NULL;
        track->records = records ? records : track->records;
        track->shifts = shifts ? shifts : track->shifts;
        if (!records || (loader->corrected && !shifts))
            return st_fail(error, ST_ERROR_LIMIT,
                           _("There is not enough memory to keep all the tracks"));
    }
    for (; track->length < length; track->length++) {
        track->records[track->length] = (StRecord){NAN, NAN, ST_NO_SCORE, 0, 0, ABSENT};
        if (track->shifts)
            track->shifts[track->length] = (StShift){NAN, NAN};
    }
    return true;
}

static void add_to_ratio(Ratio *ratio, double pixels, double micrometres) {
    if (isnan(pixels + micrometres))
        return;
    ratio->products += pixels * micrometres;
    ratio->squares += pixels * pixels;
}

/* The first position tells the centre. Without dx and dy, it also is the reference. */
static bool read_displacement(Loader *loader, Track *track, double *moved, GError **error) {
    bool relative = loader->columns[DX] >= 0;
    double place[2] = {NAN, NAN};
    if (!read_numbers(loader, DX, 2, moved, error) ||
        (!(relative && track->has_centre) && !read_numbers(loader, X, 2, place, error)))
        return false;
    if (!track->has_centre && !isnan(place[0] + place[1] + (relative ? moved[0] + moved[1] : 0))) {
        track->label.centre = relative ? (StPoint){place[0] - moved[0], place[1] - moved[1]}
                                       : (StPoint){place[0], place[1]};
        track->has_centre = true;
    }
    if (!relative) {
        moved[0] = place[0] - track->label.centre.x;
        moved[1] = place[1] - track->label.centre.y;
    }
    if (fabs(moved[0]) + fabs(moved[1]) > 1e9 || fabs(place[0]) + fabs(place[1]) > 1e9)
        return st_table_fail(loader->table, error, _("The position is too far to be in pixels"));
    return true;
}

static bool read_shift(Loader *loader, const double *moved, StShift *shift, GError **error) {
    bool given = loader->columns[DRIFT_X] >= 0 && loader->columns[DRIFT_Y] >= 0;
    double values[2];
    if (!read_numbers(loader, given ? DRIFT_X : DX_CORRECTED, 2, values, error))
        return false;
    if (fabs(values[0]) + fabs(values[1]) < 1e9)
        *shift = given ? (StShift){(float)values[0], (float)values[1]}
                       : (StShift){(float)(moved[0] - values[0]), (float)(moved[1] - values[1])};
    return true;
}

static bool read_row(Loader *loader, GError **error) {
    int id, index;
    if (!st_table_int(loader->table, loader->columns[ID], &id, error) ||
        !st_table_int(loader->table, loader->columns[FRAME], &index, error))
        return false;
    if (id < 0 || index < 0)
        return st_table_fail(loader->table, error, _("Tracks and frames count from 0"));
    bool new_frame, new_track;
    Frame *frame = look_up(&loader->frames, sizeof(Frame), index, &new_frame);
    Track *track = look_up(&loader->tracks, sizeof(Track), id, &new_track);
    guint slot = loader->frames.last;
    loader->rows++;
    if ((new_frame && !read_frame(loader, frame, error)) ||
        (new_track && !read_track(loader, track, error)) ||
        !lengthen(loader, track, slot + 1, error))
        return false;
    if (track->records[slot].status != ABSENT)
        return st_table_fail(loader->table, error, _("Track %d has a second row for frame %d"), id,
                             index);

    double moved[2], quality[3], micrometres[2];
    StStatus status;
    if (!read_displacement(loader, track, moved, error) ||
        !read_numbers(loader, SCORE, 3, quality, error) ||
        !read_numbers(loader, DX_UM, 2, micrometres, error) ||
        !read_status(loader, !isnan(moved[0] + moved[1]), &status, error))
        return false;
    StRow row = {(float)moved[0],   (float)moved[1],   (float)quality[0],
                 (float)quality[1], (float)quality[2], status};
    track->records[slot] = st_record_pack(&row);
    add_to_ratio(&loader->across, moved[0], micrometres[0]);
    add_to_ratio(&loader->down, moved[1], micrometres[1]);
    return !loader->corrected || read_shift(loader, moved, &track->shifts[slot], error);
}

static int by_number(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* Returns the items in the frames' rising order, and frees the old ones. */
static void *reorder(void *items, size_t size, const GArray *frames) {
    char *sorted = g_malloc_n(frames->len, size);
    for (guint i = 0; i < frames->len; i++)
        memcpy(sorted + i * size, (char *)items + g_array_index(frames, Frame, i).slot * size,
               size);
    g_free(items);
    return sorted;
}

static void adopt_track(StTracks *tracks, Track *track) {
    StFrames *frames = tracks->frames;
    StColumn *column = st_column_new();
    column->filled = frames->count;
    column->records = g_steal_pointer(&track->records);
    column->shifts = g_steal_pointer(&track->shifts);
    column->is_reference = track->is_reference;
    for (int i = 0; i < frames->count; i++) {
        StRecord *record = &column->records[i];
        record->status = record->status == ABSENT ? ST_STATUS_LOST : record->status;
        frames->trouble[i] += st_status_is_trouble(record->status);
        column->trouble += st_status_is_trouble(record->status);
        if (record->status == ST_STATUS_PENDING && frames->indices[i] < G_MAXINT)
            track->label.start_frame = frames->indices[i] + 1;
    }
    st_tracks_adopt(tracks, st_tracks_count(tracks), track->label, column);
    track->label.name = NULL;
}

/* The first frame on which a track that was never pending has not moved at all, or -1. */
static int frame_at_rest(const StTracks *tracks, int track) {
    if (st_tracks_label(tracks, track)->start_frame != ST_START_AT_REFERENCE)
        return -1;
    for (int i = 0; i < tracks->frames->count; i++) {
        StRow row = st_tracks_row(tracks, track, i);
        if (row.status == ST_STATUS_OK && row.dx == 0 && row.dy == 0)
            return tracks->frames->indices[i];
    }
    return -1;
}

/* A CSV names neither its reference nor a start on its first frame, but its zeros show both. */
static void infer_reference(StTracks *tracks) {
    StFrames *frames = tracks->frames;
    int reference = -1;
    for (int i = 0; i < st_tracks_count(tracks); i++) {
        int frame = frame_at_rest(tracks, i);
        reference = MAX(reference, frame);
    }
    if (reference < 0)
        return;
    frames->reference_first = frames->reference_last = reference;
    for (int i = 0; reference > frames->indices[0] && i < st_tracks_count(tracks); i++)
        if (frame_at_rest(tracks, i) == frames->indices[0])
            g_array_index(tracks->labels, StLabel, i).start_frame = frames->indices[0];
}

/* Pixels count as square unless the two ratios differ by more than rounding explains. */
static void set_pixel_size(StUnits *units, Ratio across, Ratio down) {
    double width = across.products / across.squares, height = down.products / down.squares;
    double doubt = 1e-4 / sqrt(fmin(across.squares, down.squares));
    if (!(fabs(width / height - 1) > doubt))
        width = height = (across.products + down.products) / (across.squares + down.squares);
    if (width > 0 && height > 0 && isfinite(width + height)) {
        units->pixel_size_um = width;
        units->pixel_height_um = height;
    }
}

static bool set_times(StTracks *tracks, const Loader *loader, const char *path, GError **error) {
    const GArray *frames = loader->frames.items;
    for (guint i = 0; i < frames->len; i++) {
        tracks->frames->repeated[i] = g_array_index(frames, Frame, i).repeated;
        tracks->units.timed |= !isnan(g_array_index(frames, Frame, i).time);
    }
    for (guint i = 0; tracks->units.timed && i < frames->len; i++) {
        const Frame *frame = &g_array_index(frames, Frame, i);
        if (isnan(frame->time))
            return st_fail(error, ST_ERROR_INPUT, _("In “%s”, frame %d has no time, but others do"),
                           path, frame->index);
        tracks->times[i] = frame->time;
        tracks->units.time_source = loader->time_source;
    }
    return true;
}

static StTracks *build_table(Loader *loader, const char *path, GError **error) {
    GArray *frames = loader->frames.items;
    g_array_sort(frames, by_number);
    g_array_sort(loader->tracks.items, by_number);
    int *indices = g_new(int, frames->len);
    bool in_order = true;
    for (guint i = 0; i < frames->len; i++) {
        indices[i] = g_array_index(frames, Frame, i).index;
        in_order &= g_array_index(frames, Frame, i).slot == (int)i;
    }
    g_autoptr(StTracks) tracks = st_tracks_new_for_frames(indices, (int)frames->len);
    for (guint i = 0; i < loader->tracks.items->len; i++) {
        Track *track = &g_array_index(loader->tracks.items, Track, i);
        if (!lengthen(loader, track, frames->len, error))
            return NULL;
        if (!in_order)
            track->records = reorder(track->records, sizeof(StRecord), frames);
        if (!in_order && track->shifts)
            track->shifts = reorder(track->shifts, sizeof(StShift), frames);
        adopt_track(tracks, track);
    }
    if (loader->columns[DX] >= 0)
        infer_reference(tracks);
    tracks->uses_loaded_shifts = loader->corrected;
    set_pixel_size(&tracks->units, loader->across, loader->down);
    return set_times(tracks, loader, path, error) ? g_steal_pointer(&tracks) : NULL;
}

StTracks *st_tracks_load(const char *path, GError **error) {
    const char *const required[] = {field_names[ID], field_names[FRAME], "x", "y", NULL};
    g_auto(Loader) loader = {.table = st_table_open(path, required, error),
                             .frames = new_roll(sizeof(Frame)),
                             .tracks = new_roll(sizeof(Track))};
    g_array_set_clear_func(loader.tracks.items, clear_track);
    if (!loader.table)
        return NULL;
    int *columns = loader.columns;
    for (int i = 0; i < FIELD_COUNT; i++)
        columns[i] = st_table_column(loader.table, field_names[i]);
    if (columns[DX] < 0 || columns[DY] < 0)
        columns[DX] = columns[DY] = -1;
    loader.corrected = columns[DX_CORRECTED] >= 0 && columns[DY_CORRECTED] >= 0;

    g_autoptr(GError) failure = NULL;
    while (st_table_next(loader.table, &failure) && read_row(&loader, &failure))
        continue;
    if (!failure && loader.rows == 0)
        g_set_error(&failure, ST_ERROR, ST_ERROR_INPUT, _("“%s” has a header but no rows"), path);
    if (!failure)
        return build_table(&loader, path, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}
