#include "dialogs/findings.h"

#include "results/measure.h"

#include <math.h>

enum {
    MAX_SUBJECTS = 24
};

static const struct {
    const char *quantity, *title;
} titles[] = {
    {"amplitude", N_("Amplitude")},
    {"beats", N_("Beats")},
    {"contraction_speed", N_("Contraction speed")},
    {"contraction_time", N_("Contraction time")},
    {"diffusion_coefficient", N_("Diffusion coefficient")},
    {"exponent", N_("Exponent")},
    {"fit_from", N_("Fit from")},
    {"fit_to", N_("Fit to")},
    {"force", N_("Force")},
    {"interval", N_("Interval")},
    {"main_frequency", N_("Main frequency")},
    {"max_distance", N_("Largest distance")},
    {"max_force", N_("Largest force")},
    {"max_speed", N_("Highest speed")},
    {"mean_distance", N_("Mean distance")},
    {"mean_speed", N_("Mean speed")},
    {"mean_vx", N_("Mean vx")},
    {"mean_vy", N_("Mean vy")},
    {"min_distance", N_("Least distance")},
    {"noise_floor", N_("Noise floor")},
    {"noise_rms", N_("RMS noise")},
    {"offset", N_("Offset")},
    {"prefactor", N_("Prefactor")},
    {"rate", N_("Rate")},
    {"relaxation_speed", N_("Relaxation speed")},
    {"relaxation_time", N_("Relaxation time")},
    {"resting_distance", N_("Resting distance")},
    {"tracks", N_("Tracks")},
    {"width", N_("Duration at half height")},
};

static GtkWidget *add_cell(GtkGrid *grid, const char *text, const char *style, int column,
                           int row) {
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "yalign", 0.0f, NULL);
    gtk_widget_add_css_class(label, style);
    gtk_grid_attach(grid, label, column, row, 1, 1);
    return label;
}

/* Counted from 1. Returns 0 if there is no room for one more. */
static int find_place(GPtrArray *names, const char *name, guint room, bool *is_new) {
    guint index = names->len;
    *is_new = !g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index);
    if (*is_new && names->len == room)
        return 0;
    if (*is_new)
        g_ptr_array_add(names, (char *)name);
    return (int)index + 1;
}

static void add_heading(GtkGrid *grid, const StFinding *finding, int column) {
    const char *title = finding->quantity;
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_str_equal(titles[i].quantity, finding->quantity))
            title = _(titles[i].title);
    g_autoptr(GString) unit = g_string_new(finding->unit);
    g_string_replace(unit, "um", "µm", 0);
    g_string_replace(unit, "uN", "µN", 0);
    g_string_replace(unit, "^2", "²", 0);
    g_autofree char *text = g_strjoin("\n", title, unit->len ? unit->str : NULL, NULL);
    GtkWidget *label = add_cell(grid, text, "caption", column, 0);
    gtk_widget_add_css_class(label, "dim-label");
    g_object_set(label, "wrap", true, "max-width-chars", 12, "yalign", 1.0f, NULL);
}

static char *describe_value(const StFinding *finding) {
    if (isnan(finding->value))
        return g_strdup("—");
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    fabs(finding->value) >= 1e4 && fabs(finding->value) < 1e9 ? "%.0f" : "%.4g",
                    finding->value);
    if (!isnan(finding->low + finding->high))
        g_string_append_printf(g_string_append_c(text, '\n'), _("95%%: %.4g to %.4g"), finding->low,
                               finding->high);
    return g_string_free(text, false);
}

static bool add_finding(GtkGrid *grid, const StFinding *finding, GPtrArray *subjects,
                        GPtrArray *quantities) {
    bool is_new;
    int row = find_place(subjects, finding->subject, MAX_SUBJECTS, &is_new);
    if (!row)
        return false;
    if (is_new)
        add_cell(grid, finding->subject, "heading", 0, row);
    int column = find_place(quantities, finding->quantity, G_MAXUINT, &is_new);
    if (is_new)
        add_heading(grid, finding, column);
    g_autofree char *value = describe_value(finding);
    g_autofree char *description = st_finding_describe(finding);
    st_set_accessible_label(add_cell(grid, value, "numeric", column, row), description);
    return true;
}

void st_findings_fill(GtkGrid *grid, const GArray *findings) {
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(grid)));)
        gtk_grid_remove(grid, child);
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    g_autoptr(GPtrArray) quantities = g_ptr_array_new();
    bool complete = true;
    /* What holds for all regions together comes first. */
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; complete && i < findings->len; i++) {
            const StFinding *finding = &g_array_index(findings, StFinding, i);
            if (g_str_equal(finding->subject, "all") == (pass == 0))
                complete = add_finding(grid, finding, subjects, quantities);
        }
    if (!complete)
        gtk_grid_attach(grid,
                        g_object_new(GTK_TYPE_LABEL, "label",
                                     _("Export the summary for the other regions."), "xalign", 0.0f,
                                     NULL),
                        0, MAX_SUBJECTS + 1, (int)quantities->len + 1, 1);
}
