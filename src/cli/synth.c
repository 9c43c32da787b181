/* spiraltrack synth */
#include "synth/synth.h"
#include "cli/cli.h"
#include "core/limits.h"
#include "core/number.h"

static struct {
    char *output, *truth, *regions, *size, *frames, *depth, *pattern, *feature_size, *spacing;
    char *motion, *amplitude, *period, *velocity, *step, *noise, *seed, *pixel_size, *fps;
    char *codec, *crf, *threads, *loop;
} typed;

#define OPTION(name, field, value, help) \
    { name, 0, 0, G_OPTION_ARG_FILENAME, &typed.field, help, value }

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &typed.output,
     N_("The TIFF, video or numbered images to write"), "FILE"},
    OPTION("truth", truth, "FILE",
           N_("The true tracks (default: the movie's name with -truth.csv)")),
    OPTION("regions", regions, "FILE", N_("Also write a region for each true track, for --rois")),
    OPTION("size", size, "WxH", N_("The frames' size (default 512x512)")),
    OPTION("frames", frames, "N", N_("How many frames (default 200)")),
    OPTION("depth", depth, "BITS", N_("8 to 16, or 32 for floats (default 8)")),
    OPTION("pattern", pattern, "KIND", N_("speckle (the default), beads or lattice")),
    OPTION("feature-size", feature_size, "PX",
           N_("The width of a grain, bead or pillar at half height (default 4, 6 or 8)")),
    OPTION("spacing", spacing, "PX",
           N_("The distance between beads or pillars (default 8 or 3 feature sizes)")),
    OPTION("motion", motion, "KIND", N_("sine (the default), drift, walk or brownian")),
    OPTION("amplitude", amplitude, "PX", N_("How far a sine or walk goes either way (default 8)")),
    OPTION("period", period, "FRAMES", N_("The sine's period along x (default 100)")),
    OPTION("velocity", velocity, "X,Y", N_("The drift in pixels a frame (default 0.1,0.05)")),
    OPTION("step", step, "PX", N_("The standard deviation of a random step (default 0.5)")),
    OPTION("loop", loop, "N",
           N_("Repeat after N frames; a multiple of 100 makes long H.264 movies at once")),
    OPTION("noise", noise, "LEVELS", N_("The standard deviation of the noise (default 2)")),
    OPTION("seed", seed, "N", N_("Another number gives another pattern and noise (default 1)")),
    OPTION("pixel-size", pixel_size, "LENGTH", N_("The pixel size to store in a TIFF")),
    OPTION("fps", fps, "RATE", N_("The frame rate to store")),
    OPTION("codec", codec, "NAME", N_("An FFmpeg encoder, in place of the file type's usual one")),
    OPTION("crf", crf, "N", N_("A lossy video's compression, from 1 to 51 (default 14)")),
    OPTION("threads", threads, "N", N_("How many threads to use; 0 is one per core")),
    {0},
};

static bool refuse(const char *option, const char *text, const char *expected, GError **error) {
    return st_fail(error, ST_ERROR_USAGE, _("--%s takes %s, not “%s”"), option, expected, text);
}

/* These leave the value alone where nothing was typed. */

static bool read_int(const char *option, const char *text, int least, int most, int *value,
                     GError **error) {
    g_autofree char *expected = g_strdup_printf(_("a whole number from %d to %d"), least, most);
    return !text || st_parse_int(text, least, most, value) || refuse(option, text, expected, error);
}

static bool read_number(const char *option, const char *text, double *value, GError **error) {
    return !text || st_parse_double(text, value) || refuse(option, text, _("a number"), error);
}

static bool read_choice(const char *option, const char *text, const char *const *names, int *value,
                        GError **error) {
    for (int i = 0; text && names[i]; i++)
        if (g_ascii_strcasecmp(text, names[i]) == 0) {
            *value = i;
            return true;
        }
    g_autofree char *expected = g_strjoinv("|", (char **)names);
    return !text || refuse(option, text, expected, error);
}

