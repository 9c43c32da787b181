/* Mean squared displacement, and the diffusion coefficient. */
#include "core/error.h"
#include "results/measure/measurement.h"
#include "results/median.h"

enum {
    DEFAULT_LAST_LAG = 5,
    EVERY_LAG_UP_TO = 100, /* past it, lags grow by a share */
    LEAST_BLOCKS = 16,     /* for a confidence interval */
    LANES = 4,
    RUN = 1024, /* slots summed in float before the sum moves to double */
};

/* Over pairs of samples. */
typedef struct {
    double squares, time, count;
} Sums;

/* Samples sit on a grid of the typical interval, so that a lag means a time, also across dropped
 * frames. Tracks are cut into blocks where they are too few to show their scatter. */
typedef struct {
    int *slots; /* per sample */
    int slot_count;
    float *lateness; /* per slot: its time less the grid's */
    int *lags;
    int lag_count, first_fitted, last_fitted; /* indices of lags */
    int blocks;
} Grid;

static void place_samples(StMeasurement *measurement, Grid *grid) {
    const StTimeline *line = &measurement->timeline;
    grid->slots = st_measurement_allocate(measurement, line->count, sizeof(int));
    /* Pauses are shortened until the grid is small; their pairs still count with their own time. */
    for (double most = 4.0 * line->count;; most = ceil(most / 2)) {
        double slot = 0;
        for (int i = 1; i < line->count && slot <= 8.0 * line->count; i++) {
            slot += CLAMP(round((line->times[i] - line->times[i - 1]) / line->interval), 1, most);
            grid->slots[i] = (int)fmin(slot, G_MAXINT - 1);
        }
        if (slot <= 8.0 * line->count)
            break;
    }
    grid->slot_count = grid->slots[line->count - 1] + 1;
    grid->lateness = st_measurement_allocate(measurement, grid->slot_count + LANES, sizeof(float));
    for (int i = 0; i < line->count; i++)
        grid->lateness[grid->slots[i]] =
            (float)(line->times[i] - line->times[0] - grid->slots[i] * line->interval);
}

static bool begin(StMeasurement *measurement, GError **error) {
    Grid *grid = measurement->data = st_measurement_allocate(measurement, 1, sizeof(Grid));
    place_samples(measurement, grid);
    const StMeasureSettings *settings = &measurement->settings;
    int longest = grid->slot_count - 1;
    int last = settings->last_lag ? settings->last_lag : CLAMP(longest / 2, 2, DEFAULT_LAST_LAG);
    if (last > longest)
        return st_fail(error, ST_ERROR_INPUT, _("The tracks are too short for a lag of %d frames"),
                       last);
    grid->first_fitted = MAX(settings->first_lag, 1) - 1;
    grid->last_fitted = last - 1;
    int every = MAX(last, EVERY_LAG_UP_TO);
    grid->lags = st_measurement_allocate(measurement, every + 128, sizeof(int));
    for (int lag = 1; lag <= MAX(last, longest / 2); lag += lag < every ? 1 : lag / 5)
        grid->lags[grid->lag_count++] = lag;
    int wanted = (LEAST_BLOCKS + measurement->subject_count - 1) / measurement->subject_count;
    grid->blocks = CLAMP(grid->slot_count / (5 * last), 1, wanted);
    return true;
}

typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int Masks __attribute__((vector_size(LANES * sizeof(int))));

static Floats change(const float *values, int slot, int lag) {
    return *(const Floats *)&values[slot + lag] - *(const Floats *)&values[slot];
}

/* Adds the pairs that start in first..end-1. `x` and `y` are NaN in empty slots. */
static void add_pairs(const float *x, const float *y, const float *lateness, int first, int end,
                      int lag, Sums *sums) {
    for (int start = first; start < end; start += RUN) {
        Floats squares = {0}, time = {0};
        Masks counts = {0};
        for (int slot = start; slot < MIN(start + RUN, end); slot += LANES) {
            Floats across = change(x, slot, lag), down = change(y, slot, lag);
            Floats square = across * across + down * down;
            Masks valid = (square >= 0) & ((Masks){0, 1, 2, 3} < end - slot);
            squares += (Floats)((Masks)square & valid);
            time += (Floats)((Masks)change(lateness, slot, lag) & valid);
            counts -= valid;
        }
        for (int lane = 0; lane < LANES; lane++) {
            sums->squares += squares[lane];
            sums->time += time[lane];
            sums->count += counts[lane];
        }
    }
}

