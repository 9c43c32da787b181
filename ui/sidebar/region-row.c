/* A list view makes 200 rows at once, so a row draws itself rather than holding widgets. */
#include "sidebar/region-row.h"

#include "model/review.h"
#include "project/job.h"

enum {
    SWATCH = 12,
    ICON = 16,
    GAP = 8,
};

struct _StRegionRow {
    GtkWidget parent_instance;
    StSession *session;
    StEntry *entry;
    int index;
    char *title, *summary;
    const char *warning;
};

G_DEFINE_FINAL_TYPE(StRegionRow, st_region_row, GTK_TYPE_WIDGET)

static char *summarise(const StSession *session, const StEntry *entry) {
    StRect box = entry->mark->region->box;
    g_autofree char *state =
        entry->scanned < session->plan.count
            ? g_strdup_printf("%d × %d", box.width, box.height)
            /* TRANSLATORS: the share of a region's frames in which it was found */
            : g_strdup_printf(_("%g%% found"),
                              st_ok_percent(entry->trusted, entry->scanned - entry->unstarted));
    /* TRANSLATORS: marks a region that is a reference for drift correction */
    return entry->mark->is_reference ? g_strdup_printf("%s · %s", _("reference"), state)
                                     : g_steal_pointer(&state);
}

static void refresh(StRegionRow *self) {
    const StEntry *entry = self->entry;
    if (!entry)
        return;
    g_autofree char *title = st_entry_title(entry);
    g_autofree char *summary = summarise(self->session, entry);
    const char *warning = st_entry_warning(entry);
    if (g_strcmp0(title, self->title) == 0 && g_strcmp0(summary, self->summary) == 0 &&
        warning == self->warning && entry->index == self->index)
        return;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    self->index = entry->index;
    g_autofree char *label = g_strjoin(", ", title, summary, warning, NULL);
    st_set_accessible_label(GTK_WIDGET(self), label);
    g_free(self->title);
    g_free(self->summary);
    self->title = g_steal_pointer(&title);
    self->summary = g_steal_pointer(&summary);
    self->warning = warning;
}

/* Returns the width that the text took. */
static int draw_text(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, int left,
                     int right, PangoAlignment alignment, float alpha) {
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    pango_layout_set_width(layout, MAX(right - left, 0) * PANGO_SCALE);
    pango_layout_set_alignment(layout, alignment);
    pango_layout_set_auto_dir(layout, false);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_single_paragraph_mode(layout, true);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    GdkRGBA colour = st_theme_colour(widget, "window_fg_color", alpha);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(
        snapshot, &GRAPHENE_POINT_INIT(left, (gtk_widget_get_height(widget) - height) >> 1));
    gtk_snapshot_append_layout(snapshot, layout, &colour);
    gtk_snapshot_restore(snapshot);
    return width;
}

static void draw_warning(GtkWidget *widget, GtkSnapshot *snapshot, int left, bool serious) {
    g_autoptr(GtkIconPaintable) icon = gtk_icon_theme_lookup_icon(
        gtk_icon_theme_get_for_display(gtk_widget_get_display(widget)), "dialog-warning-symbolic",
        NULL, ICON, gtk_widget_get_scale_factor(widget), GTK_TEXT_DIR_NONE, 0);
    GdkRGBA colour =
        st_theme_colour(widget, serious ? "warning_color" : "window_fg_color", serious ? 1 : 0.3f);
    gtk_snapshot_translate(snapshot,
                           &GRAPHENE_POINT_INIT(left, (gtk_widget_get_height(widget) - ICON) >> 1));
    gtk_symbolic_paintable_snapshot_symbolic(GTK_SYMBOLIC_PAINTABLE(icon), snapshot, ICON, ICON,
                                             &colour, 1);
}

static void st_region_row_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
    StRegionRow *self = ST_REGION_ROW(widget);
    if (!self->entry)
        return;
    const StRegion *region = self->entry->mark->region;
    int left = SWATCH + GAP, right = gtk_widget_get_width(widget);
    st_snapshot_box(
        snapshot, st_rgba(st_track_colour(self->entry->index, st_is_dark())),
        GRAPHENE_RECT_INIT(0, (gtk_widget_get_height(widget) - SWATCH) >> 1, SWATCH, SWATCH),
        region->shape == ST_SHAPE_RECTANGLE ? 3 : SWATCH / 2.0f);
    right -=
        GAP + draw_text(widget, snapshot, self->summary, right / 3, right, PANGO_ALIGN_RIGHT, 0.6f);
    left += GAP + draw_text(widget, snapshot, self->title, left,
                            right - (self->warning ? ICON + GAP : 0), PANGO_ALIGN_LEFT, 1);
    if (self->warning)
        draw_warning(widget, snapshot, left, st_entry_is_poor(self->entry));
}

static gboolean st_region_row_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                            GtkTooltip *tooltip) {
    gtk_tooltip_set_text(tooltip, ST_REGION_ROW(widget)->warning);
    return ST_REGION_ROW(widget)->warning != NULL;
}

static void session_changed(StRegionRow *self, StChange change) {
    if (change & (ST_CHANGED_REGIONS | ST_CHANGED_REVIEW))
        refresh(self);
}

void st_region_row_set_entry(StRegionRow *self, StEntry *entry) {
    g_set_object(&self->entry, entry);
    self->index = -1;
    refresh(self);
}

static void st_region_row_finalize(GObject *object) {
    StRegionRow *self = ST_REGION_ROW(object);
    g_clear_object(&self->entry);
    g_free(self->title);
    g_free(self->summary);
    G_OBJECT_CLASS(st_region_row_parent_class)->finalize(object);
}

static void st_region_row_class_init(StRegionRowClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = st_region_row_finalize;
    widget_class->snapshot = st_region_row_snapshot;
    widget_class->query_tooltip = st_region_row_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "region");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void st_region_row_init(StRegionRow *self) {
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), true);
}

GtkWidget *st_region_row_new(StSession *session) {
    StRegionRow *self = g_object_new(ST_TYPE_REGION_ROW, NULL);
    self->session = session;
    st_session_observe(session, session_changed, self);
    return GTK_WIDGET(self);
}
