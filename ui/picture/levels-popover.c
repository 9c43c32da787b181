#include "picture/levels-popover.h"

#include "model/viewing.h"

#include <math.h>

enum {
    BINS = 64
};

struct _StLevelsPopover {
    GtkPopover parent_instance;
    StSession *session;
    GtkDrawingArea *histogram;
    GtkScale *black, *white;
    GtkCheckButton *automatic;
    bool refreshing;
};

G_DEFINE_FINAL_TYPE(StLevelsPopover, st_levels_popover, GTK_TYPE_POPOVER)

static void draw_histogram(GtkDrawingArea *area, cairo_t *cr, int width, int height, void *data) {
    const StSession *session = ST_LEVELS_POPOVER(data)->session;
    if (!session->picture)
        return;
    int bins[BINS], highest = 1;
    st_picture_histogram(session->picture, bins, BINS);
    for (int i = 0; i < BINS; i++)
        highest = MAX(highest, bins[i]);
    StLevels extremes = session->picture->extremes;
    for (int i = 0; i < BINS; i++) {
        double value = extremes.black + (i + 0.5) / BINS * (extremes.white - extremes.black);
        bool shown = value >= session->levels.black && value <= session->levels.white;
        GdkRGBA colour = st_theme_colour(
            GTK_WIDGET(area), shown ? "accent_bg_color" : "window_fg_color", shown ? 1 : 0.25f);
        gdk_cairo_set_source_rgba(cr, &colour);
        cairo_rectangle(cr, (double)i * width / BINS, height, (double)width / BINS - 1,
                        -height * log1p(bins[i]) / log1p(highest));
        cairo_fill(cr);
    }
}

static void refresh(StLevelsPopover *self) {
    const StSession *session = self->session;
    if (!session->picture || !gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    self->refreshing = true;
    double low = fminf(session->picture->extremes.black, session->levels.black);
    double high = fmaxf(session->picture->extremes.white, session->levels.white);
    bool whole = session->picture->batch->format.type != ST_SAMPLE_F32;
    int digits = whole ? 0 : (int)CLAMP(2 - floor(log10(high - low)), 0, 12);
    GtkScale *scales[] = {self->black, self->white};
    for (int i = 0; i < 2; i++) {
        gtk_scale_set_digits(scales[i], digits);
        gtk_adjustment_configure(gtk_range_get_adjustment(GTK_RANGE(scales[i])),
                                 i ? session->levels.white : session->levels.black, low, high,
                                 fmax((high - low) / 100, whole), (high - low) / 10, 0);
    }
    gtk_check_button_set_active(self->automatic, !session->manual_levels);
    gtk_widget_queue_draw(GTK_WIDGET(self->histogram));
    self->refreshing = false;
}

static void level_changed(StLevelsPopover *self) {
    StLevels levels = {(float)gtk_range_get_value(GTK_RANGE(self->black)),
                       (float)gtk_range_get_value(GTK_RANGE(self->white))};
    levels.white = fmaxf(levels.white, nextafterf(levels.black, INFINITY));
    if (!self->refreshing)
        st_session_set_levels(self->session, &levels);
}

static void automatic_toggled(StLevelsPopover *self) {
    if (!self->refreshing)
        st_session_set_levels(self->session, gtk_check_button_get_active(self->automatic)
                                                 ? NULL
                                                 : &self->session->levels);
}

static void session_changed(StLevelsPopover *self, StChange change) {
    if (change & ST_CHANGED_PICTURE)
        refresh(self);
}

void st_levels_popover_bind(StLevelsPopover *self, StSession *session) {
    self->session = session;
    st_session_observe(session, session_changed, self);
}

static void st_levels_popover_class_init(StLevelsPopoverClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/picture/levels-popover.ui");
    gtk_widget_class_bind_template_child(widget_class, StLevelsPopover, histogram);
    gtk_widget_class_bind_template_child(widget_class, StLevelsPopover, black);
    gtk_widget_class_bind_template_child(widget_class, StLevelsPopover, white);
    gtk_widget_class_bind_template_child(widget_class, StLevelsPopover, automatic);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, level_changed);
    gtk_widget_class_bind_template_callback(widget_class, automatic_toggled);
}

static void st_levels_popover_init(StLevelsPopover *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->histogram, draw_histogram, self, NULL);
}
