#include "synth/synth.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/output.h"
#include "source/writer.h"
#include "synth/scene.h"

#include <math.h>

enum {
    FLUSH_BYTES = 1 << 16
};

typedef struct {
    const StScene *scene;
    const StSynthOutput *output;
} Job;

/* Brownian beads each have a track. Any other motion has one, which holds for every region. */
static int track_count(const StScene *scene) {
    return scene->options.motion == ST_SYNTH_BROWNIAN ? (int)scene->spots->len : 1;
}

static StSynthPoint track_start(const StScene *scene, int track) {
    StSynthPoint middle = {(scene->format.width - 1) / 2.0, (scene->format.height - 1) / 2.0};
    if (scene->options.motion == ST_SYNTH_BROWNIAN)
        return g_array_index(scene->spots, StSpot, track).centre;
    StSynthPoint start = middle;
    double nearest = INFINITY;
    for (unsigned i = 0; i < scene->spots->len; i++) {
        StSynthPoint centre = g_array_index(scene->spots, StSpot, i).centre;
        double distance = hypot(centre.x - middle.x, centre.y - middle.y);
        start = distance < nearest ? centre : start;
        nearest = MIN(nearest, distance);
    }
    return start;
}

static void append_number(GString *text, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_c(text, ',');
    if (isfinite(value))
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.6f", value + 0.0));
}

static bool write_truth(const Job *job, StOutput *file, GError **error) {
    const StScene *scene = job->scene;
    int tracks = track_count(scene);
    g_autofree StSynthPoint *starts = g_new(StSynthPoint, tracks);
    for (int track = 0; track < tracks; track++)
        starts[track] = track_start(scene, track);
    g_autoptr(GString) text = g_string_new("track_id,frame,time_s,x,y,dx,dy\n");
    for (int frame = 0; frame < scene->options.frames; frame++) {
        double time_s = scene->options.interval_s > 0 ? frame * scene->options.interval_s : NAN;
        for (int track = 0; track < tracks; track++) {
            StSynthPoint shift = st_scene_shift(scene, frame, track);
            const double values[] = {time_s, starts[track].x + shift.x, starts[track].y + shift.y,
                                     shift.x, shift.y};
            g_string_append_printf(text, "%d,%d", track, frame);
            for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
                append_number(text, values[i]);
            g_string_append_c(text, '\n');
        }
        if (text->len < FLUSH_BYTES && frame + 1 < scene->options.frames)
            continue;
        if (g_cancellable_set_error_if_cancelled(job->output->cancellable, error) ||
            !st_output_write(file, text->str, text->len, error))
            return false;
        g_string_truncate(text, 0);
    }
    return true;
}

static bool write_regions(const StScene *scene, StOutput *file, GError **error) {
    int sizes = scene->options.pattern == ST_PATTERN_SPECKLE ? 8 : 3;
    int side = MIN((int)ceil(sizes * scene->options.feature_size), ST_MAX_REGION_SIDE);
    g_autoptr(GString) text = g_string_new("x,y,width,height\n");
    for (int track = 0; track < track_count(scene); track++) {
        StSynthPoint centre = track_start(scene, track);
        g_string_append_printf(text, "%ld,%ld,%d,%d\n", lround(centre.x - (side - 1) / 2.0),
                               lround(centre.y - (side - 1) / 2.0), side, side);
    }
    return st_output_write(file, text->str, text->len, error);
}

static void draw(void *job, int frame, StBatch *planes, int at) {
    st_scene_draw(((const Job *)job)->scene, frame, planes, at);
}

static void report(void *job, int frames_done) {
    const StSynthOutput *output = ((const Job *)job)->output;
    if (output->progress)
        output->progress(output->data, frames_done);
}

static StWriter *open_movie(const StScene *scene, const StSynthOutput *output, GError **error) {
    StWriterOptions options = {
        .format = scene->format,
        .frames = scene->options.frames,
        .pixel_size_um = scene->options.pixel_size_um,
        .interval_s = scene->options.interval_s,
        .white = scene->exposure.white,
        .codec = output->codec,
        .crf = output->crf,
        .threads = output->threads,
    };
    return st_writer_open(output->movie, &options, error);
}

bool st_synth_write(const StSynthOptions *options, const StSynthOutput *output, GError **error) {
    g_autoptr(StScene) scene = st_scene_new(options, error);
    if (scene && track_count(scene) == 0)
        return st_fail(error, ST_ERROR_USAGE, _("No bead fits in the frame at this spacing"));
    g_autoptr(StWriter) movie = scene ? open_movie(scene, output, error) : NULL;
    if (!movie)
        return false;
    Job job = {scene, output};
    g_autoptr(StOutput) truth = output->truth ? st_output_open(output->truth, NULL, error) : NULL;
    if (output->truth && !truth)
        return false;
    g_autoptr(StOutput) regions =
        output->regions ? st_output_open(output->regions, NULL, error) : NULL;
    if (output->regions && (!regions || !write_regions(scene, regions, error)))
        return false;
    StPainter painter = {draw, report, &job, output->cancellable, options->loop};
    return st_writer_paint(movie, &painter, error) && (!truth || write_truth(&job, truth, error)) &&
           st_writer_finish(movie, error) && (!truth || st_output_commit(truth, error)) &&
           (!regions || st_output_commit(regions, error));
}
