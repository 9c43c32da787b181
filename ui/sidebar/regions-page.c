#include "sidebar/regions-page.h"

#include "sidebar/inspector.h"
#include "sidebar/region-row.h"

struct _StRegionsPage {
    GtkBox parent_instance;
    StSession *session;
    GtkStack *stack;
    GtkListView *list;
    GtkLabel *count;
    StInspector *inspector;
};

G_DEFINE_FINAL_TYPE(StRegionsPage, st_regions_page, GTK_TYPE_BOX)

static void set_up_row(StRegionsPage *self, GtkListItem *item) {
    gtk_list_item_set_child(item, st_region_row_new(self->session));
}

static void bind_row(StRegionsPage *self, GtkListItem *item) {
    st_region_row_set_entry(ST_REGION_ROW(gtk_list_item_get_child(item)),
                            gtk_list_item_get_item(item));
}

static void unbind_row(StRegionsPage *self, GtkListItem *item) {
    st_region_row_set_entry(ST_REGION_ROW(gtk_list_item_get_child(item)), NULL);
}

void st_regions_page_start_renaming(StRegionsPage *self) {
    st_inspector_start_renaming(self->inspector);
}

static void show_count(StRegionsPage *self) {
    int count = st_session_count(self->session);
    g_autoptr(GArray) selection = st_session_selection(self->session);
    g_autofree char *text =
        selection->len > 1
            ? g_strdup_printf(_("%u of %d selected"), selection->len, count)
            : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%d region", "%d regions", count),
                              count);
    gtk_label_set_label(self->count, count ? text : "");
}

static void session_changed(StRegionsPage *self, StChange change) {
    if (!(change & (ST_CHANGED_REGIONS | ST_CHANGED_SELECTION)))
        return;
    gtk_stack_set_visible_child_name(self->stack,
                                     st_session_count(self->session) ? "list" : "empty");
    show_count(self);
    const StEntry *current = st_session_current(self->session);
    if (current && change & ST_CHANGED_SELECTION)
        gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u",
                                   current->index);
}

void st_regions_page_bind(StRegionsPage *self, StSession *session) {
    self->session = session;
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(session));
    st_inspector_bind(self->inspector, session);
    st_session_observe(session, session_changed, self);
}

static void st_regions_page_class_init(StRegionsPageClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(ST_TYPE_INSPECTOR);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/sidebar/regions-page.ui");
    gtk_widget_class_bind_template_child(widget_class, StRegionsPage, stack);
    gtk_widget_class_bind_template_child(widget_class, StRegionsPage, list);
    gtk_widget_class_bind_template_child(widget_class, StRegionsPage, count);
    gtk_widget_class_bind_template_child(widget_class, StRegionsPage, inspector);
    gtk_widget_class_bind_template_callback(widget_class, set_up_row);
    gtk_widget_class_bind_template_callback(widget_class, bind_row);
    gtk_widget_class_bind_template_callback(widget_class, unbind_row);
    gtk_widget_class_bind_template_callback(widget_class, st_regions_page_start_renaming);
}

static void st_regions_page_init(StRegionsPage *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
