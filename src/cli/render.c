/* spiraltrack render */
#include "results/render.h"
#include "cli/tracks.h"
#include "core/number.h"

static char *output, *tracks_path, *followed, *crop_text, *box_text, *trail_text, *zoom_text,
    *codec;
static gboolean stabilise, whole_pixels;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     N_("The movie to write: a TIFF stack, a video or images"), "OUT"},
    CLI_TEXT_OPTION("tracks", tracks_path, N_("The CSV that “track” wrote for this movie"),
                    "TRACKS.csv"),
    {"stabilise", 0, 0, G_OPTION_ARG_NONE, &stabilise,
     N_("Remove the drift: that of --drift, or of the CSV, or else of all regions"), NULL},
    CLI_TEXT_OPTION("follow", followed, N_("Crop around this region as it moves"), "REGION"),
    CLI_TEXT_OPTION("crop", crop_text, N_("The size of that crop"), "WIDTH[,HEIGHT]"),
    {"whole-pixels", 0, 0, G_OPTION_ARG_NONE, &whole_pixels,
     N_("Move by whole pixels only, which keeps every value as it is"), NULL},
    CLI_TEXT_OPTION("box", box_text, N_("The size of boxes where the regions are not given (32)"),
                    "WIDTH[,HEIGHT]"),
    CLI_TEXT_OPTION("trail", trail_text, N_("The length of trails, in frames (30)"), "N"),
    CLI_TEXT_OPTION("zoom", zoom_text, N_("Enlarge a movie with boxes this many times"), "N"),
    CLI_TEXT_OPTION("codec", codec, N_("The FFmpeg encoder for a video"), "NAME"),
    {0},
};

static bool parse_request(StRender *render, GError **error) {
    if (!output || !tracks_path)
        return st_fail(error, ST_ERROR_USAGE,
                       _("Name the tracks with --tracks and the movie to write with -o"));
    if (stabilise && followed)
        return st_fail(error, ST_ERROR_USAGE, _("Choose either --stabilise or --follow"));
    if (crop_text && !followed)
        return st_fail(error, ST_ERROR_USAGE, _("--crop needs a region to --follow"));
    render->mode = stabilise  ? ST_RENDER_STABILISED
                   : followed ? ST_RENDER_FOLLOWING
                              : ST_RENDER_OVERLAY;
    const char *size_text = followed ? crop_text : box_text;
    int size[2] = {0, 0}, sides = size_text ? st_parse_ints(size_text, ",x", size, 2) : 1;
    if (size_text && (sides < 1 || MIN(size[0], size[sides - 1]) < 1 ||
                      MAX(size[0], size[1]) > ST_MAX_FRAME_SIDE))
        return cli_refuse_value(followed ? "--crop" : "--box", size_text, "96,64", error);
    render->width = size[0];
    render->height = size[sides - 1];
    if (trail_text && !st_parse_int(trail_text, 0, G_MAXINT, &render->trail))
        return cli_refuse_value("--trail", trail_text, "100", error);
    return !zoom_text || st_parse_int(zoom_text, 1, 64, &render->zoom) ||
           cli_refuse_value("--zoom", zoom_text, "4", error);
}

static bool are_of_tracks(const GPtrArray *regions, const StTracks *tracks) {
    for (int i = 0; i < st_tracks_count(tracks); i++) {
        const StLabel *label = st_tracks_label(tracks, i);
        if (label->id >= (int)regions->len)
            return false;
        StPoint centre = st_region_centre(regions->pdata[label->id]);
        if (hypot(centre.x - label->centre.x, centre.y - label->centre.y) > 1)
            return false;
    }
    return true;
}

/* The CSV has no sizes, but a project of the same name beside it has. */
static GPtrArray *find_regions(const CliCall *call, const CliInput *input, const StTracks *tracks) {
    if (are_of_tracks(input->project->regions, tracks))
        return g_ptr_array_ref(input->project->regions);
    if (input->project->regions->len > 0)
        cli_warn("%s", _("The regions given are not those of the tracks, so they are not used"));
    const char *dot = strrchr(tracks_path, '.');
    g_autofree char *stem = dot ? g_strndup(tracks_path, dot - tracks_path) : g_strdup(tracks_path);
    g_autofree char *path = g_strconcat(stem, ST_PROJECT_EXTENSION, NULL);
    g_autoptr(StProject) beside = st_project_load(path, NULL);
    if (beside && are_of_tracks(beside->regions, tracks))
        return g_ptr_array_ref(beside->regions);
    if (!stabilise && !followed && !box_text)
        cli_note(call,
                 _("Boxes are drawn %d pixels wide; for their true sizes, give the regions, a "
                   "project or --box."),
                 ST_DEFAULT_BOX);
    return NULL;
}

static bool choose_followed(StRender *render, GError **error) {
    g_autoptr(GArray) chosen = st_labels_select(st_tracks_labels(render->tracks), followed, error);
    if (!chosen)
        return false;
    render->track = g_array_index(chosen, int, 0);
    return chosen->len == 1 || st_fail(error, ST_ERROR_USAGE, _("--follow takes one region"));
}

static void show_progress(int done, int total, void *call) {
    cli_progress(call, done, total);
}

static bool run(const CliCall *call, GError **error) {
    StRender render = {
        .trail = ST_DEFAULT_TRAIL, .codec = codec, .progress = show_progress, .data = (void *)call};
    g_autoptr(CliInput) input =
        parse_request(&render, error) ? cli_input_open(call, call->arguments, error) : NULL;
    if (!input)
        return false;
    cli_input_protect(input, tracks_path);
    render.inputs = cli_input_files(input);
    int threads;
    g_autoptr(StTracks) tracks =
        cli_tracks_load(call, tracks_path, &(CliUnits){0}, &threads, error);
    render.tracks = tracks;
    if (!tracks || (followed && !choose_followed(&render, error)))
        return false;
    g_autoptr(GPtrArray) regions = find_regions(call, input, tracks);
    input->project->settings.track.whole_pixels = whole_pixels;
    render.regions = regions;
    render.source = input->source;
    render.paths = (const char *const *)input->project->inputs;
    render.settings = &input->project->settings;

    StRenderSummary summary;
    if (!st_render(&render, output, &summary, error))
        return false;
    g_autofree char *warning = summary.warning;
    if (warning)
        cli_warn("%s", warning);
    if (summary.guessed_frames > 0)
        cli_warn(_("Frames without an ok position, placed between their neighbours: %d"),
                 summary.guessed_frames);
    cli_note(call, _("Wrote “%s”: %d×%d pixels; frames: %d; channels: %d."), output,
             summary.format.width, summary.format.height, summary.frames, summary.channels);
    return true;
}

const CliCommand cli_render_command = {
    .name = "render",
    .usage = "INPUT --tracks TRACKS.csv -o OUT",
    .example = "spiraltrack render movie.mp4 --tracks tracks.csv -o boxes.mp4\n"
               "spiraltrack render cells.tif --tracks tracks.csv --stabilise -o still.tif",
    .summary = N_("Write a movie with boxes and trails, a stabilised one, or a following crop"),
    .details = N_("Stabilised and following movies keep every channel, the depth and the "
                  "calibration. Only the frames that were tracked are written."),
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .options = options,
    .settings = ST_SETTINGS_SOURCE | ST_SETTINGS_FRAMES | ST_SETTINGS_DRIFT | ST_SETTINGS_THREADS,
    .takes_regions = true,
    .run = run,
};
