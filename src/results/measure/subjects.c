/* Chooses the regions or pairs to measure. */
#include "core/error.h"
#include "results/measure/measurement.h"

/* With more regions than this, all their pairs would be too many to want. */
enum {
    MOST_REGIONS_TO_PAIR = 16
};

typedef struct {
    int track, partner;
} Choice;

/* By default, all but the drift's references, which stand still by design. */
static GArray *choose_regions(StMeasurement *measurement, const char *list, GError **error) {
    GArray *chosen = st_labels_select(st_tracks_labels(measurement->tracks), list, error);
    guint kept = 0;
    for (guint i = 0; chosen && !list && i < chosen->len; i++)
        if (!st_tracks_view(measurement->tracks, (int)i).is_reference)
            g_array_index(chosen, int, kept++) = (int)i;
    if (kept > 0 && kept < chosen->len) {
        st_measurement_note(measurement, _("The drift’s references are left out."));
        g_array_set_size(chosen, kept);
    }
    return chosen;
}

static bool choose_pairs(const StTracks *tracks, const char *list, GArray *choices,
                         GError **error) {
    g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *both = g_strdelimit(g_strdup(*word), ":", ',');
        g_autoptr(GArray) ends = st_labels_select(st_tracks_labels(tracks), both, error);
        if (!ends)
            return false;
        if (ends->len != 2)
            return st_fail(error, ST_ERROR_USAGE,
                           _("“%s” is no pair; join two regions with a colon, as in 0:1"), *word);
        Choice pair = {g_array_index(ends, int, 0), g_array_index(ends, int, 1)};
        g_array_append_val(choices, pair);
    }
    return true;
}

static bool choose(StMeasurement *measurement, const StMeasureOptions *options, GArray *choices,
                   GError **error) {
    StSubjectKind kind = measurement->measure->subjects;
    if (options->pairs && kind != ST_SUBJECTS_REGIONS)
        return choose_pairs(measurement->tracks, options->pairs, choices, error);
    g_autoptr(GArray) regions = choose_regions(measurement, options->regions, error);
    if (!regions)
        return false;
    if (kind == ST_SUBJECTS_PAIRS && (regions->len < 2 || regions->len > MOST_REGIONS_TO_PAIR))
        return st_fail(
            error, ST_ERROR_USAGE,
            _("Distances need from 2 to %d regions, or a choice such as --pairs 0:1,2:3"),
            MOST_REGIONS_TO_PAIR);
    for (guint i = 0; i < regions->len; i++) {
        Choice choice = {g_array_index(regions, int, i), -1};
        if (kind != ST_SUBJECTS_PAIRS)
            g_array_append_val(choices, choice);
        for (guint j = i + 1; kind == ST_SUBJECTS_PAIRS && j < regions->len; j++) {
            choice.partner = g_array_index(regions, int, j);
            g_array_append_val(choices, choice);
        }
    }
    return true;
}

static bool names_are_distinct(const StTracks *tracks) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, g_strdup("all"));
    for (int i = 0; i < st_tracks_count(tracks); i++)
        if (!g_hash_table_add(seen, st_label_text(st_tracks_label(tracks, i))))
            return false;
    return true;
}

static char *name_track(const StTracks *tracks, int track, bool by_name) {
    const StLabel *label = st_tracks_label(tracks, track);
    return by_name ? st_label_text(label) : g_strdup_printf("%d", label->id);
}

static StSubject new_subject(const StTracks *tracks, Choice choice, bool by_name) {
    StSubject subject = {.track = choice.track,
                         .partner = choice.partner,
                         .view = st_tracks_view(tracks, choice.track),
                         .name = name_track(tracks, choice.track, by_name)};
    if (choice.partner < 0)
        return subject;
    StPoint from = st_tracks_label(tracks, choice.track)->centre;
    StPoint to = st_tracks_label(tracks, choice.partner)->centre;
    subject.separation = (StPoint){to.x - from.x, to.y - from.y};
    subject.partner_view = st_tracks_view(tracks, choice.partner);
    subject.view.shifts = subject.partner_view.shifts = NULL;
    /* A spreadsheet would take 0:1 for a time, and 1-2 for a date. */
    g_autofree char *first = subject.name, *second = name_track(tracks, choice.partner, by_name);
    subject.name = g_strdup_printf("%s & %s", first, second);
    return subject;
}

static void name_cell(StMeasurement *measurement, StSubject *subject) {
    subject->cell = st_cell_quote(subject->name);
    bool is_id = !subject->name[strspn(subject->name, "0123456789")];
    subject->title = g_strdup_printf(is_id ? _("Region %s") : "%s", subject->name);
    subject->findings = st_findings_new();
    measurement->most_name_bytes = MAX(measurement->most_name_bytes, strlen(subject->cell) + 1);
}

bool st_measurement_choose_subjects(StMeasurement *measurement, const StMeasureOptions *options,
                                    GError **error) {
    measurement->all = (StSubject){.track = -1, .partner = -1, .name = g_strdup("all")};
    name_cell(measurement, &measurement->all);
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    if (!choose(measurement, options, choices, error))
        return false;
    bool by_name = names_are_distinct(measurement->tracks);
    measurement->subject_count = (int)choices->len;
    measurement->subjects = g_new(StSubject, choices->len);
    for (guint i = 0; i < choices->len; i++) {
        measurement->subjects[i] =
            new_subject(measurement->tracks, g_array_index(choices, Choice, i), by_name);
        name_cell(measurement, &measurement->subjects[i]);
    }
    return true;
}
