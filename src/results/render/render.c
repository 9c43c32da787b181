/* Reads the channels in step, makes each output frame on some thread, and writes them in order. */
#include "results/render.h"

#include "core/error.h"
#include "core/parallel.h"
#include "results/render/overlay.h"
#include "results/render/shift.h"
#include "source/reader.h"
#include "source/writer.h"

enum {
    BATCH_BYTES = 1 << 24,
    MOST_BATCH_FRAMES = 64,
    LEAST_CROP = 64,
};

typedef struct {
    StSource *own_source; /* NULL where the caller's serves */
    StReader *reader;
    const StBatch *batch;
    int next; /* in the batch */
} Channel;

typedef struct {
    const StRender *render;
    GArray *positions; /* of int: what to write */
    GArray *channels;
    StPoint *origins; /* beside the positions; NULL for an overlay */
    StOverlay *overlay;
    StRenderSummary summary;

    /* The frames being made. */
    int first;
    StPlane *planes;
    StBatch *output;
} Job;

static void clear_channel(void *data) {
    Channel *channel = data;
    g_clear_pointer(&channel->reader, st_reader_free);
    g_clear_pointer(&channel->own_source, st_source_free);
}

static void clear_job(Job *job) {
    g_array_unref(job->positions);
    g_array_unref(job->channels);
    g_free(job->origins);
    g_free(job->planes);
    st_overlay_free(job->overlay);
    g_clear_pointer(&job->output, st_batch_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static int position_at(const Job *job, guint index) {
    return g_array_index(job->positions, int, index);
}

static int frame_at(const Job *job, guint index) {
    return st_tracks_frame(job->render->tracks, position_at(job, index));
}

static bool choose_frames(Job *job, GError **error) {
    const StRender *render = job->render;
    const StSettings *settings = render->settings;
    int filled = st_tracks_filled(render->tracks), frames = st_source_info(render->source)->frames;
    if (filled > 0 && st_tracks_frame(render->tracks, filled - 1) >= frames)
        return st_fail(error, ST_ERROR_INPUT,
                       _("The tracks reach frame %d, but the movie has %d frames; are they from "
                         "another movie?"),
                       st_tracks_frame(render->tracks, filled - 1), frames);
    StFramePlan plan;
    if (!st_settings_plan(settings, frames, &plan, error))
        return false;
    for (int i = 0; i < filled; i++) {
        int frame = st_tracks_frame(render->tracks, i);
        if (frame >= plan.first && frame <= plan.last && (frame - plan.first) % plan.step == 0)
            g_array_append_val(job->positions, i);
    }
    return job->positions->len > 0 ||
           st_fail(error, ST_ERROR_INPUT, _("None of the chosen frames was tracked"));
}

/* The longest step that reaches every chosen frame. */
static int common_step(const Job *job) {
    int step = 0;
    for (guint i = 1; i < job->positions->len; i++)
        for (int other = frame_at(job, i) - frame_at(job, i - 1), rest; other; other = rest) {
            rest = step % other;
            step = other;
        }
    return MAX(step, 1);
}

static bool open_channels(Job *job, int count, GError **error) {
    const StRender *render = job->render;
    StReaderOptions reading = {.first = frame_at(job, 0),
                               .last = frame_at(job, job->positions->len - 1),
                               .step = common_step(job),
                               .threads = render->settings->threads,
                               .cancellable = render->cancellable};
    g_array_set_size(job->channels, (guint)count);
    for (int i = 0; i < count; i++) {
        Channel *channel = &g_array_index(job->channels, Channel, i);
        StSourceOptions options = render->settings->source;
        options.channel = i;
        if (count > 1) {
            channel->own_source = st_source_open(render->paths, &options, error);
            if (!channel->own_source)
                return false;
        }
        channel->reader =
            st_reader_new(count > 1 ? channel->own_source : render->source, &reading, error);
        if (!channel->reader)
            return false;
    }
    return true;
}

static StPoint origin_at(const Job *job, int position) {
    const StRender *render = job->render;
    if (render->mode == ST_RENDER_STABILISED) {
        StShift drift = st_tracks_drift(render->tracks, position);
        return (StPoint){drift.x, drift.y};
    }
    StRow row = st_tracks_row(render->tracks, render->track, position);
    if (!st_status_is_trusted(row.status))
        return (StPoint){NAN, NAN};
    /* On whole pixels in the reference frame, which so is copied exactly. */
    StPoint centre = st_tracks_label(render->tracks, render->track)->centre;
    StRect crop = st_box_around(centre, job->summary.format.width, job->summary.format.height);
    return (StPoint){crop.x + (double)row.dx, crop.y + (double)row.dy};
}

static bool plan_origins(Job *job, GError **error) {
    const StRender *render = job->render;
    if (render->mode == ST_RENDER_STABILISED) {
        /* A lone region has nothing to be corrected by, but the movie can still follow it. */
        bool corrected = st_tracks_has_drift(render->tracks) && st_tracks_count(render->tracks) > 1;
        if (!corrected && !st_tracks_set_drift(render->tracks, "all", error))
            return false;
        st_tracks_correct(render->tracks, 0);
    }
    int count = (int)job->positions->len, known = -1;
    StPoint *origins = job->origins = g_new0(StPoint, count);
    job->summary.guessed_frames = count;
    for (int i = 0; i < count; i++) {
        origins[i] = origin_at(job, position_at(job, i));
        if (!isfinite(origins[i].x + origins[i].y))
            continue;
        StPoint from = origins[known < 0 ? i : known];
        for (int j = known + 1; j < i; j++) {
            double share = (double)(j - known) / (i - known);
            origins[j] = (StPoint){from.x + share * (origins[i].x - from.x),
                                   from.y + share * (origins[i].y - from.y)};
        }
        known = i;
        job->summary.guessed_frames--;
    }
    if (known < 0)
        return st_fail(error, ST_ERROR_INPUT,
                       _("No frame has a position that is ok to move it by"));
    for (int i = known + 1; i < count; i++)
        origins[i] = origins[known];
    for (int i = 0; render->settings->track.whole_pixels && i < count; i++)
        origins[i] = (StPoint){round(origins[i].x), round(origins[i].y)};
    return true;
}

static int crop_side(int wanted, int region_side, int frame_side) {
    return wanted > 0 ? wanted : MIN(MAX(3 * region_side, LEAST_CROP), frame_side);
}

static bool plan_format(Job *job, GError **error) {
    const StRender *render = job->render;
    const StSourceInfo *movie = st_source_info(render->source);
    gint64 width = movie->format.width, height = movie->format.height;
    if (render->mode == ST_RENDER_OVERLAY) {
        width *= MAX(render->zoom, 1);
        height *= MAX(render->zoom, 1);
    } else if (render->mode == ST_RENDER_FOLLOWING) {
        const StLabel *label = st_tracks_label(render->tracks, render->track);
        StRect box = render->regions && label->id < (int)render->regions->len
                         ? ((const StRegion *)render->regions->pdata[label->id])->box
                         : (StRect){0, 0, label->width ? label->width : ST_DEFAULT_BOX,
                                    label->height ? label->height : ST_DEFAULT_BOX};
        width = crop_side(render->width, box.width, (int)width);
        height = crop_side(render->height, box.height, (int)height);
    }
    if (MAX(width, height) >= ST_MAX_FRAME_SIDE || width * height > ST_MAX_FRAME_PIXELS)
        return st_fail(error, ST_ERROR_LIMIT,
                       _("Frames of %lld×%lld pixels are too large to write"), (long long)width,
                       (long long)height);
    bool overlay = render->mode == ST_RENDER_OVERLAY;
    job->summary = (StRenderSummary){
        .format = {(int)width, (int)height, overlay ? ST_SAMPLE_U8 : movie->format.type},
        .frames = (int)job->positions->len,
        .channels = overlay ? 3 : MAX(movie->channels, 1),
    };
    return true;
}

static StWriter *open_writer(const Job *job, const char *path, GError **error) {
    const StRender *render = job->render;
    const StSourceInfo *movie = st_source_info(render->source);
    const StUnits *units = st_tracks_units(render->tracks);
    const double *times = st_tracks_times(render->tracks);
    int last = (int)job->positions->len - 1, zoom = job->overlay ? MAX(render->zoom, 1) : 1;
    /* What the user told the tracker holds for the movie too, unless told otherwise now. */
    const StSourceOptions *told = &render->settings->source;
    bool retimed = !(told->interval_s > 0) && last > 0 && units->time_source == ST_TIME_USER;
    bool rescaled = !(told->pixel_size_um > 0) && units->pixel_size_um > 0 &&
                    !(fabs(units->pixel_size_um / movie->pixel_size_um - 1) < 1e-3);
    StWriterOptions writing = {
        .format = job->summary.format,
        .frames = job->summary.frames,
        .channels = job->summary.channels,
        .colour = job->overlay || (movie->colour && job->summary.channels == 3),
        .pixel_size_um = (rescaled ? units->pixel_size_um : movie->pixel_size_um) / zoom,
        .pixel_height_um = (rescaled ? units->pixel_height_um : movie->pixel_height_um) / zoom,
        .interval_s = retimed ? (times[position_at(job, last)] - times[position_at(job, 0)]) / last
                              : movie->interval_s * common_step(job),
        .playback = !retimed && movie->time_source == ST_TIME_PLAYBACK,
        .codec = render->codec,
        .threads = render->settings->threads,
        .inputs = render->inputs,
    };
    return st_writer_open(path, &writing, error);
}

/* Finds the next frames to make in the channels' batches. Returns how many, or 0 on failure. */
static int gather_planes(Job *job, GError **error) {
    int most = MIN(job->output->capacity / job->summary.channels, job->summary.frames - job->first);
    int channels = (int)job->channels->len;
    for (int count = 0; count < most; count++)
        for (int i = 0; i < channels; i++) {
            Channel *channel = &g_array_index(job->channels, Channel, i);
            int wanted = frame_at(job, job->first + count);
            while (!channel->batch || channel->batch->frames[channel->next].index < wanted) {
                if (channel->batch && channel->next + 1 < channel->batch->count) {
                    channel->next++;
                    continue;
                }
                if (count > 0)
                    return count;
                g_autoptr(GError) cause = NULL;
                channel->batch = st_reader_next(channel->reader, &cause);
                channel->next = 0;
                if (cause)
                    g_propagate_error(error, g_steal_pointer(&cause));
                else if (!channel->batch)
                    g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                                _("The movie ends before frame %d"), wanted);
                if (!channel->batch)
                    return 0;
            }
            job->planes[count * channels + i] = (StPlane){channel->batch, channel->next};
        }
    return most;
}

static void make_frame(void *data, int index, G_GNUC_UNUSED int worker) {
    const Job *job = data;
    int channels = (int)job->channels->len, out = index * job->summary.channels;
    const StPlane *planes = &job->planes[(size_t)index * channels];
    for (int i = 0; i < job->summary.channels; i++)
        job->output->frames[out + i] = planes->batch->frames[planes->frame];
    if (job->overlay)
        st_overlay_draw(job->overlay, position_at(job, job->first + index), planes, channels,
                        job->output, out);
    for (int i = 0; !job->overlay && i < channels; i++)
        st_shift_frame(planes[i].batch, planes[i].frame, job->origins[job->first + index],
                       job->output, out + i);
}

static bool write_frames(Job *job, StWriter *writer, GError **error) {
    const StRender *render = job->render;
    const StSourceInfo *movie = st_source_info(render->source);
    g_autoptr(StWorkers) workers = st_workers_new(render->settings->threads);
    StFormat format = job->summary.format;
    size_t frame_bytes = st_row_stride(format) * format.height * job->summary.channels;
    int capacity = (int)CLAMP(BATCH_BYTES / frame_bytes, 1, MOST_BATCH_FRAMES);
    bool in_colour = movie->colour && render->settings->source.channel == ST_CHANNEL_DEFAULT;
    int channels = !job->overlay ? job->summary.channels : in_colour ? 3 : 1;
    job->planes = g_new(StPlane, (size_t)capacity * channels);
    job->output = st_batch_new(format, capacity * job->summary.channels, NULL, error);
    if (!job->output || !open_channels(job, channels, error))
        return false;
    for (int count; job->first < job->summary.frames; job->first += count) {
        count = gather_planes(job, error);
        if (count == 0)
            return false;
        job->output->count = count * job->summary.channels;
        st_workers_run(workers, count, make_frame, job);
        if (!st_writer_add(writer, job->output, error))
            return false;
        if (render->progress)
            render->progress(job->first + count, job->summary.frames, render->data);
    }
    return st_writer_finish(writer, error);
}

bool st_render(const StRender *render, const char *path, StRenderSummary *summary, GError **error) {
    g_auto(Job) job = {.render = render,
                       .positions = g_array_new(FALSE, FALSE, sizeof(int)),
                       .channels = g_array_new(FALSE, TRUE, sizeof(Channel))};
    g_array_set_clear_func(job.channels, clear_channel);
    if (!choose_frames(&job, error) || !plan_format(&job, error))
        return false;
    if (render->mode == ST_RENDER_OVERLAY)
        job.overlay = st_overlay_new(render, frame_at(&job, 0), error);
    if (render->mode == ST_RENDER_OVERLAY ? !job.overlay : !plan_origins(&job, error))
        return false;
    g_autoptr(StWriter) writer = open_writer(&job, path, error);
    if (!writer || !write_frames(&job, writer, error))
        return false;
    if (summary) {
        *summary = job.summary;
        summary->warning = st_writer_warning(writer);
    }
    return true;
}
