#include "filter/outline.h"

#include "filter/bezier.h"
#include "filter/contours.h"
#include "filter/levels.h"

#include <math.h>

typedef struct {
    const StOutlineOptions *options;
    const GPtrArray *rings;
    GString **paths;
    int curves;
} Fitting;

static void append_number(GString *text, const char *before, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, before);
    g_string_append(
        text, g_ascii_formatd(digits, sizeof digits, "%.10g", round(1e3 * number) / 1e3 + 0.0));
}

static void make_path(void *data, int index, G_GNUC_UNUSED int worker) {
    Fitting *job = data;
    const GArray *ring = job->rings->pdata[index];
    if (st_ring_area(ring) < job->options->min_area)
        return;
    g_autoptr(GArray) curves = st_bezier_fit(ring, job->options->tolerance);
    GString *path = job->paths[index] = g_string_new("<path d=\"");
    for (guint i = 0; i <= curves->len; i++) {
        StPoint point = g_array_index(curves, StPoint, i % curves->len);
        append_number(path, i == 0 ? "M " : i % 3 == 1 ? " C " : " ", point.x);
        append_number(path, ",", point.y);
    }
    g_string_append(path, " Z\"/>\n");
    g_atomic_int_add(&job->curves, (int)curves->len / 3);
}

/* Masked pixels have no say in the level. */
static float find_level(const StBatch *picture, StWorkers *workers) {
    StFormat format = {picture->format.width, picture->format.height, ST_SAMPLE_F32};
    g_autoptr(StBatch) kept = picture->mask ? st_batch_new(format, 1, NULL, NULL) : NULL;
    for (int y = 0; kept && y < format.height; y++)
        for (int x = 0; x < format.width; x++)
            ((float *)st_batch_row(kept, 0, y))[x] = picture->mask[y * picture->mask_row_stride + x]
                                                         ? st_batch_sample(picture, 0, x, y)
                                                         : NAN;
    StBatch first = kept ? *kept : *picture;
    first.count = 1;
    float level = 0;
    st_find_levels(&first, workers, &level);
    return level;
}

GString *st_outline(const StBatch *picture, const StOutlineOptions *options,
                    StOutlineSummary *summary) {
    g_autoptr(StWorkers) workers = st_workers_new(options->threads);
    *summary = (StOutlineSummary){.level = isnan(options->level) ? find_level(picture, workers)
                                                                 : options->level};
    g_autoptr(GPtrArray) rings = st_contours_trace(picture, (float)summary->level);
    g_autofree GString **paths = g_new0(GString *, rings->len + 1);
    Fitting job = {options, rings, paths, 0};
    st_workers_run(workers, (int)rings->len, make_path, &job);
    summary->curves = job.curves;

    int width = picture->format.width, height = picture->format.height;
    GString *svg = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(svg,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                           "viewBox=\"-0.5 -0.5 %d %d\">\n",
                           width, height, width, height);
    append_number(svg, "<desc>tolerance_px=", options->tolerance);
    g_string_append(svg, "</desc>\n<g fill=\"none\" stroke=\"black\" stroke-width=\"0.5\" "
                         "stroke-linejoin=\"round\">\n");
    for (guint i = 0; i < rings->len; i++) {
        g_autoptr(GString) path = paths[i];
        summary->contours += path != NULL;
        g_string_append(svg, path ? path->str : "");
    }
    return g_string_append(svg, "</g>\n</svg>\n");
}
