#include "dialogs/measure-window.h"

#include "dialogs/chooser.h"
#include "dialogs/findings-view.h"
#include "model/export.h"
#include "model/tracking.h"
#include "model/wording.h"
#include "sidebar/setting-row.h"
#include "timeline/plot-view.h"

#define KIND(name) (1u << ST_MEASURE_##name)

/* Each is an entry of the template, in a row that shows for some kinds of measure. */
static const struct {
    const char *name;
    size_t offset;
    guint kinds;
} options[] = {
    {"regions", offsetof(StMeasureOptions, regions), ~0u},
    {"pairs", offsetof(StMeasureOptions, pairs), KIND(DISTANCE) | KIND(BEATS)},
    {"stiffness", offsetof(StMeasureOptions, stiffness), KIND(DISTANCE) | KIND(BEATS)},
    {"lags", offsetof(StMeasureOptions, lags), KIND(MSD)},
    {"segment", offsetof(StMeasureOptions, segment), KIND(SPECTRUM)},
    {"states", offsetof(StMeasureOptions, states), KIND(STATES)},
};

struct _StMeasureWindow {
    AdwWindow parent_instance;
    StSession *session;
    GtkListBox *kind;
    GtkEditable *entries[G_N_ELEMENTS(options)];
    AdwToastOverlay *toasts;
    GtkStack *stack;
    AdwStatusPage *notice;
    StPlotView *plot;
    StFindingsView *findings;
    GtkLabel *basis;
    GtkWidget *export_button;

    StExport request;
    StMeasurement *measurement;
    bool stale;
};

G_DEFINE_FINAL_TYPE(StMeasureWindow, st_measure_window, ADW_TYPE_WINDOW)

typedef struct {
    StTracks *tracks;
    StExport request;
    StMeasurement *measurement;
} Measuring;

static void set_measurement(StMeasureWindow *self, StMeasurement *measurement) {
    st_plot_view_set_plot(self->plot, measurement ? st_measurement_plot(measurement) : NULL);
    st_findings_view_set(self->findings, measurement ? st_measurement_findings(measurement) : NULL);
    g_clear_pointer(&self->measurement, st_measurement_free);
    self->measurement = measurement;
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "measure.export", measurement != NULL);
    gtk_widget_set_sensitive(self->export_button, measurement != NULL);
    gtk_stack_set_visible_child_name(self->stack, measurement ? "result" : "notice");
}

static void show_notice(StMeasureWindow *self, const char *text) {
    g_autofree char *markup = g_markup_escape_text(text, -1);
    adw_status_page_set_description(self->notice, markup);
    set_measurement(self, NULL);
}

static bool measure(StActivity *activity, void *data, GError **error) {
    Measuring *task = data;
    task->measurement =
        st_measure(task->tracks, task->request.measure, &task->request.measure_options, error);
    return task->measurement;
}

static void measured(void *owner, void *data) {
    StMeasureWindow *self = owner;
    set_measurement(self, g_steal_pointer(&((Measuring *)data)->measurement));
    g_autofree char *basis = st_reword(st_measurement_basis(self->measurement));
    gtk_label_set_label(self->basis, basis);
}

static void measuring_failed(void *self, void *data, const GError *error) {
    g_autofree char *text = st_reword(error->message);
    show_notice(self, text);
}

static void free_measuring(void *data) {
    Measuring *task = data;
    g_clear_pointer(&task->measurement, st_measurement_free);
    st_tracks_unref(task->tracks);
    g_free(task);
}

static void update(StMeasureWindow *self) {
    static const StActivityKind kind = {measure, measured, measuring_failed, free_measuring, false};
    StSession *session = self->session;
    if (!self->stale || !gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    st_session_cancel(session, &kind);
    if (!st_session_is_tracked(session)) {
        show_notice(self, session->following && st_session_count(session)
                              ? _("Waiting for tracking to finish…")
                              : _("Mark regions and track them first."));
    } else if (!st_session_running(session, &kind)) {
        self->stale = false;
        Measuring task = {st_tracks_snapshot(session->tracks), self->request, NULL};
        st_session_start(session, &kind, self, g_memdup2(&task, sizeof task), _("Measuring…"));
    }
}

static void read_options(StMeasureWindow *self) {
    GtkListBoxRow *row =
        self->session && !self->session->closed ? gtk_list_box_get_selected_row(self->kind) : NULL;
    if (!row)
        return;
    StExport request = {.measure = gtk_list_box_row_get_index(row)};
    self->stale |= request.measure != self->request.measure;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        bool applies = options[i].kinds & (1u << request.measure);
        const char *text = gtk_editable_get_text(self->entries[i]);
        const char *value = applies && *text ? g_intern_string(text) : NULL;
        gtk_widget_set_visible(
            gtk_widget_get_ancestor(GTK_WIDGET(self->entries[i]), ADW_TYPE_ACTION_ROW), applies);
        self->stale |= value != G_STRUCT_MEMBER(const char *, &self->request.measure_options,
                                                options[i].offset);
        G_STRUCT_MEMBER(const char *, &request.measure_options, options[i].offset) = value;
    }
    self->request.measure = request.measure;
    self->request.measure_options = request.measure_options;
    update(self);
}