static void add_sums(Sums *to, const Sums *from, int count, double sign) {
    for (int i = 0; i < count; i++)
        to[i] = (Sums){to[i].squares + sign * from[i].squares, to[i].time + sign * from[i].time,
                       to[i].count + sign * from[i].count};
}

static double mean_square(const Sums *sums) {
    return sums->count > 0 ? sums->squares / sums->count : NAN;
}

static double mean_time(const Sums *sums) {
    return sums->count > 0 ? sums->time / sums->count : NAN;
}

typedef enum {
    DIFFUSION,
    OFFSET,
    EXPONENT,
    PREFACTOR,
    ESTIMATES,
} Estimate;

static void fit(const Grid *grid, const Sums *sums, double *estimates) {
    StLineFit line = {0}, power = {0};
    for (int i = grid->first_fitted; i <= grid->last_fitted; i++) {
        st_line_fit_add(&line, mean_time(&sums[i]), mean_square(&sums[i]));
        st_line_fit_add(&power, log(mean_time(&sums[i])), log(mean_square(&sums[i])));
    }
    estimates[DIFFUSION] = st_line_fit_slope(&line) / 4;
    estimates[OFFSET] = st_line_fit_at(&line, 0);
    estimates[EXPONENT] = st_line_fit_slope(&power);
    estimates[PREFACTOR] = exp(st_line_fit_at(&power, 0));
}

/* A subject's data is its Sums per lag: first in all, then for each block. */
static Sums *sums_of(const StSubject *subject, const Grid *grid, int block) {
    return (Sums *)subject->data + (size_t)(grid->blocks > 1 ? block + 1 : 0) * grid->lag_count;
}

static void each(const StMeasurement *measurement, StSubject *subject) {
    const Grid *grid = measurement->data;
    int padded = grid->slot_count + LANES, first = grid->slot_count, end = 0;
    g_autofree float *x = g_new(float, padded), *y = g_new(float, padded);
    for (int slot = 0; slot < padded; slot++)
        x[slot] = y[slot] = NAN;
    for (int i = 0; i < measurement->timeline.count; i++) {
        StPoint moved = st_subject_at(measurement, subject, i);
        x[grid->slots[i]] = (float)moved.x;
        y[grid->slots[i]] = (float)moved.y;
        first = isnan(moved.x) ? first : MIN(first, grid->slots[i]);
        end = isnan(moved.x) ? end : grid->slots[i] + 1;
    }
    subject->data = g_new0(Sums, (size_t)(grid->blocks + (grid->blocks > 1)) * grid->lag_count);
    for (int block = 0; block < grid->blocks; block++) {
        Sums *sums = sums_of(subject, grid, block);
        int from = first + (int)((gint64)(end - first) * block / grid->blocks);
        int to = first + (int)((gint64)(end - first) * (block + 1) / grid->blocks);
        for (int i = 0; i < grid->lag_count; i++) {
            add_pairs(x, y, grid->lateness, from, MIN(to, end - grid->lags[i]), grid->lags[i],
                      &sums[i]);
            sums[i].time += sums[i].count * grid->lags[i] * measurement->timeline.interval;
        }
        if (grid->blocks > 1)
            add_sums(subject->data, sums, grid->lag_count, 1);
    }
}

static double own_diffusion(const StMeasurement *measurement, int subject) {
    double estimates[ESTIMATES];
    fit(measurement->data, measurement->subjects[subject].data, estimates);
    return estimates[DIFFUSION];
}

/* Where all regions tell the drift, how many correct each one in a typical frame; otherwise 0. */
static double count_correctors(const StMeasurement *measurement) {
    int count = st_tracks_count(measurement->tracks);
    double rows = 0;
    for (int i = 0; i < count; i++) {
        StTrackView view = st_tracks_view(measurement->tracks, i);
        if (!view.shifts || view.is_reference)
            return 0;
        for (int sample = 0; sample < measurement->timeline.count; sample++)
            rows +=
                st_status_is_trusted(view.records[measurement->timeline.positions[sample]].status);
    }
    return rows / measurement->timeline.count * (1 - 1.0 / MIN(count, ST_DRIFT_FOLDS));
}

