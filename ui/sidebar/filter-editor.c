#include "sidebar/filter-editor.h"

#include "dialogs/chooser.h"
#include "model/edits.h"
#include "model/viewing.h"
#include "sidebar/filter-row.h"
#include "sidebar/setting-row.h"

struct _StFilterEditor {
    AdwBin parent_instance;
    StSession *session;
    GtkListBox *steps;
    GtkMenuButton *add;
    GtkSwitch *preview;
    AdwActionRow *mask;
    GtkWidget *remove_mask, *mask_label;
    StStepKind awaiting_file;
};

G_DEFINE_FINAL_TYPE(StFilterEditor, st_filter_editor, ADW_TYPE_BIN)

/* The texts of the rows, NULL-terminated. */
static GPtrArray *list_steps(StFilterEditor *self) {
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, g_free, true);
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->steps, (int)texts->len));)
        g_ptr_array_add(texts, g_strdup(st_filter_row_get_text(ST_FILTER_ROW(row))));
    return texts;
}

static char *join_steps(const GPtrArray *texts) {
    return texts->len ? g_strjoinv(",", (char **)texts->pdata) : NULL;
}

static void apply(StFilterEditor *self, const char *setting, const char *value,
                  const char *gesture) {
    g_autoptr(GError) error = NULL;
    if (st_session_set_setting(self->session, setting, value, gesture, &error))
        st_session_set_unfiltered(self->session, false);
    else
        st_session_fail(self->session, error);
}

static void apply_steps(StFilterEditor *self, const GPtrArray *texts, const char *gesture) {
    g_autofree char *chain = join_steps(texts);
    apply(self, "filter", chain, gesture);
}

static void step_edited(StFilterEditor *self) {
    g_autoptr(GPtrArray) texts = list_steps(self);
    apply_steps(self, texts, "filter");
}

static void append_step(StFilterEditor *self, const char *text) {
    g_autoptr(GPtrArray) texts = list_steps(self);
    g_ptr_array_add(texts, g_strdup(text));
    apply_steps(self, texts, NULL);
}

static void step_file_chosen(void *owner, const StChoice *choice) {
    StFilterEditor *self = owner;
    g_autofree char *text = st_step_text(self->awaiting_file, choice->paths[0]);
    append_step(self, text);
}

static void add_step(GtkWidget *widget, const char *action, GVariant *kind) {
    StFilterEditor *self = ST_FILTER_EDITOR(widget);
    self->awaiting_file = CLAMP(g_variant_get_int32(kind), 0, ST_STEP_KINDS - 1);
    const StStepHelp *help = st_step_help(self->awaiting_file);
    if (g_str_has_suffix(help->example, "="))
        st_choose(widget, self->session, &(StChooser){.title = _(help->summary)}, step_file_chosen);
    else
        append_step(self, help->example);
}

static void move_step(GtkWidget *widget, const char *action, GVariant *parameter) {
    g_autoptr(GPtrArray) texts = list_steps(ST_FILTER_EDITOR(widget));
    int index = g_variant_get_int32(parameter);
    if (index >= (int)texts->len)
        return;
    g_autofree char *text = g_ptr_array_steal_index(texts, index);
    if (g_str_equal(action, "filter.raise"))
        g_ptr_array_insert(texts, MAX(index - 1, 0), g_steal_pointer(&text));
    apply_steps(ST_FILTER_EDITOR(widget), texts, NULL);
}

static void mask_chosen(void *self, const StChoice *choice) {
    apply(self, "mask", choice->paths[0], NULL);
}

static void choose_mask(GtkWidget *widget, const char *action, GVariant *parameter) {
    st_choose(widget, ST_FILTER_EDITOR(widget)->session, &(StChooser){.title = _("Choose a Mask")},
              mask_chosen);
}

static void remove_mask(GtkWidget *widget, const char *action, GVariant *parameter) {
    apply(ST_FILTER_EDITOR(widget), "mask-label", NULL, "mask");
    apply(ST_FILTER_EDITOR(widget), "mask", NULL, "mask");
}

static void preview_switched(StFilterEditor *self) {
    if (self->session && self->session->unfiltered == gtk_switch_get_active(self->preview))
        st_session_set_unfiltered(self->session, !gtk_switch_get_active(self->preview));
}

/* Rows that already say what the setting does are kept, since the user may be typing in one. */
static void show_steps(StFilterEditor *self, const char *chain) {
    g_autoptr(GPtrArray) texts = list_steps(self);
    g_autofree char *shown = join_steps(texts);
    if (g_strcmp0(shown, chain) == 0)
        return;
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->steps, 0));)
        gtk_list_box_remove(self->steps, GTK_WIDGET(row));
    g_autoptr(GArray) steps = st_chain_parse(chain, NULL);
    for (guint i = 0; steps && i < steps->len; i++) {
        GtkWidget *row = st_filter_row_new(&g_array_index(steps, StStep, i), (int)i);
        g_signal_connect_swapped(row, "edited", G_CALLBACK(step_edited), self);
        gtk_list_box_append(self->steps, row);
    }
}

static void session_changed(StFilterEditor *self, StChange change) {
    gtk_switch_set_active(self->preview, !self->session->unfiltered);
    if (!self->session->movie || !(change & ST_CHANGED_SETTINGS))
        return;
    const StSettings *settings = &self->session->state->settings;
    show_steps(self, settings->filter);
    g_autofree char *name = settings->mask ? g_filename_display_basename(settings->mask) : NULL;
    adw_preferences_row_set_title(ADW_PREFERENCES_ROW(self->mask), name ? name : _("No mask"));
    gtk_widget_set_visible(self->remove_mask, name != NULL);
    gtk_widget_set_visible(self->mask_label, name != NULL);
}

void st_filter_editor_bind(StFilterEditor *self, StSession *session) {
    self->session = session;
    st_setting_rows_bind(GTK_WIDGET(self), session);
    st_session_observe(session, session_changed, self);
}

static void st_filter_editor_class_init(StFilterEditorClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(ST_TYPE_SETTING_ROW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/sidebar/filter-editor.ui");
    gtk_widget_class_bind_template_child(widget_class, StFilterEditor, steps);
    gtk_widget_class_bind_template_child(widget_class, StFilterEditor, add);
    gtk_widget_class_bind_template_child(widget_class, StFilterEditor, preview);
    gtk_widget_class_bind_template_child(widget_class, StFilterEditor, mask);
    gtk_widget_class_bind_template_child(widget_class, StFilterEditor, remove_mask);
    gtk_widget_class_bind_template_child(widget_class, StFilterEditor, mask_label);
    gtk_widget_class_bind_template_callback(widget_class, preview_switched);
    gtk_widget_class_install_action(widget_class, "filter.add", "i", add_step);
    gtk_widget_class_install_action(widget_class, "filter.raise", "i", move_step);
    gtk_widget_class_install_action(widget_class, "filter.remove", "i", move_step);
    gtk_widget_class_install_action(widget_class, "filter.choose-mask", NULL, choose_mask);
    gtk_widget_class_install_action(widget_class, "filter.remove-mask", NULL, remove_mask);
}

static void st_filter_editor_init(StFilterEditor *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GMenu) menu = g_menu_new();
    for (int kind = 0; kind < ST_STEP_KINDS; kind++) {
        g_autofree char *action = g_strdup_printf("filter.add(%d)", kind);
        const StStepHelp *help = st_step_help(kind);
        g_autofree char *label = g_strdup_printf("%s (%s)", _(help->summary), help->name);
        g_menu_append(menu, label, action);
    }
    gtk_menu_button_set_menu_model(self->add, G_MENU_MODEL(menu));
}