static void session_changed(StMeasureWindow *self, StChange change) {
    self->stale |= change & (ST_CHANGED_ROWS | ST_CHANGED_MOVIE);
    update(self);
}

static void export_chosen(void *owner, const StChoice *choice) {
    StMeasureWindow *self = owner;
    st_session_export(self->session, &self->request, choice->paths[0]);
}

static void export(GtkWidget *widget, const char *action, GVariant *parameter) {
    StMeasureWindow *self = ST_MEASURE_WINDOW(widget);
    const char *what = g_variant_get_string(parameter, NULL);
    bool is_figure = g_str_equal(what, "figure"), is_summary = g_str_equal(what, "summary");
    self->request.kind = is_figure    ? ST_EXPORT_MEASURE_FIGURE
                         : is_summary ? ST_EXPORT_MEASURE_SUMMARY
                                      : ST_EXPORT_MEASURE_VALUES;
    g_autofree char *suffix = g_strconcat("-", st_measure_name(self->request.measure),
                                          is_summary ? "-summary" : NULL, NULL);
    StChooser chooser = {.title = _("Export the Measure"),
                         .action = GTK_FILE_CHOOSER_ACTION_SAVE,
                         .suffix = suffix,
                         .filter_name = is_figure ? "PDF, SVG, PNG" : "CSV",
                         .extensions = is_figure ? "pdf svg png" : "csv"};
    st_choose(self, self->session, &chooser, export_chosen);
}

/* This window covers the other's messages. */
static void repeat_message(StMeasureWindow *self, const char *text) {
    if (gtk_widget_get_visible(GTK_WIDGET(self)))
        adw_toast_overlay_add_toast(self->toasts, st_toast_new(text));
}

StMeasureWindow *st_measure_window_new(GtkWindow *parent, StSession *session) {
    StMeasureWindow *self = g_object_new(ST_TYPE_MEASURE_WINDOW, "transient-for", parent, NULL);
    /* Two regions are most often two pillars. */
    if (st_session_count(session) == 2)
        gtk_editable_set_text(GTK_EDITABLE(gtk_widget_get_template_child(
                                  GTK_WIDGET(self), ST_TYPE_MEASURE_WINDOW, "pairs")),
                              "0:1");
    self->session = g_object_ref(session);
    self->stale = true;
    gtk_widget_insert_action_group(GTK_WIDGET(self), "win", G_ACTION_GROUP(parent));
    st_setting_rows_bind(GTK_WIDGET(self), session);
    st_label_inner_buttons(GTK_WIDGET(self));
    st_session_observe(session, session_changed, self);
    g_signal_connect_object(session, "message", G_CALLBACK(repeat_message), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "problem", G_CALLBACK(repeat_message), self,
                            G_CONNECT_SWAPPED);
    return self;
}

static void st_measure_window_finalize(GObject *object) {
    StMeasureWindow *self = ST_MEASURE_WINDOW(object);
    g_clear_pointer(&self->measurement, st_measurement_free);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(st_measure_window_parent_class)->finalize(object);
}

static void st_measure_window_class_init(StMeasureWindowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = st_measure_window_finalize;
    g_type_ensure(ST_TYPE_FINDINGS_VIEW);
    g_type_ensure(ST_TYPE_PLOT_VIEW);
    g_type_ensure(ST_TYPE_SETTING_ROW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/dialogs/measure-window.ui");
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, kind);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, notice);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, plot);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, findings);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, basis);
    gtk_widget_class_bind_template_child(widget_class, StMeasureWindow, export_button);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        gtk_widget_class_bind_template_child_full(
            widget_class, options[i].name, false,
            (gssize)(offsetof(StMeasureWindow, entries) + i * sizeof(GtkEditable *)));
    gtk_widget_class_bind_template_callback(widget_class, read_options);
    gtk_widget_class_install_action(widget_class, "measure.export", "s", export);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_e, GDK_CONTROL_MASK, "measure.export",
                                        "s", "values");
}

static void st_measure_window_init(StMeasureWindow *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->kind, 0);
    gtk_list_box_select_row(self->kind, first);
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(first));
}
