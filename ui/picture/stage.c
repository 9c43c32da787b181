#include "picture/stage.h"

#include "picture/activity-bar.h"
#include "picture/levels-popover.h"
#include "picture/plane-chooser.h"

struct _StStage {
    AdwBin parent_instance;
    StSession *session;
    StCanvas *canvas;
    StActivityBar *activity_bar;
    StLevelsPopover *levels;
    StPlaneChooser *planes;
    GtkLabel *advice, *readout, *zoom;
    guint refresh_source;
    GMenuModel *context_menu;
    GtkWidget *menu; /* made when first needed */
};

G_DEFINE_FINAL_TYPE(StStage, st_stage, ADW_TYPE_BIN)

/* The canvas also changes while it is allocated, when labels must keep their size. */
static gboolean refresh(void *data) {
    StStage *self = data;
    self->refresh_source = 0;
    bool is_warning;
    const char *advice = st_canvas_get_advice(self->canvas, &is_warning);
    gtk_widget_set_visible(GTK_WIDGET(self->advice), advice != NULL);
    st_set_css_class(GTK_WIDGET(self->advice), "caution", is_warning);
    gtk_label_set_label(self->advice, advice ? advice : "");

    g_autofree char *zoom = g_strdup_printf("%.0f%%", 100 * st_canvas_get_zoom(self->canvas));
    gtk_label_set_label(self->zoom, zoom);

    int x, y;
    bool pointed = st_canvas_get_pointer(self->canvas, &x, &y);
    gtk_widget_set_visible(GTK_WIDGET(self->readout), pointed);
    if (pointed) {
        g_autofree char *text =
            g_strdup_printf(_("x %d   y %d   value %.6g"), x, y,
                            st_batch_sample(self->session->picture->batch, 0, x, y));
        gtk_label_set_label(self->readout, text);
    }
    return G_SOURCE_REMOVE;
}

static void canvas_changed(StStage *self) {
    if (!self->refresh_source && self->session)
        self->refresh_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, refresh, self, NULL);
}

static void open_menu(StStage *self, int x, int y) {
    if (!self->menu) {
        self->menu = g_object_new(GTK_TYPE_POPOVER_MENU, "menu-model", self->context_menu,
                                  "has-arrow", false, "halign", GTK_ALIGN_START, NULL);
        gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
    }
    gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){x, y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->menu));
}

void st_stage_bind(StStage *self, StSession *session) {
    self->session = session;
    st_canvas_bind(self->canvas, session);
    st_activity_bar_bind(self->activity_bar, session);
    st_levels_popover_bind(self->levels, session);
    st_plane_chooser_bind(self->planes, session);
}

StCanvas *st_stage_get_canvas(StStage *self) {
    return self->canvas;
}

static void st_stage_dispose(GObject *object) {
    StStage *self = ST_STAGE(object);
    self->session = NULL;
    g_clear_pointer(&self->menu, gtk_widget_unparent);
    g_clear_handle_id(&self->refresh_source, g_source_remove);
    G_OBJECT_CLASS(st_stage_parent_class)->dispose(object);
}

static void st_stage_class_init(StStageClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = st_stage_dispose;
    g_type_ensure(ST_TYPE_ACTIVITY_BAR);
    g_type_ensure(ST_TYPE_CANVAS);
    g_type_ensure(ST_TYPE_LEVELS_POPOVER);
    g_type_ensure(ST_TYPE_PLANE_CHOOSER);
    gtk_widget_class_set_template_from_resource(widget_class, ST_RESOURCES "/picture/stage.ui");
    gtk_widget_class_bind_template_child(widget_class, StStage, canvas);
    gtk_widget_class_bind_template_child(widget_class, StStage, activity_bar);
    gtk_widget_class_bind_template_child(widget_class, StStage, levels);
    gtk_widget_class_bind_template_child(widget_class, StStage, planes);
    gtk_widget_class_bind_template_child(widget_class, StStage, advice);
    gtk_widget_class_bind_template_child(widget_class, StStage, readout);
    gtk_widget_class_bind_template_child(widget_class, StStage, zoom);
    gtk_widget_class_bind_template_child(widget_class, StStage, context_menu);
    gtk_widget_class_bind_template_callback(widget_class, canvas_changed);
    gtk_widget_class_bind_template_callback(widget_class, open_menu);
}

static void st_stage_init(StStage *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
