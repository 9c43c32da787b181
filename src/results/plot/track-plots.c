/* The series that a track table offers. */
#include "core/error.h"
#include "results/median.h"
#include "results/plot/layer.h"
#include "results/units.h"

typedef struct {
    StTrackView view;
    StPoint origin; /* added to displacements */
    char *name;
} Shown;

typedef struct {
    StTracks *tracks;
    StPlotKind kind;
    StPoint scale;
    GArray *shown; /* of Shown, beside the series */

    int position;         /* of the field */
    double magnification; /* of its arrows */
    int busiest, searched;
    double most_motion;
} TrackPlot;

static const Shown *shown_of(const StSeries *series) {
    return &g_array_index(((const TrackPlot *)series->data)->shown, Shown, series->key);
}

static inline float quantity_of(StPlotKind kind, StShift pixels, StShift scale) {
    float x = pixels.x * scale.x, y = pixels.y * scale.y;
    return kind == ST_PLOT_DX ? x : kind == ST_PLOT_DY ? y : sqrtf(x * x + y * y);
}

static void read_quantity(const StSeries *series, int first, int count, int stride,
                          G_GNUC_UNUSED float *x, float *y) {
    const TrackPlot *plot = series->data;
    const StTrackView view = shown_of(series)->view;
    const StPlotKind kind = plot->kind;
    StShift scale = {(float)plot->scale.x, (float)plot->scale.y};
    for (size_t i = 0, position = first; i < (size_t)count; i++, position += stride)
        y[i] = kind == ST_PLOT_SCORE
                   ? st_score_decode(view.records[position].score)
                   : quantity_of(kind, st_view_trusted_displacement(&view, position), scale);
}

static StSampleDetail detail_of(const StSeries *series, int index) {
    const TrackPlot *plot = series->data;
    const StTrackView *view = &shown_of(series)->view;
    StRow row = st_record_unpack(&view->records[index]);
    StShift scale = {(float)plot->scale.x, (float)plot->scale.y};
    float sigma = quantity_of(plot->kind, (StShift){row.sigma_x, row.sigma_y}, scale);
    return (StSampleDetail){
        plot->kind == ST_PLOT_DISTANCE ? sigma / (float)G_SQRT2 : sigma,
        row.status == ST_STATUS_AMBIGUOUS
            ? quantity_of(plot->kind, st_view_displacement(view, index), scale)
            : NAN,
    };
}

static void read_path(const StSeries *series, int first, int count, int stride, float *x,
                      float *y) {
    const Shown shown = *shown_of(series);
    StPoint scale = ((const TrackPlot *)series->data)->scale;
    for (size_t i = 0, position = first; i < (size_t)count; i++, position += stride) {
        StShift moved = st_view_trusted_displacement(&shown.view, position);
        x[i] = (float)((shown.origin.x + moved.x) * scale.x);
        y[i] = (float)((shown.origin.y + moved.y) * scale.y);
    }
}

static StPoint arrow_of(const TrackPlot *plot, const Shown *shown, int position) {
    if (position < 0 || position >= st_view_length(&shown->view))
        return (StPoint){NAN, NAN};
    StShift moved = st_view_trusted_displacement(&shown->view, position);
    return (StPoint){moved.x * plot->scale.x, moved.y * plot->scale.y};
}

static void read_arrow(const StSeries *series, int first, int count, int stride, float *x,
                       float *y) {
    const TrackPlot *plot = series->data;
    const Shown *shown = shown_of(series);
    StPoint arrow = arrow_of(plot, shown, plot->position);
    for (int i = 0; i < count; i++) {
        bool tip = first + i * stride > 0;
        x[i] = (float)(shown->origin.x * plot->scale.x + (tip ? arrow.x * plot->magnification : 0));
        y[i] = (float)(shown->origin.y * plot->scale.y + (tip ? arrow.y * plot->magnification : 0));
    }
}