/* A drift that is the mean of n wandering regions wanders too, and adds 1/n of their diffusion to
 * every track. The median region is like those that the drift follows. */
static void discount_drift(StMeasurement *measurement) {
    const Grid *grid = measurement->data;
    double correctors = count_correctors(measurement);
    if (correctors == 0)
        return;
    if (measurement->subject_count < st_tracks_count(measurement->tracks)) {
        st_measurement_note(measurement,
                            _("The drift adds %.1f%% of the other regions’ diffusion; that is "
                              "taken off only when all regions are measured."),
                            100 / fmax(correctors, 1));
        return;
    }
    g_autofree double *coefficients = g_new(double, measurement->subject_count);
    int count = 0;
    for (int i = 0; i < measurement->subject_count; i++) {
        coefficients[count] = own_diffusion(measurement, i);
        count += !isnan(coefficients[count]);
    }
    double added = count ? fmax(st_median(coefficients, count), 0) / (fmax(correctors, 1) + 1) : 0;
    for (int i = 0; i < measurement->subject_count; i++) {
        Sums *sums = measurement->subjects[i].data;
        for (Sums *end =
                 sums_of(&measurement->subjects[i], grid, grid->blocks - 1) + grid->lag_count;
             sums < end; sums++)
            sums->squares -= 4 * added * sums->time;
    }
    st_measurement_note(measurement, _("The drift’s own wandering, D = %.2g, is taken off."),
                        added);
}

/* The jackknife: the scatter of the fits that each leave one block out. */
static void find_reaches(const StMeasurement *measurement, double *reaches) {
    const Grid *grid = measurement->data;
    int fitted = grid->last_fitted + 1;
    g_autofree Sums *rest = g_new(Sums, fitted);
    StLineFit moments[ESTIMATES] = {0};
    for (int i = 0; i < measurement->subject_count * grid->blocks; i++) {
        const Sums *block =
            sums_of(&measurement->subjects[i / grid->blocks], grid, i % grid->blocks);
        if (block[grid->first_fitted].count == 0)
            continue;
        memcpy(rest, measurement->all.data, sizeof(Sums) * fitted);
        add_sums(rest, block, fitted, -1);
        double estimates[ESTIMATES];
        fit(grid, rest, estimates);
        for (int j = 0; j < ESTIMATES; j++)
            st_line_fit_add(&moments[j], estimates[j], 0);
    }
    for (int j = 0; j < ESTIMATES; j++) {
        double count = moments[j].count;
        reaches[j] = st_student_95((int)count - 1) * sqrt(moments[j].xx * (1 - 1 / fmax(count, 1)));
    }
}

static bool end(StMeasurement *measurement, GError **error) {
    static const char *const reported[ESTIMATES][2] = {
        [DIFFUSION] = {"diffusion_coefficient", "{L}^2/{T}"},
        [OFFSET] = {"offset", "{L}^2"},
        [EXPONENT] = {"exponent", ""},
        [PREFACTOR] = {"prefactor", "{L}^2"},
    };
    Grid *grid = measurement->data;
    StSubject *all = &measurement->all;
    Sums *sums = all->data = g_new0(Sums, grid->lag_count);
    discount_drift(measurement);
    int tracks = 0;
    for (int i = 0; i < measurement->subject_count; i++) {
        const Sums *own = measurement->subjects[i].data;
        add_sums(sums, own, grid->lag_count, 1);
        tracks += own[grid->first_fitted].count > 0;
        st_subject_find(measurement, &measurement->subjects[i], reported[DIFFUSION][0],
                        own_diffusion(measurement, i), reported[DIFFUSION][1]);
    }
    double estimates[ESTIMATES], reaches[ESTIMATES];
    fit(grid, sums, estimates);
    if (isnan(estimates[DIFFUSION]))
        return st_fail(error, ST_ERROR_INPUT,
                       _("Too few rows are ok to fit a diffusion coefficient"));
    find_reaches(measurement, reaches);
    for (int i = 0; i < ESTIMATES; i++) {
        StFinding *finding =
            st_subject_find(measurement, all, reported[i][0], estimates[i], reported[i][1]);
        finding->low = estimates[i] - reaches[i];
        finding->high = estimates[i] + reaches[i];
    }
    st_subject_find(measurement, all, "fit_from", mean_time(&sums[grid->first_fitted]), "{T}");
    st_subject_find(measurement, all, "fit_to", mean_time(&sums[grid->last_fitted]), "{T}");
    st_subject_find(measurement, all, "tracks", tracks, "");
    st_measurement_note(measurement, _("The fit is over lags of %d to %d frames."),
                        grid->first_fitted + 1, grid->last_fitted + 1);
    return true;
}