static bool read_picture(StSynthOptions *scene, GError **error) {
    static const char *const patterns[] = {"speckle", "beads", "lattice", NULL};
    int size[2] = {scene->width, scene->height}, seed = (int)scene->seed;
    int sides = typed.size ? st_parse_ints(typed.size, "xX,", size, 2) : 2;
    if (sides < 1)
        return refuse("size", typed.size, _("a width and a height, such as 640x480"), error);
    int pattern = scene->motion == ST_SYNTH_BROWNIAN ? ST_PATTERN_BEADS : ST_PATTERN_SPECKLE;
    bool good = read_choice("pattern", typed.pattern, patterns, &pattern, error) &&
                read_int("depth", typed.depth, 8, 32, &scene->depth, error) &&
                read_number("feature-size", typed.feature_size, &scene->feature_size, error) &&
                read_number("spacing", typed.spacing, &scene->spacing, error) &&
                read_number("noise", typed.noise, &scene->noise, error) &&
                read_int("seed", typed.seed, 0, G_MAXINT, &seed, error);
    scene->width = size[0];
    scene->height = size[sides - 1];
    scene->pattern = (StPattern)pattern;
    scene->seed = (guint32)seed;
    return good;
}

static bool read_motion(StSynthOptions *scene, GError **error) {
    static const char *const motions[] = {"sine", "drift", "walk", "brownian", NULL};
    int motion = typed.velocity ? ST_SYNTH_DRIFT : typed.step ? ST_SYNTH_WALK : ST_SYNTH_SINE;
    double velocity[2] = {scene->velocity_x, scene->velocity_y};
    if (typed.velocity && st_parse_doubles(typed.velocity, ",", velocity, 2) != 2)
        return refuse("velocity", typed.velocity, _("two numbers, such as 0.1,-0.05"), error);
    bool good = read_choice("motion", typed.motion, motions, &motion, error) &&
                read_int("frames", typed.frames, 1, ST_MAX_PLANES, &scene->frames, error) &&
                read_int("loop", typed.loop, 0, ST_MAX_PLANES, &scene->loop, error) &&
                read_number("amplitude", typed.amplitude, &scene->amplitude, error) &&
                read_number("period", typed.period, &scene->period, error) &&
                read_number("step", typed.step, &scene->step, error);
    scene->motion = (StSynthMotion)motion;
    scene->velocity_x = velocity[0];
    scene->velocity_y = velocity[1];
    return good;
}

static bool read_calibration(StSynthOptions *scene, GError **error) {
    double rate = 0;
    if (typed.pixel_size &&
        !st_parse_quantity(typed.pixel_size, st_length_units, &scene->pixel_size_um))
        return refuse("pixel-size", typed.pixel_size, _("a length, such as 0.16um"), error);
    if (typed.fps && !st_parse_quantity(typed.fps, st_rate_units, &rate))
        return refuse("fps", typed.fps, _("a positive number"), error);
    scene->interval_s = rate > 0 ? 1 / rate : 0;
    return true;
}

typedef struct {
    const CliCall *call;
    int frames;
} Progress;

static void show_progress(void *data, int frames_done) {
    const Progress *progress = data;
    cli_progress(progress->call, frames_done, progress->frames);
}

/* NULL for a movie on standard output. */
static char *usual_truth_path(const char *movie) {
    const char *dot = strrchr(movie, '.');
    return dot ? g_strdup_printf("%.*s-truth.csv", (int)(dot - movie), movie) : NULL;
}

static bool run(const CliCall *call, GError **error) {
    if (!typed.output)
        return st_fail(error, ST_ERROR_USAGE, _("Name the movie to write with -o"));
    g_autofree char *truth = typed.truth ? g_strdup(typed.truth) : usual_truth_path(typed.output);
    StSynthOptions scene = ST_SYNTH_OPTIONS_DEFAULT;
    Progress progress = {.call = call};
    StSynthOutput output = {
        typed.output,     truth, typed.regions, typed.codec, .progress = show_progress,
        .data = &progress};
    if (!read_motion(&scene, error) || !read_picture(&scene, error) ||
        !read_calibration(&scene, error) ||
        !read_int("crf", typed.crf, 1, 51, &output.crf, error) ||
        !read_int("threads", typed.threads, 0, ST_MAX_THREADS, &output.threads, error))
        return false;
    progress.frames = scene.frames;
    if (!st_synth_write(&scene, &output, error))
        return false;
    if (truth)
        cli_note(call, _("Wrote %d frames of %d×%d to “%s”, and their true tracks to “%s”"),
                 scene.frames, scene.width, scene.height, typed.output, truth);
    return true;
}

const CliCommand cli_synth_command = {
    .name = "synth",
    .usage = "-o MOVIE",
    .example = "spiraltrack synth -o speckle.tif\n"
               "spiraltrack synth -o beads.mp4 --motion brownian --regions beads.csv",
    .summary = N_("Make a movie with known motion, and its true tracks"),
    .details = N_("Brownian beads each have a true track. With any other motion the whole picture "
                  "moves, so one track's dx and dy hold for every region."),
    .options = options,
    .run = run,
};