static bool find_busiest(TrackPlot *plot, gint64 deadline) {
    enum {
        TILE = 256
    };
    int end = plot->shown->len ? G_MAXINT : 0;
    for (guint i = 0; i < plot->shown->len; i++)
        end = MIN(end, st_view_length(&g_array_index(plot->shown, Shown, i).view));
    while (plot->searched < end) {
        if (deadline && g_get_monotonic_time() > deadline)
            return false;
        int count = MIN(TILE, end - plot->searched);
        double motion[TILE] = {0};
        for (guint i = 0; i < plot->shown->len; i++)
            for (int j = 0; j < count; j++) {
                StPoint arrow =
                    arrow_of(plot, &g_array_index(plot->shown, Shown, i), plot->searched + j);
                motion[j] += isnan(arrow.x) ? 0 : sqrt(arrow.x * arrow.x + arrow.y * arrow.y);
            }
        for (int j = 0; j < count; j++, plot->searched++)
            if (motion[j] > plot->most_motion) {
                plot->most_motion = motion[j];
                plot->busiest = plot->searched;
            }
    }
    return true;
}

/* A round factor that makes long arrows reach about to the next region. */
static double choose_magnification(const TrackPlot *plot) {
    g_autofree double *lengths = g_new(double, plot->shown->len + 1);
    StRange x = ST_EMPTY_RANGE, y = ST_EMPTY_RANGE;
    int count = 0;
    for (guint i = 0; i < plot->shown->len; i++) {
        const Shown *shown = &g_array_index(plot->shown, Shown, i);
        StPoint arrow = arrow_of(plot, shown, plot->position);
        st_range_include(&x, shown->origin.x * plot->scale.x, shown->origin.x * plot->scale.x);
        st_range_include(&y, shown->origin.y * plot->scale.y, shown->origin.y * plot->scale.y);
        if (isfinite(arrow.x + arrow.y))
            lengths[count++] = hypot(arrow.x, arrow.y);
    }
    if (count == 0)
        return 1;
    double spacing = fmax(x.high - x.low, y.high - y.low) / sqrt(fmax(plot->shown->len, 16));
    double factor = 0.6 * spacing / st_select_rank(lengths, count, count * 19 / 20);
    return factor > 1 && isfinite(factor) ? st_round_step(factor) : 1;
}

static bool refresh_field(StPlot *panel, TrackPlot *plot, gint64 deadline) {
    bool complete = panel->position >= 0 || find_busiest(plot, deadline);
    int last = st_tracks_frame_count(plot->tracks) - 1;
    plot->position = MIN(panel->position >= 0 ? panel->position : plot->busiest, last);
    panel->shown_position = plot->position;
    plot->magnification = choose_magnification(plot);
    g_free(panel->caption);
    panel->caption =
        g_strdup_printf(_("Displacement at frame %d, magnified %.0f×"),
                        st_tracks_frame(plot->tracks, plot->position), plot->magnification);
    for (guint i = 0; i < panel->series->len; i++) {
        StSeries *series = st_plot_series(panel, i);
        st_series_forget(series);
        *series = (StSeries){.count = 2, .read = read_arrow, .data = plot, .key = (int)i};
    }
    return complete;
}

void st_plot_label_time(StPlot *plot, const StUnits *units) {
    StAxis *axis = &plot->axes[ST_AXIS_X];
    axis->quantity = !units->timed                            ? _("Frame")
                     : units->time_source == ST_TIME_PLAYBACK ? _("Playback time")
                                                              : _("Time");
    axis->unit = units->timed ? st_time_unit(units) : NULL;
    axis->whole = !units->timed;
    axis->tight = true;
}

static void label_axes(StPlot *panel, const TrackPlot *plot) {
    static const char *const quantities[][2] = {
        [ST_PLOT_DX] = {"dx", N_("Corrected dx")},
        [ST_PLOT_DY] = {"dy", N_("Corrected dy")},
        [ST_PLOT_DISTANCE] = {N_("Distance"), N_("Corrected distance")},
        [ST_PLOT_SCORE] = {N_("Score"), N_("Score")},
    };
    const StUnits *units = st_tracks_units(plot->tracks);
    bool corrected = st_tracks_has_drift(plot->tracks);
    StAxis *x = &panel->axes[ST_AXIS_X], *y = &panel->axes[ST_AXIS_Y];
    x->unit = y->unit = plot->kind == ST_PLOT_SCORE ? NULL : st_length_unit(units);
    if (plot->kind <= ST_PLOT_SCORE) {
        st_plot_label_time(panel, units);
        y->quantity = _(quantities[plot->kind][corrected]);
    } else if (plot->kind == ST_PLOT_RELATIVE_PATHS) {
        x->quantity = _(quantities[ST_PLOT_DX][corrected]);
        y->quantity = _(quantities[ST_PLOT_DY][corrected]);
    } else {
        x->quantity = corrected ? _("Corrected x") : "x";
        y->quantity = corrected ? _("Corrected y") : "y";
    }
}

