#include "sidebar/filter-row.h"

#include <math.h>
#include <string.h>

struct _StFilterRow {
    GtkListBoxRow parent_instance;
    GtkLabel *summary, *name, *problem;
    GtkEntry *argument;
    GtkScale *slider;
    GtkWidget *raise, *remove;
    StStepKind kind;
    char *text;
    bool refreshing;
};

G_DEFINE_FINAL_TYPE(StFilterRow, st_filter_row, GTK_TYPE_LIST_BOX_ROW)

/* The usual values of a step's last number. Others can be typed. */
static const struct {
    double low, high, step;
} sliders[ST_STEP_KINDS] = {
    [ST_STEP_GAUSS] = {0.3, 8, 0.1}, [ST_STEP_BOX] = {1, 21, 2},   [ST_STEP_BANDPASS] = {2, 40, 1},
    [ST_STEP_MEDIAN] = {1, 11, 2},   [ST_STEP_ERODE] = {1, 21, 2}, [ST_STEP_DILATE] = {1, 21, 2},
};

char *st_step_text(StStepKind kind, const char *argument) {
    GString *text = g_string_new(st_step_help(kind)->name);
    if (*argument)
        g_string_append_printf(text, "=%s", argument);
    g_string_replace(text, ",", "\\,", 0);
    return g_string_free(text, false);
}

static void show_on_slider(StFilterRow *self, const StStep *step) {
    double number = step->numbers[self->kind == ST_STEP_BANDPASS];
    self->refreshing = true;
    gtk_widget_set_visible(GTK_WIDGET(self->slider),
                           sliders[self->kind].step > 0 && !isnan(number));
    if (!isnan(number))
        gtk_range_set_value(GTK_RANGE(self->slider), number);
    self->refreshing = false;
}

static void argument_changed(StFilterRow *self) {
    if (!self->text)
        return;
    g_autofree char *text =
        st_step_text(self->kind, gtk_editable_get_text(GTK_EDITABLE(self->argument)));
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) steps = st_chain_parse(text, &error);
    const StStep *step = steps ? &g_array_index(steps, StStep, 0) : NULL;
    if (step && step->file && !g_file_test(step->file, G_FILE_TEST_EXISTS))
        g_set_error(&error, ST_ERROR, ST_ERROR_INPUT, _("“%s” is neither a number nor a file"),
                    step->file);
    st_set_css_class(GTK_WIDGET(self->argument), "error", error);
    gtk_widget_set_visible(GTK_WIDGET(self->problem), error != NULL);
    if (error || !step) {
        gtk_label_set_label(self->problem, error ? error->message : "");
        return;
    }
    if (!self->refreshing)
        show_on_slider(self, step);
    g_free(self->text);
    self->text = g_steal_pointer(&text);
    g_signal_emit_by_name(self, "edited");
}

static void slider_moved(StFilterRow *self) {
    if (self->refreshing || !self->text)
        return;
    double low = sliders[self->kind].low, step = sliders[self->kind].step;
    double value = low + step * round((gtk_range_get_value(GTK_RANGE(self->slider)) - low) / step);
    const char *old = gtk_editable_get_text(GTK_EDITABLE(self->argument)),
               *colon = strchr(old, ':');
    g_autofree char *text =
        g_strdup_printf("%.*s%g", colon ? (int)(colon + 1 - old) : 0, old, value);
    self->refreshing = true;
    gtk_editable_set_text(GTK_EDITABLE(self->argument), text);
    self->refreshing = false;
}

const char *st_filter_row_get_text(StFilterRow *self) {
    return self->text;
}

GtkWidget *st_filter_row_new(const StStep *step, int index) {
    StFilterRow *self = g_object_new(ST_TYPE_FILTER_ROW, NULL);
    const StStepHelp *help = st_step_help(step->kind);
    const char *equals = strchr(step->text, '='), *argument = equals ? equals + 1 : "";
    self->kind = step->kind;
    gtk_label_set_label(self->summary, _(help->summary));
    gtk_label_set_label(self->name, help->usage);
    gtk_editable_set_text(GTK_EDITABLE(self->argument), argument);
    gtk_widget_set_visible(GTK_WIDGET(self->argument), strchr(help->usage, '=') != NULL);
    if (strchr(help->usage, '['))
        gtk_entry_set_placeholder_text(self->argument, _("automatic"));
    st_set_accessible_label(GTK_WIDGET(self->argument), help->usage);
    st_set_accessible_label(GTK_WIDGET(self->slider), _(help->summary));
    gtk_adjustment_configure(gtk_range_get_adjustment(GTK_RANGE(self->slider)), 0,
                             sliders[step->kind].low, sliders[step->kind].high,
                             sliders[step->kind].step, sliders[step->kind].step, 0);
    show_on_slider(self, step);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->raise), "i", index);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->raise), "filter.raise");
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->remove), "i", index);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->remove), "filter.remove");
    gtk_widget_set_visible(self->raise, index > 0);
    self->text = st_step_text(step->kind, argument);
    return GTK_WIDGET(self);
}

static void st_filter_row_finalize(GObject *object) {
    g_free(ST_FILTER_ROW(object)->text);
    G_OBJECT_CLASS(st_filter_row_parent_class)->finalize(object);
}

static void st_filter_row_class_init(StFilterRowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = st_filter_row_finalize;
    g_signal_new("edited", ST_TYPE_FILTER_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/sidebar/filter-row.ui");
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, summary);
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, name);
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, problem);
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, argument);
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, slider);
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, raise);
    gtk_widget_class_bind_template_child(widget_class, StFilterRow, remove);
    gtk_widget_class_bind_template_callback(widget_class, argument_changed);
    gtk_widget_class_bind_template_callback(widget_class, slider_moved);
}

static void st_filter_row_init(StFilterRow *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
