#include "results/csv.h"

#include "results/layout.h"

struct StCsv {
    StLayout layout;
    StColumns columns;
    size_t row_bytes;
    StDrift *drift;
    GArray *shifts, *frames; /* for the current block */
    StSpool *spool;
};

static void describe_units(StColumns *columns, const StSourceInfo *source) {
    columns->calibrated = source->pixel_size_um > 0;
    if (columns->calibrated) {
        columns->pixel_size_um = source->pixel_size_um;
        columns->pixel_height_um =
            source->pixel_height_um > 0 ? source->pixel_height_um : source->pixel_size_um;
        /* A digit finer than the pixels' four decimals. */
        double decimals = 5 - floor(log10(fmin(columns->pixel_size_um, columns->pixel_height_um)));
        columns->um_decimals = (int)CLAMP(decimals, 0, ST_MAX_DECIMALS);
    }
    const char *time_source = st_time_source_name(source->time_source);
    if (time_source)
        columns->time_source.length = g_snprintf(
            columns->time_source.text, sizeof columns->time_source.text, ",%s", time_source);
}

static void describe_regions(StCsv *csv) {
    StColumns *columns = &csv->columns;
    columns->regions = g_new0(StRegionText, columns->labels->len);
    csv->row_bytes = ST_ROW_BYTES;
    for (int i = 0; i < (int)columns->labels->len; i++) {
        const StLabel *label = &g_array_index(columns->labels, StLabel, i);
        StRegionText *region = &columns->regions[i];
        region->id_length = g_snprintf(region->id, sizeof region->id, "%d,", label->id);
        region->name = st_cell_quote(label->name);
        region->name_length = (int)strlen(region->name);
        region->x = st_round(label->centre.x * 1e4);
        region->y = st_round(label->centre.y * 1e4);
        region->is_reference = csv->drift && st_drift_is_named(csv->drift, i);
        columns->named |= label->name != NULL;
        columns->references |= region->is_reference;
        csv->row_bytes = MAX(csv->row_bytes, ST_ROW_BYTES + (size_t)region->name_length);
    }
}

StCsv *st_csv_open(const char *path, const StCsvOptions *options, GError **error) {
    const StSettings *settings = options->settings;
    g_autoptr(StCsv) csv = g_new0(StCsv, 1);
    csv->layout = options->layout;
    csv->shifts = g_array_new(FALSE, FALSE, sizeof(StShift));
    csv->frames = g_array_new(FALSE, TRUE, sizeof(StFrameText));
    csv->columns.labels = st_labels_of_regions(options->regions);
    csv->columns.motion = settings->track.motion;
    csv->columns.drift = settings->drift != NULL;
    if (settings->drift) {
        csv->drift = st_drift_new(csv->columns.labels, settings->drift, error);
        if (!csv->drift)
            return NULL;
        StFramePlan plan;
        if (st_settings_plan(settings, options->source->frames, &plan, NULL))
            st_drift_set_origin(csv->drift, plan.reference_first, plan.reference_last);
    }
    describe_units(&csv->columns, options->source);
    describe_regions(csv);

    g_autoptr(GString) header = g_string_new(NULL);
    st_layout_append_header(csv->layout, &csv->columns, header);
    csv->spool = st_spool_open(path, options->inputs, settings->threads, error);
    return csv->spool && st_spool_add(csv->spool, header->str, error) ? g_steal_pointer(&csv)
                                                                      : NULL;
}

static void describe_frame(const StFrameInfo *frame, StFrameText *text) {
    char *out = st_put_count(text->text, (uint64_t)frame->index);
    *out++ = ',';
    out = st_put_seconds(out, frame->time_s);
    *out++ = ',';
    text->length = (int)(out - text->text);
}

bool st_csv_sink(const StRowBlock *block, void *data, GError **error) {
    StCsv *csv = data;
    StColumns *columns = &csv->columns;
    g_return_val_if_fail(block->region_count == (int)columns->labels->len, false);
    size_t regions = (size_t)block->region_count, rows = regions * (size_t)block->frame_count;
    g_array_set_size(csv->frames, (guint)block->frame_count);
    g_array_set_size(csv->shifts, csv->drift ? (guint)rows : 0);
    for (size_t i = 0; i < csv->frames->len; i++) {
        describe_frame(&block->frames[i], &g_array_index(csv->frames, StFrameText, i));
        if (csv->drift)
            st_drift_step(csv->drift, block->frames[i].index, &block->rows[i * regions],
                          &g_array_index(csv->shifts, StShift, i * regions));
    }
    columns->block = block;
    columns->frames = (const StFrameText *)csv->frames->data;
    columns->shifts = (const StShift *)csv->shifts->data;
    bool printed = st_spool_print(csv->spool, rows, csv->row_bytes, st_layout_printer(csv->layout),
                                  columns, error);
    columns->rows_before += rows;
    return printed;
}

bool st_csv_finish(StCsv *csv, GError **error) {
    return st_spool_finish(csv->spool, error);
}

void st_csv_free(StCsv *csv) {
    if (!csv)
        return;
    for (guint i = 0; csv->columns.regions && i < csv->columns.labels->len; i++)
        g_free(csv->columns.regions[i].name);
    g_free(csv->columns.regions);
    g_array_unref(csv->columns.labels);
    g_array_unref(csv->shifts);
    g_array_unref(csv->frames);
    st_drift_free(csv->drift);
    st_spool_free(csv->spool);
    g_free(csv);
}
