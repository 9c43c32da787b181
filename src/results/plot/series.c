#include "results/plot/series.h"

enum {
    BIN = 1 << ST_FIRST_LEVEL,
    CHUNK = 64 * BIN,
    CHUNKS_PER_CLOCK_READING = 64,
};

void st_series_read_floats(const StSeries *series, int first, int count, int stride,
                           G_GNUC_UNUSED float *x, float *y) {
    for (int i = 0; i < count; i++)
        y[i] = ((const float *)series->data)[first + (size_t)i * stride];
}

void st_series_forget(StSeries *series) {
    for (int level = 0; level < ST_LEVELS; level++)
        g_clear_pointer(&series->levels[level], g_array_unref);
    series->summarised = 0;
}

static StSpan span_of(const float *values, int count) {
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    return low <= high ? (StSpan){low, high} : (StSpan){NAN, NAN};
}

static StSpan *grow_level(StSeries *series, int level, int samples) {
    if (!series->levels[level])
        series->levels[level] =
            g_array_sized_new(FALSE, FALSE, sizeof(StSpan), ((series->count - 1) >> level) + 1);
    return (StSpan *)g_array_set_size(series->levels[level], ((samples - 1) >> level) + 1)->data;
}

static void summarise_chunk(StSeries *series, int first, int end) {
    float x[CHUNK], y[CHUNK];
    series->read(series, first, end - first, 1, series->x ? NULL : x, y);
    if (!series->x) {
        StSpan across = span_of(x, end - first), down = span_of(y, end - first);
        st_range_include(&series->path_x, across.low, across.high);
        st_range_include(&series->path_y, down.low, down.high);
        return;
    }
    StSpan *bins = grow_level(series, ST_FIRST_LEVEL, end);
    for (int i = first; i < end; i += BIN)
        bins[i / BIN] = span_of(&y[i - first], MIN(BIN, end - i));
}

static void build_upper_levels(StSeries *series, int first, int end) {
    for (int level = ST_FIRST_LEVEL + 1; series->levels[level - 1]->len > 1; level++) {
        bool is_new = !series->levels[level];
        const StSpan *below = (const StSpan *)series->levels[level - 1]->data;
        int last_below = (int)series->levels[level - 1]->len - 1;
        StSpan *bins = grow_level(series, level, end);
        for (int i = is_new ? 0 : first >> level; i <= (end - 1) >> level; i++)
            bins[i] = st_span_join(below[2 * i], below[MIN(2 * i + 1, last_below)]);
    }
}

bool st_series_summarise(StSeries *series, gint64 deadline) {
    if (series->summarised == 0)
        series->path_x = series->path_y = ST_EMPTY_RANGE;
    while (series->summarised < series->count) {
        if (deadline && g_get_monotonic_time() > deadline)
            return false;
        int first = series->summarised / BIN * BIN;
        int end = first + MIN(series->count - first, CHUNK * CHUNKS_PER_CLOCK_READING);
        for (int i = first; i < end; i += CHUNK)
            summarise_chunk(series, i, i + MIN(CHUNK, end - i));
        if (series->x)
            build_upper_levels(series, first, end);
        series->summarised = end;
    }
    return true;
}

int st_series_locate(const StSeries *series, double x) {
    int low = 0, high = series->summarised;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (series->x[middle] < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

StSpan st_series_span(const StSeries *series, int first, int end) {
    enum {
        MOST_SAMPLES = 16 * BIN,
        MOST_BINS = 32
    };
    if (end - first <= MOST_SAMPLES) {
        float y[MOST_SAMPLES];
        series->read(series, first, end - first, 1, NULL, y);
        return span_of(y, end - first);
    }
    int level = ST_FIRST_LEVEL;
    while ((end - first) >> level > MOST_BINS)
        level++;
    StSpan span = {NAN, NAN};
    for (int i = first >> level; i <= (end - 1) >> level; i++)
        span = st_span_join(span, g_array_index(series->levels[level], StSpan, i));
    return span;
}
