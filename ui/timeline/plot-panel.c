#include "timeline/plot-panel.h"

#include "model/tracking.h"
#include "timeline/plot-view.h"
#include "timeline/timeline.h"

struct _StPlotPanel {
    GtkBox parent_instance;
    StSession *session;
    StTimeline *timeline;
    GtkWidget *time_plots, *path_column;
    StPlotView *views[ST_PLOT_SCORE + 1], *paths;
    StPlotKind path_kind;
};

G_DEFINE_FINAL_TYPE(StPlotPanel, st_plot_panel, GTK_TYPE_BOX)

/* The names of the preferences, and of the template's views, by StPlotKind. */
static const char *const plot_names[] = {"plot-dx", "plot-dy", "plot-distance", "plot-score"};

guint st_shown_time_plots(void) {
    guint shown = 0;
    for (guint i = 0; i < G_N_ELEMENTS(plot_names); i++)
        shown |= (guint)g_settings_get_boolean(st_preferences(), plot_names[i]) << i;
    return shown;
}

static void show_chosen_plots(StPlotPanel *self) {
    guint shown = st_shown_time_plots();
    for (guint i = 0; i < G_N_ELEMENTS(plot_names); i++) {
        bool is_lowest = shown >> i == 1;
        gtk_widget_set_visible(GTK_WIDGET(self->views[i]), (shown >> i) & 1);
        st_set_css_class(GTK_WIDGET(self->views[i]), "lowest", is_lowest);
        st_plot_view_hide_time_labels(self->views[i], !is_lowest);
    }
}

static void path_chosen(StPlotPanel *self, GParamSpec *property, GtkDropDown *chooser) {
    static const StPlotKind kinds[] = {ST_PLOT_RELATIVE_PATHS, ST_PLOT_PATHS, ST_PLOT_FIELD};
    guint index = gtk_drop_down_get_selected(chooser);
    if (!self->session || index >= G_N_ELEMENTS(kinds))
        return;
    st_plot_view_set_kind(self->paths, kinds[index]);
    if (kinds[index] != ST_PLOT_FIELD)
        self->path_kind = kinds[index];
}

StPlotKind st_plot_panel_get_path_kind(StPlotPanel *self) {
    return self->path_kind;
}

static void session_changed(StPlotPanel *self, StChange change) {
    bool has_rows = st_session_has_rows(self->session);
    gtk_widget_set_visible(self->time_plots, has_rows);
    gtk_widget_set_visible(self->path_column, has_rows);
}

void st_plot_panel_bind(StPlotPanel *self, StSession *session) {
    self->session = session;
    st_timeline_bind(self->timeline, session);
    for (StPlotKind kind = 0; kind <= ST_PLOT_SCORE; kind++)
        st_plot_view_bind(self->views[kind], session, kind);
    self->path_kind = ST_PLOT_RELATIVE_PATHS;
    st_plot_view_bind(self->paths, session, self->path_kind);
    st_session_observe(session, session_changed, self);
}

static void st_plot_panel_class_init(StPlotPanelClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(ST_TYPE_PLOT_VIEW);
    g_type_ensure(ST_TYPE_TIMELINE);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/timeline/plot-panel.ui");
    gtk_widget_class_bind_template_child(widget_class, StPlotPanel, timeline);
    gtk_widget_class_bind_template_child(widget_class, StPlotPanel, time_plots);
    gtk_widget_class_bind_template_child(widget_class, StPlotPanel, path_column);
    gtk_widget_class_bind_template_child(widget_class, StPlotPanel, paths);
    for (size_t i = 0; i < G_N_ELEMENTS(plot_names); i++)
        gtk_widget_class_bind_template_child_full(
            widget_class, plot_names[i], false,
            (gssize)(offsetof(StPlotPanel, views) + i * sizeof(StPlotView *)));
    gtk_widget_class_bind_template_callback(widget_class, path_chosen);
}

static void st_plot_panel_init(StPlotPanel *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_object(st_preferences(), "changed", G_CALLBACK(show_chosen_plots), self,
                            G_CONNECT_SWAPPED);
    show_chosen_plots(self);
}
