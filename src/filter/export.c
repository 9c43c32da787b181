#include "filter/export.h"

#include "filter/colour.h"
#include "filter/mask.h"
#include "filter/spread.h"
#include "source/writer.h"

typedef struct {
    const StExport *job;
    StExportSummary *summary;
    StFramePlan plan;
    StReaderOptions reading;
    StMask *mask;
    StBatch *rounded;
    StWriter *writer;
} Exporting;

static void clear_exporting(Exporting *out) {
    g_clear_pointer(&out->writer, st_writer_free);
    st_mask_free(out->mask);
    st_batch_free(out->rounded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exporting, clear_exporting)

static bool open_output(Exporting *out, StFormat format, int batch_frames, GError **error) {
    const StExport *job = out->job;
    const StSourceInfo *movie = st_source_info(job->source);
    out->reading.batch_frames = batch_frames;
    if (job->settings->mask &&
        !(out->mask = st_mask_open(job->source, job->settings, &out->reading, error)))
        return false;
    if (format.type != movie->format.type &&
        (job->input_depth || !st_writer_is_stack(job->output))) {
        format.type = movie->format.type;
        if (!(out->rounded = st_batch_new(format, batch_frames, NULL, error)))
            return false;
    }
    StWriterOptions options = {.format = format,
                               .frames = out->plan.count,
                               .channels = job->colour ? 3 : 1,
                               .colour = job->colour,
                               .pixel_size_um = movie->pixel_size_um,
                               .interval_s = movie->interval_s * out->plan.step,
                               .pixel_height_um = movie->pixel_height_um,
                               .playback = movie->time_source == ST_TIME_PLAYBACK,
                               .threads = job->settings->threads,
                               .inputs = job->inputs};
    out->writer = st_writer_open(job->output, &options, error);
    return out->writer != NULL;
}

static void paint_masked(StBatch *planes, const StBatch *masked) {
    int width = planes->format.width, shift = (int)planes->format.type;
    for (int frame = 0; frame < planes->count; frame++)
        for (int y = 0; y < planes->format.height; y++) {
            const uint8_t *keep =
                masked->mask + frame * masked->mask_frame_stride + y * masked->mask_row_stride;
            uint8_t *row = st_batch_row(planes, frame, y);
            for (const uint8_t *from = keep; (from = memchr(from, 0, keep + width - from));) {
                const uint8_t *to = memchr(from, 1, keep + width - from);
                to = to ? to : keep + width;
                memset(row + ((from - keep) << shift), 0, (to - from) << shift);
                from = to;
            }
        }
}

/* Returns how many pixels were out of range. */
static int round_row(const float *restrict row, StFormat format, void *restrict out) {
    const float to_whole = 0x1p23F; /* adding this rounds, and unlike rintf() it vectorises */
    float white = st_white(format.type);
    int clipped = 0;
    for (int x = 0; x < format.width; x++) {
        clipped += (row[x] < -0.5F) | (row[x] > white + 0.5F);
        float level = row[x] > 0 ? row[x] : 0;
        int whole = (int)((MIN(level, white) + to_whole) - to_whole);
        if (format.type == ST_SAMPLE_U8)
            ((uint8_t *)out)[x] = whole;
        else
            ((uint16_t *)out)[x] = whole;
    }
    return clipped;
}

static bool write_planes(Exporting *out, StBatch *planes, const StBatch *masked, GError **error) {
    if (out->mask)
        paint_masked(planes, masked);
    if (!out->rounded)
        return st_writer_add(out->writer, planes, error);
    out->rounded->count = planes->count;
    for (int frame = 0; frame < planes->count; frame++) {
        out->rounded->frames[frame] = planes->frames[frame];
        for (int y = 0; y < planes->format.height; y++)
            out->summary->clipped +=
                round_row((float *)st_batch_row(planes, frame, y), out->rounded->format,
                          st_batch_row(out->rounded, frame, y));
    }
    return st_writer_add(out->writer, out->rounded, error);
}

static bool write_frames(Exporting *out, StBatch **channels, int channel_count, GError **error) {
    if (out->mask && !st_mask_attach(out->mask, channels[0], error))
        return false;
    for (int channel = 0; channel < channel_count; channel++)
        if (!write_planes(out, channels[channel], channels[0], error))
            return false;
    for (int frame = 0; frame < channels[0]->count; frame++)
        out->summary->damaged += channels[0]->frames[frame].damaged;
    out->summary->frames += channels[0]->count;
    if (out->job->progress)
        out->job->progress(out->summary->frames, out->plan.count, out->job->data);
    return true;
}

static bool export_grey(Exporting *out, GError **error) {
    const StExport *job = out->job;
    g_autoptr(StChain) chain = st_chain_new(job->source, job->settings, NULL, error);
    g_autoptr(StReader) reader = chain ? st_reader_new(job->source, &out->reading, error) : NULL;
    if (!reader)
        return false;
    int batch_frames = st_reader_batch_frames(reader);
    g_autoptr(StSpread) spread =
        st_spread_new(chain, job->settings, batch_frames, job->step_seconds, error);
    if (!spread || !open_output(out, chain->to, batch_frames, error))
        return false;
    for (StBatch *batch; (batch = st_reader_next(reader, error));)
        if (!(batch = st_spread_run(spread, batch, error)) || !write_frames(out, &batch, 1, error))
            return false;
    return out->summary->frames == out->plan.count;
}

static bool export_colour(Exporting *out, GError **error) {
    const StExport *job = out->job;
    g_autoptr(StColourFeed) feed =
        st_colour_feed_new(job->paths, job->settings, &out->reading, job->step_seconds, error);
    if (!feed || !open_output(out, st_colour_feed_format(feed), 1, error))
        return false;
    for (StBatch **planes; (planes = st_colour_feed_next(feed, error));)
        if (!write_frames(out, planes, 3, error))
            return false;
    return out->summary->frames == out->plan.count;
}

bool st_export(const StExport *job, StExportSummary *summary, GError **error) {
    *summary = (StExportSummary){0};
    g_auto(Exporting) out = {.job = job, .summary = summary};
    if (!st_settings_plan(job->settings, st_source_info(job->source)->frames, &out.plan, error))
        return false;
    out.reading = (StReaderOptions){out.plan.first, out.plan.last, out.plan.step,
                                    .threads = job->settings->threads};
    if (!(job->colour ? export_colour : export_grey)(&out, error) ||
        !st_writer_finish(out.writer, error))
        return false;
    summary->warning = st_writer_warning(out.writer);
    return true;
}
