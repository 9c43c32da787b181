#include "model/wording.h"

#include "core/error.h"

static const struct {
    const char *option, *title;
} controls[] = {
    {"fps", N_("Frames per second")},   {"frames", N_("Frames")},
    {"interval", N_("Frame interval")}, {"pairs", N_("Pairs")},
    {"pixel-size", N_("Pixel size")},   {"position", N_("Stage Position")},
    {"segment", N_("Segment")},         {"slice", N_("Slice")},
    {"states", N_("States")},
};

static gboolean replace(const GMatchInfo *match, GString *text, G_GNUC_UNUSED void *data) {
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *option = g_match_info_fetch(match, 1);
    g_autofree char *example = g_match_info_fetch(match, 2);
    size_t i = 0;
    while (i < G_N_ELEMENTS(controls) && g_strcmp0(option, controls[i].option) != 0)
        i++;
    if (i == G_N_ELEMENTS(controls))
        g_string_append(text, whole);
    else if (example && *example)
        g_string_append(text, example);
    else
        /* TRANSLATORS: the title of a control, within a sentence */
        g_string_append_printf(text, _("“%s”"), _(controls[i].title));
    return FALSE;
}

/* Quoted text is the user's, and stays. An option before an example of its value is left out. */
char *st_reword(const char *message) {
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autoptr(GRegex) pattern = g_regex_new(
        "[“„«「][^“”»」]*[“”»」]|--([a-z][a-z-]*)(?: ([a-z0-9]+[:=][0-9]))?", 0, 0, NULL);
    return g_regex_replace_eval(pattern, valid, -1, 0, 0, replace, NULL, NULL);
}
