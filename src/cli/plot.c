/* spiraltrack plot */
#include "cli/tracks.h"
#include "core/number.h"
#include "core/output.h"

static char *figure_path, *kind_list, *frame_text, *range_texts[2], *size_text, *dpi_text;
static gboolean dark;
static StMeasureOptions measuring;
static CliUnits units;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &figure_path, N_("The figure: SVG, PDF or PNG"),
     "FIGURE"},
    CLI_TEXT_OPTION("kind", kind_list, N_("What to draw; commas stack panels (dx,dy)"), "KIND,..."),
    CLI_TEXT_OPTION("frame", frame_text,
                    N_("For field: the frame to show, in place of that of the largest motion"),
                    "N"),
    CLI_TEXT_OPTION("x-range", range_texts[ST_AXIS_X], N_("The part of the x axis to show"),
                    "LOW:HIGH"),
    CLI_TEXT_OPTION("y-range", range_texts[ST_AXIS_Y], N_("The part of the y axis to show"),
                    "LOW:HIGH"),
    CLI_TEXT_OPTION("size", size_text, N_("The figure’s size in millimetres"), "WIDTH[,HEIGHT]"),
    CLI_TEXT_OPTION("dpi", dpi_text, N_("Pixels per inch, for PNG and crowded lines (300)"), "N"),
    {"dark", 0, 0, G_OPTION_ARG_NONE, &dark, N_("Draw on a dark background"), NULL},
    CLI_MEASURE_OPTIONS(measuring),
    CLI_UNIT_OPTIONS(units),
    {0},
};

enum {
    TRACK_KINDS = ST_PLOT_FIELD + 1, /* the measures follow */
    MOST_PANELS = 8,
};

typedef struct {
    int kinds[MOST_PANELS], count;
    int frame;
    StRange ranges[2];
    StFigureOptions figure;
} Request;

static bool parse_kinds(Request *request, GError **error) {
    const char *names[TRACK_KINDS + ST_MEASURE_COUNT] = {
        "dx", "dy", "magnitude", "score", "paths", "relative-paths", "field"};
    for (int i = 0; i < ST_MEASURE_COUNT; i++)
        names[TRACK_KINDS + i] = st_measure_name(i);
    g_auto(GStrv) words =
        g_strsplit(kind_list && *kind_list ? kind_list : "dx,dy", ",", MOST_PANELS);
    for (char **word = words; *word; word++) {
        int kind = (int)G_N_ELEMENTS(names) - 1;
        while (kind >= 0 && g_ascii_strcasecmp(g_strstrip(*word), names[kind]) != 0)
            kind--;
        if (kind < 0)
            return st_fail(error, ST_ERROR_USAGE,
                           _("“%s” is no kind of plot; “spiraltrack plot --help” lists them"),
                           *word);
        if (kind >= TRACK_KINDS && !st_measure_check(kind - TRACK_KINDS, &measuring, error))
            return false;
        request->kinds[request->count++] = kind;
    }
    return true;
}

static bool parse_request(Request *request, GError **error) {
    if (!figure_path)
        return st_fail(error, ST_ERROR_USAGE, _("Name the figure with -o, as in -o tracks.pdf"));
    for (int axis = 0; axis < 2; axis++) {
        double ends[2] = {NAN, NAN};
        const char *text = range_texts[axis];
        if (text && !(st_parse_doubles(text, ":", ends, 2) == 2 && ends[0] < ends[1]))
            return cli_refuse_value(axis == ST_AXIS_X ? "--x-range" : "--y-range", text, "0:2.5",
                                    error);
        request->ranges[axis] = (StRange){ends[0], ends[1]};
    }
    double size[2] = {0, 0};
    int sides = size_text ? st_parse_doubles(size_text, ",x", size, 2) : 0, dpi = 0;
    if (size_text &&
        (sides < 1 || fmin(size[0], size[sides - 1]) < 30 || fmax(size[0], size[1]) > 2000))
        return cli_refuse_value("--size", size_text, "85,60", error);
    if (dpi_text && !st_parse_int(dpi_text, 30, 2400, &dpi))
        return cli_refuse_value("--dpi", dpi_text, "600", error);
    if (frame_text && !st_parse_int(frame_text, 0, G_MAXINT, &request->frame))
        return cli_refuse_value("--frame", frame_text, "8", error);
    request->figure =
        (StFigureOptions){.width_mm = size[0], .height_mm = size[1], .dpi = dpi, .dark = dark};
    return st_figure_check_name(figure_path, error) && parse_kinds(request, error);
}

static StPlot *plot_tracks(StTracks *tracks, StPlotKind kind, int frame, GError **error) {
    int position = frame_text ? st_tracks_position(tracks, frame) : -1;
    if (frame_text && (position < 0 || st_tracks_frame(tracks, position) != frame)) {
        g_set_error(error, ST_ERROR, ST_ERROR_USAGE, _("Frame %d was not tracked"), frame);
        return NULL;
    }
    g_autoptr(GArray) chosen = st_labels_select(st_tracks_labels(tracks), measuring.regions, error);
    if (!chosen)
        return NULL;
    StPlot *plot = st_plot_new_tracks(tracks, kind);
    st_plot_select(plot, (const int *)chosen->data, (int)chosen->len, true);
    st_plot_set_position(plot, position);
    return plot;
}

static bool run(const CliCall *call, GError **error) {
    Request request = {0};
    if (!parse_request(&request, error) ||
        !st_output_check((const char *[]){figure_path}, 1, call->arguments, error))
        return false;
    request.figure.inputs = call->arguments;
    g_autoptr(StTracks) tracks =
        cli_tracks_load(call, call->arguments[0], &units, &measuring.threads, error);
    if (!tracks)
        return false;
    g_autoptr(GPtrArray) measurements =
        g_ptr_array_new_with_free_func((GDestroyNotify)st_measurement_free);
    g_autoptr(GPtrArray) plots = g_ptr_array_new_with_free_func((GDestroyNotify)st_plot_free);
    for (int i = 0; i < request.count; i++) {
        int kind = request.kinds[i];
        StPlot *plot = kind < TRACK_KINDS ? plot_tracks(tracks, kind, request.frame, error) : NULL;
        StMeasurement *measurement =
            kind < TRACK_KINDS ? NULL : st_measure(tracks, kind - TRACK_KINDS, &measuring, error);
        if (measurement) {
            g_ptr_array_add(measurements, measurement);
            cli_note(call, "%s", st_measurement_basis(measurement));
            plot = st_measurement_plot(measurement);
        }
        if (!plot)
            return false;
        st_plot_set_range(plot, ST_AXIS_X, request.ranges[ST_AXIS_X]);
        st_plot_set_range(plot, ST_AXIS_Y, request.ranges[ST_AXIS_Y]);
        g_ptr_array_add(plots, plot);
    }
    return st_figure_save(figure_path, (StPlot **)plots->pdata, request.count, &request.figure,
                          error);
}

const CliCommand cli_plot_command = {
    .name = "plot",
    .usage = "TRACKS.csv -o FIGURE",
    .example = "spiraltrack plot tracks.csv -o displacement.pdf\n"
               "spiraltrack plot grid.csv --kind field --frame 8 -o field.svg",
    .summary = N_("Draw tracks or their measures as a figure"),
    .details = N_("KIND is dx, dy, magnitude or score against time; paths, relative-paths or field "
                  "in the plane; or one of the measures velocity, distance, beats, msd, spectrum "
                  "and states. Bands show one sigma, and rings the ambiguous rows."),
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .settings = ST_SETTINGS_DRIFT | ST_SETTINGS_THREADS,
    .run = run,
};