static void refresh_series(StSeries *series, TrackPlot *plot, int track) {
    Shown *shown = &g_array_index(plot->shown, Shown, track);
    const StLabel *label = st_tracks_label(plot->tracks, track);
    StTrackView view = st_tracks_view(plot->tracks, track);
    if (view.edition != shown->view.edition) {
        st_series_forget(series);
        plot->searched = plot->busiest = 0;
        plot->most_motion = 0;
    }
    g_free(shown->name);
    *shown =
        (Shown){view, plot->kind == ST_PLOT_RELATIVE_PATHS ? (StPoint){0, 0} : label->centre,
                label->name ? g_strdup(label->name) : g_strdup_printf(_("Region %d"), label->id)};
    bool timed = plot->kind <= ST_PLOT_SCORE;
    series->count = plot->kind == ST_PLOT_SCORE ? view.filled : st_view_length(&view);
    series->x = timed ? st_tracks_times(plot->tracks) : NULL;
    series->read = timed ? read_quantity : read_path;
    series->detail = plot->kind < ST_PLOT_SCORE ? detail_of : NULL;
    series->data = plot;
    series->key = track;
    series->name = shown->name;
    series->colour = label->id;
}

static bool refresh(StPlot *panel, gint64 deadline) {
    TrackPlot *plot = panel->data;
    bool complete = st_tracks_correct(plot->tracks, deadline);
    int count = st_tracks_count(plot->tracks), frames = st_tracks_frame_count(plot->tracks);
    plot->scale = st_length_scale(st_tracks_units(plot->tracks));
    g_array_set_size(plot->shown, (guint)count);
    g_array_set_size(panel->series, (guint)count);
    for (int i = 0; i < count; i++)
        refresh_series(st_plot_series(panel, i), plot, i);
    label_axes(panel, plot);
    /* The time axis stands still while rows come in. */
    const double *times = st_tracks_times(plot->tracks);
    if (plot->kind <= ST_PLOT_SCORE)
        panel->least_x = (StRange){times[0], times[frames - 1]};
    return plot->kind == ST_PLOT_FIELD ? refresh_field(panel, plot, deadline) && complete
                                       : complete;
}

static bool is_stale(const StPlot *panel) {
    const TrackPlot *plot = panel->data;
    bool stale = (int)plot->shown->len != st_tracks_count(plot->tracks);
    for (int i = 0; !stale && i < (int)plot->shown->len; i++)
        stale = g_array_index(plot->shown, Shown, i).view.edition !=
                st_tracks_view(plot->tracks, i).edition;
    return stale;
}

static void clear_shown(void *shown) {
    g_free(((Shown *)shown)->name);
}

static void free_track_plot(void *data) {
    TrackPlot *plot = data;
    g_array_unref(plot->shown);
    st_tracks_unref(plot->tracks);
    g_free(plot);
}

StPlot *st_plot_new_tracks(StTracks *tracks, StPlotKind kind) {
    TrackPlot *plot = g_new0(TrackPlot, 1);
    plot->tracks = st_tracks_ref(tracks);
    plot->kind = kind;
    plot->shown = g_array_new(FALSE, TRUE, sizeof(Shown));
    g_array_set_clear_func(plot->shown, clear_shown);

    StPlot *panel = st_plot_new(kind <= ST_PLOT_SCORE   ? &st_lines_layer
                                : kind == ST_PLOT_FIELD ? &st_arrows_layer
                                                        : &st_paths_layer);
    panel->equal_scales = panel->axes[ST_AXIS_Y].reversed = kind > ST_PLOT_SCORE;
    panel->refresh = refresh;
    panel->is_stale = is_stale;
    panel->data = plot;
    panel->free_data = free_track_plot;
    label_axes(panel, plot);
    return panel;
}
