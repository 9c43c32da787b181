#include "widget.h"

#include "config.h"

/* Beside the program in a build folder; in the prefix, which the system need not know of. */
static GSettingsSchema *find_schema(void) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : "/");
    const char *folders[] = {beside, ST_SCHEMA_DIR};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autoptr(GSettingsSchemaSource) source =
            g_settings_schema_source_new_from_directory(folders[i], NULL, false, NULL);
        GSettingsSchema *schema =
            source ? g_settings_schema_source_lookup(source, ST_APPLICATION_ID, false) : NULL;
        if (schema)
            return schema;
    }
    return NULL;
}

GSettings *st_preferences(void) {
    static GSettings *preferences;
    if (!preferences) {
        g_autoptr(GSettingsSchema) schema = find_schema();
        preferences =
            schema ? g_settings_new_full(schema, NULL, NULL) : g_settings_new(ST_APPLICATION_ID);
    }
    return preferences;
}

bool st_is_dark(void) {
    return adw_style_manager_get_dark(adw_style_manager_get_default());
}

GdkRGBA st_theme_colour(GtkWidget *widget, const char *name, float alpha) {
    GdkRGBA colour = {0.5f, 0.5f, 0.5f, 1};
    gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), name, &colour);
    colour.alpha *= alpha;
    return colour;
}

GdkRGBA st_rgba(StColour colour) {
    return (GdkRGBA){(float)colour.red, (float)colour.green, (float)colour.blue, 1};
}

void st_set_css_class(GtkWidget *widget, const char *name, bool present) {
    if (present)
        gtk_widget_add_css_class(widget, name);
    else
        gtk_widget_remove_css_class(widget, name);
}

void st_set_accessible_label(GtkWidget *widget, const char *label) {
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                   -1);
}

void st_label_inner_buttons(GtkWidget *container) {
    GtkWidget *inner = gtk_widget_get_first_child(container);
    if (!GTK_IS_MENU_BUTTON(container) && !GTK_IS_DROP_DOWN(container)) {
        for (; inner; inner = gtk_widget_get_next_sibling(inner))
            st_label_inner_buttons(inner);
        return;
    }
    GtkWidget *row = gtk_widget_get_ancestor(container, ADW_TYPE_PREFERENCES_ROW);
    const char *label = row ? adw_preferences_row_get_title(ADW_PREFERENCES_ROW(row))
                            : gtk_widget_get_tooltip_text(container);
    if (label && !row)
        st_set_accessible_label(container, label);
    if (label && GTK_IS_DROP_DOWN(container))
        st_set_accessible_label(inner, label);
}

static void measure_least(GtkWidget *bin, GtkOrientation orientation, int for_size, int *minimum,
                          int *natural, int *minimum_baseline, int *natural_baseline) {
    gtk_widget_measure(gtk_widget_get_first_child(bin), orientation, for_size, minimum, NULL, NULL,
                       NULL);
    *natural = *minimum;
}

static void fill_bin(GtkWidget *bin, int width, int height, int baseline) {
    gtk_widget_allocate(gtk_widget_get_first_child(bin), width, height, baseline, NULL);
}

static GtkSizeRequestMode height_for_width(GtkWidget *bin) {
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

void st_keep_narrow(GtkWidget *bin) {
    gtk_widget_set_layout_manager(bin,
                                  gtk_custom_layout_new(height_for_width, measure_least, fill_bin));
}

cairo_surface_t *st_surface_new(GtkWidget *widget) {
    int scale = gtk_widget_get_scale_factor(widget);
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, MAX(gtk_widget_get_width(widget), 1) * scale,
        MAX(gtk_widget_get_height(widget), 1) * scale);
    cairo_surface_set_device_scale(surface, scale, scale);
    return surface;
}

void st_snapshot_surface(GtkSnapshot *snapshot, GtkWidget *widget, cairo_surface_t *surface) {
    cairo_t *cr =
        gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget),
                                                                gtk_widget_get_height(widget)));
    cairo_set_source_surface(cr, surface, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
}

GdkTexture *st_texture_from_surface(cairo_surface_t **place) {
    cairo_surface_t *surface = g_steal_pointer(place);
    if (!surface)
        return NULL;
    cairo_surface_flush(surface);
    int height = cairo_image_surface_get_height(surface);
    size_t stride = cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    return gdk_memory_texture_new(cairo_image_surface_get_width(surface), height,
                                  GDK_MEMORY_DEFAULT, bytes, stride);
}

void st_snapshot_box(GtkSnapshot *snapshot, GdkRGBA colour, graphene_rect_t box, float radius) {
    GskRoundedRect outline;
    if (radius > 0)
        gtk_snapshot_push_rounded_clip(snapshot,
                                       gsk_rounded_rect_init_from_rect(&outline, &box, radius));
    gtk_snapshot_append_color(snapshot, &colour, &box);
    if (radius > 0)
        gtk_snapshot_pop(snapshot);
}

double st_scroll_steps(GtkEventControllerScroll *controller, double delta) {
    return gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL ? delta
                                                                                     : delta / 30;
}

GdkModifierType st_modifiers(void *controller) {
    return gtk_event_controller_get_current_event_state(controller);
}

void *st_add_controller(void *widget, void *controller) {
    gtk_widget_add_controller(widget, controller);
    return controller;
}

AdwToast *st_toast_new(const char *text) {
    AdwToast *toast = adw_toast_new("");
    adw_toast_set_timeout(toast, 4);
    adw_toast_set_custom_title(toast,
                               g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", true, "xalign",
                                            0.0f, "margin-top", 6, "margin-bottom", 6, NULL));
    return toast;
}
