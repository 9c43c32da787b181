#include "dialogs/findings-view.h"

#include "results/measure.h"

#include <math.h>

struct _StFindingsView {
    GtkBox parent_instance;
    GtkDropDown *subjects;
    GtkFlowBox *tiles;
    const GArray *findings;
    GPtrArray *names; /* the findings' own, in the order of `subjects` */
};

G_DEFINE_FINAL_TYPE(StFindingsView, st_findings_view, GTK_TYPE_BOX)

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
    {"mean_residual", N_("Mean residual")},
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

static void add_line(GtkBox *tile, const char *text, const char *style) {
    g_auto(GStrv) classes = g_strsplit(style, " ", 0);
    gtk_box_append(tile, g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "css-classes",
                                      classes, NULL));
}

static char *describe_value(const StFinding *finding) {
    if (isnan(finding->value))
        return g_strdup("—");
    GString *text = g_string_new(NULL);
    bool is_long = fabs(finding->value) >= 1e4 && fabs(finding->value) < 1e9;
    g_string_printf(text, is_long ? "%.0f %s" : "%.4g %s", finding->value, finding->unit);
    /* TRANSLATORS: a unit of time, as in “px/frame” */
    g_string_replace(text, "frame", C_("unit", "frame"), 0);
    g_string_replace(text, "um", "µm", 0);
    g_string_replace(text, "uN", "µN", 0);
    g_string_replace(text, "sqrt(Hz)", "√Hz", 0);
    g_string_replace(text, "^2", "²", 0);
    g_string_replace(text, " 1/", " /", 0);
    return g_string_free(text, false);
}

static char *describe_quantity(const char *quantity) {
    static const char weight[] = "mean_weight_";
    if (g_str_has_prefix(quantity, weight))
        /* TRANSLATORS: %s is the name of a state */
        return g_strdup_printf(_("Mean weight of %s"), quantity + strlen(weight));
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_str_equal(titles[i].quantity, quantity))
            return g_strdup(_(titles[i].title));
    return g_strdup(quantity);
}

static GtkWidget *new_tile(const StFinding *finding) {
    g_autofree char *title = describe_quantity(finding->quantity);
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    g_autofree char *value = describe_value(finding);
    g_autofree char *interval =
        g_strdup_printf(_("95%%: %.4g to %.4g"), finding->low, finding->high);
    add_line(box, title, "caption dim-label");
    add_line(box, value, "title-4 numeric");
    if (!isnan(finding->low + finding->high))
        add_line(box, interval, "caption dim-label numeric");
    GtkWidget *tile = g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", box, NULL);
    g_autofree char *description = st_finding_describe(finding);
    st_set_accessible_label(tile, description);
    return tile;
}

static char *describe_subject(const char *subject) {
    if (g_str_equal(subject, "all"))
        return g_strdup(_("All regions"));
    bool is_id = !subject[strspn(subject, "0123456789")];
    return g_strdup_printf(is_id ? _("Region %s") : "%s", subject);
}

static void show_tiles(StFindingsView *self) {
    for (GtkFlowBoxChild *tile; (tile = gtk_flow_box_get_child_at_index(self->tiles, 0));)
        gtk_flow_box_remove(self->tiles, GTK_WIDGET(tile));
    guint chosen = gtk_drop_down_get_selected(self->subjects);
    for (guint i = 0; self->findings && chosen < self->names->len && i < self->findings->len; i++) {
        const StFinding *finding = &g_array_index(self->findings, StFinding, i);
        if (g_str_equal(finding->subject, self->names->pdata[chosen]))
            gtk_flow_box_append(self->tiles, new_tile(finding));
    }
}

static void subject_chosen(StFindingsView *self) {
    if (self->findings && gtk_widget_get_root(GTK_WIDGET(self)))
        show_tiles(self);
}

void st_findings_view_set(StFindingsView *self, const GArray *findings) {
    self->findings = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GtkStringList) subjects = gtk_string_list_new(NULL);
    g_ptr_array_set_size(self->names, 0);
    for (guint i = 0; findings && i < findings->len; i++) {
        char *name = g_array_index(findings, StFinding, i).subject;
        if (g_hash_table_add(seen, name))
            g_ptr_array_insert(self->names, g_str_equal(name, "all") ? 0 : -1, name);
    }
    for (guint i = 0; i < self->names->len; i++)
        gtk_string_list_take(subjects, describe_subject(self->names->pdata[i]));
    gtk_drop_down_set_model(self->subjects, G_LIST_MODEL(subjects));
    gtk_widget_set_visible(GTK_WIDGET(self->subjects), self->names->len > 1);
    self->findings = findings;
    show_tiles(self);
}

static void st_findings_view_finalize(GObject *object) {
    g_ptr_array_unref(ST_FINDINGS_VIEW(object)->names);
    G_OBJECT_CLASS(st_findings_view_parent_class)->finalize(object);
}

static void st_findings_view_class_init(StFindingsViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = st_findings_view_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/dialogs/findings-view.ui");
    gtk_widget_class_bind_template_child(widget_class, StFindingsView, subjects);
    gtk_widget_class_bind_template_child(widget_class, StFindingsView, tiles);
    gtk_widget_class_bind_template_callback(widget_class, subject_chosen);
}

static void st_findings_view_init(StFindingsView *self) {
    self->names = g_ptr_array_new();
    gtk_widget_init_template(GTK_WIDGET(self));
}