typedef struct {
    const Grid *grid;
    const StSubject *subject;
} Rows;

static char *print_lags(const void *data, size_t first, size_t count, char *out) {
    const Rows *rows = data;
    for (size_t i = first; i < first + count; i++) {
        const Sums *sums = (const Sums *)rows->subject->data + i;
        double numbers[] = {rows->grid->lags[i], mean_time(sums), mean_square(sums), sums->count};
        if (sums->count > 0)
            out = st_put_numbers(stpcpy(out, rows->subject->cell), numbers, G_N_ELEMENTS(numbers));
    }
    return out;
}

static bool write_rows(const StMeasurement *measurement, StSpool *spool, GError **error) {
    const Grid *grid = measurement->data;
    bool written =
        st_measurement_put_header(measurement, "subject,lag,lag_{T},msd_{L}2,pairs", spool, error);
    for (int i = -1; written && i < measurement->subject_count; i++) {
        Rows rows = {grid, i < 0 ? &measurement->all : &measurement->subjects[i]};
        written = st_spool_print(spool, grid->lag_count,
                                 measurement->most_name_bytes + (size_t)5 * ST_CELL_BYTES,
                                 print_lags, &rows, error);
    }
    return written;
}

static StSeries curve_of(StPlot *plot, const StMeasurement *measurement, const StSubject *subject) {
    const Grid *grid = measurement->data;
    double *times = st_plot_allocate(plot, grid->lag_count, sizeof(double));
    float *squares = st_plot_allocate(plot, grid->lag_count, sizeof(float));
    int count = 0;
    for (const Sums *sums = subject->data, *last = sums + grid->lag_count; sums < last; sums++)
        if (mean_square(sums) > 0 && (count == 0 || mean_time(sums) > times[count - 1])) {
            times[count] = mean_time(sums);
            squares[count++] = (float)mean_square(sums);
        }
    return st_subject_series(measurement, subject, count, times, squares);
}

static StPlot *plot_curves(const StMeasurement *measurement) {
    StPlot *plot = st_measurement_plot_pooled(measurement, curve_of);
    StAxis *x = &plot->axes[ST_AXIS_X], *y = &plot->axes[ST_AXIS_Y];
    x->quantity = _("Lag");
    x->unit = st_measurement_symbol(measurement, "{T}");
    y->quantity = _("MSD");
    y->unit = st_measurement_symbol(measurement, "{L}²");
    x->logarithmic = y->logarithmic = true;

    const StFinding *found = (const StFinding *)measurement->findings->data;
    StSeries line = *st_plot_series(plot, plot->series->len - 1);
    float *squares = st_plot_allocate(plot, line.count, sizeof(float));
    for (int i = 0; i < line.count; i++) {
        double square = 4 * found[DIFFUSION].value * line.x[i] + found[OFFSET].value;
        squares[i] = square > 0 ? (float)square : NAN;
    }
    line.data = squares;
    line.stroke = ST_STROKE_DASHED;
    line.colour = 1;
    line.name = _("Fit");
    g_array_append_val(plot->series, line);

    char value[ST_CELL_BYTES], reach[ST_CELL_BYTES];
    double doubt = found[DIFFUSION].high - found[DIFFUSION].value;
    plot->caption = g_strdup_printf(
        "D = %s%s%s %s", g_ascii_formatd(value, sizeof value, "%#.3g", found[DIFFUSION].value),
        isnan(doubt) ? "" : " ± ",
        isnan(doubt) ? "" : g_ascii_formatd(reach, sizeof reach, "%#.2g", doubt),
        st_measurement_symbol(measurement, "{L}²/{T}"));
    return plot;
}

const StMeasure st_msd_measure = {
    .begin = begin, .each = each, .end = end, .write = write_rows, .plot = plot_curves};
